"""A secret that is masked alone is masked whatever surrounds it, and the surroundings stay."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate_ledger.masking.masks import mask, safe_value
from gate_ledger.masking.secret_forms import CONTEXTS, TOKENS
from gate_ledger.masking.secret_names import LINKS, MASK
from gate_ledger.sources.codex.patches import changes_in

BODY = "Ab1" * 13 + "c"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY = f"{BEGIN}\n§§\n+§§\n§==\n{END}"
SPREAD = [
    "env:\n  - name: DB_PASSWORD\n    value: §",
    "password: |\n  §",
    "client_secret: >-\n    §\n    §",
    "machine shop.test\n  login me\n  password §",
    "mysql -u root \\\n  -p§ shop",
    "gh secret set DEPLOY <<EOF\n§\nEOF",
    "db.password=a1b2;§",
    KEY,
]
EXAMPLES = [form.example for form in (*TOKENS, *CONTEXTS, *LINKS.values()) if "§" in form.example]
PREFIXES = [
    *("+", "-", "> ", "> > ", "# ", "// ", " * ", "-- ", "+# ", "E   ", "remote: "),
    *("{n:6}\t", "{n:6}→", "{n}:", "L{n}: ", "  {n} | ", "deploy/app.yaml:{n}:", "app.yaml-{n}-"),
    *("deploy/app.yaml:", "db_1  | ", "[pod/web-1] ", "#7 0.{n} ", "web:test: "),
    "2026-05-04T09:00:{n:02}.123Z ",
    "[09:00:{n:02}] INFO ",
    "2026-05-04 09:00:{n:02},120 - shop.settings - DEBUG - ",
    "May  4 09:00:{n:02} web shop[412]: ",
    "build\tRun the tests\t2026-05-04T09:00:{n:02}.1234567Z ",
    "\x1b[36mdb_1  |\x1b[0m ",
]


def prefixed(text, prefix, ending="\n"):
    lines = enumerate(text.replace("§", BODY).split("\n"), start=8)
    return "".join(prefix.format(n=number) + line + ending for number, line in lines)


@pytest.mark.parametrize("prefix", PREFIXES)
def test_no_prefix_hides_a_secret(prefix):
    for example in (*SPREAD, *(example for example in EXAMPLES if "String:" not in example)):
        for ending in ("\n", "\r\n"):
            masked = mask(prefixed(example, prefix, ending))
            assert BODY not in masked, example
            assert mask(masked) == masked


@pytest.mark.parametrize("prefix", PREFIXES)
def test_the_prefixes_and_the_other_lines_stay(prefix):
    text = "env:\n  - name: DB_PASSWORD\n    value: {}\n  - name: PORT\n    value: 8080"
    assert mask(prefixed(text.format("§"), prefix)) == prefixed(text.format(MASK), prefix)


@pytest.mark.parametrize("example", SPREAD[:4] + SPREAD[-1:])
@pytest.mark.parametrize(
    "quoted",
    [
        lambda text: prefixed(text, '    "', '\\n" +\n'),
        lambda text: prefixed(text, "  '", "',\n"),
        lambda text: json.dumps({"diff": prefixed(text, "+")}),
        lambda text: json.dumps(prefixed(text, "web | ", "\r\n")),
    ],
)
def test_lines_in_string_literals_are_read_as_lines(example, quoted):
    assert BODY not in mask(quoted(example))


@pytest.mark.parametrize(
    "code",
    [
        *("\x1b[32m", "\x1b[38:2::1:2:3m", "\x1b[m\x1b[K", "\x1b(B\x1b[m", "\x1b]8;;file:a\x1b\\"),
        *("\x1b]0;title\x07", r"\u001b[1;31m", r"\\u001b[0m", r"\033[0m", r"\x1b[0m", "^[[0m"),
    ],
)
def test_no_colour_hides_a_secret(code):
    for example in (*SPREAD, *EXAMPLES):
        coloured = re.sub(r"\b|(?=')", lambda _: code, example.replace("§", BODY))
        assert BODY not in mask(coloured), example
    text = f"{{ password: {code}'§'{code} }}"
    assert mask(text.replace("§", BODY)) == text.replace("§", MASK)


def test_both_sides_of_a_diff_are_masked():
    diff = "@@ -1,2 +1,2 @@\n   - name: API_TOKEN\n-    value: {0}\n+    value: {0}\n   - name: B\n"
    assert mask(diff.format(BODY)) == diff.format(MASK)


def test_a_patch_keeps_its_files_when_a_key_in_it_was_cut_off():
    key = prefixed(f"{BEGIN}\n§", "+")
    patch = f"*** Begin Patch\n*** Add File: a\n{key}*** Add File: b\n+two\n*** End Patch"
    changes = changes_in(mask(patch), None)
    assert [(change.path, change.new) for change in changes] == [("a", MASK), ("b", "two")]


@pytest.mark.parametrize("head", ["", f"{MASK}"])
def test_a_key_is_known_by_its_last_line_too(head):
    assert BODY not in mask(head + prefixed(f"§§\n§§\n§=\n{END}", "> "))


COMMANDS = [
    ["mysql", "-u", "root", "-p§"],
    ["sshpass", "-p", "§", "ssh", "shop"],
    ["curl", "-u", "admin:§", "https://shop.test"],
    ["docker", "login", "-u", "me", "-p", "§"],
    ["redis-cli", "-a", "§", "ping"],
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize(
    "given_as",
    [
        lambda words: {"command": words},
        lambda words: {"command": words[0], "args": words[1:]},
        lambda words: f"subprocess.run({words!r})",
        lambda words: json.dumps(words, separators=(",", ":")),
        lambda words: json.dumps(words, indent=2),
        lambda words: json.dumps(json.dumps(words)),
        lambda words: [*words, 3],
        lambda words: "".join(f"+{line}\n" for line in json.dumps(words, indent=2).splitlines()),
        lambda words: "".join(f"web | - {word}\n" for word in words),
        lambda words: "command:\n" + "".join(f"  - {word}\n" for word in words),
    ],
)
def test_a_command_may_be_a_list(command, given_as):
    secret, masked = ([word.replace("§", value) for word in command] for value in (BODY, MASK))
    assert safe_value(given_as(secret)) == given_as(masked)


def test_a_word_in_a_list_may_hold_spaces():
    assert safe_value(["sshpass", "-p", "correct horse", "ssh"]) == ["sshpass", "-p", MASK, "ssh"]


def test_a_text_may_be_a_list_of_lines():
    assert safe_value(["password: |\n", f"  {BODY}\n"]) == ["password: |\n", f"  {MASK}\n"]


EDITS = [
    lambda path, text: {"file_path": path, "old_string": text, "new_string": f"{text}\nPORT=80"},
    lambda path, text: {"file_path": path, "edits": [{"old_string": "", "new_string": text}]},
    lambda path, text: {"path": path, "edits": [{"oldText": text, "newText": text}]},
    lambda path, text: {"file_path": path, "content": f"{text}\r\n"},
    lambda path, text: f"*** Begin Patch\n*** Update File: {path}\n@@\n-{text}\n*** End Patch",
]


@pytest.mark.parametrize("edit", EDITS)
def test_a_bare_value_is_masked_in_a_file_of_secrets_only(edit):
    for value in ("hunter2", "correct horse battery", f"{BODY}=="):
        for path in ("/srv/shop/.env", r"C:\shop\.env.local", "prod.env", "secrets/db_password"):
            assert safe_value(edit(path, value)) == edit(path, MASK)
        for path in ("/srv/shop/env.py", "token.py", ".env/notes.md"):
            assert safe_value(edit(path, value)) == edit(path, value)
    assert safe_value(edit(".env", f"MAPS={BODY}")) == edit(".env", f"MAPS={MASK}")
    for setting in (
        f"APP_ID={BODY}",
        "8080",
        "production",
        "# mail",
        "LOG_LEVEL=debug",
        "OLD_NAME",
        "$OTHER",
    ):
        assert safe_value(edit(".env", setting)) == edit(".env", setting)


@pytest.mark.parametrize("prefix", PREFIXES)
def test_ordinary_text_stays_under_a_prefix(prefix):
    code = (
        "class Login:\n  password:\n    type: string\n  token: str\n"
        "- name: TOKEN\n  valueFrom: vault\n- name: API_KEY\n  value: ${API_KEY}\n"
        "run(['docker', 'run', '-p', '3306:3306', 'mysql'])\nif not token:\n  return None"
    )
    text = prefixed(code, prefix)
    assert mask(text) == text


PIECES = [*SPREAD, *(prefix.format(n=1) for prefix in PREFIXES), "\n", "\\n", "', '-p", END, MASK]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES)))
def test_masking_twice_changes_nothing(pieces):
    once = mask("".join(pieces).replace("§", BODY))
    assert mask(once) == once
