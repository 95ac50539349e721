import json
from pathlib import Path

import pytest

from gate_ledger.sources.claude.source import ClaudeCode


@pytest.mark.parametrize(
    ("user", "project", "local", "days"),
    [(None, None, None, 30), (365, None, None, 365), (365, 7, 14, 14), (None, 90, None, 30)],
)
def test_logs_last_as_long_as_the_settings_say(home, user, project, local, days):
    files = [
        home / ".claude/settings.json",
        Path(".claude/settings.json"),
        Path(".claude/settings.local.json"),
    ]
    for file, period in zip(files, (user, project, local), strict=True):
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"cleanupPeriodDays": period} if period else {}))
    assert ClaudeCode().days_kept() == days
