PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/installed

.PHONY: demo run test bench lint

demo: $(INSTALLED)
	$(BIN)/gate-ledger demo --ledger data/demo.duckdb

run: $(INSTALLED)
	$(BIN)/gate-ledger update

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed $(LOGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
