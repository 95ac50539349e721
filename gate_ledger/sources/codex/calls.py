"""Reads calls and their results."""

import re
from datetime import timedelta
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from gate_ledger.masking.masks import safe_text
from gate_ledger.records.facts import Call, Kind, Result
from gate_ledger.sources.codex.outputs import FAILED, RUNNING, Output, read_output, tool_answer
from gate_ledger.sources.codex.patches import patch_of
from gate_ledger.sources.codex.records import Payload, field
from gate_ledger.sources.codex.scripts import read_script
from gate_ledger.sources.codex.thread import Thread
from gate_ledger.sources.decoding import json_object
from gate_ledger.sources.inputs import stored_input
from gate_ledger.sources.place import Place, as_extras
from gate_ledger.sources.rows import Rows
from gate_ledger.text.patterns import compile_lazily

NESTED = "exec-"  # opens the id of a call that a script made
APPLIED = "applied-patch"  # the name of a message that holds a patch which a script applied

_SWITCHED = compile_lazily(r"^Switched to (?:a new |and reset )?branch '([^'\n]{1,200})'", re.M)
_FILE_URL = compile_lazily(r"^file://(?:/(?=[A-Za-z]:))?")
_LONGEST_SECONDS = 10**7
_FILE_TOOLS = frozenset({"read_file", "grep_files", "list_dir", "view_image"})


class Calls:
    def __init__(self, rows: Rows, thread: Thread) -> None:
        self._rows = rows
        self._thread = thread
        self._stored_ids: dict[str, str] = {}  # of the latest call with each id
        self._early: dict[str, tuple[Output, Place]] = {}  # outputs that came before their call
        self._tool_statuses: dict[str, str | None] = {}  # by the id of each call of an MCP tool

    def call(self, payload: Payload, place: Place) -> None:
        if given := payload.call_id or payload.id:
            tool = _tool_of(payload)
            if "__" in tool:
                self._tool_statuses[given] = None
            self._add_call(given, tool, _arguments_of(payload), place)

    def output(self, payload: Payload, place: Place) -> None:
        if given := payload.call_id:
            output = read_output(payload.output)
            if given in self._tool_statuses and not output.status:
                output = tool_answer(output.text)
                output.status = output.status or self._tool_statuses[given]
            self._add_result(given, output, place)

    def command_ended(self, payload: Payload, place: Place) -> None:
        """The whole output, which the call's own result has only in part or not at all."""
        given = payload.call_id or payload.id or ""
        if given.startswith(NESTED):
            folder = unquote(_FILE_URL.sub("", payload.cwd or ""))
            self._add_nested(
                payload, "shell", {"command": payload.command, "workdir": folder}, place
            )
        if given in self._stored_ids and payload.status != "declined":
            self._add_result(
                given, Output(payload.aggregated_output or "", payload.exit_code), place
            )

    def files_changed(self, item: Payload, place: Place) -> None:
        if item.id and item.id.startswith(NESTED):
            self._add_nested(item, "apply_patch", {"input": patch_of(item.changes)}, place)
            self._add_result(item.id, Output("", status=_failure(item)), place)

    def patch_ended(self, event: Payload, place: Place) -> None:
        """A legacy file logs a script's patches, but none of its other calls."""
        if event.call_id and event.call_id.startswith(NESTED) and event.success:
            key, patch = self._thread.key(event.call_id), patch_of(event.changes)
            self._rows.add_message(place.message(Kind.OUTPUT, patch, key=key, name=APPLIED))

    def tool_ended(self, item: Payload, place: Place) -> None:
        if item.id and item.id.startswith(NESTED):
            self._add_nested(item, f"mcp__{item.server}__{item.tool}", _arguments_of(item), place)
            output = read_output(item.result)
            self._add_result(item.id, Output(output.text, status=_failure(item)), place)
        elif given := item.call_id or item.id:
            self._tool_statuses[given] = _failure(item)  # the output that follows does not say

    def subagent_started(self, payload: Payload, place: Place) -> None:
        call_id = self._stored_ids.get(payload.call_id or payload.id or "")
        if call_id and (agent := payload.agent_thread_id) and payload.kind == "started":
            self._rows.add_message(place.message(Kind.SPAWN, key=agent, name=agent, ref=call_id))

    def _add_nested(self, item: Payload, tool: str, arguments: dict[str, Any], end: Place) -> None:
        """It is logged only when it ends."""
        taken = item.duration
        seconds = (taken.secs or 0) + (taken.nanos or 0) / 1e9 if taken else 0
        started_at = end.logged_at - timedelta(seconds=min(max(seconds, 0), _LONGEST_SECONDS))
        given = item.call_id or item.id or ""
        self._add_call(given, tool, arguments, replace(end, logged_at=started_at))

    def _add_call(self, given: str, tool: str, arguments: dict[str, Any], place: Place) -> None:
        call_id = self._stored_ids[given] = self._thread.unique(given, "call")
        self._rows.add_call(
            Call(
                **place.stamps(),
                tool_use_id=call_id,
                tool=tool,
                input=stored_input(arguments),
                keeps_result=not _only_reads_files(tool, arguments),
                cwd=place.cwd,
                branch=place.branch,
            )
        )
        if given in self._early:
            self._add_result(given, *self._early.pop(given))

    def _add_result(self, given: str, output: Output, place: Place) -> None:
        if given not in self._stored_ids:
            self._early[given] = (output, place)
            return
        call_id = self._stored_ids[given]
        is_error = bool(output.exit_code) or output.status == FAILED
        keeps_text = is_error or self._rows.wants_result(call_id)
        result = Result(
            **place.stamps(),
            tool_use_id=call_id,
            text=safe_text(output.text) if keeps_text else None,
            is_error=is_error,
            status=output.status,
            task_id=output.task_id,
            extras=as_extras({"exit_code": output.exit_code}),
        )
        if output.status == RUNNING:
            result.copy_rank += 1  # so that a record of the whole run prevails
        self._rows.add_result(result)
        # The log names the branch only when the thread starts.
        if "Switched to" in output.text and (branches := _SWITCHED.findall(output.text)):
            self._thread.branch = branches[-1]


def _tool_of(payload: Payload) -> str:
    name, namespace = payload.name or "shell", payload.namespace or ""
    is_external = namespace.startswith("mcp__")
    return f"{namespace.rstrip('_')}__{name.lstrip('_')}" if is_external else name


def _only_reads_files(tool: str, arguments: dict[str, Any]) -> bool:
    tools = read_script(str(arguments.get("input"))).tools if tool == "exec" else [tool]
    return bool(tools) and _FILE_TOOLS.issuperset(tools)


def _arguments_of(payload: Payload) -> dict[str, Any]:
    given = payload.arguments or payload.action or payload.input
    if isinstance(given, dict):
        return given
    if not isinstance(given, str) or given.strip() == "{}":
        return {}
    return (json_object(given) if payload.arguments else None) or {"input": given}


def _failure(item: Payload) -> str | None:
    result = field(item.result, "Ok") or item.result
    is_error = field(result, "isError") or field(result, "Err")
    has_failed = is_error or item.status in ("failed", "declined")
    return FAILED if has_failed else None
