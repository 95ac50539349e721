"""The reviews of one repository, for the kinds that need figures from across its sessions."""

from datetime import datetime
from enum import Enum, auto

from msgspec import Struct

from gate_ledger.remedies.signs import Sign


class Flaw(Enum):
    """What the scorecard holds against a reviewer."""

    NOISY = auto()
    IDLE = auto()
    REDUNDANT = auto()


class Review(Struct, kw_only=True):
    check_id: str
    session_id: str
    source: str
    gate: str
    checked_at: datetime

    def sign(
        self, subject: str, key: str | None = None, among: str | None = None, **details: str
    ) -> Sign:
        """An occurrence or, with no key, an opportunity."""
        return Sign(
            subject=subject,
            key=key,
            among=among,
            at=self.checked_at,
            last_at=self.checked_at,
            check_id=self.check_id,
            details=details,
            session_id=self.session_id,
            source=self.source,
        )


class Finding(Struct, kw_only=True):
    """One that mattered, and that nobody disputed."""

    check_id: str
    session_id: str
    title: str
    file: str | None
    fault_id: str | None
    is_fixed: bool


class Flawed(Struct, kw_only=True):
    """A reviewer that the scorecard would fix or drop, with the scorecard's figures."""

    gate: str
    flaw: Flaw
    demands: int  # its blocking findings, and its rejections that named none
    disputed: int  # of those
    disputed_in: set[str]  # the ids of checks
    minutes: float | None
    cost_usd: float | None


class Reviews(Struct):
    all: list[Review] = []
    findings: list[Finding] = []
    flawed: list[Flawed] = []
