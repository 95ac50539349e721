"""Writes the reference page from a `Surface`."""

from pathlib import Path
from string import Template

TEMPLATE = Path(__file__).with_name("reference.template.md")
FILTERS = ("--project", "--source", "--gate", "--since", "--until")
SHARED_OPTIONS = ("--ledger", "--config", "--format", *FILTERS)

# What happens without an option or key, where neither its value nor its help says so. A name alone
# covers every command.
UNSET_OPTIONS = {
    "--llm": "`llm.backend`, or else no model without your [consent](privacy.md#consent)",
    "--model": "`llm.model`, or else [the backend's own](labels.md#the-model-pass)",
    "--limit": "no limit",
    "--max-cost": "no limit",
    "--task": "every task",
    "--term": "[from your settings or rules](experiments.md#compaction)",
    "--strata": "task and model",
    "stability --by": "the parts of the set-up that vary within a task",
}
UNSET_KEYS = {
    "llm.model": "[the backend's own](labels.md#the-model-pass)",
    "llm.url": "`$OPENAI_BASE_URL`, or else a local Ollama",
    "constraints.terms": "[taken from your rules](experiments.md#compaction)",
    "guard.before_command": "true",
    "guard.after_rejection": "true",
    "guard.on_stop": "true",
    "guard.after_compaction": "true",
    "guard.on_session_end": "true",
    "gate.type": "read from each request",
    "arm.model": "Claude Code's own",
    "arm.prompt": "`{prompt}`",
}


def reference(surface):
    commands = (
        command_section(name, command, surface.choices[name])
        for name, command in surface.commands.items()
    )
    tables = (
        (code(command), code(name), ", ".join(columns))
        for command, tables in surface.tables.items()
        for name, columns in tables.items()
    )
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        commands="\n\n".join(commands),
        settings=key_table(surface.settings),
        spec=key_table(surface.spec),
        views="\n\n".join(view_section(name, view) for name, view in surface.views.items()),
        words=listing(["Column", "Words"], surface.words),
        tables=table(["Command", "Table", "Columns"], tables),
        export=", ".join(map(code, surface.folders)),
        methods=listing(["Method", "Parameters"], surface.methods),
    )


def command_section(name, command, choices):
    shared, rows = [], []
    for parameter in command.params:
        option = parameter.opts[0]
        meaning, default = meaning_and_default(parameter.help)
        default = default or option_default(name, parameter)
        if option == "--format" and parameter.default != "table":
            rows.append((usage(parameter, choices[option]), meaning, default))
        elif option in SHARED_OPTIONS:
            shared.append(code(option))
        else:
            rows.append((usage(parameter, choices[option]), meaning, default))
    parts = [f"### {name}", f"{command.help} It takes the shared options {', '.join(shared)}."]
    if rows:
        parts.append(table(["Option", "Meaning", "Default"], rows))
    return "\n\n".join(parts)


def usage(parameter, choices):
    option = parameter.opts[0]
    if not option.startswith("-"):
        return code((parameter.metavar or parameter.name.upper()).strip("[]"))
    return code(f"{option} {parameter.metavar or ' / '.join(choices)}".strip())


def meaning_and_default(description):
    """The two parts of a help text that may end in "Default: ...". Either may be empty."""
    meaning, _, default = description.partition("Default: ")
    return meaning.strip(), default.removesuffix(".")


def option_default(command, parameter):
    if parameter.required:
        return "required"
    if parameter.default is False:
        return "off"
    if parameter.default is not None:
        return code(parameter.default)
    option = parameter.opts[0]
    return UNSET_OPTIONS.get(f"{command} {option}") or UNSET_OPTIONS.get(option, "none")


def key_table(keys):
    rows = []
    for name, key in keys.items():
        meaning, default = meaning_and_default(key["description"])
        value = ", ".join(key.get("enum", ())) or key["type"]
        rows.append((code(name), value, meaning, default or key_default(name, key)))
    return table(["Key", "Value", "Meaning", "Default"], rows)


def key_default(name, key):
    if key["is_required"]:
        return "required"
    return UNSET_KEYS.get(name, "false" if key.get("type") == "boolean" else "none")


def view_section(name, view):
    rows = ((code(column.name), column.type, column.meaning or "") for column in view.columns)
    parts = [f"### The {name} view", view.meaning or "", table(["Column", "Type", "Meaning"], rows)]
    return "\n\n".join(parts)


def listing(headers, parts_by_name):
    return table(headers, ((code(name), ", ".join(parts)) for name, parts in parts_by_name.items()))


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def code(text):
    return f"`{text}`"
