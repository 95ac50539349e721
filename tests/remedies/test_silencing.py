import pytest

from tests.agents import Claude
from tests.remedies.deeds import LINT_PASSES, lint_fails


@pytest.mark.parametrize(("comment", "count"), [("", 1), ("  # needs the path above", 0)])
@pytest.mark.parametrize("agent", [Claude])
def test_a_suppression_with_a_reason_is_no_habit_to_end(sessions, remedies, comment, count):
    new = f"import a  # noqa: E402{comment}"
    change = {"file_path": "/work/shop/old.py", "old_string": "import a", "new_string": new}
    sessions(3, lint_fails(1), lambda one: one.log.call("Edit", change), LINT_PASSES)
    assert len(remedies("silencing")) == count
