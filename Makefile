PYTHON ?= python3
BIN := .venv/bin
PLUGINS := $(wildcard plugins/*/pyproject.toml)

.PHONY: run test lint

run: .venv/.installed
	$(BIN)/cgsearch learn examples/orchard.csv

test: .venv/.installed-dev
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -e .
	touch $@

.venv/.installed-dev: pyproject.toml $(PLUGINS) | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -e ".[dev]" $(addprefix -e ,$(dir $(PLUGINS)))
	touch $@ .venv/.installed
