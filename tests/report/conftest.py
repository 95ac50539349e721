import pytest

from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, FAULTS, review, run_tests


@pytest.fixture
def eventful(ledger_of):
    """Builds a ledger that has three kinds of action, with chosen words in its logs."""

    def build(text="cart", gate="code-reviewer"):
        logs = [
            Transcript(f"s{n}{text}" if text.isalpha() else f"s{n}", cwd=f"/work/{text}")
            for n in range(4)
        ]
        for log in logs:
            log.prompt(f"Fix {text}")
            run_tests(log, passes=True, command=f"pytest -k '{text}'")
            review(log, APPROVAL, f"Review the login {text}", gate)
            rejection = f"Verdict: REQUEST CHANGES\n\n### Critical\n1. {FAULTS['OMISSION']} {text}"
            review(log, rejection, f"{text} review", gate)
            log.bash("git push")
            log.call("mcp__pal__codereview", {"step": text}, f"{text} timed out", is_error=True)
        return ledger_of(*logs)

    return build
