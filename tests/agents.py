"""The same few deeds in the log of either agent, and what the rules make of them."""

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.commits.verdicts import Verdicts, silenced_for
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.records.vocabulary import GateType
from tests.sessions import read_sessions
from tests.sources.codex.rollouts import Rollout


def run(command, output="", exit_code=0):
    return lambda agent: agent.run(command, output, exit_code)


def edit(path, old="total = 1", new="total = 2"):
    return lambda agent: agent.edit(path, old, new)


def write(path, text):
    return lambda agent: agent.write(path, text)


def say(text):
    return lambda agent: agent.say(text)


def commit(command="git commit -am Round", before=""):
    return run(command, f"{before}[main abc1234] Round\n 1 file changed, 1 insertion(+)")


class Agent:
    def __init__(self, log, folder):
        self.log, self.folder = log, folder
        log.prompt("Round the cart's total")

    def does(self, *deeds):
        for deed in deeds:
            deed(self)
        return self

    def derived(self):
        self.log.write(self.folder)
        return derive_session(*read_sessions([self.folder]), load_catalog(), {})

    def resolutions(self):
        failed = (check for check in self.derived().checks if check.is_rejection)
        return [check.ending and check.ending.resolution for check in failed]

    def verdicts(self, kind=GateType.TEST):
        derived = self.derived()
        verdicts = Verdicts(derived.checks, derived.history)
        return [verdicts.of(content, kind).checked for content in derived.history.contents]

    def silencings(self):
        """How many each commit has."""
        derived = self.derived()
        return [
            len({c.ending.silenced_at for c in derived.checks if silenced_for(c, [content])})
            for content in derived.history.contents
        ]


class Claude(Agent):
    def __init__(self, folder):
        super().__init__(Transcript(), folder)

    def run(self, command, output, exit_code):
        self.log.bash(command, output, exit_code)

    def edit(self, path, old, new):
        self.log.call("Edit", {"file_path": self._at(path), "old_string": old, "new_string": new})

    def write(self, path, text):
        self.log.call("Write", {"file_path": self._at(path), "content": text})

    def say(self, text):
        self.log.say(text)

    def _at(self, path):
        return path if path.startswith("/") else f"{self.log.cwd}/{path}"


class Codex(Agent):
    def __init__(self, folder):
        super().__init__(Rollout(), folder)

    def run(self, command, output, exit_code):
        self.log.run(command, output, exit_code)

    def edit(self, path, old, new):
        self._patch(f"Update File: {path}\n@@\n{_signed('-', old)}{_signed('+', new)}")

    def write(self, path, text):
        self._patch(f"Add File: {path}\n{_signed('+', text)}")

    def say(self, text):
        self.log.message("assistant", text)

    def _patch(self, body):
        self.log.patch(f"*** Begin Patch\n*** {body}*** End Patch")


def _signed(sign, text):
    return "".join(f"{sign}{line}\n" for line in text.splitlines())
