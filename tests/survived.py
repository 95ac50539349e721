"""Fails a test in which the product survived a fault, unless the test asks for `survived`.

A crashing rule only sets its session aside, and a crashing part of a summary is only left out, so a
test that expects nothing would still pass.
"""

import re
import subprocess
import traceback

import pytest

from gate_ledger.pipeline import derive
from gate_ledger.questions.common.parts import Parts

_NOTE = re.compile(
    r"Session \S+ is set aside.*|Left out because gate-ledger failed.*|\"failed_parts\""
)
_faults = []


@pytest.fixture
def survived():
    """What the product has said of each fault that it survived in this test."""
    return _faults


@pytest.fixture(autouse=True, scope="session")
def _watching():
    """For the whole run, since a fixture of any scope may build a ledger."""
    derive_stale, communicate = derive.derive, subprocess.Popen.communicate
    note = Parts._note

    def watched_note(parts, name, error):
        _faults.append(f"{name} failed: {''.join(traceback.format_exception(error))}")
        note(parts, name, error)

    def watched_derive(db):  # the workers' faults are in the ledger by now
        if taken := derive_stale(db):
            _faults.extend(derive.set_aside_notes(db))
        return taken

    def watched_communicate(*arguments, **options):  # another process is known by what it prints
        printed = communicate(*arguments, **options)
        for stream in filter(None, printed):
            text = stream if isinstance(stream, str) else stream.decode(errors="replace")
            _faults.extend(_NOTE.findall(text))
        return printed

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(derive, "derive", watched_derive)
        patch.setattr(subprocess.Popen, "communicate", watched_communicate)
        patch.setattr(Parts, "_note", watched_note)
        yield


@pytest.fixture(autouse=True)
def _no_fault_unasked(request):
    yield
    faults = dict.fromkeys(_faults)
    _faults.clear()
    if faults and "survived" not in request.fixturenames:
        pytest.fail("\n".join(["Ask for `survived` if this is meant:", *faults]), pytrace=False)
