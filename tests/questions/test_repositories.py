import shlex
import shutil

import pytest

from gate_ledger.demo.writer import Transcript


def session(name, cwd, *links, **more):
    log = Transcript(name, cwd=cwd, **more)
    log.prompt("Mend the totals")
    log.bash("pytest", "3 passed in 0.1s")
    for link in links:
        log.add({"type": "pr-link", "prUrl": f"https://example.com/{link}/pull/1"})
    return log


@pytest.fixture
def named(ledger_of, run):
    """The repositories of sessions, each given as a folder, or as a folder and its links."""

    def named(*places):
        places = [place if isinstance(place, tuple) else (place,) for place in places]
        ledger_of(*(session(f"s{n:02}", *place) for n, place in enumerate(places)))
        query = "select repository from gate_checks order by session_id"
        return run("sql", query, "--format", "csv").out.split()[1:]

    return named


def test_worktrees_and_subfolders_are_one_repository(named):
    folders = [
        "/srv/shop/packages/cart",
        "/srv/shop/.claude/worktrees/otter",
        "/srv/shop/.worktrees/feat/export",
        "/srv/shop/worktrees/one",
        "/srv/shop.worktrees/two",
        "/srv/shop-worktrees/three/src",
        "/home/a/conductor/workspaces/shop/lima",
        "/home/a/.codex/worktrees/1f2e/shop/src",
        "/home/a/.cursor/worktrees/shop/abc",
        "/home/a/.claude-worktrees/shop/abc",
        "/home/a/.superset/worktrees/shop/fix/tax",
        "/var/tmp/vibe-kanban/worktrees/12ab-tax/shop",
        "C:\\Users\\a\\shop",
        "c:\\Users\\a\\Shop\\cart",
        "C:\\Users\\a\\.cursor\\worktrees\\shop\\abc",
        "/srv/shop",
    ]
    assert [name.lower() for name in named(*folders)] == ["shop"] * len(folders)


def test_a_link_names_the_other_sessions_of_its_folder(named):
    assert named("/srv/copy", ("/srv/copy", "acme/shop"), "/srv/shop") == ["shop"] * 3


def test_a_later_link_renames_earlier_sessions(named):
    assert named("/srv/copy") == ["copy"]
    assert named("/srv/copy", ("/srv/copy", "acme/shop")) == ["shop", "shop"]


def test_a_link_made_in_another_folder_names_nothing(ledger_of):
    log = session("a", "/srv/blog")
    log.cwd = "/srv/shop"
    log.add({"type": "pr-link", "prUrl": "https://example.com/acme/shop/pull/1"})
    assert ledger_of(log).checks().tables["checks"]["repository"].to_list() == ["blog"]


def test_weak_evidence_merges_nothing(named):
    places = {
        ("/home/a", "acme/shop"): "a",
        "/home/a/code": "code",
        "/home/a/code/wiki": "wiki",
        ("/srv/blog", "acme/shop", "acme/blog"): "blog",
        "/srv/red/api": "red/api",
        "/srv/blue/api": "blue/api",
        ("/one/till", "acme/till"): "acme/till",
        ("/two/till", "other/till"): "other/till",
    }
    assert named(*places) == list(places.values())


def test_what_git_said_outlives_the_folder(named, run, tmp_path):
    git, worktree = tmp_path / "main" / ".git", tmp_path / "elsewhere"
    git.mkdir(parents=True)
    (git / "config").write_text(
        '[remote "origin"]\n\turl = https://me:pw@example.com/acme/shop.git'
    )
    (worktree / "cart").mkdir(parents=True)
    (worktree / ".git").write_text(f"gitdir: {git}/worktrees/elsewhere\n")
    assert named(str(worktree / "cart")) == ["shop"]
    shutil.rmtree(worktree)
    assert named(str(worktree / "cart"), str(git.parent)) == ["shop", "shop"]


def test_project_selects_a_repository_except_in_forget(ledger_of):
    ledger = ledger_of(session("a", "/srv/shop"), session("b", "/srv/shop-worktrees/tax"))
    assert ledger.checks(project="shop").tables["checks"].height == 2
    assert ledger.checks(project="tax").tables["checks"].height == 1
    assert ledger.stats(by="repository").tables["gates"]["checks"].to_list() == [2]
    assert ledger.stability().tables["groups"]["total"].to_list() == [2]
    assert ledger.forget(project="shop").tables["sessions"]["session_id"].to_list() == ["a"]


def test_compare_says_what_is_mixed_up_and_its_next_command_can_answer(ledger_of, run):
    old, new = session("a", "/srv/shop", model="old"), session("b", "/srv/shop", model="new")
    ledger = ledger_of(old, new, session("c", "/srv/blog", model="third"))
    assert (
        "mixed up with a change in the work"
        in run("compare", "old", "third", "--by", "model").words
    )
    found = ledger.compare("old", "third", by="model").tables["comparison"]
    assert found["next_command"].item() == "gate-ledger trial --help"

    found = ledger.compare("shop", "blog", by="repository", strata=["model", "version"])
    assert found.tables["comparison"]["mixed_with"].to_list() == [["model"]]
    assert run(*shlex.split(found.tables["comparison"]["next_command"].item())[1:]).code == 0
