import re
import shlex
import tomllib

import pytest

from gate_ledger.config import config_schema, validate
from gate_ledger.trials.spec import read_spec
from tests.promises.surface import PROMISED, REFERENCE, Surface, commands, facts

ROOT = REFERENCE.parents[1]
PAGES = [ROOT / "README.md", *sorted(REFERENCE.parent.glob("*.md"))]


def blocks(language):
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [
        block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)
    ]


def test_nothing_public_has_gone_and_the_reference_is_current(tmp_path):
    surface = Surface(tmp_path)
    promised, present = (
        facts(PROMISED.read_text(encoding="utf-8").splitlines()),
        facts(surface.names()),
    )
    assert promised - present == set()
    assert present - promised == set(), "Run `make docs`."
    assert REFERENCE.read_text(encoding="utf-8") == surface.reference(), "Run `make docs`."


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
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
