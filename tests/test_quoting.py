import sys

import pytest

from gate_ledger.shell.quoting import command_line


@pytest.mark.parametrize(
    ("platform", "word", "written"),
    [
        ("linux", "my shop", "'my shop'"),
        ("win32", "hook:Stop", "hook:Stop"),
        ("win32", "my shop", '"my shop"'),
        ("win32", "R&D", '"R&D"'),
        ("win32", "it's", '"it\'s"'),
        ("win32", "", '""'),
        ("win32", r"C:\shop\a.duckdb", r'"C:\shop\a.duckdb"'),
        ("win32", "C:\\my shop\\", r'"C:\my shop\\"'),
        ("win32", 'a "b"', '"a ""b"""'),
    ],
)
def test_a_word_is_quoted_as_the_systems_shell_needs(platform, word, written, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert command_line(["gate-ledger", word]) == f"gate-ledger {written}"
