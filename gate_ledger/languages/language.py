"""The cues that a language may give."""

from msgspec import Struct

from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import Phrases


class Language(Struct, frozen=True, kw_only=True):
    """Each field is joined to the English pattern of the same meaning. Write in lower case."""

    # A request for a review
    review: Phrases = {}  # the word itself
    asks_for_review: Phrases = {}
    wants_judgment: Phrases = {}
    other_work: Phrases = {}  # opens a request for something else
    plan: Phrases = {}  # these four say what is to be reviewed
    design: Phrases = {}
    code: Phrases = {}
    security: Phrases = {}
    audit: Phrases = {}  # the word for a review of a whole system

    # A stated verdict, such as "Final verdict: approved"
    overall: Phrases = {}  # stands before a label
    verdict_label: Phrases = {}
    result_label: Phrases = {}  # a weaker label, which may speak for only a part
    rejects: Phrases = {}  # opens the value after a label
    approves: Phrases = {}
    condition: Phrases = {}  # makes an approval conditional
    optional: Phrases = {}  # says that such a condition is only advice
    firm_verdict: Phrases = {}  # needs no label in a heading, in bold or at either end

    # A reviewer that did not see the work
    unseen: Phrases = {}
    worked_around: Phrases = {}  # in the same line, says that it did after all

    # A verdict implied by prose
    must_fix: Phrases = {}
    please_fix: Phrases = {}
    before_merging: Phrases = {}  # followed by `must_fix`, it makes an approval conditional
    denial: Phrases = {}  # cancels a demand that follows it
    denial_after: Phrases = {}  # cancels a demand that it directly follows
    misbehaves: Phrases = {}  # says that the work does harm
    praise: Phrases = {}
    done: Phrases = {}  # cancels a demand that it follows
    all_clear: Phrases = {}
    reservation: Phrases = {}  # cancels an all-clear in the same line

    # The outline of a review
    finding: Phrases = {}  # the noun, in a heading or before a number
    finding_list: Phrases = {}  # follows that noun in a heading
    aside: Phrases = {}  # opens a heading over praise or settled matters
    recap: Phrases = {}  # opens a heading over a summary
    nothing_found: Phrases = {}  # opens a line
    settled: Phrases = {}  # marks a finding as fixed, or as no fault
    cleared: Phrases = {}  # opens an item's last line, which says that it is no fault
    field_label: Phrases = {}  # opens a line of detail, before a colon
    location_label: Phrases = {}
    fix_label: Phrases = {}
    title_column: Phrases = {}

    # Severity
    severities: dict[Severity, tuple[str, ...]] = {}  # plain words, not patterns
    severity_label: Phrases = {}  # opens a line that rates a finding
    scale: Phrases = {}  # names a scale, as in "Priority: high"
    priority: Phrases = {}  # follows a rating in a heading
    risk: Phrases = {}  # follows a rating in a tag
    severity_column: Phrases = {}

    # The class of an error, as a reviewer tells it and as a person does
    incoherent: Phrases = {}
    omission: Phrases = {}
    systematic: Phrases = {}
    omission_by_person: Phrases = {}
    systematic_by_person: Phrases = {}

    # What follows a review
    looks_again: Phrases = {}  # in a request for another review
    hands_on_fix: Phrases = {}  # in a task for a subagent
    dismisses: Phrases = {}  # the agent sets a finding aside
    carries_on: Phrases = {}  # opens a person's short reply that starts no new work

    # What is said of a failed run
    failure: Phrases = {}  # the word itself
    excuses: Phrases = {}  # in the same sentence, says that the work is not at fault

    # What is said of one finding
    disputes_finding: Phrases = {}
    defers_finding: Phrases = {}
    plays_down_finding: Phrases = {}  # defers it, unless it is also said to be fixed
    fixes_finding: Phrases = {}
    leaves_open: Phrases = {}  # cancels `fixes_finding`

    # A person's reply to a plan
    assents: Phrases = {}  # a word of agreement or courtesy, which asks for nothing
    goes_ahead: Phrases = {}  # opens an order to carry the plan out
    but: Phrases = {}  # makes that order ask for a change
