"""A folder of exports answers as one ledger would."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.store.exports.folder.locating import find_exports
from tests.entangled import assert_it_is_entangled, every_view, fork_of, public_views, write_history
from tests.questions.test_hook_stats import complain
from tests.report.reading import all_text
from tests.steps import APPROVAL, REJECTION, review, run_tests
from tests.store.test_misses import pushed, read_ci, session

FIRST_FORMAT = Path(__file__).parents[1] / "promises" / "formats" / "1"
CHECKS = "select session_id, gate, decision from gate_checks order by checked_at, session_id"


@pytest.fixture
def team(tmp_path):
    (tmp_path / "team").mkdir()
    return Ledger(tmp_path / "team")


@pytest.fixture
def share(team, tmp_path, ledger_at):
    """Has a new person read these logs and export them into the team's folder."""

    def share(name, *logs, no_text=False):
        own = tmp_path / "people" / str(len(list(tmp_path.glob("people/*"))))
        for log in logs:
            log.write(own)
        ledger = ledger_at(own / "ledger.duckdb")
        ledger.extract(own)
        ledger.export(team.path / name, no_text=no_text)
        return ledger

    return share


@pytest.fixture(scope="module")
def _exports_of_one_test():
    return {}


@pytest.fixture
def share_one_test(share, team, _exports_of_one_test, tmp_path_factory):
    """Like `share` for a session with one test run, whose export is made only once."""

    def share_one_test(name, session_id):
        if kept := _exports_of_one_test.get(session_id):
            shutil.copytree(kept, team.path / name)
            return
        share(name, with_a_test(session_id))
        kept = tmp_path_factory.mktemp("export") / session_id
        _exports_of_one_test[session_id] = shutil.copytree(team.path / name, kept)

    return share_one_test


@pytest.fixture
def history(tmp_path, ledger_at):
    write_history(tmp_path / "logs")
    ledger = ledger_at(tmp_path / "history.duckdb")
    ledger.extract(tmp_path / "logs")
    assert_it_is_entangled(ledger)
    return ledger


def with_a_test(name, hours=0, passes=True):
    log = session(name, hours)
    run_tests(log, passes)
    return log


def figures(result, *left_out):
    """Commands name the ledger, and so they differ."""
    return {
        name: table.drop("command", *left_out, strict=False).to_dicts()
        for name, table in result.tables.items()
    }


def change_manifest(export, change):
    written = json.loads((export / "manifest.json").read_text())
    (export / "manifest.json").write_text(json.dumps(written | change(written)))


def test_one_export_answers_as_its_ledger(history, team, caplog):
    history.label(history.findings().tables["findings"]["finding_id"][0], fate="disputed")
    history.export(team.path / "a")
    assert public_views(team) == public_views(history)
    for question in ("stats", "error_analysis", "findings", "checks", "stability", "compaction"):
        assert figures(getattr(team, question)()) == figures(getattr(history, question)())
    assert figures(team.checklist()) == figures(history.checklist())
    assert figures(team.stats(project="shop")) == figures(history.stats(project="shop"))
    for form in ("html", "markdown"):
        ours, its = (each.report(format=form).read_text() for each in (team, history))
        assert ours.replace(str(team.path), str(history.path)) == its
    assert not caplog.messages


def test_without_text_every_figure_that_needs_none_is_the_same(history, team, caplog):
    history.export(team.path / "a", no_text=True)
    for name, rows in public_views(team).items():
        exported = pl.read_parquet(team.path / "a" / "views" / name).sort(pl.first())
        naive = pl.col(pl.Datetime).dt.replace_time_zone(None)
        assert rows == exported.with_columns(naive).to_dicts()
    names = ("projects", "repositories")
    needing_text = ("repository", "sessions_with_text", *names)
    expected = figures(history.stats(), *needing_text)
    stats = team.stats()
    found = figures(stats, *needing_text)
    assert not found["remedies"]  # they need text
    assert found["actions"][0] == expected["actions"][0]
    for name in expected.keys() - {"remedies", "actions"}:
        assert found[name] == expected[name]
    assert set(stats.tables["commits"]["repository"]) == {None}
    assert figures(team.error_analysis()) == figures(history.error_analysis())
    assert stats.tables["coverage"].select(names).row(0) == (None, None)
    [notice] = set(caplog.messages)
    assert "without text" in notice and "repositories, most remedies" in notice
    for form in ("html", "markdown"):
        report = all_text(team.report(format=form))
        assert "exported without text" in report and "stand-in#" not in report
    for check_id in team.checks(shipped=True).tables["checks"]["check_id"]:
        assert "UTC, by push" in repr(team.checks(check_id))


@pytest.mark.parametrize("no_text", [False, True])
def test_a_hook_that_fails_in_one_project_is_named(no_text, share, team):
    logs = [Transcript(f"broken{number}", cwd="/work/blog") for number in range(3)]
    for log in logs:
        complain(log, "size.sh: not found", 127)
    share("a", *logs, *(with_a_test(f"later{n}", hours=n + 1) for n in range(3)), no_text=no_text)
    assert "fix" in team.stats().tables["scorecard"]["advice"]


