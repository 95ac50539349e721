"""The ledger is the same whatever the order and the pieces in which the logs were read."""

import os
import random
from copy import deepcopy

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, REJECTION, review, run_tests


def views(ledger):
    names = ledger.sql("select view_name from duckdb_views where schema_name = 'main'")
    return {name: ledger.sql(f"from {name} order by all").rows() for name in names["view_name"]}


def tangled_sessions():
    log = Transcript("parent")
    log.prompt("Fix the cart")
    log.call("Read", {"file_path": "/work/shop/cart.py"}, "1→import os")
    run_tests(log, passes=False)
    log.say("Looking")
    log.add(deepcopy(log.records[-1]))["message"]["usage"]["output_tokens"] += 500
    relayed, explorer = Transcript("parent", start=log.now, agent_id="a1"), log.agent("Look", "ok")
    run_tests(relayed, passes=True)
    for record in relayed.records:
        data = {"type": "agent_progress", "agentId": "a1", "message": record}
        log.add({"type": "progress", "parentToolUseID": explorer, "data": data})
    log.subagent(review(log, REJECTION)).bash("git diff", "+tax")
    log.edit("cart.py")
    log.compact("So far")
    late = review(log, None, background=True)
    fork = Transcript("fork")
    fork.records = [r | {"sessionId": "fork", "requestSessionId": "parent"} for r in log.records]
    log.notify(late, APPROVAL)
    fork.records.append(log.records.pop() | {"sessionId": "fork"})
    background = Transcript("background")
    background.records = [r | {"sessionId": "background"} for r in log.records[:5]]
    log.plan("# Refunds", feedback="")
    successor = Transcript("successor", start=log.now)
    successor.prompt("Implement the following plan:\n\n# Refunds")
    return log, fork, background, successor


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    for session in tangled_sessions():
        session.write(folder)
    return {p.relative_to(folder): p.read_bytes() for p in sorted(folder.rglob("*.json*"))}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def piece_of(content, chance):
    """A start that may end in mid-line, or a run of whole lines."""
    if chance.random() < 0.5:
        return content[: chance.randrange(len(content))]
    lines = content.splitlines(keepends=True)
    return b"".join(lines[chance.randrange(len(lines)) :] * chance.randint(1, 2))


@pytest.mark.parametrize("seed", range(4))
def test_any_order_split_and_repetition_gives_the_same_views(seed, clean, logs, tmp_path):
    chance, ledger = random.Random(seed), Ledger()
    for _ in range(3):
        for name in chance.sample(sorted(clean), 3):
            save(logs / name, piece_of(clean[name], chance))
        ledger.extract()
    for names in (order := chance.sample(sorted(clean), len(clean)))[:3], order[3:]:
        for name in names:
            save(logs / name, clean[name])
        ledger.extract()
    once = Ledger(tmp_path / "once.duckdb")
    once.extract()
    expected = views(once)
    assert len(expected["gate_checks"]) == 5
    assert views(ledger) == expected


def test_a_line_cut_just_after_a_relayed_record_leaves_no_trace(clean, logs, tmp_path):
    name = next(name for name in clean if name.stem == "parent")
    end = clean[name].index(b"\n", clean[name].index(b"agent_progress"))
    for content in (clean[name][: end - 1], clean[name]):
        save(logs / name, content)
        Ledger().extract()
    once = Ledger(tmp_path / "once.duckdb")
    once.extract()
    assert (
        Ledger()
        .sql("from _private.calls order by all")
        .equals(once.sql("from _private.calls order by all"))
    )


def test_no_change_to_a_log_removes_a_fact_and_new_content_is_read(logs):
    def commands():
        Ledger().extract()
        return Ledger().sql("select input ->> 'command' from tool_calls order by 1").to_series()

    def content(command):
        log = Transcript(command)
        log.bash(command)
        return log.write(logs.parent / "elsewhere").read_bytes()

    path, moved = logs / "shop" / "s1.jsonl", logs / "worktree" / "s1.jsonl"
    save(path, content("a1"))
    commands()
    save(path, content("b2"))  # the same size
    os.utime(path, (1, 1))
    assert list(commands()) == ["a1", "b2"]
    save(path, content("c"))  # shorter
    assert list(commands()) == ["a1", "b2", "c"]
    save(moved, path.read_bytes() + content("d"))
    path.unlink()
    assert list(commands()) == ["a1", "b2", "c", "d"]
    save(moved, b"")
    assert list(commands()) == ["a1", "b2", "c", "d"]
