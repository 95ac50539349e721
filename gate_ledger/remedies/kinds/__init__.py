"""One file a kind, or a folder for a large one. Each has a `KIND`, and is found by itself."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from gate_ledger.remedies.kind import Kind


@cache
def all_kinds() -> dict[str, Kind]:
    names = sorted(module.name for module in iter_modules(__path__))
    return {name: import_module(f"{__name__}.{name}").KIND for name in names}


def entry_of(name: str) -> str:
    """What the manual says of a kind."""
    return import_module(f"{__name__}.{name}").__doc__ or ""
