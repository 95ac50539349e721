"""What a backend tells a person before anything is sent."""

import subprocess
import sys

import pytest

from gate_ledger import LedgerError
from gate_ledger.llm.asking import backend_for


def test_making_a_backend_imports_no_sdk():
    script = (
        "import sys; from gate_ledger.llm import asking\n"
        "for name in ('gemini', 'openai', 'claude'): asking.backend_for(name, None, None)\n"
        "print([name for name in ('google.genai', 'httpx2', 'jsonschema') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("name", "variable", "default"),
    [
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "generativelanguage.googleapis.com"),
        ("openai", "OPENAI_BASE_URL", "localhost:11434"),
        ("claude", "ANTHROPIC_BASE_URL", "Anthropic"),
    ],
)
def test_the_destination_is_where_the_text_would_go(monkeypatch, name, variable, default):
    assert backend_for(name, None, None).destination.startswith(default)
    monkeypatch.setenv(variable, "https://me:password@gateway.example/v1")
    assert backend_for(name, None, None).destination.startswith("gateway.example")


def test_only_a_loopback_server_has_no_terms():
    assert "free tier" in backend_for("gemini", None, None).terms
    assert "billed" in backend_for("claude", None, None).terms
    assert backend_for("openai", None, "http://[::1]:8080/v1").terms == ""
    assert backend_for("openai", None, "http://localhost.example/v1").terms != ""


@pytest.mark.parametrize("url", ["localhost:11434", "http://", "http://host:port", "http://[::1"])
def test_a_bad_url_is_explained(url):
    with pytest.raises(LedgerError, match="URL is not valid"):
        backend_for("openai", None, url)


def test_an_unknown_backend_is_explained():
    with pytest.raises(LedgerError, match="--llm gemini, openai or claude"):
        backend_for("gpt", None, None)
