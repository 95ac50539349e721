"""Everything that is public, read from the code.

`python -m tests.promises.surface` writes docs/reference.md from it, and adds to public.txt.
It also writes the plugin's hooks.
"""

import inspect
import json
import tempfile
import tomllib
from enum import EnumType
from pathlib import Path
from typing import NamedTuple, get_args

import typer.main

import gate_ledger
from gate_ledger import Ledger, spark
from gate_ledger.cli import ask
from gate_ledger.cli.main import app
from gate_ledger.config import config_schema
from gate_ledger.demo.writer import Transcript
from gate_ledger.guard import plugin
from gate_ledger.guard.status import status
from gate_ledger.records import vocabulary
from gate_ledger.records.judgments import GivenOutcome, TrialRun, TrialState
from gate_ledger.records.stamps import now
from gate_ledger.render.result import Result
from gate_ledger.store import opening, trials
from gate_ledger.trials.reporting import trial_report
from gate_ledger.trials.spec import SCHEMA_FILE
from tests.promises import kinds_page
from tests.promises.reference import reference

ROOT = Path(__file__).parents[2]
PROMISED = Path(__file__).with_name("public.txt")
REFERENCE = ROOT / "docs" / "reference.md"
PLUGIN_HOOKS = ROOT / "plugin" / "hooks" / "hooks.json"
WORDS = {
    "arcs.arc_type": vocabulary.ArcType,
    "commits.tests": vocabulary.Checked,
    "commits.lint": vocabulary.Checked,
    "cycles.gate_type": vocabulary.GateType,
    "cycles.first_decision": vocabulary.DECIDED,
    "cycles.outcome": ["approved", "escalated", "dropped"],
    "findings.severity": vocabulary.Severity,
    "findings.error_class": vocabulary.ErrorClass,
    "gate_checks.gate_type": vocabulary.GateType,
    "gate_checks.judge": vocabulary.Judge,
    "gate_checks.decision": vocabulary.Decision,
    "gate_checks.decision_source": vocabulary.LabelSource,
    "gate_checks.error_class": vocabulary.ErrorClass,
    "gate_checks.error_class_source": ["rule", "model", "human"],
    "gate_checks.follow_up": vocabulary.FollowUp,
    "gate_checks.resolution": vocabulary.Resolution,
    "runs.outcome": vocabulary.RunOutcome,
    "runs.outcome_source": ["stated", "rule", "human"],
    "runs.length": ["short", "long"],
    "runs.tangle": ["simple", "tangled"],
}
VIEW_COLUMNS = """
    select view_name, v.comment, column_name, lower(data_type), c.comment
    from duckdb_views() as v join duckdb_columns() as c on c.table_oid = v.view_oid
    where v.database_name = current_database() and v.schema_name = 'main' and not v.internal
    order by view_name, column_index
"""


class Column(NamedTuple):
    name: str
    type: str
    meaning: str | None


class View(NamedTuple):
    meaning: str | None
    columns: list[Column]


def commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def choices_of(command):
    """The words that each option accepts, by the option's name. Free text has none."""
    declared = inspect.signature(command.callback).parameters
    return {each.opts[0]: choices_in(declared[each.name].annotation) for each in command.params}


def choices_in(kind):
    if isinstance(kind, EnumType):
        return [member.value for member in kind]
    return [choice for part in get_args(kind) for choice in choices_in(part)]


def keys(schema, prefix=""):
    """Each key of a TOML file: its dotted path, and its schema with whether it is required."""
    for name, key in schema["properties"].items():
        table = key.get("items", key)
        if "properties" in table:
            yield from keys(table, f"{prefix}{name}.")
        else:
            yield prefix + name, key | {"is_required": name in schema.get("required", ())}


def views_of(ledger):
    views = {}
    for name, meaning, *column in ledger.sql(VIEW_COLUMNS).rows():
        views.setdefault(name, View(meaning, [])).columns.append(Column(*column))
    return views


def methods():
    """Each method's parameters, with those that it takes as `**keywords`."""
    for name, method in inspect.getmembers(Ledger, callable):
        if name == "__init__" or not name.startswith("_"):
            parameters = []
            for parameter in inspect.signature(method).parameters.values():
                if parameter.kind is parameter.VAR_KEYWORD:
                    parameters += parameter.annotation.__args__[0].__annotations__
                elif parameter.name != "self":
                    parameters.append(parameter.name)
            yield "Ledger" if name == "__init__" else name, parameters


