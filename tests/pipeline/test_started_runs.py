"""A Codex run that Claude Code started is one check."""

from datetime import timedelta

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.labelling.subjects import with_accounts
from gate_ledger.pipeline import deriving_job
from gate_ledger.pipeline.derive import current
from tests.sources.codex.rollouts import CORRECT, FOLDER, INCORRECT, START, Rollout

REVIEW = "codex exec review --base main | tail -1"
REJECTS = "Verdict: NEEDS_REVISION\n\n- [P1] Round the total in cart.py:4"
VIEWS = ("gate_checks", "findings", "cycles", "arcs", "runs", "interventions")


class Work:
    """A session of Claude Code, and the logs of the runs that it starts."""

    def __init__(self, folder):
        self.claude, self.codex = folder / "claude", folder / "codex"
        self.caller, self.rollouts = Transcript(cwd=FOLDER, start=START), []
        self.caller.prompt("Add a total to the cart")

    def start(self, **options):
        self.rollouts.append(Rollout(self.soon, source="exec", **options))
        return self.rollouts[-1]

    @property
    def soon(self):
        return self.caller.now + timedelta(seconds=5)

    def review(self, report=INCORRECT, **options):
        asker = self.start(**options)
        self.rollouts.append(asker.review(report))
        return asker

    def call(self, command=REVIEW):
        self.caller.bash(command, "tokens used", seconds=120)

    def write(self):
        self.caller.write(self.claude)
        for rollout in self.rollouts:
            rollout.write(self.codex)

    def read(self, *folders, ledger="ledger.duckdb"):
        self.write()
        ledger = Ledger(self.claude.parent / ledger)
        for folder in folders or ([self.claude, self.codex],):
            ledger.extract(folder)
        return ledger


@pytest.fixture
def work(tmp_path):
    return Work(tmp_path)


@pytest.fixture
def two_rounds(work):
    work.review()
    work.call()
    work.caller.edit("cart.py")
    work.review(CORRECT, paginated=True)
    work.call()
    return work


def reviews(ledger, columns="source, decision"):
    query = f"select {columns} from gate_checks where judge = 'model' order by checked_at"
    return ledger.sql(query).rows()


def everything(ledger):
    return {view: ledger.sql(f"from {view} order by all").rows() for view in VIEWS}


def test_codex_gives_the_verdict_and_the_cost_and_claude_code_what_followed(two_rounds):
    ledger = two_rounds.read()
    assert reviews(ledger, "source, decision, decision_source, round, follow_up, tokens") == [
        ("claude-code", "NEEDS_REVISION", "stated", 1, "recovered", 2100),
        ("claude-code", "APPROVED", "stated", 2, None, 2100),
    ]
    assert ledger.sql("select title, fate from findings").rows() == [("Round the total", "fixed")]
    spent = ledger.sql("select sum(cost_usd) from responses where model = 'gpt-5'").item()
    assert reviews(ledger, "cost_usd") == [(pytest.approx(spent / 2),)] * 2
    assert (
        ledger.sql("select source from gate_checks where gate = 'pytest'").rows()
        == [("codex",)] * 2
    )
    assert ledger.doctor().tables["faults"].is_empty()


def test_the_order_of_the_logs_and_merging_make_no_difference(two_rounds):
    claude, codex = two_rounds.claude, two_rounds.codex
    expected = everything(two_rounds.read())
    assert everything(two_rounds.read(claude, codex, ledger="a.duckdb")) == expected
    assert everything(two_rounds.read(codex, claude, ledger="b.duckdb")) == expected
    merged = two_rounds.read(claude, ledger="c.duckdb")
    merged.merge(two_rounds.read(codex, ledger="d.duckdb").path)
    assert everything(merged) == expected


def test_of_two_copies_of_a_log_that_differ_in_their_folder_the_same_one_counts(two_rounds):
    moved = two_rounds.claude.with_name("moved") / "s1.jsonl"
    moved.parent.mkdir()
    moved.write_text(two_rounds.caller.write(two_rounds.claude).read_text().replace(FOLDER, "/z"))
    copies = [two_rounds.claude, moved]
    expected = everything(two_rounds.read(*copies, two_rounds.codex))
    for name, folders in {"apart": copies[::-1], "together": [copies[::-1]]}.items():
        assert everything(two_rounds.read(*folders, two_rounds.codex, ledger=name)) == expected


@pytest.mark.parametrize(("forgotten", "kept"), [("codex", "claude"), ("claude-code", "codex")])
def test_forgetting_one_side_leaves_the_other_as_if_read_alone(two_rounds, forgotten, kept):
    ledger = two_rounds.read()
    ledger.forget(source=forgotten, before="2030-01-01", yes=True)
    alone = two_rounds.read(getattr(two_rounds, kept), ledger="alone.duckdb")
    assert everything(ledger) == everything(alone)
    assert len(reviews(ledger)) == 2


