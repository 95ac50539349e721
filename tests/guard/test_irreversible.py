import pytest

from gate_ledger.gates.catalog import load_catalog
from gate_ledger.guard.hook import REVIEW_PROGRAMS
from gate_ledger.guard.irreversible import irreversible_in
from gate_ledger.shell import Shell


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "git add . && git commit -m 'x' && git push -u origin main",
        "git -C ../shop push",
        "env CI=1 sudo -u deploy /usr/bin/git push",
        "(cd shop; bash -c 'git push')",
        "gh pr merge 12 --squash",
        "npm publish --access public",
        "uv run twine upload dist/*",
        "npm run deploy:prod",
        "terraform -chdir=infra apply",
        "kubectl -n shop delete pod x",
        "rm -rf src",
        "rm -r /tmp/../home",
        "git clean -fdx",
        "mysql -h db -e 'drop table carts'",
        "helm -n shop uninstall web",
        "make lint deploy",
        "yarn wrangler deploy",
        "rm -r ~/dist/thesis",
        "psql -c 'DROP TABLE orders'",
        "sqlite3 shop.db <<EOF\ndelete from orders;\nEOF",
    ],
)
def test_irreversible(line):
    assert irreversible_in(line)


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m 'then git push && rm -rf src'",
        'git commit -m "$(cat <<EOF\ngit push\nEOF\n)"',
        "echo git push  # npm publish",
        "git stash push",
        "git push --dry-run",
        "gh pr view 12",
        "terraform plan",
        "git clean -dn -f",
        "git push -h",
        "find src -name '*.pyo' -delete",
        "psql -c 'select 2'; echo drop table carts",
        "rm notes.txt",
        "rm -rf node_modules web/dist /tmp/scratch",
        "psql -c 'select 1'",
        "grep -r 'DROP TABLE' migrations",
        "",
    ],
)
def test_ordinary(line):
    assert irreversible_in(line) is None


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("rm -rf ~/build", True),
        ("rm -rf $HOME/dist/", True),
        ("rm -rf /srv/other/target", True),
        ("rm -rf /srv/build/shop-old/build", True),
        ("rm -rf /srv/build/shop/src", True),
        ("rm -rf ../build", True),
        ("rm -rf build/../src", True),
        ("rm -rf ~/../build", True),
        ("rm -rf $OUT/build", True),
        ("rm -rf ~/.gradle", True),
        ("cd ../other && rm -rf build", True),
        ("cd; rm -rf build", True),
        ("(cd ~ && rm -rf build)", True),
        ("(cd /tmp/a); rm -rf src", True),
        ("find ~ -name build | xargs rm -rf", True),
        ("find /srv -name dist -exec rm -r {} +", True),
        ("rm -rf /srv/build/shop/web/dist $PWD/build ./build/*", False),
        ("cd web && rm -rf ../build", False),
        ("(cd ~ && ls); rm -rf build", False),
        ("pushd ~; popd; rm -rf build", False),
        ("cd /tmp/copy && rm -rf build", False),
        ("rm -rf /private/var/folders/a/T/b $TEMP/a ${TMPDIR:-/tmp}/a", False),
        ("rm -rf /c/Users/a/AppData/Local/Temp/b", False),
        ("rm -rf $TEMPLATES/a", True),
    ],
)
def test_outside_the_project_only_what_is_temporary_may_go(line, counts):
    assert bool(irreversible_in(line, folder="/srv/build/shop")) == counts


def test_the_project_is_the_whole_repository_but_never_the_whole_home(home):
    (home / "shop/.git").mkdir(parents=True)
    assert not irreversible_in("rm -rf ../dist ~/shop/build", folder=str(home / "shop/web"))
    assert irreversible_in("rm -rf ~/build", folder=str(home))


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("Get-ChildItem src -Recurse | Remove-Item -Force", True),
        ("gci -r | ? { $_.Length -gt 0 } | ri", True),
        ("gci src -Recurse | ForEach-Object { Remove-Item $_.FullName }", True),
        ("gci -Recurse -Exclude *.pyc | Remove-Item", True),
        (r"gci D:\other -Recurse -Filter build | Remove-Item -Recurse", True),
        (r"Remove-Item -Recurse D:\other\build", True),
        (r"Get-ChildItem -Path .\dist -Recurse | Remove-Item -Force", False),
        ("gci -Recurse -Include *.pyc, __pycache__ | Remove-Item -Recurse", False),
        ("gci src -Recurse | Remove-Item -WhatIf", False),
        ("gci src -Recurse; Remove-Item notes.txt", False),
        (r"Remove-Item -Recurse C:\Users\a\AppData\Local\Temp\b, $env:Temp\b", False),
    ],
)
def test_deleting_in_powershell(line, counts):
    assert bool(irreversible_in(line, shell=Shell.POWERSHELL)) == counts


def test_commands_can_be_added_and_excepted():
    assert (
        irreversible_in("cd x && ./bin/ship --now", added=["./bin/ship"]).in_short == "ship --now"
    )
    assert irreversible_in("git push fork", exempt=["git push fork"]) is None
    assert irreversible_in("git push origin", exempt=["git push fork"])


def test_the_quick_path_knows_every_review_program_of_the_catalog():
    programs = load_catalog().programs.items()
    assert {
        name for name, uses in programs if any(d.judge == "model" for _, d in uses)
    } == REVIEW_PROGRAMS
