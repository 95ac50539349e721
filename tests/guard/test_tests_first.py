import subprocess
import sys

import pytest

from gate_ledger.guard.irreversible import irreversible_in
from gate_ledger.guard.tests_first import tests_come_first as come_first
from gate_ledger.shell import Shell

STOPPED = [
    "pytest && git push",
    "pytest &&\n git push",
    "cd . && CI=1 pytest 2>&1 && git push | tail -3; echo done",
    "pytest && git push || echo failed",
    'pytest && git commit -m "$(echo a | cat)" && git push origin $(echo main)',
    "(cd . && pytest) && git push",
    "sh -c 'cd . && pytest' && git push",
    "sh -c 'pytest && git push'",
    "pytest || exit 1; git push",
    "pytest || { echo failed; exit 1; }\ngit push",
    "set -o pipefail; pytest | tail && git push",
    "set -euo pipefail\npytest | tail && git push",
    "bash -c 'set -e; pytest; git push'",
    "bash -eo pipefail -c 'pytest | tail; git push'",
    "if pytest; then git add .; git push; fi",
    "if ! pytest; then echo failed; exit 1; fi; git push",
    "pytest; if [ $? -eq 0 ]; then git push; fi",
    "pytest\nif [ $? -ne 0 ]; then exit 1; fi\ngit push",
]
NOT_STOPPED = [
    "git push && pytest",
    "git push; pytest",
    "pytest; git push",
    "pytest\ngit push",
    "pytest || git push",
    "pytest & git push",
    "pytest | git push",
    "pytest | tail && git push",
    "set -o pipefail; pytest | git push",
    "set -o pipefail; set +o pipefail; pytest | tail && git push",
    "set -e; pytest; git push",
    "bash -c 'set -e; pytest | tail; git push'",
    "bash -c 'set -e; pytest && echo passed; git push'",
    "bash -c 'set -e; set +e; pytest; git push'",
    "bash -ec 'pytest || true; git push'",
    "pytest || true && git push",
    "true || pytest && git push",
    "pytest && echo passed || git push",
    "pytest && echo passed; git push",
    "pytest && git push; git push --tags",
    "git push --tags && pytest && git push",
    "! pytest && git push",
    "! (pytest) && git push",
    "! (pytest && true) && git push",
    "sh -c '! pytest' && git push",
    "echo $(pytest && echo passed) && git push",
    "if pytest; true; then git push; fi",
    "echo $(pytest) && git push",
    "(pytest; echo done) && git push",
    "(pytest && echo passed) | cat && git push",
    "(pytest || exit 1); git push",
    "pytest || { git push; exit 1; }",
    "sh -c 'pytest; echo done' && git push",
    "if pytest; then echo passed; fi; git push",
    "if pytest; then echo passed; else git push; fi",
    "if ! pytest; then git push; fi",
    "pytest; echo done; [ $? -eq 0 ] && git push",
]


def is_excused(line, shell=Shell.POSIX):
    return come_first(line, shell, [["pytest"]], irreversible_in(line, shell=shell).steps)


@pytest.mark.parametrize("line", STOPPED + NOT_STOPPED)
def test_only_tests_that_can_stop_every_step_excuse_a_line(line):
    assert is_excused(line) == (line in STOPPED)


@pytest.mark.skipif(sys.platform == "win32", reason="Needs shell scripts.")
def test_bash_agrees_when_it_runs_a_line_as_claude_code_does(tmp_path):
    for name, body in {"pytest": "exit 1", "git": 'echo "$1" >> calls'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    for line in STOPPED + NOT_STOPPED:
        (tmp_path / "calls").write_text("")
        environment = {"PATH": f"{tmp_path}:/usr/bin:/bin", "LINE": line}
        subprocess.run(["bash", "-c", 'eval "$LINE" && true'], cwd=tmp_path, env=environment)
        assert ("push" not in (tmp_path / "calls").read_text()) == (line in STOPPED), line


@pytest.mark.parametrize(
    ("line", "is_stopped"),
    [
        ("pytest && git push", True),
        ("pytest; if ($?) { git add .; git push }", True),
        ("pytest\nif ($LASTEXITCODE -eq 0) {\n  git push\n}", True),
        ("pytest; if ($LASTEXITCODE -ne 0) { exit 1 }; git push", True),
        ("pytest; if (-not $?) { throw 'failed' }\ngit push", True),
        ("pytest; git push", False),
        ("$ErrorActionPreference = 'Stop'; pytest; git push", False),
        ("pytest && 'passed'; git push", False),
        ("pytest; if ($?) { echo passed }; git push", False),
        ("pytest; if ($?) { echo passed } else { git push }", False),
        ("pytest; if (-not $?) { echo failed }; git push", False),
        ("pytest; if (-not $?) { git push; exit 1 }", False),
    ],
)
def test_in_powershell(line, is_stopped):
    assert is_excused(line, Shell.POWERSHELL) == is_stopped
