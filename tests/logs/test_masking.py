import json

import pytest

from gate_ledger.logs.masking import MASK, MAX_TEXT, mask, safe_text, safe_value

# Joined at run time, so that secret scanners do not take this file for a leak.
BODY = "Ab1" * 13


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
