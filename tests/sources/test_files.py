import errno
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from gate_ledger.masking.masks import MAX_NESTING
from gate_ledger.sources import files
from gate_ledger.sources.locating import find_logs
from gate_ledger.sources.rows import Rows

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file system")


def records(calls=30):
    log = Transcript()
    for number in range(calls):
        log.bash(f"echo é{number}", "日本")
    return log.records


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


TEXT = lines(records())


@pytest.fixture
def read(tmp_path):
    def read(content, flush=None):
        path, rows = tmp_path / "s1.jsonl", Rows()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return rows, files.read_file(find_logs([path]).files[0], rows, flush=flush)

    return read


SAVED = {
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
    "CRLF": TEXT.replace("\n", "\r\n"),
    "bare CR": TEXT.replace("\n", "\r"),
    "bare CR in UTF-16": TEXT.replace("\n", "\r").encode("utf-16-le"),
    "blank lines": "\n" + TEXT.replace("\n", "\n \n\n"),
    "no final newline": TEXT.rstrip(),
    "a mark on every line": TEXT.replace("\n", "\n\ufeff"),
    "counts with a point": TEXT.replace('"input_tokens": 10', '"input_tokens": 10.0'),
    "counts as text": TEXT.replace('"input_tokens": 10', '"input_tokens": "10"'),
    "gzip": gzip.compress(TEXT.encode()),
    "gzipped UTF-16": gzip.compress(TEXT.encode("utf-16")),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_log_reads_the_same_however_it_was_saved(form, read):
    rows, cursor = read(SAVED[form])
    assert len(rows.results) == 30
    assert vars(rows) == vars(read(TEXT)[0])
    assert (cursor.bad_lines, cursor.skipped, cursor.error) == (0, None, None)


NOT_LOGS = {
    "array": (json.dumps(records()), "JSON array"),
    "indented array": (json.dumps(records(), indent=2), "JSON array"),
    "indented": ("\n".join(json.dumps(r, indent=2) for r in records()), "pretty-printed"),
    "other JSON": ('{"type": "user", "text": "Hello"}\n', "no Claude Code or Codex record"),
    "prose": ("Dear diary", "no Claude Code or Codex record"),
    "binary": (bytes(range(256)), "no Claude Code or Codex record"),
    "empty": ("", "empty"),
}


@pytest.mark.parametrize("form", NOT_LOGS)
def test_a_file_that_is_no_log_is_said_to_be_what_it_is(form, read):
    content, cause = NOT_LOGS[form]
    rows, cursor = read(content)
    assert cause in cursor.skipped
    assert not rows.calls


def test_a_first_line_still_being_written_is_no_fault(read):
    cursor = read(TEXT[:30])[1]
    assert (cursor.bad_lines, cursor.skipped, cursor.bytes_read) == (0, None, 0)


def test_a_truncated_archive_gives_what_it_has_and_the_cause(read):
    packed = gzip.compress(lines(records(300)).encode())
    rows, cursor = read(packed[: len(packed) // 2])
    assert 100 < len(rows.calls) < 300
    assert "ended before" in cursor.error


@pytest.mark.parametrize("form", ["CRLF", "gzip"])
def test_a_large_log_is_handed_on_in_parts(form, read, monkeypatch):
    monkeypatch.setattr("gate_ledger.sources.log._FLUSH_BYTES", len(TEXT) // 4)
    flushes = []
    read(SAVED[form], flush=lambda: flushes.append(1))
    assert len(flushes) >= 3


@pytest.mark.parametrize(("excess", "skipped"), [(0, 0), (1, 1), (50_000, 1)])
def test_a_line_past_the_size_limit_is_skipped_and_counted(excess, skipped, read, monkeypatch):
    monkeypatch.setattr("gate_ledger.sources.log.MAX_LINE", 2000)
    first, rest = TEXT.encode().split(b"\n", 1)
    rows, cursor = read(first.ljust(2000 + excess) + b"\n" + rest)
    assert (len(rows.calls), cursor.oversized_lines, cursor.bad_lines) == (30 - skipped, skipped, 0)


@pytest.mark.parametrize("leaf", ["1", '"a"', r'"\ud800"'])
@pytest.mark.parametrize(
    ("depth", "skipped"), [(MAX_NESTING, 0), (MAX_NESTING + 1, 1), (1200, 1), (500_000, 1)]
)
def test_a_call_past_the_nesting_limit_is_skipped_and_counted(depth, skipped, leaf, read):
    rows, cursor = read(TEXT.replace('"echo é0"', "[" * (depth - 1) + leaf + "]" * (depth - 1)))
    assert (len(rows.calls), cursor.oversized_lines, cursor.bad_lines) == (30 - skipped, skipped, 0)


@pytest.mark.parametrize(
    "name",
    ["S1.JSONL", "日本 é.jsonl", pytest.param("caf\udce9.jsonl", marks=linux_only, id="Latin-1")],
)
def test_a_log_of_any_name_is_read_once(name, logs):
    (logs / name).write_bytes(TEXT.encode())
    runs = [Ledger().extract().tables["extracted"] for _ in range(2)]
    assert [run.select("files_read", "new_calls").row(0) for run in runs] == [(1, 30), (0, 0)]


def test_one_file_can_be_the_source_and_the_ledger_can_have_any_name(tmp_path, run):
    source, ledger = tmp_path / "saved.txt", tmp_path / "Zoë's [old] {a} b=c" / "it's [1].duckdb"
    source.write_bytes(TEXT.encode())
    assert run("extract", "--source-dir", source, "--ledger", ledger).code == 0
    assert len(Ledger(ledger).sql("from tool_calls")) == 30


@linux_only
def test_loops_of_links_and_pipes_are_passed_over(logs):
    (logs / "s1.jsonl").write_bytes(TEXT.encode())
    (logs / "again").symlink_to(logs)
    (logs / "self.jsonl").symlink_to("self.jsonl")
    os.mkfifo(logs / "pipe.jsonl")
    found = find_logs([logs])
    assert [Path(file.path).name for file in found.files] == ["s1.jsonl"]
    assert "pipe" in found.unreadable[str(logs / "pipe.jsonl")]
    assert found.unreadable[str(logs / "self.jsonl")] == os.strerror(errno.ELOOP)


@pytest.mark.parametrize(
    ("owner", "function", "name"), [(Path, "open", "s1.jsonl"), (os, "scandir", "locked")]
)
def test_what_cannot_be_read_is_named_and_tried_again(owner, function, name, logs, run):
    (logs / "locked").mkdir()
    (logs / "locked" / "s1.jsonl").write_bytes(TEXT.encode())
    (logs / "first.jsonl").write_bytes(lines(records(1)).encode())
    real = getattr(owner, function)

    def refuse(path, *arguments, **options):  # file modes do not stop an administrator
        if str(path).endswith(name):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, function, refuse)
        assert f"{name}: Permission denied" in run("extract").err
    assert Ledger().extract().tables["extracted"]["new_calls"].item() == 29


@linux_only
def test_a_closed_pipe_ends_the_output_quietly(logs):
    (logs / "s1.jsonl").write_bytes(TEXT.encode())
    Ledger().extract()
    program = [sys.executable, "-c", "from gate_ledger.cli.main import main; main()"]
    command = [*program, "sql", "from range(100000)", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
