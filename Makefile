PYTHON ?= python3
BIN := .venv/bin

.PHONY: test
test: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test-ready: .venv/ready
	$(BIN)/pip install --quiet --editable ".[dev,neural,spacy,cluster]" torch==2.13.0
	touch $@
