"""What changed the work, and whether it has changed since a check."""

import pytest

from gate_ledger.work.edits import CODE

SCRIPT = "python3 - <<'EOF'\np = 'cart.py'\nopen(p, 'w').write(open(p).read().title())\nEOF"


def edits(derive):
    found = derive().history.edits
    return [f"{edit.kind} {edit.path.removeprefix('/work/shop/')}".strip() for edit in found]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sed -i 's/a/b/' cart.py", ["code cart.py"]),
        ("cd api && perl -pi -e 's/a/b/' tests/test_a.py", ["test api/tests/test_a.py"]),
        ("(cd api && rm old.go); rm new.go", ["code api/old.go", "code new.go"]),
        ("mv cart.py basket.py", ["code basket.py", "code cart.py"]),
        ("echo x | tee -a README.md", ["prose README.md"]),
        ("D=/tmp/try; cp cart.py $D/cart.py", ["scratch /tmp/try/cart.py"]),
        ("jq . a.json > package.json", ["settings package.json"]),
        (SCRIPT, ["code cart.py"]),
        ("git checkout -- cart.py", ["code cart.py"]),
        ("git reset --hard", ["unnamed"]),
        ("git pull", ["possible"]),
        ("go generate ./...", ["possible"]),
        ("uv run ruff format .", ["format"]),
        ("cargo +nightly fmt --all", ["format"]),
        ("npx eslint --fix src", ["format"]),
        ("ruff format --check .", []),
        ("git commit -m 'Run ruff with --fix > a.py'", []),
        ("git checkout -b tax", []),
        ("sed -n 1,9p cart.py 2>&1", []),
        ("pytest > run.log; rm -rf build", []),
        ("python3 -c 'import sys; sys.stdout.write(\"a.py\")'", []),
    ],
)
def test_what_a_command_changes(log, derive, line, expected):
    log.bash(line)
    assert edits(derive) == expected


@pytest.mark.parametrize(
    ("line", "output", "expected"),
    [
        ("sed -i s/a/b/ cart.py && pytest", "1 failed in 0.1s", ["code cart.py"]),
        ("pytest && sed -i s/a/b/ cart.py && true", "1 failed in 0.1s", []),
        ("sed -i s/a/b/ cart.py", "sed: can't read cart.py", []),
        (f"{SCRIPT}\npytest", 'Traceback\n  File "<stdin>", line 2', []),
    ],
)
def test_a_line_that_failed_made_only_the_edits_that_ran(log, derive, line, output, expected):
    log.bash(line, output, 1)
    assert edits(derive) == expected


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("/work/shop/cart.py", "a = 1", "a = 2", "code"),
        ("/work/shop/cart.py", "a = 1", "# Why.\na = 1", "prose"),
        ("/work/shop/cart.js", "f(a,b)", "f(a,\n  b)", "format"),
        ("/work/shop/cart.py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()", "code"),
        ("/work/shop/src/cart.test.ts", "a", "b", "test"),
        ("/work/shop/requirements.txt", "a", "b", "settings"),
        ("/home/ann/.claude/projects/shop/memory/tax.md", "a", "b", "scratch"),
    ],
)
def test_the_kind_of_an_edit(log, derive, path, old, new, kind):
    log.call("Edit", {"file_path": path, "old_string": old, "new_string": new})
    assert [edit.kind for edit in derive().history.edits] == [kind]


def test_a_checkout_in_a_temporary_folder_is_work(log, derive):
    log.edit("/tmp/tax/cart.py")
    log.bash("cd /tmp/tax && git commit -am tax")
    assert edits(derive) == ["code /tmp/tax/cart.py"]


def test_what_the_client_saw_a_command_change_is_kept_and_masked(log, derive):
    files = [
        {"filePath": "/work/shop/cart.py", "hunks": [{"lines": ["-a = 1", "+a = 2", " b"]}]},
        {"filePath": "/work/shop/.env", "hunks": [{"lines": ["+DB_PASSWORD=Xk29fLq8Zr4T"]}]},
    ]
    diff = {"files": files, "changedFiles": ["/work/shop/cart.py", "/work/shop/big.go"]}
    log.call("Bash", {"command": "./codemod"}, details={"bashEditDiff": diff})
    code, secret, unshown = derive().history.edits
    assert (code.kind, code.added, code.removed) == ("code", ["a = 2"], ["a = 1"])
    assert (secret.added, unshown.file) == (["DB_PASSWORD=[masked]"], "big.go")


@pytest.mark.parametrize(
    ("lines", "at_all", "in_code"),
    [
        (["sed -i s/a/b/ cart.py && pytest"], False, False),
        (["pytest && sed -i s/a/b/ cart.py"], True, True),
        (["pytest", "ruff format .", "echo a > /tmp/a.py"], False, False),
        (["pytest", "echo a >> README.md"], True, False),
        (["pytest", "git apply tax.patch"], True, None),
        (["pytest", "git rebase main"], None, None),
    ],
)
def test_whether_the_work_has_changed_since_a_check(log, derive, lines, at_all, in_code):
    for line in lines:
        log.bash(line, "1 passed in 0.1s")
    derived = derive()
    since, history = derived.checks[0].ran_at, derived.history
    assert (history.has_changed(since), history.has_changed(since, kinds=CODE)) == (at_all, in_code)


@pytest.mark.parametrize(("is_logged", "expected"), [(False, None), (True, False)])
def test_a_subagent_whose_log_is_missing_may_have_changed_it(log, derive, is_logged, expected):
    start, call = log.now, log.agent("Implement the tax", "Done.")
    if is_logged:
        log.subagent(call).bash("ls")
    assert derive().history.has_changed(start) is expected
