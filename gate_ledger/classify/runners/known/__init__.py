"""The runners whose output is understood, by ecosystem.

To add a runner, put a `Runner` in its ecosystem's list. The tests run its examples by themselves.
"""

from gate_ledger.classify.runners.known import general, go, javascript, others, python

# Where two runners give a line the same meaning, the earlier one is taken to have printed it.
RUNNERS = [
    general.SHELL,
    general.TASK,
    general.MONOREPO,
    *python.RUNNERS,
    *go.RUNNERS,
    *javascript.RUNNERS,
    *others.RUNNERS,
    *general.RUNNERS,
    general.COMPILER,
]
