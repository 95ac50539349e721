"""Only a source's own folder, the guard and trials may know an agent's format."""

import re
from pathlib import Path

import pytest

import gate_ledger

PACKAGE = Path(gate_ledger.__file__).parent
NEUTRAL = ("work", "gates", "classify", "derive", "store", "questions", "report", "labelling")
CLAUDE_CODE = re.compile(
    r"""["'](?:Bash|PowerShell|Edit|MultiEdit|Write|Agent|Task|Skill|SendMessage|ExitPlanMode"""
    r"""|ReportFindings|mcp__|subagent_type|file_path|PreToolUse|SubagentStop)["']"""
    r"|<persisted-output>|<tool_use_error>|Launching skill|sources\.claude"
)


CODEX = re.compile(
    r"""["'](?:exec_command|apply_patch|spawn_agent|write_stdin)["']|sources\.codex"""
)


@pytest.mark.parametrize("own_words", [CLAUDE_CODE, CODEX], ids=["claude-code", "codex"])
def test_the_neutral_steps_name_nothing_of_an_agents(own_words):
    files = [file for part in NEUTRAL for file in (PACKAGE / part).rglob("*.py")]
    found = {file.name: own_words.findall(file.read_text(encoding="utf-8")) for file in files}
    assert len(files) > 50
    assert {name: words for name, words in found.items() if words} == {}
