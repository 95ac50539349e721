"""What particular review tools and plugins print. The other readers hold general wording."""

import re
from typing import Any

from msgspec import Struct

from gate_ledger.text.patterns import Phrases, pattern


class Product(Struct, frozen=True, kw_only=True):
    """Each field is joined to the general pattern of the same meaning. Write in lower case."""

    failure_notices: Phrases = {}  # opens the message of a gate that failed
    failure_symptoms: Phrases = {}  # anywhere in a short message
    hook_crashes: Phrases = {}  # a hook blocked because it broke
    unfinished_statuses: Phrases = {}  # the whole of a JSON `status`
    self_review_statuses: Phrases = {}  # ends a `status` that is the same whatever was found
    verdict_labels: Phrases = {}
    rejects: Phrases = {}  # opens a verdict's value
    approves: Phrases = {}
    rejecting_words: Phrases = {}  # the same, but only where the phrase ends with the word
    approving_words: Phrases = {}
    before_rejecting_word: Phrases = {}
    before_approving_word: Phrases = {}
    firm_verdicts: Phrases = {}  # needs no label in a heading, in bold or at either end
    verdict_lines: Phrases = {}  # a whole line that needs no label anywhere
    approval_tags: Phrases = {}
    fault_marks: Phrases = {}  # opens a line that reports a fault
    all_clear: Phrases = {}
    finding_ids: Phrases = {}  # stands before a finding's number


_STOP_REVIEW_FAILED = {
    "the stop-time codex review task": "The stop-time Codex review task timed out",
    "codex cli is not installed": "Codex CLI is not installed",
}

PRODUCTS = {
    "Claude Code's subagents": Product(
        failure_notices={
            "(?:the )?(?:sub)?agent (?:was )?terminated early": "Agent terminated early due to",
            "everything below is partial output": "Everything below is PARTIAL output recovered",
        }
    ),
    "Codex and its Claude Code plugin": Product(
        failure_notices={
            **_STOP_REVIEW_FAILED,
            r"reconnecting\.{3} \d": "Reconnecting... 2/5",
            "stream (?:error|disconnected)": "stream disconnected before completion",
            "codex review (?:failed[:.]|timed out)": "Codex review failed.",
            "codex review could not (?:be )?(?:run|complete)": "Codex review could not be run",
            "codex did not return": "Codex did not return valid structured JSON",
            "codex returned json with": "Codex returned JSON with an unexpected review shape",
        },
        failure_symptoms={
            "unexpected review shape": "The answer had an unexpected review shape",
            "without any stdout output": "The review completed without any stdout output",
        },
        hook_crashes=_STOP_REVIEW_FAILED,
        rejects={"patch is incorrect": "patch is incorrect"},
        approves={"patch is correct": "patch is correct"},
    ),
    "CodeRabbit": Product(fault_marks={"type: potential_issue": "Type: potential_issue"}),
    "PAL, formerly zen": Product(
        failure_symptoms={
            "not available with current api keys": "o3 is not available with current API keys",
            "was not found or has expired": "Thread 'a1' was not found or has expired",
        },
        unfinished_statuses={
            r"pause_for_\w{1,40}": "pause_for_code_review",
            "files_required_to_continue|focused_review_required": "focused_review_required",
            "resend_prompt|code_too_large": "code_too_large",
            r"\w{0,30}model_consulted|consensus_workflow_complete": "model_consulted",
        },
        self_review_statuses={
            "_for_implementation|_for_commit": "validation_complete_ready_for_commit"
        },
    ),
    "roborev": Product(
        before_rejecting_word={"branch review ": "Branch review failed."},
        verdict_lines={r"branch review failed\.": "Branch review failed."},
        all_clear={"severity_threshold_met": "SEVERITY_THRESHOLD_MET"},
    ),
    "superpowers": Product(
        verdict_labels={"task quality|fix round": "Task quality: Approved"},
        approves={"all findings addressed": "All findings addressed"},
        rejects={"findings remain": "Findings remain open"},
    ),
    "GSD": Product(
        rejects={"open_threats": "OPEN_THREATS"},
        approves={"ui-spec verified": "UI-SPEC VERIFIED"},
        approving_words={"secured|gaps filled": "GAPS FILLED"},
        before_rejecting_word={"verification ": "VERIFICATION FAILED"},
        before_approving_word={"verification |ui-spec ": "VERIFICATION PASSED"},
        firm_verdicts={"open_threats": "OPEN_THREATS"},
        verdict_lines={"verification (?:passed|failed)|ui-spec verified": "VERIFICATION PASSED"},
        finding_ids={"cr|wr|in": "WR-02: The lock is never released"},
    ),
    "BMAD": Product(
        fault_marks={r"(?:\[ \] )?\[review\]\[patch\]": "[ ] [Review][Patch] Close the file"},
        all_clear={r"^\W{0,3}clean review": "✅ Clean review"},
    ),
    "spec-kit": Product(
        rejects={"tasks_appended": "tasks_appended"}, approving_words={"converged": "converged"}
    ),
    "compound-engineering": Product(
        all_clear={"^recommended action: already minimal": "Recommended action: Already minimal"}
    ),
    "oh-my-claudecode": Product(
        approving_words={"verified_complete": "VERIFIED_COMPLETE"},
        approval_tags={"<(?:ralph|architect)-approved": "<ralph-approved>VERIFIED_COMPLETE"},
    ),
    "gstack": Product(
        failure_notices={r"gate: fail \(fail-closed": "GATE: FAIL (fail-closed: no output)"}
    ),
    "everything-claude-code": Product(rejecting_words={"naughty": "NAUGHTY"}),
    "tdd-guard": Product(
        failure_notices={"error during validation:": "Error during validation: no model"},
        hook_crashes={"error during validation:": "Error during validation: no model"},
    ),
}


