import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gate_ledger.masking.masks import MAX_TEXT, mask, safe_text, safe_value
from gate_ledger.masking.secret_forms import CONTEXTS, TOKENS
from gate_ledger.masking.secret_names import LINKS, MASK

# Joined at run time, so that secret scanners do not take this file for a leak.
BODY = "Ab1" * 13 + "c"
EXAMPLES = [form.example for form in (*CONTEXTS, *LINKS.values())]


@pytest.mark.parametrize("form", TOKENS, ids=lambda form: form.openings[0])
def test_the_example_of_each_token_is_masked_whole_after_each_opening(form):
    shown = next(opening for opening in form.openings if form.example.startswith(opening))
    rest = form.example.removeprefix(shown).replace("§", BODY)
    for opening in form.openings:
        assert mask(f"before ({opening}{rest}) after") == f"before ({MASK}) after"


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_loses_its_secret_and_nothing_else(example):
    assert mask(example.replace("§", BODY)) == example.replace("§", MASK)


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_is_masked_inside_json(example):
    assert BODY not in mask(json.dumps({"output": "first\n" + example.replace("§", BODY) + "\n"}))


@pytest.mark.parametrize(
    "secret",
    [
        *(prefix + BODY for prefix in ("sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "glpat-")),
        *(prefix + BODY for prefix in ("github_pat_", "xoxb-", "AIza", "ya29.", "hf_")),
        "AKIA" + "A1" * 8,
        f"eyJ{BODY}.eyJ{BODY}.{BODY}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}==\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_known_forms_are_masked_wherever_they_stand(secret):
    assert mask(f"before ({secret}) after") == f"before ({MASK}) after"


@pytest.mark.parametrize("form", ['PASSWORD="{}"', "password: '{}'", 'sshpass -p "{}" ssh shop'])
def test_a_quoted_passphrase_is_masked_whole(form):
    assert mask(form.format("correct horse battery")) == form.format(MASK)


def test_a_private_key_that_was_cut_off_is_masked():
    assert mask(f"-----BEGIN OPENSSH PRIVATE KEY-----\n{BODY}") == MASK


@pytest.mark.parametrize(
    "form",
    [
        "postgres://app:{}@db.test/shop",
        "redis://:{}@cache.test",
        "export DB_PASSWORD={} && run",
        "İ password: {}",
        "DB_PASS={}",
        "accessKey: {}",
        "DEPLOY_TOKEN_RO={}",
        "MAPS_KEY={}",
        "CACHE_PASSWORD={}",
        "S3_SECRET_KEY={}",
        "Host=db;Pwd={};Pooling=true",
        "**API key:** `{}`",
        '<add key="ApiKey" value="{}" />',
        "ENV DB_PASSWORD {}",
        "echo {} | docker login -u me --password-stdin",
        '{{"api_key": "{}"}}',
        '{{\\"clientSecret\\": \\"{}\\"}}',
        "AWS_SECRET_ACCESS_KEY = {}",
        "token = '{}'",
        "curl -H 'Authorization: Bearer {}'",
        "mysql --password {} shop",
        "GET /feed?access_token={}&page=2",
    ],
)
def test_only_the_value_of_a_credential_is_masked(form):
    assert mask(form.format("hunter2hunter2hunter2")) == form.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "password: string;",
        "token = lexer.next",
        "const token = getToken()",
        "if token == other:",
        "max_tokens: 4096",
        '{"token": 123456}',
        "API_KEY=$API_KEY",
        "the task-list-with-a-long-name-2024 folder",
        "http://localhost:8080/a@b",
        "3 passed: 0 failed",
        "--- PASS: TestSHA256ReadsV2Packs (0.00s)",
        "connect(password=password, token=tok)",
        "    password: hashedPassword,",
        'fields = ["password", "email"]',
        'password = input("Password: ")',
        'password: "Password is required",',
        "token: ${{ secrets.DEPLOY_TOKEN }}",
        "id-token: write",
        'TOKEN_URL = "https://shop.test/oauth"',
        'tokenizer = "small-cased"',
        "PWD=/srv/shop",
        "docker run -u 1000:1000 -p 3306:3306 mysql",
        "mysql -u root -p shop",
        "use --token to pass it",
        "echo done | tee log",
        "key: build-linux-" + "0f" * 16,
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert mask(text) == text


def test_arguments_are_masked_by_value_and_by_name():
    arguments = {"env": [{"password": "abc"}], "url": "https://a:b12345@c.test", "n": 1}
    assert safe_value(arguments) == json.loads(
        '{"env": [{"password": "[masked]"}], "url": "https://a:[masked]@c.test", "n": 1}'
    )


def test_long_text_keeps_its_head_and_tail():
    kept = safe_text("start" + "x" * 3 * MAX_TEXT + "Verdict: FAIL")
    assert kept.startswith("start") and kept.endswith("Verdict: FAIL")
    assert len(kept) < MAX_TEXT + 50


@pytest.mark.parametrize("secret", ["p@ss(w0rd", "a&b;c|d9", "plainword", "-dash-first"])
def test_a_password_in_an_env_file_may_hold_any_punctuation(secret):
    assert mask(f"DB_PASSWORD={secret}\nPORT=80") == f"DB_PASSWORD={MASK}\nPORT=80"


@pytest.mark.parametrize(
    "shape",
    [
        lambda secret: {"env": [{"name": "DB_PASSWORD", "value": secret}]},
        lambda secret: {"args": ["deploy", "--token", secret, "--force"]},
        lambda secret: {"headers": {"Authorization": f"Basic {secret}", "Cookie": f"id={secret}"}},
        lambda secret: {"api_keys": [secret], "key": "Enter", "sort_key": BODY},
    ],
)
def test_a_value_is_named_by_its_key_or_by_its_neighbour(shape):
    assert safe_value(shape(BODY)) == shape(MASK)
    assert safe_value(shape(MASK)) == shape(MASK)


PIECES = sorted({piece for example in EXAMPLES for piece in example.split("§")})


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *[BODY, MASK, "[mas", "ghp_", "\n", " "] * 15])))
def test_masking_twice_changes_nothing(pieces):
    once = mask("".join(pieces))
    assert mask(once) == once


@pytest.mark.parametrize("shift", range(24))
def test_clipped_text_is_not_clipped_again_wherever_the_cut_falls(shift):
    once = safe_text("." * shift + "password='hunter2' ok\n" * 4000)
    assert "hunter2" not in once
    assert safe_text(once) == once
