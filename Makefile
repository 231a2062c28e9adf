PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTEST := $(BIN)/pytest --durations=15
IN_PARALLEL := -n 2 --dist loadgroup --no-loadscope-reorder

.PHONY: quickstart setup test test-long test-cluster test-quick test-gpu lint

quickstart: $(INSTALLED)
	$(BIN)/flap run quickstart

setup: $(INSTALLED)

test: $(INSTALLED)
	$(PYTEST) $(IN_PARALLEL) -m "not long and not cluster"

test-long: $(INSTALLED)
	$(PYTEST) -m long

test-cluster: $(INSTALLED)
	$(PYTEST) -m cluster

test-quick: $(INSTALLED)
	$(BIN)/pytest $(IN_PARALLEL) -m "not slow"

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
