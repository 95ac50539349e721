"""No JSON value in any field stops the reader, the ledger or the steps that follow."""

import json
import random
from copy import deepcopy

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, REJECTION, ask, review, run_tests

VALUES = [
    *(None, True, 0, -1, 1.5, 2**63, -(10**40), 1e308, float("nan"), float("inf")),
    *("", " ", "\0", "\ud800", "a\udfffb", "'\"\\", "../..", "9" * 5000, "²", "{", "user"),
    *("9999-12-31T23:59:59-23:59", "0001-01-01T00:00:00+23:59", "2999-12-31T23:59:59Z"),
    *([], [None], [[]], ["\ud800", 2**70], {}, {"": {}}, {"\ud800": "\0"}, [{"text": 1}]),
]


def every_kind_of_record():
    log = Transcript()
    log.prompt("Fix the cart")
    run_tests(log, passes=False)
    log.edit("cart.py")
    review(log, REJECTION)
    log.say("That is a false positive.")
    log.notify(review(log, None, background=True), APPROVAL)
    ask(log, "review_code", "NEEDS_REVISION", "No tests", files=["cart.py"])
    log.call("Skill", {"skill": "code-review", "args": "cart"})
    log.call("SendMessage", {"to": "qa", "message": "Review it again"})
    log.call("ReportFindings", {"findings": [{"file": "cart.py", "line": 3, "summary": "Bug"}]})
    log.plan("# Cart", "Add tests")
    log.stop_hook("./vet", "Two problems")
    log.compact("So far")
    log.bash("git push")
    data = {"agentId": "a1", "message": deepcopy(log.records[1])}
    log.add({"type": "progress", "parentToolUseID": "t1", "data": data})
    log.add({"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Go"}})
    log.add({"type": "queue-operation", "operation": "enqueue", "content": "<task-notification>"})
    return log.records


def fields(value):
    """Every container and key, at any depth."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from fields(value[key])


@pytest.mark.parametrize("seed", range(2))
def test_any_value_in_any_field_is_survived(seed, logs):
    chance, template = random.Random(seed), json.dumps(every_kind_of_record())
    for number in range(150):
        text = template.replace('"s1"', f'"s{number}"')
        for prefix in ("toolu_", "msg_", '"uuid": "'):
            text = text.replace(prefix, f"{prefix}{number}")
        records = json.loads(text)
        for container, key in chance.sample(list(fields(records)), 40):
            container[key] = chance.choice(VALUES)
        (logs / f"{number}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    sound = Transcript("sound")
    review(sound, APPROVAL)
    sound.write(logs)
    ledger = Ledger()
    ledger.extract()
    checks = ledger.sql("from gate_checks")
    assert checks["session_id"].n_unique() > 150
    assert checks.filter(session_id="sound")["decision"].to_list() == ["APPROVED"]
