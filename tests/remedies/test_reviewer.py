from datetime import datetime, timedelta

from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, REJECTION, review

DISPUTE = "Finding 1 is a false positive: the total in cart.py already has the tax."


def session(day, repository):
    start = datetime(2026, 3, 2, 9) + timedelta(days=day)
    log = Transcript(f"{repository}{day}", start=start, cwd=f"/code/{repository}")
    log.prompt("Add discounts")
    log.edit("cart.py")
    return log


def test_the_remedies_are_the_scorecards_advice_where_a_repository_bears_it_out(ledger_of):
    shop = [session(day, "shop") for day in range(45)]
    for day, log in enumerate(shop):
        review(log, APPROVAL, reviewer="style-reviewer", seconds=60)
        if day < 12:
            log.prompt("Have it reviewed")
            review(log, REJECTION)
            log.say(DISPUTE)
    blog = [session(day, "blog") for day in range(2)]
    for log in blog:
        review(log, APPROVAL)
        review(log, APPROVAL, reviewer="style-reviewer", seconds=60)
    ledger = ledger_of(*shop, *blog)
    advice = dict(ledger.stats().tables["scorecard"]["gate", "advice"].rows())
    assert advice == {"code-reviewer": "fix", "style-reviewer": "drop"}
    found = ledger.remedies().tables["remedies"].filter(kind="reviewer").sort("subject")
    noisy, idle = found.to_dicts()
    assert found["repository"].to_list() == ["shop", "shop"]
    assert "12 of its 12 blocking objections disputed, in 12 sessions" in noisy["problem"]
    assert noisy["change"].startswith("Tell `code-reviewer` to block only")
    assert "45 minutes for 45 reviews" in idle["problem"]
    assert idle["change"] == "Do not run `style-reviewer` unless I ask for it."
