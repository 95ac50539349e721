import re
import shlex
import tomllib
from functools import cache

import pytest

from gate_ledger import Ledger
from gate_ledger.config import config_schema, validate
from gate_ledger.trials.spec import read_spec
from tests.promises.reference import reference
from tests.promises.surface import PROMISED, REFERENCE, ROOT, Surface, commands, facts

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(REFERENCE.parent.glob("*.md"))]


def blocks(language):
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [
        block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)
    ]


@cache
def surface_in(folder):
    folder.mkdir()
    return Surface(folder)


@pytest.fixture
def surface(tmp_path_factory):
    """Built once, but inside a test, so that it sees the empty home and not the developer's."""
    return surface_in(tmp_path_factory.getbasetemp() / "surface")


def test_nothing_public_has_gone_and_the_reference_is_current(surface):
    promised, present = (
        facts(PROMISED.read_text(encoding="utf-8").splitlines()),
        facts(surface.names()),
    )
    assert promised - present == set()
    assert present - promised == set(), "Run `make docs`."
    assert REFERENCE.read_text(encoding="utf-8") == reference(surface), "Run `make docs`."


def test_every_command_that_prints_tables_has_them_listed(surface):
    printing = {
        name for name, choices in surface.choices.items() if "json" in choices.get("--format", ())
    }
    # The first two print the tables of `stats`, and the columns of `sql` are the query's.
    assert printing - set(surface.tables) == {"update", "demo", "sql"}


def test_every_view_and_column_has_a_meaning(surface):
    assert set(surface.views) == set(surface.ledger.sql()["view"])
    for name, view in surface.views.items():
        assert view.meaning, name
        assert [column.name for column in view.columns if not column.meaning] == [], name


def test_the_views_hold_only_the_listed_words(surface):
    for name, words in surface.words.items():
        view, column = name.split(".")
        held = surface.ledger.sql(f"select distinct {column} from {view}")[column].drop_nulls()
        assert set(held) <= set(words), name


def test_the_variable_names_the_ledger_unless_a_path_is_given(tmp_path, monkeypatch):
    monkeypatch.setenv("GATE_LEDGER_PATH", str(tmp_path / "named.duckdb"))
    assert Ledger().path.name == "named.duckdb"
    assert Ledger("given.duckdb").path.name == "given.duckdb"


def test_the_spec_in_the_docs_is_the_shipped_example():
    example = ROOT / "examples" / "trials" / "tight-or-loose.toml"
    assert example.read_text(encoding="utf-8") in blocks("toml")


def test_the_docs_use_only_commands_and_options_that_exist():
    options = {name: {p.opts[0] for p in command.params} for name, command in commands()}
    lines = [
        line
        for block in blocks("sh")
        for line in block.splitlines()
        if line.startswith("gate-ledger ")
    ]
    assert lines
    for _, *words in (shlex.split(line, comments=True) for line in lines):
        known = options.get(words[0]) or options[" ".join(words[:2])]
        assert {word for word in words if word.startswith("--")} <= known


@pytest.mark.parametrize("block", blocks("toml"), ids=lambda block: block.split("\n")[0])
def test_each_settings_file_in_the_docs_is_valid(block, tmp_path):
    (file := tmp_path / "example.toml").write_text(block, encoding="utf-8")
    if "[[arm]]" in block:
        assert read_spec(file).arm
    else:
        validate(tomllib.loads(block), config_schema(), file)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_in_the_docs_leads_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                heading.lower().replace(" ", "-").replace("`", "") for heading in headings
            ]
