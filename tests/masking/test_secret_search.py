import sys

import pytest

from gate_ledger.masking.secret_search import finder


@pytest.mark.parametrize("missing", [[], ["ahocorasick_rs"]])
def test_the_first_and_then_the_longest_phrase_wins_with_or_without_the_library(
    missing, monkeypatch
):
    for module in missing:
        monkeypatch.setitem(sys.modules, module, None)
    find = finder([b"pass", b"password", b"word", b"a.b"])
    assert find(b"password pass axb a.b") == [(1, 0, 8), (0, 9, 13), (3, 18, 21)]
