"""Where the reports beside a ledger are. They hold its text, so they must not outlast that."""

import hashlib
import logging
import re
from collections.abc import Mapping
from pathlib import Path

SUFFIXES = {"html": ".html", "markdown": ".md"}
_TITLE = b"gate-ledger: "
_LONGEST_WORDS = 60
_FILTERED = r"-only-[a-z0-9-]*[0-9a-f]{6}(-no-text)?\.(html|md)"

log = logging.getLogger(__name__)


def report_beside(
    ledger: Path,
    form: str = "html",
    *,
    no_text: bool = False,
    filters: Mapping[str, str] | None = None,
) -> Path:
    """The default path. One that is filtered or for sharing has its own, safe from `update`."""
    marks = (_filter_mark(filters, no_text) if filters else "") + ("-no-text" if no_text else "")
    return ledger.parent / (_stem(ledger) + marks + SUFFIXES[form])


def _stem(ledger: Path) -> str:
    keeps_suffix = ledger.suffix.lower() in SUFFIXES.values() or ledger.is_dir()
    return ledger.name if keeps_suffix else ledger.stem


def _filter_mark(filters: Mapping[str, str], no_text: bool) -> str:
    """Words to know it by, and a digest that tells apart filters whose words are alike."""
    hidden = ("project", "gate") if no_text else ()
    said = " ".join(f"{name} {'' if name in hidden else value}" for name, value in filters.items())
    words = "-".join(re.findall("[a-z0-9]+", said.lower()))[:_LONGEST_WORDS].rstrip("-")
    digest = hashlib.sha256(ascii(sorted(filters.items())).encode()).hexdigest()
    return f"-only-{words}-{digest[:6]}"


def filtered_reports(ledger: Path) -> list[Path]:
    name = re.compile(re.escape(_stem(ledger)) + _FILTERED)
    return sorted(path for path in ledger.parent.glob("*-only-*") if name.fullmatch(path.name))


def is_report(path: Path) -> bool:
    """Every `update` writes the page, but Markdown of that name may be a person's own notes."""
    is_page = path.suffix == SUFFIXES["html"]
    return path.is_file() and (is_page or path.read_bytes().lstrip(b"# ").startswith(_TITLE))


def remove_outdated(ledger: Path) -> None:
    """Removes the reports with text, which an earlier release masked less well."""
    filtered = [path for path in filtered_reports(ledger) if not path.stem.endswith("-no-text")]
    for path in [*(report_beside(ledger, form) for form in SUFFIXES), *filtered]:
        try:
            if is_report(path):
                path.unlink()
                log.warning(
                    "Removed %s, since it may hold secrets that are now masked. "
                    "`gate-ledger report` writes a new one.",
                    path,
                )
        except OSError as error:
            log.warning("Delete %s, which may hold secrets: %s.", path, error.strerror)
