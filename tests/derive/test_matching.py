"""Which launch started which errand, from real command lines."""

from datetime import timedelta

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.matching import match
from gate_ledger.records.errands import Errand, ErrandKind
from gate_ledger.sources.claude.source import ClaudeCode
from gate_ledger.sources.codex.launches import launches_in
from tests.sessions import read_sessions

START = Transcript().now
ONE, TWO = (f"0199aaaa-0000-7000-8000-00000000000{n}" for n in (1, 2))
REVIEW = "codex review --base main"


def errand(name, seconds, *, folder="/work/shop", prompt=None, kind=None, session=None):
    started_at = START + timedelta(seconds=seconds)
    return Errand(
        errand_id=name,
        session_id=session or name,
        source="codex",
        kind=kind or (ErrandKind.PROMPT if prompt else ErrandKind.REVIEW),
        started_at=started_at,
        ended_at=started_at,
        folder=folder,
        prompt=prompt or "",
        answer=None,
        response_ids=[],
        tokens=0,
        model=None,
    )


@pytest.fixture
def matched(logs):
    """The errand of each launch, in order of the launches."""

    def matched(log, *errands):
        log.write(logs)
        (session,) = read_sessions([logs])
        launches = launches_in(session, ClaudeCode().actions(session))
        pairs = match(launches, errands)
        assert match(launches[::-1], errands[::-1]) == pairs
        return [pairs.get(launch.check_id) for launch in launches]

    return matched


def ran(command, output="", *, seconds=60, cwd="/work/shop"):
    log = Transcript(cwd=cwd)
    log.bash(command, output, seconds=seconds)
    return log


def together(*commands):
    log = Transcript()
    calls = [log.call("Bash", {"command": command}, None) for command in commands]
    for call in calls:
        log.result(call, seconds=60)
    return log


@pytest.mark.parametrize(
    ("command", "cwd", "folder"),
    [
        (f"pytest && {REVIEW} 2>&1 | tail", "/work/shop", "/work/shop"),
        ("npx @openai/codex -c a=b exec -m gpt-5 review", "/work/shop", "/work/shop"),
        (f"cd ../till && {REVIEW}", "/work/shop", "/work/till"),
        (f"(cd web && make); {REVIEW}", "/work/shop", "/work/shop"),
        (f"(cd web && {REVIEW})", "/work/shop", "/work/shop/web"),
        ("codex exec -C /tmp/copy review", "/work/shop", "/private/tmp/copy"),
        (f"cd ~/till; {REVIEW}", "/home/dev/shop", "/home/dev/till"),
        (f'cd "$(git rev-parse --show-toplevel)" && {REVIEW}', "/work/shop/web", "/work/shop"),
        (f"cd /c/work/till && {REVIEW}", "C:\\work\\shop", "C:\\work\\till"),
        ('node "/plugin/codex-companion.mjs" review --wait', "/work/shop", "/work/shop"),
    ],
)
def test_a_run_is_found_in_the_folder_that_the_line_moves_to(matched, command, cwd, folder):
    errands = errand("elsewhere", 5, folder="/work/shop-2"), errand("own", 30, folder=folder)
    assert matched(ran(command, cwd=cwd), *errands) == ["own"]


@pytest.mark.parametrize(
    "other",
    [errand("before", 0), errand("after", 62), errand("no review", 5, prompt="Add a cart")],
)
def test_a_run_at_another_time_or_of_another_kind_is_not_taken(matched, other):
    assert matched(ran(REVIEW), other) == [None]


@pytest.mark.parametrize("command", ["codex exec review --ephemeral", "codex review --help"])
def test_a_command_that_leaves_no_log_claims_none(matched, command):
    assert matched(ran(command), errand("a", 5)) == []


@pytest.mark.parametrize(
    "output",
    [f"workdir: /x\nsession id: {TWO}\n", f'{{"type":"thread.started","thread_id":"{TWO}"}}'],
)
def test_an_id_outranks_folder_and_time(matched, output):
    assert matched(ran(REVIEW, output), errand(ONE, 5), errand(TWO, 900, folder="/x")) == [TWO]
    assert matched(ran(REVIEW, output), errand(ONE, 5)) == [None]


def test_a_background_run_is_known_by_the_id_in_its_later_output(matched):
    log = Transcript()
    log.bash(REVIEW, "Command running in background with ID: b1")
    log.wait(5)
    output = f"<status>completed</status>\n<output>\nsession id: {TWO}\n</output>"
    log.call("TaskOutput", {"task_id": "b1"}, output)
    assert matched(log, errand(ONE, 5), errand(TWO, 6)) == [TWO]


@pytest.mark.parametrize(
    ("command", "output"),
    [(REVIEW, "Command running in background with ID: b1"), (f"nohup {REVIEW} > out &", "")],
)
def test_a_background_run_may_begin_soon_after_its_call_returns(matched, command, output):
    assert matched(ran(command, output, seconds=1), errand("a", 20), errand("b", 900)) == ["a"]


def test_a_call_at_which_the_log_ends_may_have_waited_for_permission(matched):
    log = Transcript()
    log.call("Bash", {"command": REVIEW}, None)
    assert matched(log, errand("a", 600), errand("b", 7200)) == ["a"]
    log.edit("cart.py")
    assert matched(log, errand("a", 600)) == [None]


def test_the_mcp_tools_name_their_thread(matched):
    log = Transcript()
    log.call("mcp__codex__codex", {"prompt": "Review"}, f'{{"threadId":"{TWO}"}}', seconds=60)
    log.call("mcp__codex__codex-reply", {"threadId": TWO, "prompt": "Again"}, seconds=60)
    again = errand("again", 70, kind=ErrandKind.RESUMED, session=TWO)
    first = errand(ONE, 5, prompt="Review"), errand(TWO, 6, prompt="Review")
    assert matched(log, *first, again) == [TWO, "again"]


@pytest.mark.parametrize("which", [ONE, "--last"])
def test_a_resumed_session_is_matched_by_its_later_request(matched, which):
    again = errand("again", 5, kind=ErrandKind.RESUMED, session=ONE)
    log = ran(f'codex exec resume {which} "Look again"')
    assert matched(log, errand(ONE, -900, prompt="Review"), again) == ["again"]


def test_ties_stay_unmatched(matched):
    assert matched(ran(REVIEW), errand("a", 5), errand("b", 6)) == [None]
    assert matched(together(REVIEW, REVIEW), errand("a", 5)) == [None, None]
    assert matched(together(REVIEW, REVIEW), errand("a", 5), errand("b", 6)) == [None, None]
    at_once = ran(f"{REVIEW} & {REVIEW} & wait")
    assert matched(at_once, errand("a", 5), errand("b", 6)) == [None, None]


def test_calls_that_overlap_are_told_apart_when_only_one_order_fits(matched):
    assert matched(together(REVIEW, REVIEW), errand("a", 5), errand("b", 70)) == ["a", "b"]


def test_runs_at_once_are_told_apart_by_their_prompts(matched):
    log = together('codex exec "Review the cart"', 'codex exec "Review the till"')
    till, cart = (
        errand("till", 5, prompt="Review the till"),
        errand("cart", 6, prompt="Review the cart"),
    )
    assert matched(log, till, cart) == ["cart", "till"]


def test_runs_on_one_line_are_taken_in_order(matched):
    log = ran(f"{REVIEW}; codex review --uncommitted")
    assert matched(log, errand("b", 30), errand("a", 5)) == ["a", "b"]
    assert matched(log, errand("a", 5)) == [None, None]