def printed(name: str) -> str:
    """Every product's patterns for one field of `Product`, joined by `|` and not bracketed."""
    return "|".join(source for product in PRODUCTS.values() for source in getattr(product, name))


# The keys of reports in JSON. Where a report has several of one kind, the first listed is read.
VERDICT_KEYS = (
    "decision",
    "verdict",
    "disposition",
    "overall_correctness",  # Codex
    "gate",  # BMAD
    "status",
)
TEXT_KEYS = (
    "feedback",
    "raw_analysis",  # PAL
    "content",
    "review",
    "reason",
    "result",
    "response",
)
SUMMARY_KEYS = (
    "summary",
    "overall_explanation",  # Codex
)
LIST_KEYS = (
    "findings",
    "security_findings",  # PAL
    "issues",
    "top_issues",  # BMAD
)
TITLE_KEYS = (
    "title",
    "short_summary",  # /code-review
    "summary",
    "vulnerability",
    "issue",
    "description",
    "finding",
    "message",
    "comment",
    "codegenInstructions",  # CodeRabbit
    "trigger_condition",  # BMAD
)
DETAIL_KEYS = (
    "body",
    "failure_scenario",  # /code-review
    "why_it_matters",  # compound-engineering
    "description",
    "comment",
    "summary",
)
FILE_KEYS = (
    "file",
    "fileName",  # CodeRabbit
    "path",
    "absolute_file_path",  # Codex
)
# A block of JSON among prose is a report, or a list of findings, if it has one of these.
REPORT_KEYS = {"findings", "security_findings", "verdict", "decision"}
FINDING_KEYS = {"severity", "failure_scenario", "potential_consequence", "summary"}
# /code-review and BMAD give no severities: what they report with a way to fail is a bug.
FAILURE_KEYS = {"failure_scenario", "potential_consequence"}
OPTIONAL_CATEGORIES = (  # of /code-review
    "simplification",
    "efficiency",
    "reuse",
    "altitude",
    "conventions",
    "test-coverage",
)

Record = dict[str, Any]


def pal_outside_review(record: Record) -> Record:
    """The outside model's part of a PAL report, whose other fields only echo the caller.

    Any other record is returned as it is.
    """
    expert = record.get("expert_analysis")
    return expert if isinstance(expert, dict) else record


# The `type` of events that CodeRabbit's agent mode prints before it is done.
CODERABBIT_PROGRESS = {"finding", "review_context", "heartbeat", "status"}
CODERABBIT_END = "Review completed"


def is_clean_coderabbit_run(text: str) -> bool:
    """Whether this is a whole run in plain mode with no issue. It ends alike whatever it found."""
    return (
        text.startswith("Starting CodeRabbit review")
        and text.rstrip(" ✔").endswith(CODERABBIT_END)
        and "potential_issue" not in text
    )


_CODEX_SPEAKER = pattern(
    r"^(?:\[[\dT:-]{10,25}\] )?(codex|exec|thinking|user|tokens used)(?::.{0,20})?$",
    "[2026-01-05T09:30:00] tokens used: 5120",
    re.M,
)
_TOKEN_COUNT = pattern(r"\A\s{0,9}[\d,]{1,20}$", "\n5,120\n", re.M)
_CODEX_PROGRESS = pattern(r"^\[codex\] .*\n?", "[codex] Starting the review\n", re.M)
_CODEX_ERROR = pattern(
    r"^(?:\[[\dT:-]{10,25}\] )?(ERROR: .*|Reconnecting\.{3} .*)", "ERROR: Quota exceeded", re.M
)


def last_answer(output: str) -> str:
    """The output without Codex's banner, prompt and commands; "" if it never answered."""
    turns = list(_CODEX_SPEAKER.finditer(output))
    if not turns and not output.startswith("OpenAI Codex v"):
        return _CODEX_PROGRESS.sub("", output) if "[codex]" in output else output
    if turns and turns[-1][1] == "tokens used":
        usage = turns.pop()
        if repeated := _TOKEN_COUNT.sub("", output[usage.end() :]).strip():
            return repeated
        output = output[: usage.start()]
    if turns and turns[-1][1] == "codex":
        return _without_repeat(output[turns[-1].end() :].strip())
    errors = _CODEX_ERROR.findall(output[-2000:])
    return errors[-1] if errors else ""


def _without_repeat(answer: str) -> str:
    """The answer once. Codex prints it on both streams, so a merged log holds it twice."""
    opening = answer.partition("\n")[0]
    repeat = answer.find(f"\n{opening}")
    return answer[:repeat] if repeat > 0 and len(opening) > 40 else answer
