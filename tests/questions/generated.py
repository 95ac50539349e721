"""Random histories and labels. Each project is a small history with habits of its own."""

import json
from datetime import datetime, timedelta

from gate_ledger.demo.writer import Transcript
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import Decision, ErrorClass, Topic
from gate_ledger.store import judgments, opening
from tests.steps import APPROVAL, FAULTS, ask, review, run_tests

REPLIES = ["Fixed finding 1.", "Finding 1 is a false positive.", "I will leave that for later."]
SECONDS = [-90, 0, 2, 60, 900, 90_000]  # a clock can jump back, and a machine can sleep


def _review(log, chance):
    faults = chance.sample(list(FAULTS.values()), chance.randint(0, 3))
    listed = "".join(f"{n}. {fault} in `cart.py:{n}`.\n" for n, fault in enumerate(faults, 1))
    verdict = chance.choice([APPROVAL, "Verdict: REQUEST CHANGES", "Verdict: REQUEST CHANGES", ""])
    report = f"{verdict}\n\n### {chance.choice(['Critical', 'Minor'])}\n{listed}"
    reviewer = chance.choice(["code-reviewer", "security-reviewer"])
    call = review(log, report, reviewer=reviewer, seconds=chance.choice(SECONDS))
    if chance.random() < 0.3:
        log.subagent(call).say(report)
    else:
        log.records[-1]["toolUseResult"]["totalTokens"] = chance.choice([-5000, 0, 80_000])
    log.say(chance.choice(REPLIES))


def _broken_review(log, chance):
    call = review(log, None)
    if chance.random() < 0.7:
        log.result(call, "API Error: 529 Overloaded", is_error=True)


def _mcp_review(log, chance):
    decision = chance.choice(["APPROVED", "NEEDS_REVISION", "ESCALATE"])
    ask(log, "review_code", decision, FAULTS["OMISSION"])


def _stop_hook(log, chance):
    log.say("Done.")
    log.stop_hook("lint.sh", chance.choice([None, "2 lint errors"]))
    log.records[-1]["hookInfos"][0]["durationMs"] = chance.choice(SECONDS) * 1000


def _other_hook(log, chance):
    event = chance.choice(["Stop", "PostToolUse"])
    attachment = {
        "type": chance.choice(["hook_cancelled", "hook_non_blocking_error", "hook_success"]),
        "hookName": event,
        "hookEvent": event,
        "toolUseID": log.edit("cart.py"),
        "command": chance.choice(["lint.sh", "size.sh"]),
        "exitCode": chance.choice([0, 1, 127]),
        "durationMs": chance.choice(SECONDS) * 1000,
    }
    log.add({"type": "attachment", "attachment": attachment})


def _ci(log, chance):
    log.bash("git push origin main")
    state, run = chance.choice(["pass", "fail", "pending"]), chance.randint(1, 9)
    log.bash("gh pr checks 7", f"test\t{state}\t1m\thttps://example.com/actions/runs/{run}/job/1")


def _compaction(log, chance):
    for _ in range(2):
        for _ in range(6):
            log.say(chance.choice(["I use Decimal here.", "Working."]))
        log.compact("So far")


STEPS = [
    *(_review, _review, _review, _broken_review, _mcp_review),
    *(_stop_hook, _other_hook, _ci, _compaction),
    lambda log, chance: run_tests(log, chance.random() < 0.5),
    lambda log, chance: log.plan("# Plan\nAdd tax.", chance.choice([None, "", "Add tests."])),
    lambda log, chance: log.edit("cart.py"),
    lambda log, chance: log.wait(chance.choice([-10, 5, 600])),
]


def history(project, chance):
    habits = chance.sample(STEPS, chance.randint(1, len(STEPS)))
    for number in range(chance.choice([1, 2, 5, 12])):
        log = Transcript(
            f"{project}-{number}",
            cwd=f"/work/{project}",
            start=datetime(2026, 3, 1) + timedelta(days=chance.randint(0, 60)),
            model=chance.choice(["claude-sonnet-4-6", "claude-opus-4-6", "unpriced"]),
            version=chance.choice(["2.1.1", "2.1.2"]),
        )
        log.prompt(chance.choice(["Fix the cart. Always use `Decimal`.", "Add tax"]))
        for step in chance.choices(habits, k=chance.choice([1, 3, 12])):
            step(log, chance)
        yield log


def label_some(ledger, chance):
    """Stores what `label` would for a third of the checks, all at once since each takes a while."""
    checks = ledger.sql("select check_id, session_id, feedback from gate_checks order by 1").rows()
    labels = [
        Judgment(
            judgment_id=digest(check_id),
            subject=check_id,
            session_id=session_id,
            topic=Topic.CORRECTION,
            author="person",
            text_hash=digest(feedback or ""),
            answer=json.dumps(_answer(chance)),
            made_at=datetime(2026, 6, 1),
        )
        for check_id, session_id, feedback in chance.sample(checks, len(checks) // 3)
    ]
    with opening.writing(ledger.path) as db:
        judgments.add(db, labels)


def _answer(chance):
    decision = chance.choice(list(Decision))
    if decision is Decision.UNKNOWN:  # which no one can give
        return {"is_gate": False}
    if decision is Decision.NEEDS_REVISION:
        error_class = chance.choice(list(ErrorClass))
        return {"is_gate": True, "decision": decision, "error_class": error_class}
    return {"is_gate": True, "decision": decision}
