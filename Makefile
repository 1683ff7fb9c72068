PYTHON ?= python3
BIN := .venv/bin
# An editable install leaves this to Python, which may be set never to keep bytecode.
COMPILE := $(BIN)/python -m compileall -q relmine

.PHONY: demo test test-slow test-spark test-lowest lint benchmark docs reference pictures

demo: .venv/has-relmine
	$(BIN)/relmine demo

test: .venv/has-dev
	$(BIN)/pytest -n auto --dist worksteal

test-slow: .venv/has-dev
	$(BIN)/pytest -n auto --dist worksteal -m 'slow and not trino'
	$(BIN)/pytest -m trino

test-spark: .venv/has-dev .venv/has-spark
	$(BIN)/pytest -m spark

test-lowest: .venv/has-dev
	$(BIN)/uv venv --quiet --clear --python 3.11 .lowest
	$(BIN)/uv pip compile pyproject.toml --quiet --python .lowest --extra postgres --extra mysql --extra trino --extra clickhouse \
		--resolution lowest-direct --only-binary :all: --output-file .lowest/versions.txt
	$(BIN)/uv pip install --quiet --python .lowest --requirement .lowest/versions.txt --editable '.[dev]'
	.lowest/bin/pytest -n auto --dist worksteal

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/has-dev .venv/has-peers .venv/has-spark
	$(BIN)/python -m benchmarks $(ARGS)

docs: .venv/has-docs
	$(BIN)/zensical build --clean --strict

reference: .venv/has-relmine
	$(BIN)/python docs/reference/make.py

pictures: .venv/has-dev
	$(BIN)/python docs/pictures/make.py

.trino:
	micromamba create --quiet --yes --prefix $(CURDIR)/$@ --override-channels --channel conda-forge trino-server=434

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-relmine: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	$(COMPILE)
	@touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	$(COMPILE)
	@touch $@