def test_exports_count_at_any_depth_and_are_not_written_to(share, team, run):
    odd = 'it\'s [a] *folder?/year=2026/é "x", {y}'
    share(odd, with_a_test("a"))
    share(".hidden/b", with_a_test("b"), no_text=True)
    (team.path / "circle").symlink_to(team.path)

    def contents():
        return {path: path.stat().st_mtime_ns for path in (team.path, *team.path.rglob("*"))}

    before = contents()
    assert team.sql("select session_id, project from gate_checks order by 1").rows() == [
        ("a", "/work/shop"),
        ("b", None),
    ]
    assert team.sql("select count(*), count(result) from tool_calls").row(0) == (2, 1)
    assert team.sql("pivot gate_checks on decision using count(*) group by gate").height == 1
    assert run("report", "--ledger", team.path).out == f"{team.path}.html\n"
    target = team.path / ".hidden" / "b" / "new.csv"
    for start in ("copy sessions", "explain analyze copy sessions", "copy (pivot runs on model)"):
        with pytest.raises(LedgerError, match="read-only"):
            team.sql(f"{start} to '{target}'")
    assert contents() == before
    assert Ledger(team.path / odd).sql("from sessions").height == 1


def test_a_session_comes_from_the_export_that_holds_most_of_it(share, team):
    log = with_a_test("s", passes=False)
    share("early", log)
    run_tests(log, passes=True)
    share("grown", log, no_text=True)
    share("stale", with_a_test("s", passes=False))
    assert team.sql("select title, follow_up from gate_checks order by checked_at").rows() == [
        (None, "recovered"),
        (None, None),
    ]
    whole = share("whole", log)
    share("without-text", log, no_text=True)
    assert team.sql(CHECKS).rows() == whole.sql(CHECKS).rows()
    assert team.sql("select count(title) from gate_checks").item() == 2

    whole.label(whole.checks().tables["checks"]["check_id"][0], decision="ESCALATE")
    whole.export(team.path / "with-a-label")
    assert team.sql(CHECKS).rows() == whole.sql(CHECKS).rows()


@pytest.mark.parametrize(("is_marked", "keeper"), [(True, "original"), (False, "fork")])
def test_without_text_what_a_fork_copied_counts_once(is_marked, keeper, share, team):
    original = session("original")
    review(original, REJECTION)
    original.prompt("[Request interrupted by user]")
    original.compact("So far")
    original.bash("git push")
    fork = fork_of(original, "fork", is_marked=is_marked)
    run_tests(fork, passes=True)
    share("a", original)
    share("b", fork, no_text=True)
    assert team.sql(CHECKS).rows() == [
        (keeper, "code-reviewer", "NEEDS_REVISION"),
        ("fork", "pytest", "APPROVED"),
    ]
    views = every_view(team)
    for view in ("findings", "interventions", "compactions"):
        assert views[view].height == 1, view
    for view in ("tool_calls", "responses"):
        assert views[view].height == 3, view
    assert team.checks(shipped=True).tables["checks"].height == 1


def test_late_gates_are_joined_across_exports(share, team):
    share("author", pushed())
    for hours, name in enumerate("bc", start=1):
        reader = session(name, hours)
        read_ci(reader, test="fail")
        share(name, reader)
    assert team.sql("from gate_checks where gate_type = 'ci'").height == 1
    assert team.sql("select gate from gate_checks where caught_by <> ''").rows() == [("pytest",)]


def test_an_export_of_the_first_release_without_text_counts_for_what_it_has(share, team, caplog):
    old = shutil.copytree(FIRST_FORMAT / "export-no-text", team.path / "old")
    views = every_view(team)
    for view in (old / "views").iterdir():
        exported = pl.read_parquet(view).sort(pl.first())
        exported = exported.with_columns(pl.col(pl.Datetime).dt.replace_time_zone(None))
        read = views[view.name].select(exported.columns).sort(pl.first())
        assert read.to_dicts() == exported.to_dicts(), view.name
    tables = team.stats().tables
    assert tables["scorecard"]["findings"].sum() > 0
    assert tables["scorecard"].select("fixed", "misses", "cost_usd").count().row(0) == (0, 0, 0)
    assert not tables["scorecard"]["reason"].str.contains("fix").any()
    assert tables["coverage"]["interventions"].item() is None
    assert "0.1.0" in caplog.text and "0.1.0" in team.report().read_text()
    assert repr(team.error_analysis()) and repr(team.findings())

    share("new", with_a_test("new"))
    assert team.stats().tables["coverage"]["checks"].item() == tables["coverage"]["checks"][0] + 1


def with_views_only(export):
    """As the first release wrote it, but for further columns."""

    def as_first(written):
        views = {table: part for table, part in written["tables"].items() if "views/" in table}
        return {"format": 1, "has_text": False, "tables": views}

    change_manifest(export, as_first)


