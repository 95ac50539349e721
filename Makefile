PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/installed
CLAUDE_VERSION := 2.1.358
CLAUDE := data/claude-code-$(CLAUDE_VERSION)/node_modules/.bin/claude
CODEX_VERSION := 0.177.3
CODEX := data/codex-$(CODEX_VERSION)/node_modules/.bin/codex
NPM_INSTALL := npm install --no-save --no-package-lock --no-audit --no-fund
DEBIAN_PYTHON := /usr/bin/python3
PATTERN_TESTS := tests/masking tests/test_shell.py \
	tests/classify/runners/test_known.py tests/languages/test_examples.py

# With it, each of the hundreds of processes that the tests start would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo run test patterns e2e clients bench docs lint

demo: $(INSTALLED)
	$(BIN)/gate-ledger demo --ledger data/demo.duckdb

run: $(INSTALLED)
	$(BIN)/gate-ledger update

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --ignore tests/end_to_end

# Debian 12's Python 3.11.2 matches some patterns differently. It borrows the packages of .venv,
# which must therefore be made by a Python 3.11 too.
patterns: $(INSTALLED)
	PYTHONPATH=.venv/lib/python3.11/site-packages $(DEBIAN_PYTHON) -m pytest -q $(PATTERN_TESTS)

# A file's tests stay in one process, since they share a browser, a Spark job or a trial.
e2e: $(INSTALLED) clients
	E2E_CLAUDE="$(CURDIR)/$(CLAUDE)" E2E_CODEX="$(CURDIR)/$(CODEX)" \
		$(BIN)/pytest -q -n auto --dist loadfile tests/end_to_end

clients: $(CLAUDE) $(CODEX)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed $(LOGS)
	$(BIN)/python -m benchmarks.guard $(LOGS)
	$(BIN)/python -m benchmarks.pull_requests

docs: $(INSTALLED)
	$(BIN)/python -m tests.promises.surface

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python .venv --editable ".[dev]"
	touch $@

$(CLAUDE):
	$(NPM_INSTALL) --prefix data/claude-code-$(CLAUDE_VERSION) \
		@anthropic-ai/claude-code@$(CLAUDE_VERSION)

$(CODEX):
	$(NPM_INSTALL) --prefix data/codex-$(CODEX_VERSION) @openai/codex@$(CODEX_VERSION)
