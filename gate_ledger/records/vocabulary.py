"""The words of the product, as enums."""

from enum import StrEnum


class GateType(StrEnum):
    PLAN = "plan"
    DESIGN = "design"
    CODE = "code"
    CLEANUP = "cleanup"
    SECURITY = "security"
    TEST = "test"
    LINT = "lint"
    CI = "ci"
    PR = "pr"  # a pull request's reviewer
    OTHER = "other"


class Judge(StrEnum):
    MODEL = "model"
    HUMAN = "human"
    TOOL = "tool"
    HOOK = "hook"


class Decision(StrEnum):
    APPROVED = "APPROVED"
    NEEDS_REVISION = "NEEDS_REVISION"
    ESCALATE = "ESCALATE"
    API_ERROR = "API_ERROR"
    NO_VERDICT = "NO_VERDICT"
    UNKNOWN = "UNKNOWN"


# Only these enter rates. Best first.
DECIDED = (Decision.APPROVED, Decision.ESCALATE, Decision.NEEDS_REVISION)
# These judge work after it has left the machine.
LATE = (GateType.CI, GateType.PR)
DOCUMENT_TYPES = (GateType.PLAN, GateType.DESIGN)
REVIEWERS = (Judge.MODEL, Judge.HUMAN)


class LabelSource(StrEnum):
    STATED = "stated"
    RULE = "rule"
    MODEL = "model"
    HUMAN = "human"


class Severity(StrEnum):
    """Worst first. Reviewers' own scales (P0, major, nit) are mapped onto this one."""

    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class ErrorClass(StrEnum):
    OMISSION = "OMISSION"
    SYSTEMATIC = "SYSTEMATIC"
    INCOHERENT = "INCOHERENT"


class Fate(StrEnum):
    """What became of one finding."""

    FIXED = "fixed"  # the work was changed to answer it
    DISPUTED = "disputed"  # said to be wrong, intended or not applicable
    DEFERRED = "deferred"  # knowingly left
    REPORTED = "reported"  # passed on to a person or a pull request, with no decision
    IGNORED = "ignored"  # the work went on, and nothing answers it


class FollowUp(StrEnum):
    RECOVERED = "recovered"
    REJECTED_AGAIN = "rejected_again"
    ESCALATED = "escalated"
    EDITED = "edited"
    DISMISSED = "dismissed"
    UNANSWERED = "unanswered"
    PENDING = "pending"  # depends on the whole ledger, so only its views give it
    EXPECTED = "expected"


class Resolution(StrEnum):
    """How a failed run ended. Where several are true, the first applies."""

    EXPECTED = "expected"
    SILENCED = "silenced"
    FIXED = "fixed"
    EXCUSED = "excused"
    RERUN = "rerun"
    UNRESOLVED = "unresolved"


class Checked(StrEnum):
    """What tests, or linters, said of a commit's final code."""

    PASSED = "passed"
    FAILED = "failed"
    UNTESTED = "untested"
    NO_CODE = "no_code"


class ArcType(StrEnum):
    INTERACTIVE = "interactive"
    QUICK = "quick"
    BUILD = "build"
    FEATURE = "feature"
    RELEASE = "release"


class AnswerState(StrEnum):
    ANSWERED = "answered"  # it ran to its end; a command may still have exited non-zero
    FAILED = "failed"  # the tool itself reported an error, timed out or was lost
    DENIED = "denied"  # the person said no; the text is their feedback, if any
    BLOCKED = "blocked"  # a hook stopped it; the text is the hook's reason
    WARNED = "warned"  # a hook complained without stopping anything, perhaps because it broke
    CANCELLED = "cancelled"  # interrupted, killed, invalid or refused by a permission rule
    BYPASSED = "bypassed"  # the command told git to skip its hooks
    PENDING = "pending"  # no final answer in the logs


class Topic(StrEnum):
    """What a judgment is about. Each that a model is asked has a prompt of this name."""

    GATE = "gate"
    REVIEW = "review"  # its decision, its findings and their fates
    DECISION = "decision"  # of a test or a linter; release 0.1.0 asked it of reviews too
    ERRORS = "errors"  # only release 0.1.0 asked it by itself
    CHECKLIST = "checklist"
    CORRECTION = "correction"  # by a person, of a check that they chose
    SAMPLE = "sample"  # by a person, of a check drawn at random and shown without its label
    FATE = "fate"  # by a person, of one of a check's findings


class RunOutcome(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"  # the run broke, which says nothing of the work
