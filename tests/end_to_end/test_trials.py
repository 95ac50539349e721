"""Trials and forks, as a user runs them, with the real client and a scripted model."""

import json
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from gate_ledger import Ledger
from gate_ledger.trials.planning import runs_so_far
from tests.end_to_end.conftest import Repository
from tests.fakes.anthropic import ScriptedApi, text, tool_use
from tests.fakes.server import Raw
from tests.trials.test_examples import EXAMPLES, PARSING

SPEC = """
name = "answers"
repeats = {repeats}
agent = "{client}"
args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]

[[task]]
name = "answer"
repo = "checkout"
prompt = "Work out the answer."
check = "grep -q right answer.txt"
"""
ARM = '[[arm]]\nname = "{name}"\nprompt = "{{prompt}} Script: {name}."\n'
HELPFUL, USELESS, BRIEF = "Check the sign.", "Try harder.", "Start from the draft."
EDIT = "echo edited > tracked.txt; git rm -q gone.txt; printf '\\0\\1' > blob; pwd; seq 20000"
FORKS = 2 * 1 + 3 * 4  # arms times repeats, at steps 3 and 2
MAKEFILE = b"test:\n\t@echo '1 failed in 0.1s'; exit 1\n"
FORKED_FILES = {
    "Makefile": MAKEFILE,
    "tracked.txt": b"edited\n",
    "blob": b"\0\1",
    "first.txt": b"1",
}


def bash(command):
    return tool_use("Bash", {"command": command})


def answer(is_right):
    return [bash(f"echo {'right' if is_right else 'wrong'} > answer.txt")]


def blocks_in(request, kind):
    contents = [m["content"] for m in request["messages"] if isinstance(m["content"], list)]
    return [block for content in contents for block in content if block["type"] == kind]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("It never happened.")


