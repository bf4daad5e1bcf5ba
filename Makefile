PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo check-wheel
test: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

demo: .venv/ready
	$(BIN)/synparse demo

check-wheel: .venv/ready
	rm -rf dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	PYTHON=$(PYTHON) scripts/check_install.sh "$$PWD"/dist/*.whl

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/test-ready: .venv/ready
	$(BIN)/pip install --quiet --editable ".[dev,neural,spacy,cluster]"
	$(BIN)/python scripts/install_gensim.py
	touch $@
