"""Lists the logs. Spark's own listing would pass over a hidden folder, such as `.claude`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from gate_ledger.errors import LedgerError
from gate_ledger.sources.locating import SIDE_FOLDER, is_log_or_holds_logs
from gate_ledger.spark.storage import Entry, Storage, StorageError

_AT_ONCE = 16  # folders, since object storage is slow to answer
_MOST_BYTES = 2**31 - 1024  # Spark holds a file in one array


@dataclass
class Found:
    logs: list[str] = field(default_factory=list)
    side_files: list[str] = field(default_factory=list)
    bytes: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by path


def find_logs(source: Storage) -> Found:
    if not source.exists(source.root):
        raise LedgerError(f"There is no {source.root}. Name the folder that holds the logs.")
    found, folders = Found(), [source.root]

    def entries(folder: str) -> list[Entry]:
        try:
            return source.entries(folder)
        except StorageError as error:
            found.problems[folder] = f"could not be listed: {error.cause}"
            return []

    with ThreadPoolExecutor(_AT_ONCE) as threads:
        while folders:
            level = [entry for some in threads.map(entries, folders) for entry in some]
            wanted = list(filter(_is_wanted, level))
            folders = [entry.path for entry in wanted if entry.is_folder]
            for entry in wanted:
                if entry.bytes and not entry.is_folder:
                    _add(found, entry)
    if not found.logs:
        problems = "".join(f" {path} {problem}." for path, problem in found.problems.items())
        raise LedgerError(f"No logs (*.jsonl) were found in {source.root}.{problems}")
    return found


def _is_side_file(entry: Entry) -> bool:
    return entry.path.endswith(f"/{SIDE_FOLDER}/{entry.name}")


def _is_wanted(entry: Entry) -> bool:
    if _is_side_file(entry):
        return not entry.is_folder
    if entry.is_folder and entry.name == SIDE_FOLDER:
        return True
    return is_log_or_holds_logs(entry.name, is_folder=entry.is_folder)


def _add(found: Found, file: Entry) -> None:
    if file.bytes > _MOST_BYTES:
        found.problems[file.path] = "is over 2 GB, which Spark cannot read"
    else:
        (found.side_files if _is_side_file(file) else found.logs).append(file.path)
        found.bytes += file.bytes
