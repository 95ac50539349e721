"""What docs/privacy.md says is not kept of Codex's logs."""

import json

import pytest

from tests.sources.codex.rollouts import printed


@pytest.mark.parametrize("tool", ["read_file", "grep_files", "list_dir", "view_image"])
def test_what_a_file_tool_returned_is_not_kept(log, sessions, tool):
    log.call(tool, {"path": "customers.csv"}, "L1: Ada")
    log.call("exec", f"text(await tools.{tool}({{path: 'customers.csv'}}))", printed("L1: Ada"))
    log.run("cat notes.txt", "Call back")
    [session] = sessions(log)
    texts = [session.results[call.tool_use_id].text for call in session.calls]
    assert texts == [None, None, "Call back"]


def test_an_image_from_an_mcp_tool_is_not_kept(log, sessions):
    image = {"type": "image", "data": "iVBORw0KGgo", "mimeType": "image/png"}
    log.call("mcp__browser__screenshot", {}, json.dumps([image]))
    [session] = sessions(log)
    assert [result.text for result in session.results.values()] == [""]
