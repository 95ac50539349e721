"""Writes sessions in Claude Code's own format, for the demo and for tests."""

import json
import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from gate_ledger.records.stamps import digest

Record = dict[str, Any]

DENIAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected "
    "(eg. if it was a file edit, the new_string was NOT written to the file). "
)


class Transcript:
    """One session, built step by step. Ids depend on the session id and the step alone."""

    def __init__(
        self,
        session_id: str = "s1",
        *,
        cwd: str = "/work/shop",
        start: datetime = datetime(2026, 3, 2, 9),
        model: str = "claude-sonnet-4-6",
        version: str = "2.1.200",
        agent_id: str | None = None,
    ) -> None:
        self.session_id = session_id
        self.cwd = cwd
        self.branch = "main"
        self.now = start  # naive UTC
        self.model = model
        self.version = version
        self.agent_id = agent_id
        self.records: list[Record] = []
        self._calls: dict[str, tuple[Record, datetime]] = {}
        self._subagents: dict[str, Transcript] = {}

    def add(self, record: Record) -> Record:
        """Append any record a second later, filling in the envelope fields that it lacks."""
        self.now += timedelta(seconds=1)
        envelope = {
            "uuid": self._uuid("record"),
            "parentUuid": self.records[-1].get("uuid") if self.records else None,
            "sessionId": self.session_id,
            "timestamp": self.now.isoformat(timespec="milliseconds") + "Z",
            "cwd": self.cwd,
            "version": self.version,
            "gitBranch": self.branch,
            "entrypoint": "cli",
            "userType": "external",
            "isSidechain": self.agent_id is not None,
        }
        if self.agent_id:
            envelope["agentId"] = self.agent_id
        self.records.append(envelope | record)
        return self.records[-1]

    def wait(self, minutes: float) -> None:
        self.now += timedelta(minutes=minutes)

    def prompt(self, text: str) -> None:
        """A person's request or, in a subagent's file, its parent's instruction."""
        self._user(text)

    def say(self, text: str) -> None:
        self._assistant({"type": "text", "text": text}, "end_turn")

    def call(
        self,
        tool: str,
        input: Record,
        result: str | None = "ok",
        *,
        is_error: bool = False,
        seconds: float = 2,
        details: Any = None,
    ) -> str:
        """Call a tool and return the call's id. With `result=None` it is left unanswered."""
        call_id = f"toolu_{self._id('call')}"
        block = {"type": "tool_use", "id": call_id, "name": tool, "input": input}
        self._assistant(block, "tool_use")
        self._calls[call_id] = (input, self.now)
        if result is not None:
            self.result(call_id, result, is_error=is_error, seconds=seconds, details=details)
        return call_id

    def result(
        self,
        tool_use_id: str,
        result: str = "ok",
        *,
        is_error: bool = False,
        seconds: float = 2,
        details: Any = None,
    ) -> None:
        """Answer a call, `seconds` after the last record. `details` is its `toolUseResult`."""
        self.now += timedelta(seconds=seconds - 1)
        block = {"type": "tool_result", "tool_use_id": tool_use_id, "content": result}
        extra = {} if details is None else {"toolUseResult": details}
        self._user([block | {"is_error": is_error}], **extra)

    def bash(
        self, command: str, output: str = "", exit_code: int = 0, *, seconds: float = 2
    ) -> str:
        details: Record | str = {"stdout": output, "stderr": "", "interrupted": False}
        if exit_code:
            output = f"Exit code {exit_code}\n{output}"
            details = f"Error: {output}"
        input = {"command": command}
        failed = exit_code != 0
        return self.call("Bash", input, output, is_error=failed, seconds=seconds, details=details)

    def edit(self, path: str) -> str:
        """Edit a file. A relative path is taken from the working directory."""
        path = path if path.startswith("/") else f"{self.cwd}/{path}"
        input = {"file_path": path, "old_string": "before", "new_string": "after"}
        return self.call("Edit", input, f"The file {path} has been updated successfully.")

    def agent(
        self,
        description: str,
        report: str | None = None,
        *,
        subagent_type: str = "general-purpose",
        prompt: str | None = None,
        background: bool = False,
        seconds: float = 60,
    ) -> str:
        """Start a subagent. In the background it gets only a receipt: see `notify`."""
        input: Record = {
            "description": description,
            "subagent_type": subagent_type,
            "prompt": prompt or description,
        }
        call_id = self.call("Agent", input | {"run_in_background": background}, None)
        agent_id = _agent_id(call_id)
        if background:
            receipt = f"Async agent launched successfully.\nagentId: {agent_id}"
            details: Record = {"status": "async_launched", "isAsync": True, "agentId": agent_id}
            self.result(call_id, receipt, details=details)
        elif report is not None:
            content = [{"type": "text", "text": report}]
            details = {"status": "completed", "agentId": agent_id, "content": content}
            self.result(call_id, report, seconds=seconds, details=details)
        return call_id

    def notify(self, tool_use_id: str, report: str, *, status: str = "completed") -> None:
        """Deliver a background subagent's report."""
        description = self._calls[tool_use_id][0].get("description", "")
        self._user(
            f"<task-notification>\n<task-id>{_agent_id(tool_use_id)}</task-id>\n"
            f"<tool-use-id>{tool_use_id}</tool-use-id>\n<status>{status}</status>\n"
            f'<summary>Agent "{description}" {status}</summary>\n'
            f"<result>{report}</result>\n</task-notification>",
            origin={"kind": "task-notification"},
        )

    def subagent(self, tool_use_id: str) -> "Transcript":
        """The subagent's own transcript, which opens with its instruction at the call's time."""
        if tool_use_id not in self._subagents:
            input, called_at = self._calls[tool_use_id]
            child = Transcript(
                self.session_id,
                cwd=self.cwd,
                start=called_at,
                model=self.model,
                version=self.version,
                agent_id=_agent_id(tool_use_id),
            )
            child.prompt(input.get("prompt", ""))
            self._subagents[tool_use_id] = child
        return self._subagents[tool_use_id]

    def plan(self, text: str, feedback: str | None = None) -> str:
        """Put a plan to the person. Any feedback, even "", turns it down."""
        details: Record | str
        if feedback is None:
            result = "User has approved your plan. You can now start coding."
            details = {"plan": text, "isAgent": False}
        elif feedback:
            result = f"{DENIAL}To tell you how to proceed, the user said:\n{feedback}"
            details = f"Error: {result}"
        else:
            result = f"{DENIAL}STOP what you are doing and wait for the user to tell you how to "
            result += "proceed."
            details = "User rejected tool use"
        denied = feedback is not None
        input = {"plan": text}
        return self.call(
            "ExitPlanMode", input, result, is_error=denied, seconds=45, details=details
        )

    def stop_hook(self, command: str, reason: str | None = None) -> str:
        """Run a Stop hook and return the run's id. With a reason it blocks."""
        run_id = self._uuid("hook")
        if reason is not None:
            self._user(f"Stop hook feedback:\n{reason}", isMeta=True)
            attachment = {
                "type": "hook_blocking_error",
                "hookName": "Stop",
                "hookEvent": "Stop",
                "toolUseID": run_id,
                "blockingError": {"blockingError": reason, "command": command},
            }
            self.add({"type": "attachment", "attachment": attachment})
        self.add(
            {
                "type": "system",
                "subtype": "stop_hook_summary",
                "toolUseID": run_id,
                "hookCount": 1,
                "hookInfos": [{"command": command}],
                "hookErrors": [] if reason is None else [reason],
                "preventedContinuation": False,
            }
        )
        return run_id

    def compact(self, summary: str) -> None:
        self.add(
            {
                "type": "system",
                "subtype": "compact_boundary",
                "content": "Conversation compacted",
                "parentUuid": None,
                "logicalParentUuid": self.records[-1].get("uuid") if self.records else None,
                "compactMetadata": {"trigger": "auto", "preTokens": 167_000},
            }
        )
        opening = "This session is being continued from a previous conversation."
        self._user(f"{opening}\n\n{summary}", isCompactSummary=True)

    def write(self, folder: Path) -> Path:
        """Write the session and its subagents under a logs folder, and return the main file."""
        project = folder / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        path = project / f"{self.session_id}.jsonl"
        _write_lines(path, self.records)
        self._write_subagents(project / self.session_id / "subagents")
        return path

    def _write_subagents(self, folder: Path) -> None:
        for call_id, child in self._subagents.items():
            input = self._calls[call_id][0]
            meta = {
                "agentType": input.get("subagent_type"),
                "description": input.get("description"),
                "toolUseId": call_id,
            }
            if self.agent_id:
                meta["parentAgentId"] = self.agent_id
            _write_lines(folder / f"agent-{child.agent_id}.jsonl", child.records)
            _write_lines(folder / f"agent-{child.agent_id}.meta.json", [meta])
            child._write_subagents(folder)

    def _user(self, content: str | list[Record], **fields: Any) -> None:
        self.add({"type": "user", "message": {"role": "user", "content": content}, **fields})

    def _assistant(self, block: Record, stop_reason: str) -> None:
        message = {
            "id": f"msg_{self._id('message')}",
            "role": "assistant",
            "model": self.model,
            "content": [block],
            "stop_reason": stop_reason,
            "usage": {
                "input_tokens": 10,
                "output_tokens": 20 + len(json.dumps(block)) // 4,
                "cache_read_input_tokens": 12_000 + 400 * len(self.records),
                "cache_creation_input_tokens": 800,
            },
        }
        request_id = f"req_{self._id('request')}"
        self.add({"type": "assistant", "requestId": request_id, "message": message})

    def _id(self, kind: str) -> str:
        return digest(self.session_id, self.agent_id or "", kind, str(len(self.records)))

    def _uuid(self, kind: str) -> str:
        return str(UUID(self._id(kind) + self._id(f"{kind} tail"), version=4))


def _agent_id(tool_use_id: str) -> str:
    return f"a{digest(tool_use_id)}"


def _write_lines(path: Path, records: list[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    path.write_text("".join(lines), encoding="utf-8", newline="\n")
