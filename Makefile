PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: quickstart setup test test-long test-cluster test-quick test-gpu lint

quickstart: $(INSTALLED)
	$(BIN)/flap run quickstart

setup: $(INSTALLED)

test: $(INSTALLED)
	$(BIN)/pytest -m "not long and not cluster"

test-long: $(INSTALLED)
	$(BIN)/pytest -m long

test-cluster: $(INSTALLED)
	$(BIN)/pytest -m cluster

test-quick: $(INSTALLED)
	$(BIN)/pytest -m "not slow"

test-gpu: $(INSTALLED)
	$(BIN)/pytest -m gpu

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Torch comes first, because DeepSpeed's build looks for it.
$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("flap needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt torch
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
