PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# An installation compiles the engine, so a change to it calls for another.
ENGINE := $(wildcard wmspider/fst/*.py wmspider/fst/dela/*.py wmspider/fst/engine/*.py wmspider/fst/notation/*.py)
ENGINE += wmspider/compiled.py $(wildcard wmspider/extract/*.py wmspider/extract/*/*.py wmspider/text/*.py)

.PHONY: help install demo test lint

help:
	@echo "make demo     run a small agency on three news sites on this machine"
	@echo "make install  install wmspider into $(VENV)"
	@echo "make test     run the tests (ARGS='-k name' picks some)"
	@echo "make lint     run ruff, mypy and import-linter"

install: $(VENV)/.installed

demo: install
	$(BIN)/wmspider demo

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "wmspider needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(ENGINE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q wmspider
	touch $@

$(VENV)/.installed-dev: pyproject.toml $(ENGINE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q wmspider
	touch $@ $(VENV)/.installed
