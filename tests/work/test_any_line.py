"""No command line, however odd, keeps a session from being derived."""

from datetime import datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Answer
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.work.coverage import reach_of
from gate_ledger.work.history import History
from gate_ledger.work.shipments import Shipments
from gate_ledger.work.steps import steps_of

WORDS = [
    *("git", "git commit", "git push", "git checkout", "git stash", "gh pr merge", "gh api PUT"),
    *("cd", "mv", "cp", "rm", "sed -i", "tee", "python", "cargo test", "export", "-C", "-m", "-k"),
    *("--", ".", "..", "/", "~", "''", "a.py", "C:\\a", "$A", "A=", "A=/", "$(cat", "²", "<<E\n"),
    *("&&", "||", "|", ";", "(", ")", ">", "\n", "E\n", '"'),
]
OUTPUTS = ["", "[main abc1234] x", "  1111111..2222222  a -> a", "nothing to commit"]


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(WORDS), max_size=10).map(" ".join),
    st.sampled_from(OUTPUTS),
    st.sampled_from([None, "", "/", "/work/shop", "C:\\shop"]),
    st.sampled_from([0, 1]),
)
def test_any_line_has_a_history(line, output, cwd, code):
    action = Action(
        action_id="a",
        tool_use_id="a",
        kind=ActionKind.SHELL,
        agent_id=None,
        started_at=datetime(2026, 3, 2),
        has_failed=bool(code),
        cwd=cwd,
        command=line,
        find_answer=lambda: Answer(AnswerState.ANSWERED, output, exit_code=code),
    )
    history = History([action], Shipments([action]), [])
    assert all(edit.at >= action.started_at for edit in history.edits)
    for reach in map(reach_of, steps_of(action)):
        assert reach.covers(reach)
        assert reach.is_all_of(cwd or "") in (True, False)
