"""Synthetic logs of four months' work, with something in them for every question."""

import json
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from random import Random
from uuid import UUID

from gate_ledger.demo import commits, gates, remedies, texts
from gate_ledger.demo.texts import Fault, Project
from gate_ledger.demo.writer import Transcript

FIRST_DAY = datetime(2026, 3, 2, 9)
DAYS = 118
# The client is updated early, and the model changes halfway through.
MODELS = ("claude-sonnet-4-5", "claude-sonnet-4-6")
VERSIONS = ("2.1.150", "2.1.200")
EVERYDAY_SESSIONS = 48
RUNS_PER_MODEL = 5
LONG_SESSIONS = 4
FOLLOW_UPS = {"recheck": 13, "edit": 3, "dismiss": 2, "ignore": 2}  # with their weights

# Asks one gate about the work, which has this fault or none. Returns whether the gate answered.
Review = Callable[[Fault | None], bool]


def write_demo_logs(folder: Path, seed: int = 0) -> None:
    """Write the demo's sessions under a folder. The same seed gives the same bytes."""
    random = Random(seed)
    kinds = (_everyday_sessions, _repeated_runs, _long_sessions, _panel_sessions, _commit_sessions)
    for sessions in (*kinds, _remedy_sessions):
        for log in sessions(random):
            log.write(folder)


