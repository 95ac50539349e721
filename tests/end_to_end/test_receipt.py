"""The receipt of commits that the real client made."""

import sys

from gate_ledger import Ledger
from tests.fakes.anthropic import tool_use

CART = "def total():\n    return 1\n"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total() == 1\n"
OTHER_TEST = "\n\ndef test_positive():\n    assert total() > 0\n"
SKIP = "import pytest\n\n\n@pytest.mark.skip\ndef test_total"


def bash(command):
    return [tool_use("Bash", {"command": command})]


def test_a_tested_an_untested_and_a_silenced_commit_after_a_rebase(conversation, repository, run):
    def write(name, content):
        return [tool_use("Write", {"file_path": str(repository.folder / name), "content": content})]

    pytest = bash(f"{sys.executable} -B -m pytest -q")
    skip = {"old_string": "def test_total", "new_string": SKIP}
    repository.git("switch", "-c", "cart")
    conversation.ask(
        "Build the cart",
        write("cart.py", CART),
        write("test_cart.py", TEST + OTHER_TEST),
        pytest,
        bash("git add cart.py test_cart.py && git commit -m 'Add the cart'"),
        write("tax.py", "RATE = 0.2\n"),
        bash("git add tax.py && git commit -q -m 'Add tax'"),
        write("cart.py", CART.replace("1", "2.5")),
        pytest,
        [tool_use("Edit", {"file_path": str(repository.folder / "test_cart.py"), **skip})],
        pytest,
        bash("git commit -qam 'Raise the total'"),
    )
    repository.git("switch", "main")
    (repository.folder / "other.py").write_text("OTHER = 1\n")
    repository.git("add", "other.py")
    repository.git("commit", "-m", "Move on")
    repository.git("rebase", "main", "cart")
    repository.git("commit", "--allow-empty", "-m", "By hand")
    Ledger().extract()

    commits = run("commits", "main..HEAD", "--format", "json").json["commits"]
    assert [(c["subject"], c["silenced"], c["code"]) for c in commits] == [
        ("Add the cart", 0, "rebased"),
        ("Add tax", 0, "rebased"),
        ("Raise the total", 1, "rebased"),
        ("By hand", None, None),
    ]
    assert [commit["tests"] for commit in commits] == ["passed", "untested", "passed", None]
    hashes = repository.git("rev-list", "--reverse", "main..HEAD").split()
    assert [commit["sha"] for commit in commits] == hashes
    said = run("commits", "main..HEAD").words
    assert "test_cart.py: added `@pytest.mark.skip`" in said.partition("Silenced: a failure of")[2]
    assert "By hand No log covers it." in said
