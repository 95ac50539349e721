from datetime import datetime

from gate_ledger.demo.writer import Transcript
from tests.steps import run_tests


def test_a_change_that_cannot_be_called_still_has_its_plain_figures(ledger_of, run):
    old = Transcript("old", start=datetime(2026, 3, 2), model="a")
    new = Transcript("new", start=datetime(2026, 3, 20), model="b")
    old.edit("cart.py")
    for passes in (False, False, True):
        run_tests(old, passes)
    run_tests(new, True)
    new.edit("cart.py")
    for log in (old, new):
        log.bash("git commit -am tax", "[tax aaaaaa1] tax\n 1 file changed")
    tables = ledger_of(old, new).compare(at="2026-03-10").tables
    assert tables["comparison"]["verdict"].item() in ("not_comparable", "not_enough_evidence")
    tests = tables["periods"].filter(figure="test runs passed")
    assert tests["period", "count", "total"].rows() == [("before", 1, 3), ("after", 1, 1)]
    commits = tables["periods"].filter(figure="commits that had passed tests")
    assert commits["period", "count", "total"].rows() == [("before", 1, 1), ("after", 0, 1)]
    shown = run("compare", "--at", "2026-03-10").words
    assert "1/3 33%" in shown
    assert "5 (1 run)" in shown
    assert "first reviews" not in shown
    assert "1/1 100%" in run("compare", "--at", "2026-04-10", "--since", "2026-03-10").words
