import re

from gate_ledger.demo.writer import Transcript
from gate_ledger.report import receipts
from tests.report.reading import all_text, data_of
from tests.steps import run_tests


def test_a_receipt_names_its_run_and_holds_no_text_unless_wanted(ledger_of, monkeypatch):
    log = Transcript(cwd="/work/zqxj")
    for sha in ("abc1234", "def5678"):
        log.edit("cart.py")
        run_tests(log, passes=True, command="pytest -k zqxj")
        log.bash("git commit -am 'Add zqxj'", f"[zqxj {sha}] Add zqxj")
    ledger = ledger_of(log)
    monkeypatch.setattr(receipts, "MOST_RECEIPTS", 1)

    newest, older = data_of(ledger.report())["commits"]
    assert (newest["sha"], newest["subject"], newest["branch"]) == ("def5678", "Add zqxj", "zqxj")
    assert newest["receipt"][0].startswith("Tests passed: pytest -k zqxj")
    assert newest["checks"] == [ledger.commits().tables["commits"]["tests_check_id"][0]]
    assert older["tests"] == "passed" and "receipt" not in older

    bare = ledger.report(no_text=True)
    assert data_of(bare)["commits"][0]["receipt"][0].startswith("Tests passed: pytest (")
    assert not re.search("zqxj|abc1234|def5678", all_text(bare))
