import re

import pytest

from gate_ledger.text.words import character_pairs, splitter


@pytest.mark.parametrize("text", ["", "max_retries=3;\tx\x1fy", "修复cart.py—naïve", "a\ud800b"])
def test_a_splitter_finds_what_findall_does(text):
    assert splitter(rb"\w")(text) == re.findall(r"\w+", text, re.ASCII)


def test_a_splitter_can_keep_other_scripts_whole():
    assert splitter(rb"[\w.\x80-\xff]")("./测试.sh && ls") == [".", "测试.sh", "ls"]


def test_pairs_overlap_and_stay_within_their_run():
    assert character_pairs("缺少测试, 空值") == [
        "缺少",
        "少测",
        "测试",
        "空值",
    ]
