"""The logs from which release 0.1.0 made the ledger and the export in this folder.

It read them, had its first review labelled APPROVED, stored the outcome `pass` for `shop`, and
forgot `private`.
"""

from gate_ledger.demo.writer import Transcript
from tests.steps import REJECTION, behind_gateway, review, run_tests

SECRET = "Qx83madeUpValue57Tz"
PRIVATE_WORDS = "the merger with the other shop"


def sessions():
    shop, private, gateway = Transcript("shop"), Transcript("private"), Transcript("gateway")
    shop.prompt("Fix the cart")
    shop.bash(f"curl -u admin:{SECRET} localhost", "ok")
    review(shop, REJECTION)
    shop.edit("cart.py")
    shop.stop_hook("lint.sh")
    private.prompt(f"Plan {PRIVATE_WORDS}")
    private.edit("merger.py")
    for passes in (False, True):
        run_tests(gateway, passes=passes)
    return shop, private, behind_gateway(gateway)