def _open_session(random: Random, project: Project, day: int) -> Transcript:
    model, version = MODELS[day >= DAYS // 2], VERSIONS[day >= DAYS // 6]
    return Transcript(
        str(UUID(int=random.getrandbits(128), version=4)),
        cwd=project.cwd,
        start=FIRST_DAY + timedelta(days=day, minutes=random.randrange(360)),
        model=model,
        version=version,
    )


def _everyday_sessions(random: Random) -> Iterator[Transcript]:
    for index in range(EVERYDAY_SESSIONS):
        project = texts.PROJECTS[index % len(texts.PROJECTS)]
        log = _open_session(random, project, index * DAYS // EVERYDAY_SESSIONS)
        task = random.choice(list(project.tasks))
        work = _Work(random, log, project, task)
        # The ticket keeps everyday requests apart from the repeated tasks.
        log.prompt(f"{task} (ticket {101 + index}).")
        work.carry_out(workers=(0, 0, 1, 0, 2, 3, 1, 8)[index % 8])
        yield log


def _repeated_runs(random: Random) -> Iterator[Transcript]:
    for task, (project, passes_by_model) in texts.REPEATED_TASKS.items():
        for day, passes in zip((DAYS // 2 - 3, DAYS // 2 + 3), passes_by_model, strict=True):
            for run in range(RUNS_PER_MODEL):
                log = _open_session(random, project, day)
                work = _Work(random, log, project, next(iter(project.tasks)))
                log.prompt(task)
                for _ in range(random.randint(1, 3)):
                    work.test(passes=False)
                    work.edit()
                work.test(passes=run < passes)
                log.say("The tests pass." if run < passes else "One test still fails.")
                yield log


def _long_sessions(random: Random) -> Iterator[Transcript]:
    project = texts.PROJECTS[0]
    for index in range(LONG_SESSIONS):
        log = _open_session(random, project, 10 + index * DAYS // LONG_SESSIONS)
        path = f"{project.cwd}/CLAUDE.md"
        memory = {"path": path, "type": "Project", "content": texts.RULES}
        attachment = {"type": "nested_memory", "path": path, "content": memory}
        log.prompt(f"Move billing to the new schema, starting with the {texts.PARTS[index]}.")
        log.add({"type": "attachment", "attachment": attachment})
        _migrate(random, log, texts.STEPS_BY_THE_RULES)
        forgets = index % 2 == 1
        log.compact("Half of billing is migrated." + ("" if forgets else f"\n\n{texts.RULES}"))
        _migrate(
            random, log, texts.STEPS_WITHOUT_THE_RULES if forgets else texts.STEPS_BY_THE_RULES
        )
        log.bash(project.test_command, project.tests_pass)
        yield log


def _panel_sessions(random: Random) -> Iterator[Transcript]:
    for number in range(gates.SESSIONS):
        log = _open_session(random, texts.PROJECTS[0], number * DAYS // gates.SESSIONS)
        gates.review_and_ship(log, number)
        yield log


def _commit_sessions(random: Random) -> Iterator[Transcript]:
    for number in range(len(commits.STORIES)):
        log = _open_session(random, texts.PROJECTS[0], DAYS - 20 + 3 * number)
        commits.work_and_ship(log, number)
        yield log


def _remedy_sessions(random: Random) -> Iterator[Transcript]:
    for number in range(remedies.SESSIONS):
        log = _open_session(random, remedies.PROJECT, DAYS - remedies.SESSIONS + number)
        remedies.small_task(log, number)
        yield log


def _migrate(random: Random, log: Transcript, steps: list[str]) -> None:
    for part in texts.PARTS * 3:
        log.edit(f"shop/{part}.py")
        log.say(random.choice(steps).format(part=part))
        log.wait(random.uniform(1, 3))


class _Work:
    """One task, from its plan to the push."""

    def __init__(self, random: Random, log: Transcript, project: Project, task: str) -> None:
        self.random = random
        self.log = log
        self.project = project
        self.task = task
        self.file = project.tasks[task]
        self.plan_file = "docs/plan.md"

    def carry_out(self, workers: int) -> None:
        self.agree_plan()
        self.edit()
        for part in range(1, workers + 1):
            self.delegate(part)
        self.run_tools()
        if workers and self.chance(0.3):
            self.simplify()
        if workers and self.chance(0.7):
            self.review_security()
        reviews: list[Review] = [partial(self.ask_mcp, "review_code", self.file), self.ask_pal]
        if workers:
            reviews += [self.ask_subagent, partial(self.ask_subagent, background=True)]
        # Larger changes are rejected more often.
        review = self.random.choice(reviews)
        self.cycle(review, texts.CODE_FAULTS, self.file, 0.45 + 0.04 * workers)
        made = f"[main {self.log.session_id[:7]}] {self.task}"
        self.log.bash(f'git commit -am "{self.task}" && git push', f"{made}\nmain -> main")
        self.log.say("The change is pushed.")
        self.stop()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def edit(self, file: str | None = None) -> None:
        self.log.wait(self.random.uniform(0.3, 1.5))
        self.log.edit(file or self.file)

    def test(self, passes: bool) -> None:
        output = self.project.tests_pass if passes else self.project.tests_fail
        self.log.bash(self.project.test_command, output, 0 if passes else 1, seconds=8)

    def agree_plan(self) -> None:
        for gate, file in (("review_design", "docs/design.md"), ("review_plan", self.plan_file)):
            if self.chance(0.5):
                self.edit(file)
                self.cycle(partial(self.ask_mcp, gate, file), texts.PLAN_FAULTS, file, 0.45)
        if self.chance(0.5):
            plan = f"# {self.task}\n\n1. Change `{self.file}`.\n2. Add tests.\n"
            if self.chance(0.3):
                fault = self.random.choice(texts.PLAN_FAULTS)
                self.log.plan(plan, f"{fault.title}. {fault.detail}")
                self.edit(self.plan_file)
                plan += "3. Settle the point raised on the first draft.\n"
            self.log.plan(plan)

    def delegate(self, part: int) -> None:
        call_id = self.log.agent(f"Implement part {part}", prompt=f"{self.task}: part {part}.")
        worker = self.log.subagent(call_id)
        for _ in range(self.random.randint(3, 7) + part):
            worker.wait(self.random.uniform(2, 4.5))
            worker.edit(self.file)
        report = f"Part {part} is implemented."
        worker.say(report)
        self.log.result(call_id, report, seconds=(worker.now - self.log.now).total_seconds() + 1)

    def run_tools(self) -> None:
        if self.chance(0.2):
            self.log.bash(self.project.lint_command, self.project.lint_fails, 1)
            self.edit(self.project.lint_fails.replace("(", ":").partition(":")[0])
        self.log.bash(self.project.lint_command, self.project.lint_passes)
        while self.chance(0.3):
            self.test(passes=False)
            self.edit()
        self.test(passes=True)

    def stop(self) -> None:
        hook = ".claude/hooks/check-changelog.sh"
        if self.chance(0.15):
            self.log.stop_hook(hook, "CHANGELOG.md has no entry for this change.")
            self.edit("CHANGELOG.md")
            self.log.say("I added the changelog entry.")
        self.log.stop_hook(hook)

    def cycle(self, review: Review, faults: list[Fault], file: str, risk: float) -> None:
        """Review the work until it is approved, or the agent stops asking."""
        while True:
            fault = self.random.choice(faults) if self.chance(risk) else None
            if not review(fault) or not fault:
                return
            [follow_up] = self.random.choices(list(FOLLOW_UPS), list(FOLLOW_UPS.values()))
            if follow_up == "dismiss":
                self.log.say("That finding is a false positive, so I am not changing the code.")
            if follow_up in ("recheck", "edit"):
                self.edit(file)
                self.log.say(f"Fixed: {fault.title}.")
            if follow_up != "recheck":
                return
            risk = 0.35

    def findings(self, fault: Fault | None, file: str) -> str:
        if not fault:
            return "No issues found."
        severity = self.random.choice(["CRITICAL", "HIGH", "HIGH"])
        line = self.random.randint(10, 90)
        return f"1. [{severity}] **{fault.title}** (`{file}:{line}`)\n   {fault.detail}"

    def ask_mcp(self, gate: str, file: str, fault: Fault | None) -> bool:
        seconds = self.random.randint(15, 70)
        answer = {
            "decision": "NEEDS_REVISION" if fault else "APPROVED",
            "feedback": self.findings(fault, file),
            "execution_time": seconds,
        }
        request = {"task": self.task, "files": [file]}
        self.log.call(f"mcp__reviewer__{gate}", request, json.dumps(answer), seconds=seconds)
        return True

    def ask_pal(self, fault: Fault | None) -> bool:
        """The gate that often fails to run. The agent tries it twice."""
        tool = "mcp__pal__codereview"
        request = {
            "step": f"Review the change: {self.task}",
            "step_number": 1,
            "total_steps": 1,
            "next_step_required": False,
            "relevant_files": [f"{self.project.cwd}/{self.file}"],
        }
        for _ in range(2):
            if self.chance(0.6):
                analysis = {"raw_analysis": self.findings(fault, self.file)}
                answer = {"status": "calling_expert_analysis", "expert_analysis": analysis}
                self.log.call(tool, request, json.dumps(answer), seconds=50)
                return True
            error = 'MCP server "pal" tool "codereview" timed out after 120s'
            self.log.call(tool, request, error, is_error=True, seconds=120)
        return False

    def ask_subagent(self, fault: Fault | None, background: bool = False) -> bool:
        verdict = "NEEDS_REVISION" if fault else "APPROVED"
        report = f"## Findings\n\n{self.findings(fault, self.file)}\n\nVerdict: {verdict}"
        call_id = self.log.agent(
            "Review the change",
            report,
            subagent_type="code-reviewer",
            prompt=f"Review the changes to {self.file} for this task: {self.task}.",
            background=background,
            seconds=self.random.randint(60, 150),
        )
        self.write_report(call_id, report)
        if background:
            self.log.wait(2)
            self.log.notify(call_id, report)
        return True

    def review_security(self) -> None:
        """The slow gate that never finds anything."""
        report = "No security issues found.\n\nVerdict: APPROVED"
        call_id = self.log.agent(
            "Security review",
            report,
            subagent_type="security-reviewer",
            prompt=f"Review {self.file} for security vulnerabilities.",
            seconds=self.random.randint(400, 600),
        )
        self.write_report(call_id, report)

    def simplify(self) -> None:
        self.log.call("Skill", {"skill": "simplify"}, "Launching skill: simplify")
        call_ids = [
            self.log.agent(f"{role} review", prompt=f"Review {self.file} for {concern}.")
            for role, concern in texts.SIMPLIFY_ROLES.items()
        ]
        remark = f"1. [LOW] **A name could be clearer** (`{self.file}:12`)\n   This is optional."
        for call_id in call_ids:
            report = remark if self.chance(0.4) else "No issues found."
            self.write_report(call_id, report)
            self.log.result(call_id, report, seconds=40)

    def write_report(self, call_id: str, report: str) -> None:
        reviewer = self.log.subagent(call_id)
        reviewer.call("Read", {"file_path": f"{self.project.cwd}/{self.file}"}, seconds=20)
        reviewer.say(report)