def results(ledger, folder):
    """A result of each kind that is printed as tables, by the command line that gives it."""
    check_id = ledger.sql("select min(check_id) from gate_checks").item()
    logs = folder / "logs"
    Transcript().write(logs)
    listed = {
        "extract": ledger.extract(logs),
        "discover": ledger.discover(logs, llm="none"),
        "classify": ledger.classify(llm="none"),
        "classify-errors": ledger.classify_errors(llm="none"),
        # With a limit of 0 the pass runs and reports, but no server is contacted.
        "--llm": ledger.classify_errors(llm="openai", model="unasked", limit=0),
        "--dry-run": ledger.classify_errors(dry_run=True),
        "label": ledger.label(check_id, decision="APPROVED"),
        "stats": ledger.stats(),
        "stats --by": ledger.stats(by="model"),
        "error-analysis": ledger.error_analysis(),
        "checks": ledger.checks(),
        "checks ID": ledger.checks(check_id),
        "checklist": ledger.checklist(llm="none"),
        "stability": ledger.stability(by="model"),
        "compare": ledger.compare(by="model"),
        "compare --metric MEASURE": ledger.compare(by="model", metric="tokens"),
        "compare --at": ledger.compare(at="2100-01-01"),
        "compaction": ledger.compaction(),
        "sql without a query": Result({"views": ledger.sql()}, list),
        "export": ledger.export(folder / "export"),
        "merge": Ledger(folder / "merged.duckdb").merge(folder / "export"),
        "forget": ledger.forget(before="2100-01-01"),
        "guard status": status(None),
        "doctor": ledger.doctor(logs),
        "trial report": trial_report(with_a_trial(ledger).path, None),
    }
    # Any other command of `ask` is a question that needs no argument.
    names = {command.__name__ for command in ask.COMMANDS} - {"report", "sql"}
    others = sorted(name for name in names if name.replace("_", "-") not in listed)
    return listed | {name.replace("_", "-"): getattr(ledger, name)() for name in others}


def tables_of(found):
    """The columns of each command's tables. A variant lists only what its command lacks."""
    tables = {
        command: {name: table.columns for name, table in result.tables.items()}
        for command, result in found.items()
    }
    variants = {
        "--llm": "classify-errors",
        "stats --by": "stats",
        "compare --metric MEASURE": "compare",
        "compare --at": "compare",
    }
    for variant, command in variants.items():
        tables[variant] = {
            name: columns
            for name, columns in tables[variant].items()
            if columns != tables[command].get(name)
        }
    return tables


def with_a_trial(ledger):
    with opening.writing(ledger.path) as db:
        for arm in ("control", "other"):
            names = {"session_id": arm, "trial": "t", "task": "t", "arm": arm, "made_at": now()}
            run = TrialRun(
                **names,
                slot=arm,
                is_control=arm == "control",
                repeat=0,
                base_commit="",
                recipe_digest="",
            )
            state = TrialState(arm, arm, 0, None, "", "")
            trials.add(db, run, [state], GivenOutcome(**names, outcome="pass", source="stated"))
    return ledger


class Surface:
    def __init__(self, folder):
        self.ledger = Ledger.demo(folder / "demo.duckdb")
        self.views = views_of(self.ledger)
        self.words = {column: list(map(str, words)) for column, words in WORDS.items()}
        self.tables = tables_of(results(self.ledger, folder))
        self.manifest = json.loads((folder / "export" / "manifest.json").read_bytes())
        self.folders = sorted(t for t in self.manifest["tables"] if not t.startswith("internal/"))
        self.commands = dict(commands())
        self.choices = {name: choices_of(command) for name, command in self.commands.items()}
        self.settings = dict(keys(config_schema()))
        self.spec = dict(keys(json.loads(SCHEMA_FILE.read_bytes())))
        self.methods = dict(methods())

    def names(self):
        """One line for each thing that a program may rely on."""
        yield from (f"python {name}" for name in gate_ledger.__all__)
        yield from (
            f"python result.{name}"
            for name in ("tables", "charts")
            if hasattr(Result({}, list), name)
        )
        for method, parameters in self.methods.items():
            yield f"method {method} {' '.join(parameters)}"
        for name, command in self.commands.items():
            yield f"command {name.replace(' ', '/')} {' '.join(p.opts[0] for p in command.params)}"
            for option, choices in self.choices[name].items():
                if choices:
                    yield f"choices {name.replace(' ', '/')}:{option} {' '.join(choices)}"
        for name, view in self.views.items():
            yield f"view {name} {' '.join(column.name for column in view.columns)}"
        yield from (f"words {column} {' '.join(words)}" for column, words in self.words.items())
        for command, tables in self.tables.items():
            for table, columns in tables.items():
                yield f"table {command.replace(' ', '/')}:{table} {' '.join(columns)}"
        for name, key in self.settings.items():
            yield " ".join(["setting", name, *key.get("enum", ())])
        yield from (f"spec {key}" for key in self.spec)
        yield f"function spark.build {' '.join(inspect.signature(spark.build).parameters)}"
        yield f"export manifest.json {' '.join(self.manifest)}"
        yield from (f"export {folder}" for folder in self.folders)
        project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        yield from (f"program {name}" for name in project["scripts"])


def facts(lines):
    """Each line is a kind, a name and its parts. A part can be added, but none taken away."""
    words = (line.split() for line in lines)
    return {(kind, name, part) for kind, name, *parts in words for part in ["", *parts]}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        surface = Surface(Path(scratch))
    REFERENCE.write_text(reference(surface), encoding="utf-8")
    kinds_page.PAGE.write_text(kinds_page.current(), encoding="utf-8")
    PLUGIN_HOOKS.write_text(json.dumps(plugin.hooks(), indent=2) + "\n", encoding="utf-8")
    lines = list(surface.names())
    if lost := facts(PROMISED.read_text(encoding="utf-8").splitlines()) - facts(lines):
        raise SystemExit(f"These are promised, and missing: {sorted(lost)}")
    PROMISED.write_text("\n".join(lines) + "\n", encoding="utf-8")
