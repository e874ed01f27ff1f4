PYTHON ?= python3
BIN := .venv/bin

.PHONY: train install test lint

train: install
	$(BIN)/gammon train quick

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@

test: install
	$(BIN)/python -m pytest

# mypy does not follow the package mapping in pyproject.toml, so it gets the same layout as links.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf .links && mkdir -p .links/bg
	ln -s $(addprefix ../../,$(filter-out %/__pycache__,$(wildcard bg/*)) train models configs) .links/bg
	cd .links && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache --package bg
	cd .links && ../$(BIN)/lint-imports --config ../pyproject.toml --no-cache