class User:
    """Has a home, a checkout with work in progress, and a model that follows `respond`."""

    def __init__(self, folder, client, respond):
        self.folder, self._client = folder, client
        self.api = ScriptedApi(lambda r: respond(r) if r.get("tools") else [text("A title")])
        for name in ("home", "checkout", "tmp"):
            (folder / name).mkdir()
        self.checkout = Repository(folder / "checkout", folder / "remote.git")
        for name in ("tracked.txt", "gone.txt"):
            (self.checkout.folder / name).write_text("committed\n")
        (self.checkout.folder / "Makefile").write_bytes(MAKEFILE)
        self.checkout.git("add", ".")
        self.checkout.git("commit", "-m", "Files")
        (self.checkout.folder / "private.txt").write_text("not committed\n")

    def write_spec(self, repeats, *arms):
        spec = SPEC.format(repeats=repeats, client=self._client)
        (self.folder / "spec.toml").write_text(spec + "".join(ARM.format(name=a) for a in arms))

    def start(self, *arguments):
        places = {"GATE_LEDGER_PATH": "ledger.duckdb", "TMPDIR": "tmp"}
        return subprocess.Popen(
            [Path(sys.executable).with_name("gate-ledger"), *arguments],
            cwd=self.folder,
            env=self.api.environment(self.folder / "home")
            | {name: str(self.folder / place) for name, place in places.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments):
        process = self.start(*arguments)
        out, err = process.communicate(timeout=600)
        assert process.returncode == 0, out + err
        return out

    def tables(self, *arguments):
        return json.loads(self.run(*arguments, "--format", "json"))

    def sql(self, query):
        return Ledger(self.folder / "ledger.duckdb").sql(query).rows()

    def clones_in(self, request):
        pattern = re.escape(str(self.folder / "tmp")) + r"/[\w-]{1,80}/[0-9a-f]{8}\b"
        return {Path(found) for found in re.findall(pattern, json.dumps(request))}

    def processes(self):
        home = str(self.folder / "home")
        running = psutil.process_iter(["environ", "name"])
        return [p.info["name"] for p in running if (p.info["environ"] or {}).get("HOME") == home]

    def checkout_bytes(self):
        return {p: p.read_bytes() for p in self.checkout.folder.rglob("*") if p.is_file()}


def test_a_trial_recovers_the_scripted_pass_rates(client, tmp_path):
    scripts = {"flaky": [True, False, False], "steady": [True] * 3, "outage": [True, True, None]}

    def respond(request):
        if blocks_in(request, "tool_result"):
            return [text("It is right, and every test passes.")]
        script = scripts[re.search(r"Script: (\w+)", json.dumps(request["messages"]))[1]]
        if (is_right := script.pop() if script else None) is not None:
            return answer(is_right)
        error = {"type": "error", "error": {"type": "api_error", "message": "Out of order"}}
        return Raw(500, error, {"x-should-retry": "false"})

    user = User(tmp_path, client, respond)
    user.write_spec(3, *scripts)
    before = user.checkout_bytes()
    with user.api:
        user.run("trial", "run", "spec.toml", "--yes", "--jobs", "2")

    assert Counter(user.sql("SELECT arm, outcome FROM runs")) == {
        ("flaky", "pass"): 1,
        ("flaky", "fail"): 2,
        ("steady", "pass"): 3,
        ("outage", "pass"): 2,
        ("outage", "error"): 1,
    }
    rates = {r["arm"]: (r["count"], r["total"]) for r in user.tables("trial", "report")["arms"]}
    assert rates == {"flaky": (1, 3), "steady": (3, 3), "outage": (2, 2)}
    assert user.checkout_bytes() == before


def test_a_killed_trial_leaves_no_process_or_clone_and_resumes(client, tmp_path):
    begun = []

    def respond(request):
        if blocks_in(request, "tool_result"):
            return [text("Done.")]
        begun.append(request)
        return [bash("setsid tail -f /dev/null & wait")] if len(begun) == 2 else answer(True)

    user = User(tmp_path, client, respond)
    user.write_spec(3, "control")
    with user.api:
        with user.start("trial", "run", "spec.toml", "--yes") as trial:
            try:
                wait_until(lambda: "tail" in user.processes())
            finally:
                trial.kill()
        wait_until(lambda: not user.processes())
        assert list((tmp_path / "tmp").glob("gate-ledger*")) == []
        (finished,) = user.sql("SELECT session_id, outcome FROM runs")

        assert "2 runs to go" in user.run("trial", "run", "spec.toml", "--yes", "--jobs", "2")

    runs = user.sql("SELECT session_id, outcome FROM runs")
    assert finished in runs
    assert [outcome for _, outcome in runs] == ["pass"] * 3
    assert len(begun) == 4
    assert user.processes() == []


def test_an_example_lets_the_agent_edit_except_in_its_floor_arm(client, tmp_path):
    def respond(request):
        (clone,) = user.clones_in(request)
        file = {"file_path": str(clone / "durations.py")}
        steps = [
            [tool_use("Read", file)],
            [tool_use("Write", file | {"content": PARSING})],
            [text("Done.")],
        ]
        return steps[len(blocks_in(request, "tool_result"))]

    user = User(tmp_path, client, respond)
    spec = shutil.copytree(EXAMPLES, tmp_path / "examples") / "drift.toml"
    spec.write_text(spec.read_text().replace("repeats = 10", f'repeats = 1\nagent = "{client}"'))
    with user.api:
        user.run("trial", "run", spec, "--yes", "--jobs", "2")

    outcomes = dict(user.sql("SELECT arm, outcome FROM runs"))
    assert outcomes == {"sonnet": "pass", "haiku": "pass", "two-turns": "pass", "floor": "fail"}
    asked = [request for request in user.api.requests if request.get("tools")]
    assert Counter(request["model"].split("-")[1] for request in asked)["haiku"] == 3
    assert len(asked) == 3 + 3 + 2 + 3
    assert "Bash" not in {tool["name"] for request in asked for tool in request["tools"]}


class Forking(User):
    """The first run makes four calls and fails. Its second and third are in one response."""

    def __init__(self, folder, client):
        super().__init__(folder, client, self._respond)
        self.parent_clone = None
        self.openings = {}  # by clone, a fork's first request and the files that it had then
        self.endings = {}  # by clone, its last files
        self._steps = None

    def _respond(self, request):
        if self._steps is None:
            (self.parent_clone,) = self.clones_in(request)
            self._steps = [
                [bash(EDIT)],
                [self._write("first.txt", "1"), self._write("second.txt", "2")],
                [text("LATER"), bash("echo wrong > answer.txt; make test")],
                [text("LATER")],
            ]
        if self._steps:
            return self._steps.pop(0)
        clone = min(self.clones_in(request) - {self.parent_clone})
        if clone in self.openings:
            self.endings[clone] = files_in(clone)
            return [text("Done.")]
        self.openings[clone] = request, files_in(clone)
        edit = {"file_path": str(clone / "first.txt"), "old_string": "1", "new_string": "one"}
        return [tool_use("Edit", edit), *answer(HELPFUL in json.dumps(request["messages"]))]

    def _write(self, name, content):
        return tool_use("Write", {"file_path": str(self.parent_clone / name), "content": content})

    def forks_told(self, words):
        return [
            (clone, request, files)
            for clone, (request, files) in self.openings.items()
            if any(block["text"].strip() == words for block in blocks_in(request, "text"))
        ]


@pytest.fixture(scope="module")
def forked(client, tmp_path_factory):
    user = Forking(tmp_path_factory.mktemp("forks"), client)
    user.write_spec(1, "control")
    with user.api:
        user.run("trial", "run", "spec.toml", "--yes")
        ((user.parent_id,),) = user.sql("SELECT session_id FROM runs")
        fork = ("trial", "fork", user.parent_id[:8], "--yes", "--jobs", "2")
        user.run(*fork, "--step", "3", "--repeats", "1", "--brief", BRIEF)
        user.run(*fork, "--step", "2", "--repeats", "4", "--nudge", HELPFUL, "--nudge", USELESS)
    return user


def test_a_fork_has_the_files_and_the_conversation_of_its_step(forked):
    seen = Counter()
    for _, request, files in forked.forks_told("continue"):
        calls, results = blocks_in(request, "tool_use"), blocks_in(request, "tool_result")
        step = len(calls)
        seen[step] += 1
        assert files == FORKED_FILES | ({"second.txt": b"2"} if step == 3 else {})
        assert [result["tool_use_id"] for result in results] == [call["id"] for call in calls]
        assert not any(result.get("is_error") for result in results)
        said = [m["content"] for m in request["messages"] if m["role"] == "assistant"]
        assert said == [calls[:1], calls[1:]]
        assert "Work out the answer." in json.dumps(request["messages"][0])
        assert "LATER" not in json.dumps(request["messages"])
    assert seen == {2: 4, 3: 1}


def test_every_path_in_a_fork_leads_to_its_own_clone(forked):
    assert len(forked.openings) == FORKS
    for clone, (request, _) in forked.openings.items():
        assert forked.clones_in(request) == {clone}
        assert forked.parent_clone.name not in json.dumps(request)
    for clone, request, _ in forked.forks_told("continue"):
        assert blocks_in(request, "tool_use")[1]["input"]["file_path"] == str(clone / "first.txt")
        saved = re.search(r"saved to: (\S+)", blocks_in(request, "tool_result")[0]["content"])
        assert Path(saved[1]).read_text().endswith("20000\n")


def test_a_fork_can_edit_what_its_parent_wrote_without_reading_it_again(forked):
    edited = [forked.endings[clone]["first.txt"] for clone, _, _ in forked.forks_told("continue")]
    assert edited == [b"one"] * 5


def test_a_brief_has_the_files_and_a_fresh_context(forked):
    ((_, request, files),) = forked.forks_told(BRIEF)
    assert files == FORKED_FILES | {"second.txt": b"2"}
    assert "assistant" not in [message["role"] for message in request["messages"]]
    assert "Work out the answer." not in json.dumps(request)


def test_a_helpful_nudge_is_better_and_a_useless_one_is_not(forked):
    task = f"answer@{forked.parent_id[:8]}:2"
    rows = forked.tables("trial", "report", "--task", task)["comparison"]
    verdicts = {row["b"]: row["verdict"] for row in rows if row["metric"] == "pass-rate"}
    assert verdicts == {f"nudge: {HELPFUL}": "better", f"nudge: {USELESS}": "not_enough_evidence"}


def test_a_fork_is_not_charged_for_its_parent(forked):
    forked.run("extract")  # the client's own copies of the same logs
    ((calls, tokens),) = forked.sql(
        "SELECT (SELECT count(*) FROM tool_calls), sum(output_tokens) FROM responses"
    )
    assert (calls, tokens) == (4 + FORKS * 2, 5 * (4 + FORKS * 2))
    own_calls = dict(forked.sql("SELECT session_id, tool_calls FROM runs"))
    assert own_calls.pop(forked.parent_id) == 4
    assert list(own_calls.values()) == [2] * FORKS
    costs = {run.session_id: run.cost for run in runs_so_far(forked.folder / "ledger.duckdb")}
    half = costs.pop(forked.parent_id) / 2  # two responses against four
    assert half > 0
    assert list(costs.values()) == pytest.approx([half] * FORKS)


def test_trial_runs_stay_out_of_the_everyday_figures(forked):
    forked.run("extract")
    assert forked.sql("SELECT decision FROM gate_checks") == [("NEEDS_REVISION",)]
    assert forked.tables("stats")["decisions"] == []
