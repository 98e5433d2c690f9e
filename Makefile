PYTHON ?= python3
VENV ?= .venv
LAKE ?= lake
BIN := $(VENV)/bin

.PHONY: run test lint docs bench bench-scale clean

run: $(VENV)/.product  ## Materialize data_samples/ through the Dagster job, and print the answers.
	$(BIN)/python -m tracelake.pipelines data_samples --lake $(LAKE)

test: $(VENV)/.dev  ## Compiled first, or under PYTHONDONTWRITEBYTECODE each command that a test starts would do it.
	$(BIN)/python -m compileall -q tracelake assets pipelines
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

docs: $(VENV)/.product  ## The table reference, from the schemas and models.
	$(BIN)/python -m tracelake.catalog.reference > docs/tables.md

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/speed.py

bench-scale: $(VENV)/.dev
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/many_runs.py
	$(BIN)/python benchmarks/pages.py

clean:
	rm -rf $(VENV) lake build .bench

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[dev]'
	touch $@ $(VENV)/.product
