from collections import defaultdict
from datetime import datetime, timedelta
from itertools import count

import pytest
from msgspec import structs

from gate_ledger.demo.writer import Transcript
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.pipeline.session_rows import rows_of
from gate_ledger.records.tables import SignRow
from gate_ledger.remedies.counting import remedies_of
from gate_ledger.remedies.signs import sign_of
from gate_ledger.sources.registry import source_of
from tests.agents import Claude, Codex
from tests.remedies.deeds import EDIT
from tests.sessions import read_sessions
from tests.sources.codex.rollouts import Rollout


@pytest.fixture
def days(logs):
    """Writes one session a day, each of which does the same, and goes on from the last call."""
    numbers = count()

    def write(how_many, do, apart=timedelta(days=1)):
        for number in (next(numbers) for _ in range(how_many)):
            log = Transcript(f"s{number}", start=datetime(2026, 3, 2, 9) + number * apart)
            log.prompt("Add discounts to the cart")
            do(log)
            log.write(logs)

    return write


@pytest.fixture
def remedies(logs):
    """The remedies of the logs written so far, of one kind or of all, with no ledger."""

    def find(kind=None, ignored=()):
        signs = defaultdict(list)
        for session in read_sessions([logs]):
            for row in rows_of(session, load_catalog(), {}):
                if isinstance(row, SignRow):
                    values = structs.asdict(row) | {"source": source_of(session).name}
                    signs[row.kind].append(sign_of(values))
        in_order = {name: sorted(own, key=lambda sign: sign.at) for name, own in signs.items()}
        found = remedies_of({"shop": in_order}, ignored)
        return [remedy for remedy in found if kind in (None, remedy.kind)]

    return find


@pytest.fixture(params=[Claude, Codex])
def agent(request):
    return request.param


@pytest.fixture
def sessions(agent, logs):
    """Like `days`, for either agent. Each session starts with an edit."""
    numbers = count()

    def write(how_many, *deeds):
        for number in (next(numbers) for _ in range(how_many)):
            start = datetime(2026, 3, 2, 9) + timedelta(days=number)
            one = agent(logs)
            one.log = Transcript(f"s{number}", start=start) if agent is Claude else Rollout(start)
            one.log.prompt("Round the total")
            one.does(EDIT, *deeds).log.write(logs)

    return write
