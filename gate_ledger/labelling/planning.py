"""Decides which calls a model pass makes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from gate_ledger.labelling.prompts import Subject, prompt_for, shown
from gate_ledger.labelling.subjects import removed_reviews, subjects_of, with_accounts
from gate_ledger.llm.contract import ModelQuestion
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.scope import Scope
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import judgments


class Planned(Struct):
    """One call. Runs with the very same output share it."""

    topic: Topic  # what it is made for
    author: str
    vote: int
    subjects: list[Subject]

    @property
    def question(self) -> ModelQuestion:
        subject = self.subjects[0]
        prompt, key = prompt_for(subject.topic), f"{subject.name}:{self.vote}"
        return ModelQuestion(key, prompt.instructions, shown(subject), prompt.schema)


def plan(
    path: Path, topics: Sequence[Topic], scope: Scope, author: str, votes: int
) -> list[Planned]:
    """The calls that this author has yet to answer. `complete` them before they are made."""
    calls: dict[tuple[str, int], Planned] = {}
    with derive.current(path) as db:
        stored = judgments.ids(db)
        for topic in topics:
            subjects = subjects_of(db, topic, scope)
            if topic is Topic.DECISION:
                subjects += removed_reviews(db, author, votes)
            for subject in subjects:
                # The output of tests and linters is much to send for little gain.
                if subject.topic is Topic.DECISION and Topic.REVIEW in topics:
                    continue
                same = subject.name if subject.topic is Topic.REVIEW else shown(subject)
                for vote in range(votes):
                    # Release 0.1.0 stored a review's answers under the topic that they served.
                    ids = {judgment_id(subject, t, author, vote) for t in (topic, subject.topic)}
                    if ids.isdisjoint(stored):
                        call = calls.setdefault((same, vote), Planned(topic, author, vote, []))
                        if subject not in call.subjects:
                            call.subjects.append(subject)
    return list(calls.values())


def complete(path: Path, calls: Sequence[Planned]) -> None:
    """Gives each review its findings and its account, which are slow to make."""
    waiting = defaultdict(list)
    for call in calls:
        if call.subjects[0].topic is Topic.REVIEW:
            waiting[call.subjects[0].name].append(call)
    if not waiting:
        return
    with derive.current(path) as db:
        sessions = {name: same[0].subjects[0].session_id for name, same in waiting.items()}
        for review in with_accounts(db, sessions):
            for call in waiting[review.name]:
                call.subjects = [review]


def judgment_id(subject: Subject, topic: Topic, author: str, vote: int) -> str:
    # A possible gate gains samples all the time, and is not worth asking about again for that.
    text = "" if topic is Topic.GATE else subject.text
    return digest(subject.name, topic, author, text, str(vote))
