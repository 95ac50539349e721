"""Writes HTML, in which text from logs stays text."""

import base64
import hashlib
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from platformdirs import user_cache_path

from gate_ledger.config import APP
from gate_ledger.errors import LedgerError
from gate_ledger.render.charts import VEGA_LITE
from gate_ledger.render.files import write_private
from gate_ledger.render.page import Section
from gate_ledger.render.wording import one_line, printable

_TEMPLATES = Path(__file__).parent / "templates"
_ENVIRONMENT = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)
_ENVIRONMENT.filters["one_line"] = one_line


def as_fragment(sections: Sequence[Section]) -> str:
    return _ENVIRONMENT.get_template("notebook.html").render(sections=sections)


def framed(template_file: Path, title: str, scripts: Sequence[str], **content: object) -> str:
    """A whole page, from a template that extends frame.html and may use the files beside it."""
    # The page's policy lets these run, and nothing else.
    allowed = " ".join(f"'sha256-{_hash(script)}'" for script in scripts) or "'none'"
    loader = FileSystemLoader([template_file.parent, _TEMPLATES])
    environment = _ENVIRONMENT.overlay(loader=loader, bytecode_cache=_compiled_templates())
    template = environment.get_template(template_file.name)
    return template.render(content, title=title, scripts=scripts, allowed=allowed)


def _compiled_templates() -> FileSystemBytecodeCache | None:
    """Compiling the report's templates takes as long as filling them, so it is done once."""
    with suppress(OSError):  # without a cache it is only slower
        folder = user_cache_path(APP, appauthor=False, ensure_exists=True)
        if os.access(folder, os.W_OK):
            # Jinja notices a changed template, but not a change to the settings in this file.
            settings = zlib.crc32(Path(__file__).read_bytes())
            return FileSystemBytecodeCache(str(folder), f"template-{settings}-%s")
    return None


def chart_scripts() -> list[str]:
    """What a page needs to draw the charts of the macro `chart`."""
    return [vega_script(), (_TEMPLATES / "draw.js").read_text(encoding="utf-8")]


def _hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def vega_script() -> str:
    """The script that draws charts, in a function, or its many short names would be global."""
    return f"(() => {{{_vega_bundle()}\n}})();"


@cache
def _vega_bundle() -> str:
    """Bundling takes seconds, so it is done once a version."""
    try:
        name = f"vega-lite-{VEGA_LITE}-{version('vl-convert-python')}.js"
    except PackageNotFoundError:
        raise LedgerError(
            "This page's charts need vl-convert-python, which has no build for Windows on ARM. "
            "Leave out --output, or install gate-ledger with an x64 Python."
        ) from None
    file = user_cache_path(APP, appauthor=False) / name
    with suppress(OSError, UnicodeDecodeError):
        return file.read_text(encoding="utf-8")
    import vl_convert

    script = vl_convert.javascript_bundle(vl_version=VEGA_LITE)  # type: ignore[call-arg]
    with suppress(OSError):  # without a cache it is only slower
        write_private(file, script)
    return script
