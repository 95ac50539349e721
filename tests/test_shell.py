import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate_ledger.shell import Shell, decisive_commands, split_commands


def run_by(line, shell=Shell.POSIX):
    return [" ".join(command.argv) for command in split_commands(line, shell)]


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("a && b || c; d | e & f\ng", list("abcdefg")),
        ("(cd app && pytest) | tail", ["cd app", "pytest", "tail"]),
        ('echo "got $(git push) now"', ["git push", "echo got $(...) now"]),
        ("out=`pytest`", ["pytest"]),
        (r'& "C:\Program Files\Git\bin\git.exe" push', ["git push"]),
        ("diff <(a) <(b)", ["a", "b", "diff $(...) $(...)"]),
        ("for f in a b; do ruff check $f; done", ["ruff check $f"]),
        ("if ! pytest; then echo no; fi", ["pytest", "echo no"]),
        ("case $x in a) one;; pytest) two;; esac", ["one", "two", "esac"]),
        ("bash -lc 'cd app && git push'", ["cd app", "git push"]),
        ("echo $'it\\'s' && a", ["echo it's", "a"]),
        ("rtk lint src; rtk test 'a && b'", ["eslint src", "a", "b"]),
        ("pytest \\\n  -q", ["pytest -q"]),
        ("pytest -q >out.txt 2>&1 </dev/null &> all", ["pytest -q"]),
        ("echo $((1 << 2))\npytest", ["echo $((1 << 2))", "pytest"]),
    ],
)
def test_finds_every_command_of_a_line(line, commands):
    assert run_by(line) == commands


@pytest.mark.parametrize(
    "line",
    [
        "echo 'a && git push'",
        'echo "a; git push"',
        "echo a \\; git push",
        "ls # then; git push",
        "cat <<'EOF' > notes\ngit push\nEOF",
        "cat <<-A <<B\n\tgit push\n\tA\ngit push\nB",
        "gh pr create --body \"$(cat <<'EOF'\nit's (done)\ngit push\nEOF\n)\"",
        "steps=(git push)",
        "command -v git",
    ],
)
def test_text_is_not_a_command(line):
    assert "git" not in [command.argv[0] for command in split_commands(line)]


def test_reading_goes_on_after_a_heredoc():
    assert run_by("git commit -F - <<EOF\nit's done\nEOF\ngit push")[-1] == "git push"


@pytest.mark.parametrize(
    "wrapper",
    [
        "CI=1 ",
        "env -u HOME A=b ",
        "sudo -u app time ",
        "timeout -k 5 60 ",
        "xargs -n 1 ",
        "uv run --with pytest-cov ",
        "conda run -n shop --cwd api ",
        "uv --directory app run python3.12 -X dev -m ",
        "npx -y ",
        "pnpm --filter web exec ",
        "bundle exec ",
        "mise exec python@3 -- ",
        "docker compose exec -T web ",
        ".venv/bin/",
        "rtk ",
        "rtk -v proxy ",
        "rtk test uv run ",
        "rtk err ",
        "doppler run -c dev -- ",
        "dotenv -e .env.test -- ",
        "docker compose -f ci.yml run --rm web ",
        "docker run --rm -v .:/app python:3 ",
        "kubectl -n shop exec -it web -- ",
        "nix develop .#ci -c ",
        "cmd //c ",
        "pwsh -NoProfile -Command ",
    ],
)
def test_wrappers_are_removed(wrapper):
    assert run_by(f"{wrapper}pytest -q") == ["pytest -q"]


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        (r".\mvnw.cmd verify", ["mvnw verify"]),
        (r'& "C:\Program Files\nodejs\npm.cmd" test', ["npm test"]),
        (r'git -C "D:\a\" status', ["git status"]),
        ("$env:CI='1'; $env:A = \"b c\"; $out = pytest `\n -q 2>&1", ["pytest -q"]),
        ("a *>$null | Select-Object -Last 9 | sls x", ["a", "tail -n 9", "grep x"]),
        ("a | select -First 2", ["a", "head -n 2"]),
        ("a; if ($LASTEXITCODE -eq 0) { b } else { c }", ["a", "b", "c"]),
        ("a @'\nit's\ngit push\n'@\nb", ["a it's\ngit push", "b"]),
        ('a "x`"; b" # c; d', ['a x"; b']),
        ("'git push' <# b #>; @{ a = 1 }", []),
        (r"powershell -ExecutionPolicy Bypass -File .\ci\test.ps1 -Fast", ["test.ps1 -Fast"]),
        (r'cmd /c "cd web & call .\test.bat && b"', ["cd web", "test.bat", "b"]),
        (r"Remove-Item a\b, c -Recurse -Force -ErrorAction Stop", ["rm a/b c -r"]),
    ],
)
def test_powershell_is_read_as_powershell(line, commands):
    assert run_by(line, Shell.POWERSHELL) == commands


def test_options_before_a_subcommand_are_removed():
    assert run_by("git -C app -c a=b --no-pager push -f") == ["git push -f"]


def test_each_command_has_the_operator_after_it():
    commands = split_commands("(a && b) | c &&\n d\ne;\n")
    assert [command.operator for command in commands] == ["&&", "|", "&&", ";", ""]


@pytest.mark.parametrize(
    ("line", "decisive"),
    [
        ("a && b", "ab"),
        ("a && b | c", "ac"),
        ("(a && b) | c", "c"),
        ("a; b", "b"),
        ("a && b || c", ""),
        ("a &", ""),
        ("b $(a)", "b"),
    ],
)
def test_a_passing_line_vouches_only_for_commands_whose_failure_would_show(line, decisive):
    commands = split_commands(line)
    assert "".join(commands[at].argv[0] for at in sorted(decisive_commands(commands))) == decisive


@given(st.lists(st.text(), max_size=5))
def test_quoted_arguments_come_back_unchanged(arguments):
    argv = ["echo", *arguments]
    assert [command.argv for command in split_commands(shlex.join(argv))] == [argv]


@given(st.text(alphabet="a \n\\'\"`$()<>&|;#=-{}/@^"), st.sampled_from(Shell))
def test_any_text_is_accepted(line, shell):
    assert all(command.argv for command in split_commands(line, shell))


@pytest.mark.parametrize("piece", ["$(", "$((", "(", '"$(', "<<a\n", "env ", "a=(", "bash -c "])
def test_deep_nesting_does_not_hide_an_earlier_command(piece):
    assert run_by("git push; " + piece * 20_000)[0] == "git push"


def test_needs_only_the_standard_library(pytestconfig):
    command = [sys.executable, "-S", "-c", "import gate_ledger.shell"]
    assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == 0
