PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTEST := $(BIN)/pytest --durations=15
IN_PARALLEL := -n 2 --dist loadgroup --no-loadscope-reorder

# PyPI's torch is built for CUDA 13, which has dropped the V100, and CTranslate2 needs CUDA 12's
# cuBLAS. So GPUs up to the H200, whose compute capability is below 10, get the build for 12.6.
# `make setup TORCH=torch` takes PyPI's on any machine.
TORCH_INDEX ?= https://download.pytorch.org/whl/cu126
CUDA_12_GPUS = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep '^[0-9]\.')
TORCH ?= $(if $(CUDA_12_GPUS),--extra-index-url $(TORCH_INDEX) torch==2.13.0+cu126,torch)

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
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt $(TORCH)
	$(BIN)/pip install --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
