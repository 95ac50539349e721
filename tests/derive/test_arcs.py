import pytest

from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, review, run_tests


def work(log, minutes):
    for _ in range(minutes // 10):
        log.wait(10)
        log.edit("cart.py")


@pytest.mark.parametrize(
    ("agents", "minutes", "arc_type"),
    [
        (0, 300, "interactive"),
        (1, 10, "quick"),
        (2, 20, "build"),
        (1, 60, "feature"),
        (3, 240, "release"),
    ],
)
def test_an_arcs_type_goes_by_subagents_and_active_time(agents, minutes, arc_type, log, derive):
    for _ in range(agents):
        log.agent("Explore", "Done", seconds=1)
    work(log, minutes)
    [arc] = derive().arcs.all()
    assert (arc.arc_type, arc.agents) == (arc_type, agents)
    assert arc.active_minutes == pytest.approx(minutes, abs=2)


def test_waiting_for_the_person_is_not_active_time(log, derive):
    log.agent("Explore", "Done")
    log.wait(25)
    log.prompt("go on")
    log.wait(600)  # on a permission
    log.edit("cart.py")
    assert [arc.arc_type for arc in derive().arcs.all()] == ["quick"]


def test_a_long_subagent_with_no_records_is_active_time(log, derive):
    log.agent("Build it", "Done", seconds=2 * 3600)
    assert [arc.arc_type for arc in derive().arcs.all()] == ["feature"]


@pytest.mark.parametrize(
    ("said", "prompt", "arcs"),
    [
        ("Done.", "Yes, go on", 1),
        ("Done.", "fix those", 1),
        ("Which table should hold it?", "The orders table", 1),
        ("Done.", "Now add shipping labels", 2),
        ("Done.", "Notify users by mail", 2),
    ],
)
def test_only_a_new_request_starts_an_arc(said, prompt, arcs, log, derive):
    log.say(said)
    log.prompt(prompt)
    log.say("Done.")
    assert len(derive().arcs.all()) == arcs


def test_a_background_agents_checks_stay_in_the_arc_that_started_it(log, derive):
    worker = log.subagent(log.agent("Build it", background=True))
    log.prompt("Now add shipping labels")
    review(log, APPROVAL)
    worker.wait(10)
    run_tests(worker, True)
    derived = derive()
    first, second = (arc.arc_id for arc in derived.arcs.all())
    assert [check.arc_id for check in derived.checks] == [second, first]


def test_a_background_hooks_late_answer_does_not_make_a_wait_into_work(ledger_of):
    log = Transcript()
    log.prompt("Fix the cart")
    log.say("Done")
    log.wait(20)
    log.add({"type": "attachment", "attachment": {"type": "async_hook_response"}})
    log.prompt("ok")
    assert ledger_of(log).sql("select active_minutes from arcs").item() < 1
