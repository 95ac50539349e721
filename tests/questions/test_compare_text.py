from datetime import datetime

from gate_ledger.demo.writer import Transcript


def test_many_pairs_with_no_answer_get_a_line_each_and_one_pair_its_figures(ledger_of, run):
    logs = [Transcript(f"s{n}", model=f"m{n}", start=datetime(2026, 3, n)) for n in range(1, 6)]
    for log in logs:
        log.agent("Review the cart", "Verdict: APPROVED", subagent_type="code-reviewer")
    ledger_of(*logs)
    options = ("--by", "model", "--metric", "first-pass")
    many = run("compare", *options).words
    assert "Not enough evidence A B B minus A m1 m2 +0 points m2 m3" in many
    assert "matters from" not in many
    assert "matters from 10 points" in run("compare", "m1", "m2", *options).words
