from gate_ledger.demo.writer import Transcript
from gate_ledger.ledger import Ledger
from gate_ledger.questions.checklist.tables import checklist, texts_for_model
from gate_ledger.questions.common.scope import Scope


def test_the_persons_words_are_for_a_model_only(tmp_path):
    for name in ("s1", "s2"):
        log = Transcript(name)
        log.edit("dist/app.js")
        log.prompt("[Request interrupted by user]")
        log.prompt("Never edit\ngenerated files")
        log.write(tmp_path / "logs")
    ledger = Ledger(tmp_path / "ledger.duckdb")
    ledger.extract([tmp_path / "logs"])

    def ask(db):
        assert texts_for_model(db, Scope()) == [
            "# Others\nThe person said: Never edit generated files"
        ]
        return checklist(db, Scope())

    assert (
        ledger._answer(lambda given: ask(given.db), lambda tables: [])
        .tables["checklist"]
        .is_empty()
    )
