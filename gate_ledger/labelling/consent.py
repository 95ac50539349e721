"""Decides whether text may leave the machine, and for where."""

import logging
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from gate_ledger.config import Config
from gate_ledger.errors import LedgerError
from gate_ledger.llm.contract import Backend
from gate_ledger.render.keyboard import can_ask
from gate_ledger.store import opening, state

BACKENDS = ("gemini", "openai", "claude", "none")

log = logging.getLogger(__name__)


class Asking(TypedDict, total=False):
    """The keywords of each method that can ask a model."""

    llm: str | None
    model: str | None
    limit: int | None
    votes: int
    dry_run: bool


@dataclass(frozen=True)
class ModelOptions:
    llm: str | None = None
    model: str | None = None
    limit: int | None = None
    votes: int = 1
    dry_run: bool = False

    def __post_init__(self) -> None:
        if self.llm not in (None, *BACKENDS):
            raise LedgerError(f"llm is one of {', '.join(BACKENDS)}, not {self.llm!r}.")
        if self.votes < 1 or (self.limit or 0) < 0:
            raise LedgerError("votes must be at least 1, and limit at least 0.")


def consented_backend(
    path: Path, config: Config, options: ModelOptions, amount: Callable[[Backend], str | None]
) -> Backend | None:
    """Consent is the flag, the user's own settings or a yes at the prompt; never just a key.

    `amount` says in sentences how much would be sent where, or None for nothing.
    """
    from gate_ledger.llm.asking import backend_for  # slow, and seldom wanted

    saved = config.user.get("llm", {})
    name = options.llm or saved.get("backend")
    if name == "none" or not (options.dry_run or may_ask(config, options.llm)):
        return None
    # A model's name means nothing to another backend.
    model = options.model or (saved.get("model") if saved.get("backend", name) == name else None)
    backend = backend_for(name or "gemini", model, saved.get("url"))
    if options.dry_run:
        return backend
    if not name:
        agreed = _saved_answers(path).get(backend.destination)
        if agreed is None:
            return backend if _agrees(path, backend, amount) else None
        if not agreed:
            return None
    if sending := amount(backend):
        log.warning("Sending %s %s", sending, backend.terms)
    return backend


def may_ask(config: Config, llm: str | None) -> bool:
    """Whether a model is chosen, or there is a key that makes it worth asking for consent."""
    name = llm or config.user.get("llm", {}).get("backend")
    has_key = os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY")
    return name != "none" and bool(name or has_key)


def _saved_answers(path: Path) -> dict[str, bool]:
    with opening.reading(path) as db:
        return db.state(state.CONSENT) or {}


def _agrees(path: Path, backend: Backend, amount: Callable[[Backend], str | None]) -> bool:
    """Asks only a person at a terminal, and saves the answer for this destination."""
    if not (can_ask() and sys.stderr.isatty() and (sending := amount(backend))):
        return False
    sys.stderr.write(
        f"A model can label what the rules could not. This would send {sending} "
        f"Later runs send more.\n{backend.terms}\n"
        "With each review go the words, changed lines and commands that followed it.\n"
        "--dry-run shows the text. Your answer is saved; --llm overrides it.\n"
        "Send it? [y/N] "
    )
    sys.stderr.flush()
    agrees = sys.stdin.readline().strip().lower() in ("y", "yes")
    answers = _saved_answers(path) | {backend.destination: agrees}
    with opening.writing(path) as db:
        db.set_state(state.CONSENT, answers)
    return agrees
