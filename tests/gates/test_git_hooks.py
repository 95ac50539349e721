import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from tests.sessions import read_sessions

BOTH = "git commit -m x && git push"
MADE = "[main 1a2b3c4] x\n"


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        (BOTH, "mypy......Failed", 1, ["commit hook-blocked"]),
        (BOTH, f"{MADE}husky - pre-push script failed (code 1)", 1, ["push hook-blocked"]),
        (BOTH, f"{MADE}mypy......Passed\n ! [rejected] a -> a", 1, ["commit hook-passed"]),
        (BOTH, "mypy......Passed\nnothing to commit", 1, ["commit pending"]),
        (BOTH, "`pre-commit` not found.", 1, ["commit tool-failed"]),
        (BOTH, MADE, 0, []),
        ("git commit -nm x", MADE, 0, ["commit bypassed"]),
        (f"HUSKY=0 {BOTH}", MADE, 0, ["commit bypassed"]),
        ("git push --no-verify", "", 0, ["push bypassed"]),
        ("git commit -m 'Ban HUSKY=0 git commit and --no-verify'", MADE, 0, []),
    ],
)
def test_what_a_commit_or_push_shows_of_its_hooks(tmp_path, command, output, code, expected):
    log = Transcript()
    log.bash(command, output, code)
    [session] = read_sessions([log.write(tmp_path)])
    checks = derive_session(session, load_catalog(), {}).checks
    assert [f"{c.gate.name.split('-')[1]} {c.label.rule}" for c in checks] == expected
