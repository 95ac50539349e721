"""Gates are planted in simulated histories, then counted and advised as real ones are."""

from collections import Counter
from random import Random

import polars as pl
import pytest

from gate_ledger.questions.advice.evidence import figures_by
from gate_ledger.questions.advice.rules import ADVICE, advise

SEEN = {"fixed": 0.5, "disputed": 0.4}  # how often a fate shows in the logs
USUAL = {
    "kind": "reviews",
    "is_from_old_export": False,
    "gate_type": "code",
    "judge": "model",
    "project_key": "shop",
    "rule": "verdict",
    "minutes": 2.0,
    "cost_usd": 0.3,
    **dict.fromkeys(["silent_passes", "never_judges", "conditional"], False),
    **dict.fromkeys(["was_judged_late", "cost_is_lower_bound"], False),
}


class Histories:
    def __init__(self):
        self.random = Random(16)
        self.checks, self.findings = [], []

    def plant(self, gate, sessions, finds=0.0, real=0.9, fails=0.0, twin=None, seen=SEEN):
        """`finds` is the share of checks with a finding. It differs from session to session."""
        for session in range(sessions):
            chance = finds * self.random.uniform(0, 2)
            for _ in range(self.random.randint(1, 3)):
                fault = f"fault {len(self.checks)}"
                fate = "fixed" if self.random.random() < real else "disputed"
                fate = fate if self.random.random() < seen[fate] else None
                decision = "NEEDS_REVISION" if self.random.random() < chance else "APPROVED"
                decision = "API_ERROR" if self.random.random() < fails else decision
                for name in filter(None, [gate, twin]):
                    check = str(len(self.checks))
                    self.checks.append((check, name, str(session), session, decision))
                    if decision == "NEEDS_REVISION":
                        self.findings.append((check, True, fate, fault))

    def advice(self, **unusual):
        names = ["check_id", "gate", "session_id", "checked_at", "decision"]
        checks = pl.DataFrame(self.checks, names, orient="row").with_columns(
            **{name: pl.lit(value) for name, value in (USUAL | unusual).items()},
            **dict.fromkeys(["follow_up", "resolution", "caught_by"], pl.lit(None, pl.String)),
            waited_minutes=pl.lit(None, pl.Float64),
        )
        schema = {"check_id": str, "blocking": bool, "fate": str, "fault_id": str}
        findings = pl.DataFrame(self.findings, schema, orient="row")
        gates = figures_by(pl.lit("all"), checks, findings)["all"]
        grounds = advise({gate.gate: gate.evidence for gate in gates})
        return {gate: ADVICE[ground] for gate, ground in grounds.items()}


CLEAR = {"fixed": 0.9, "disputed": 0.9}


@pytest.mark.parametrize(
    ("planted", "right", "wrong"),
    [
        ({"sessions": 60, "finds": 0.3}, "keep", {"fix", "drop"}),
        ({"sessions": 60, "finds": 0.5, "real": 0.1, "seen": CLEAR}, "fix", {"keep", "drop"}),
        ({"sessions": 60, "finds": 0.5, "real": 0.1}, "not_enough_evidence", {"drop"}),
        ({"sessions": 60}, "drop", {"keep", "fix"}),
        ({"sessions": 60, "finds": 0.3, "fails": 0.5}, "fix", {"drop"}),
        ({"sessions": 3, "finds": 0.1}, "not_enough_evidence", {"fix", "drop"}),
    ],
    ids=["useful", "noisy", "noisy with hidden fates", "idle", "broken", "rarely seen"],
)
def test_a_planted_gate_gets_its_advice(planted, right, wrong):
    histories = Histories()
    for number in range(100):
        histories.plant(f"gate {number}", **planted)
    given = Counter(map(str, histories.advice().values()))
    print(planted, dict(given))
    assert given[right] >= 90 and not wrong & set(given)


def test_of_two_gates_that_find_the_same_one_is_dropped():
    histories = Histories()
    for number in range(50):
        histories.plant(f"a{number}", 60, finds=0.3, twin=f"b{number}")
    advice = histories.advice()
    pairs = Counter((str(advice[f"a{n}"]), str(advice[f"b{n}"])) for n in range(50))
    print(dict(pairs))
    assert pairs["drop", "keep"] >= 45 and not pairs["drop", "drop"]


def test_a_useful_gate_is_hardly_ever_dropped():
    histories = Histories()
    for number in range(1000):
        sessions, finds = histories.random.randint(20, 70), histories.random.uniform(0.05, 0.3)
        histories.plant(f"gate {number}", sessions, finds)
    given = Counter(map(str, histories.advice().values()))
    print(dict(given))
    assert given["drop"] < 10 and not given["fix"]


@pytest.mark.parametrize(
    "kind", [{"judge": "human"}, {"gate_type": "security"}, {"gate_type": "test", "judge": "tool"}]
)
def test_insurance_is_never_dropped(kind):
    histories = Histories()
    histories.plant("quiet", 100)
    assert histories.advice() == {"quiet": "drop"}
    assert histories.advice(**kind) == {"quiet": "not_enough_evidence"}


@pytest.mark.parametrize("unknown", [{"decision": "UNKNOWN"}, {"decision": "NO_VERDICT"}])
def test_checks_with_no_verdict_are_no_passes(unknown):
    histories = Histories()
    histories.plant("unread", 100)
    assert histories.advice(**unknown) == {"unread": "not_enough_evidence"}
