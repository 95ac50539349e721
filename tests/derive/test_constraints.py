import pytest

from gate_ledger.derive.constraints import score, sides_of, suggest_terms
from gate_ledger.records.facts import Kind, Message


def message(kind, text="", key="", agent_id=None):
    return Message(session_id="s", message_key=key, kind=kind, text=text, agent_id=agent_id)


def said(text, times=10, agent_id=None):
    return [message(Kind.ASSISTANT, text, agent_id=agent_id)] * times


MARK = message(Kind.COMPACTION, key="mark")
SUMMARY = message(Kind.SUMMARY, "Money " * 50)


@pytest.mark.parametrize("marks", [[MARK, SUMMARY], [SUMMARY, MARK]])
def test_only_the_agents_own_whole_words_count(marks):
    after = said("Money", agent_id="other") + said("moneybags, my_money, AUDIT", 5)
    found = score([*said("money, audit"), *marks, *after], MARK, ["Money", "audit"])
    assert (found.ccs, found.vanished) == (0.5, ["Money"])


def test_windows_stop_at_other_compactions():
    other = message(Kind.COMPACTION)
    messages = [*said("x"), other, *said("Money", 6), MARK, *said("Money", 7), other, *said("x")]
    found = score(messages, MARK, ["Money"])
    assert (found.ccs, found.outputs_before, found.outputs_after) == (1, 6, 7)


@pytest.mark.parametrize(("mentions", "outputs_after"), [(4, 20), (10, 4), (5, 5)])
def test_too_little_gives_no_score(mentions, outputs_after):
    messages = [*said("x"), *said("Money", mentions), MARK, *said("x", outputs_after)]
    assert score(messages, MARK, ["Money"]).ccs is None


def test_the_control_never_crosses_the_compaction():
    sides = sides_of([*said("Money", 20), MARK, *said("x", 20)])["mark"]
    assert sides.control(["Money"]).ccs == 1


def test_terms_come_from_rules_and_rule_like_lines():
    messages = [
        message(Kind.RULES, "Keep amounts in `Money`, `x`.\n```\n`sample`\n```"),
        message(Kind.PROMPT, "Look at `cart.py`.\nNever skip `audit_log`."),
        message(Kind.PROMPT, "Plugins that don't use `Flags` work.\n- Don't call `legacy`."),
        message(Kind.ASSISTANT, "I must use `float`."),
    ]
    assert suggest_terms(messages) == ["audit_log", "legacy", "Money"]