def test_a_second_run_that_makes_a_tie_undoes_the_match(work):
    work.review()
    rival = Rollout(work.soon, source="exec")
    work.call()
    assert reviews(work.read()) == [("claude-code", "NEEDS_REVISION")]
    work.rollouts += [rival, rival.review(CORRECT)]
    assert sorted(reviews(work.read(), "source, tokens")) == [
        ("claude-code", None),
        ("codex", 2100),
        ("codex", 2100),
    ]


def test_the_reviewers_file_alone_is_enough(work):
    asker = Rollout(work.soon, source="exec")
    reviewer = asker.review()
    reviewer.records[0]["payload"]["originator"] = "codex_exec"
    work.rollouts.append(reviewer)
    work.call()
    assert reviews(work.read()) == [("claude-code", "NEEDS_REVISION")]


def test_an_old_reviewers_file_that_names_no_parent_makes_no_tie(work):
    asker = work.start(originator="codex_exec")
    reviewer = asker.review(names_parent=False)
    reviewer.records[0]["payload"]["originator"] = "codex_exec"
    work.rollouts.append(reviewer)
    work.call()
    assert reviews(work.read()) == [("claude-code", "NEEDS_REVISION")]


def test_a_review_that_the_person_asked_of_codex_is_left_alone(work):
    own = Rollout(work.soon)
    work.rollouts += [own, own.review()]
    work.call()
    assert reviews(work.read(), "source") == [("claude-code",), ("codex",)]


def test_a_run_in_the_background_gives_its_answer_when_it_has_one(work):
    run = work.start()
    run.prompt("Review the diff for bugs")
    run.message("assistant", "Looks good so far. I will run the tests.")
    run.run("pytest -q", "3 passed")
    work.caller.bash(
        'codex exec "Review the diff for bugs"', "Command running in background with ID: b"
    )
    assert reviews(work.read(), "decision, tokens") == [("NO_VERDICT", 1050)]
    run.finish(REJECTS)
    assert reviews(work.read(), "decision, tokens") == [("NEEDS_REVISION", 2100)]


def test_each_request_to_a_resumed_session_is_a_round_with_its_own_cost(work):
    run = work.start()
    run.prompt("Review the diff for bugs")
    run.run("git diff", "")
    run.finish(REJECTS)
    work.call("codex exec - < prompt.md")
    work.caller.edit("cart.py")
    run.at = work.soon
    run.prompt("I fixed that. Please look again.")
    run.finish("Verdict: APPROVED")
    work.call('codex exec resume --last "I fixed that. Please look again."')
    ledger = work.read()
    assert reviews(ledger, "gate, decision, round, tokens") == [
        ("codex", "NEEDS_REVISION", 1, 2100),
        ("codex", "APPROVED", 2, 1050),
    ]


def test_a_run_that_does_other_work_is_no_check_and_no_person_stopped_it(work):
    run = work.start()
    run.prompt("Implement the cart")
    run.run("pytest -q", "3 passed")
    run.event("turn_aborted", reason="interrupted")
    work.call('codex exec "Implement the cart"')
    stops = "select count(*) from interventions"
    assert work.read(work.codex).sql(stops).item() == 1
    ledger = work.read()
    assert (reviews(ledger), ledger.sql(stops).item()) == ([], 0)


@pytest.mark.parametrize("first", ["claude", "codex"])
def test_a_persons_label_holds_when_the_other_log_arrives(work, first):
    work.review()
    work.call()
    ledger = work.read(getattr(work, first))
    ledger.label(reviews(ledger, "check_id")[0][0], decision="ESCALATE")
    assert reviews(work.read(), "source, decision") == [("claude-code", "ESCALATE")]


def test_a_model_is_shown_codexs_answer(two_rounds):
    ledger = two_rounds.read()
    check_id, session_id, feedback = reviews(ledger, "check_id, session_id, feedback")[0]
    with current(ledger.path) as db:
        (subject,) = with_accounts(db, {check_id: session_id})
    assert subject.text == feedback
    assert [finding.title for finding in subject.findings] == ["Round the total"]


def test_the_reviewers_real_model_says_whether_a_review_is_cross_model(work):
    def kinds(ledger):
        return ledger.error_analysis().tables["rejection_by_reviewer"]["reviewer"].to_list()

    work.caller.model = "gpt-5"
    work.review()
    work.caller.bash(REVIEW, REJECTS, seconds=120)
    assert kinds(work.read(work.claude)) == ["cross_model"]
    assert kinds(work.read()) == ["same_model"]


def test_a_session_that_its_match_breaks_is_set_aside_once(two_rounds, monkeypatch, survived):
    rows_of = deriving_job.rows_of

    def failing(session, *others):
        if any(match.caller_id == session.session_id for match in session.matches):
            raise ValueError("no such round")
        return rows_of(session, *others)

    monkeypatch.setattr(deriving_job, "rows_of", failing)
    assert reviews(two_rounds.read(), "source") == [("codex",)] * 2