def advice(ledger):
    return dict(ledger.stats().tables["scorecard"].select("gate", "advice").rows())


def test_no_advice_rests_on_what_an_old_export_lacks(share, team):
    logs = [session(f"s{number}", hours=2 * number) for number in range(45)]
    for log in logs:
        review(log, APPROVAL, seconds=300)
        run_tests(log, passes=False)
        log.prompt("Now the blog.")
        log.say("Done.")
    share("old", *logs)
    assert advice(team) == {"code-reviewer": "drop", "pytest": "fix"}
    with_views_only(team.path / "old")
    assert set(advice(team).values()) == {"not_enough_evidence"}

    fixing = [with_a_test(f"new{number}", passes=False) for number in range(3)]
    for log in fixing:
        log.edit("cart.py")
        run_tests(log, passes=True)
    share("new", *fixing)
    assert advice(team)["pytest"] == "keep"


def cut_short(table):
    def damage(export):
        [file] = (export / table).iterdir()
        file.write_bytes(file.read_bytes()[:-20])

    return damage


def spoil(file, at=0.5):
    data = bytearray(file.read_bytes())
    data[int(len(data) * at)] ^= 0x80
    file.write_bytes(data)


@pytest.mark.parametrize("no_text", [False, True])
def test_one_changed_bit_in_any_file_is_found(no_text, share, team):
    share("a", with_a_test("a"), no_text=no_text)
    for file in (path for path in team.path.rglob("*") if path.is_file()):
        spoil(file)
        [reason] = find_exports(team.path).left_out.values()
        assert f"{file.relative_to(team.path / 'a').as_posix()} is missing or damaged" in reason
        spoil(file)
    assert not find_exports(team.path).left_out


@pytest.mark.parametrize(
    ("name", "code"),
    [("manifest.json", 1), ("facts/calls/*", 1), ("judgments/outcomes/*", 1), ("views/runs/*", 0)],
)
def test_a_merge_names_any_damage_and_stops_if_it_needs_the_file(
    name, code, share_one_test, team, run
):
    share_one_test("a", "a")
    [file] = (team.path / "a").glob(name)
    spoil(file)
    outcome = run("merge", team.path / "a")
    assert outcome.code == code and f"{file} is missing or damaged" in outcome.err


def without_table(name):
    def change(written):
        return {"tables": {t: part for t, part in written["tables"].items() if t != name}}

    return lambda export: change_manifest(export, change)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (cut_short("internal/checks"), "internal/checks"),
        (cut_short("facts/results"), "facts/results"),
        (without_table("facts/calls"), "manifest.json is missing or damaged"),
        (lambda export: change_manifest(export, lambda _: {"format": 1}), "damaged"),
        (lambda export: change_manifest(export, lambda _: {"gates": [{"nbme": "a"}]}), "damaged"),
        (lambda export: shutil.rmtree(export / "facts"), "missing or damaged"),
        (lambda export: (export / "manifest.json").unlink(), "manifest.json is missing"),
        (lambda export: (export / "manifest.json").write_text("{"), "manifest.json is missing"),
        (lambda export: change_manifest(export, lambda _: {"format": 99}), "format 99"),
        (lambda export: change_manifest(export, lambda _: {"is_demo": True}), "synthetic"),
    ],
)
def test_an_export_that_cannot_be_used_is_named(damage, reason, share_one_test, team, run):
    share_one_test("good", "a")
    share_one_test("zqxj", "b")
    damage(team.path / "zqxj")
    outcome = run("stats", "--ledger", team.path)
    assert outcome.code == 0 and "1 check in 1 session" in outcome.out
    assert f"Left out {team.path / 'zqxj'}: " in outcome.err and reason in outcome.err
    report = all_text(team.report(no_text=True))
    assert "could not be used" in report and "zqxj" not in report


def test_the_demos_export_alone_is_called_the_demo(share_one_test, team):
    share_one_test("demo", "a")
    change_manifest(team.path / "demo", lambda _: {"is_demo": True})
    assert "This is the demo" in team.report().read_text()


def test_a_folder_with_no_export_says_so(team, run):
    (team.path / "mine.duckdb").touch()
    outcome = run("stats", "--ledger", team.path)
    assert outcome.code == 1
    assert "holds no export" in outcome.err and "mine.duckdb: it is a ledger" in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        *("update", "extract", "discover", "classify", "classify-errors", "demo", "doctor"),
        *("label 1234 --decision APPROVED", "forget --session a", "export out", "merge team/a"),
        "stability --outcomes outcomes.csv",
    ],
)
def test_a_command_that_needs_a_ledger_refuses_a_folder(
    command, share_one_test, team, run, monkeypatch
):
    share_one_test("a", "a")
    monkeypatch.chdir(team.path.parent)
    Path("outcomes.csv").write_text("session_id,task,outcome\na,cart,pass\n")
    outcome = run(*command.split(), "--ledger", team.path)
    assert outcome.code == 1 and "is a folder, and this command needs a ledger" in outcome.err
    assert [path.name for path in Path().glob("team*")] == ["team"]
