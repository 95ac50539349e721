from datetime import datetime

import pytest

from tests.agents import Claude, commit, edit, run, write

CODE = edit("cart.py", "a = 1", "a = 2")
BREAK = run("sed -i s/30/31/ cart.py")


@pytest.mark.parametrize(
    ("deeds", "standing"),
    [
        ([CODE, edit("cart.py", "a = 2", "a = 1")], []),
        ([CODE, edit("cart.py", "a = 2", "a = 3")], ["cart.py", "cart.py"]),
        ([CODE, edit("pay.py", "a = 2", "a = 1")], ["cart.py", "pay.py"]),
        ([CODE, commit(), edit("cart.py", "a = 2", "a = 1")], ["cart.py", "cart.py"]),
        ([CODE, edit("pay.py"), run("git checkout -- cart.py")], ["pay.py"]),
        ([BREAK, run("sed -i s/31/30/ cart.py")], []),
        ([CODE, run("cp cart.py /tmp/c.bak"), BREAK, run("cp /tmp/c.bak cart.py")], ["cart.py"]),
        ([run("sed -i.bak s/30/31/ cart.py"), run("mv cart.py.bak cart.py")], []),
        ([write("try.py", "a = 1"), run("rm try.py")], []),
        ([run("rm cart.py")], ["cart.py"]),
        ([CODE, run("git stash"), run("git stash pop")], ["cart.py"]),
    ],
)
def test_which_edits_stand(logs, deeds, standing):
    versions = Claude(logs).does(*deeds).derived().history.versions
    assert [each.file for each in versions.made(datetime.min, datetime(2100, 1, 1))] == standing
