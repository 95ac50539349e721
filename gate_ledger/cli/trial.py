"""The commands that run controlled repeats."""

import math
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from gate_ledger.cli.options import Everything, Files, Printer, Task, with_shared_options
from gate_ledger.config import ledger_path, load_config
from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.render.keyboard import can_ask

if TYPE_CHECKING:
    from gate_ledger.trials.running import Slot

app = typer.Typer(
    name="trial", no_args_is_help=True, help="Repeat a task, fork it, and measure what helps."
)


@dataclass
class Spending:
    """Whether, and how fast, runs may spend."""

    yes: Annotated[bool, Option("--yes", help="Do not ask before spending.")] = False
    dry_run: Annotated[bool, Option("--dry-run", help="Show the runs, and start none.")] = False
    jobs: Annotated[int, Option(min=1, metavar="N", help="Runs at a time.")] = 1
    max_cost: Annotated[
        float | None,
        Option(min=0.001, metavar="USD", help="Start no more runs once this is spent."),
    ] = None
    retry_errors: Annotated[
        bool, Option("--retry-errors", help="Repeat runs that ended in an error.")
    ] = False


@app.command()
@with_shared_options
def run(
    spec: Annotated[Path, Argument(metavar="SPEC.toml", help="The trial's spec.")],
    spending: Spending,
    files: Files,
) -> None:
    """Run every task under every arm, or resume doing so."""
    from gate_ledger.trials import planning
    from gate_ledger.trials.spec import read_spec

    path = _ledger_of(files)
    slots = planning.slots_of_spec(read_spec(spec), planning.runs_so_far(path))
    _carry_out(path, slots, spending)


@app.command()
@with_shared_options
def fork(
    *,
    run_id: Annotated[str, Argument(metavar="RUN", help="A trial run's id, or its start.")],
    step: Annotated[int, Option(metavar="N", help="Go on from just after this tool call.")],
    repeats: Annotated[int, Option(min=1, metavar="N", help="Runs of each arm.")] = 10,
    nudge: Annotated[
        list[str] | None, Option(metavar="TEXT", help="An arm that is sent this message.")
    ] = None,
    brief: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="An arm with a fresh context. {prompt} is the first prompt."),
    ] = None,
    rollback: Annotated[
        list[int] | None, Option(metavar="N", help="An arm that goes on from this earlier step.")
    ] = None,
    select: Annotated[
        int | None,
        Option(min=2, metavar="N", help="An arm that keeps the best of N continuations."),
    ] = None,
    selector: Annotated[
        str | None, Option(metavar="COMMAND", help="Prints a continuation's score for --select.")
    ] = None,
    spending: Spending,
    files: Files,
) -> None:
    """Continue a run from one step, with and without help."""
    from gate_ledger.trials import planning

    refuse_blank({"The run's id": run_id})
    if bool(select) != bool(selector):
        raise typer.BadParameter("give --select and --selector together.")
    path = _ledger_of(files)
    chosen = planning.Interventions(nudge or (), brief or (), rollback or (), select, selector)
    slots = planning.slots_of_fork(path, run_id, step, repeats, chosen)
    _carry_out(path, slots, spending)


@app.command()
@with_shared_options
def report(
    *,
    name: Annotated[
        str | None, Argument(metavar="NAME", help="The trial. Default: the latest.")
    ] = None,
    task: Task = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Also write it as HTML.")] = None,
    everything: Everything = False,
    printer: Printer,
    files: Files,
) -> None:
    """Show each arm against the control, and how the runs diverged."""
    from gate_ledger.trials.reporting import trial_report

    refuse_blank({"The trial's name": name, "--task": task})
    printer.show(trial_report(_ledger_of(files), name, task, output, everything))


def _ledger_of(files: Files) -> Path:
    load_config(files.config)  # trials need no settings, but a mistake in them is named
    return ledger_path(files.ledger)


def _carry_out(ledger: Path, slots: "list[Slot]", spending: Spending) -> None:
    from gate_ledger.trials import planning, running
    from gate_ledger.trials.reporting import trial_report

    if math.isnan(spending.max_cost or 0):  # which no spending would ever reach
        raise LedgerError("--max-cost takes a number of dollars.")
    done = planning.runs_so_far(ledger)
    wanted = running.still_wanted(slots, done, retry_errors=spending.retry_errors)
    _show_plan(slots, wanted)
    if spending.dry_run:
        return
    if wanted and not spending.yes:
        if not can_ask():
            raise LedgerError("Each run spends money or allowance. Give --yes to start them.")
        typer.confirm("Each run spends money or allowance. Start them?", abort=True, err=True)
    if wanted:
        running.carry_out(ledger, wanted, spending.jobs, spending.max_cost)
    print()
    Printer().show(trial_report(ledger, slots[0].recipe.trial))


def _show_plan(slots: "list[Slot]", wanted: "list[Slot]") -> None:
    from gate_ledger.render import terminal
    from gate_ledger.render.page import Section, Table, right, wrapped
    from gate_ledger.text.counts import counted

    left = Counter[tuple[str, str]]({(slot.task, slot.arm): 0 for slot in slots})
    for slot in wanted:
        left[slot.task, slot.arm] += slot.candidates
    title = f"{slots[0].recipe.trial}: {counted(left.total(), 'run')} to go"
    if done := len(slots) - len(wanted):
        title += f", {done} done"
    rows = [[*names, str(count)] for names, count in left.items()]
    terminal.show([Section(title, [Table(wrapped("task", "arm") + right("runs"), rows)])])
    sys.stdout.flush()
