"""The command that takes a person's labels."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from gate_ledger.cli.options import CheckId, Files, Gate, Printer
from gate_ledger.errors import refuse_blank
from gate_ledger.records.vocabulary import Decision, ErrorClass, Fate

if TYPE_CHECKING:
    from gate_ledger.ledger import Ledger

_DECISIONS = {
    "a": Decision.APPROVED,
    "r": Decision.NEEDS_REVISION,
    "e": Decision.ESCALATE,
    "f": Decision.API_ERROR,
    "n": Decision.NO_VERDICT,
    "x": "not a gate",
    "s": "skip",
    "q": "quit",
}
_CLASSES = {"o": ErrorClass.OMISSION, "s": ErrorClass.SYSTEMATIC, "i": ErrorClass.INCOHERENT}


class GivenDecision(StrEnum):
    """The decisions that a person can give. Only the rules say UNKNOWN."""

    APPROVED = "APPROVED"
    NEEDS_REVISION = "NEEDS_REVISION"
    ESCALATE = "ESCALATE"
    API_ERROR = "API_ERROR"
    NO_VERDICT = "NO_VERDICT"


def label(
    *,
    check_id: CheckId = None,
    decision: Annotated[
        GivenDecision | None, Option(case_sensitive=False, help="The check's decision.")
    ] = None,
    error_class: Annotated[
        ErrorClass | None, Option(case_sensitive=False, help="The class of a rejected review.")
    ] = None,
    not_a_gate: Annotated[
        bool, Option("--not-a-gate", help="The call was not a check at all.")
    ] = False,
    fate: Annotated[
        Fate | None, Option(case_sensitive=False, help="What became of a finding.")
    ] = None,
    sample: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Label N random reviews, without seeing their labels."),
    ] = None,
    gate: Gate = None,
    printer: Printer,
    files: Files,
) -> None:
    """Correct a check or a finding for good, or label a random sample."""
    refuse_blank({"The check's id": check_id, "--gate": gate})
    labelled = bool(decision or error_class or not_a_gate or fate)
    if sample and not (check_id or labelled):
        _label_sample(files.open(), sample, gate)
    elif check_id and labelled and not sample:
        result = files.open().label(
            check_id, decision=decision, error_class=error_class, not_a_gate=not_a_gate, fate=fate
        )
        printer.show(result)
    else:
        raise typer.BadParameter(
            "give an ID with --decision, --error-class, --not-a-gate or --fate; or else --sample N."
        )


def _label_sample(ledger: "Ledger", size: int, gate: str | None) -> None:
    from gate_ledger.labelling import person
    from gate_ledger.questions import labels
    from gate_ledger.questions.checks import present_unlabelled
    from gate_ledger.records.vocabulary import Topic
    from gate_ledger.render import terminal

    sample = person.draw_sample(ledger.path, gate, size)
    for number, check in enumerate(sample, start=1):
        terminal.show(present_unlabelled(check, f"{number} of {len(sample)}"))
        answer = _choose("What did it decide?", _DECISIONS)
        if answer == "quit":
            break
        if answer == "skip":
            continue
        error_class = None
        if answer == Decision.NEEDS_REVISION and check["judge"] in ("model", "human"):
            error_class = _choose("Its worst blocking finding is", _CLASSES | {"u": "unsure"})
        person.label(
            ledger.path,
            check["check_id"],
            answer if isinstance(answer, Decision) else None,
            error_class if isinstance(error_class, ErrorClass) else None,
            not_a_gate=answer == "not a gate",
            topic=Topic.SAMPLE,
        )
    if not sample:
        print("No check is left to label.")
    terminal.show(labels.present_agreement(person.agreement(ledger.path)))


def _choose(question: str, choices: Mapping[str, str]) -> str:
    menu = ", ".join(f"({key}) {name}" for key, name in choices.items())
    accepted = {**choices, **{name.lower(): name for name in choices.values()}}
    while True:
        try:
            typed = input(f"\n{question} {menu}\n> ").strip().lower()
        except EOFError:
            return "quit"
        if typed in accepted:
            return accepted[typed]
