PYTHON ?= python3
BIN := .venv/bin

.PHONY: train install test test-kernels test-avx2 test-generic test-arm test-platforms lint

train: .venv/.product
	$(BIN)/gammon train quick

# The product, and the tools that test it.
install: .venv/.tools

# A recent pip resolves the dependencies in a third of the time.
$(BIN)/pip:
	$(PYTHON) -m venv --upgrade-deps .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
	touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/.product

test: install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The compiled code again: as older CPUs get it, and with every array index checked.
KERNEL_TESTS := tests/compiled tests/nn tests/engine/test_moves.py tests/evaluation tests/train/learners/test_learners.py tests/train/test_network.py tests/train/test_targets.py tests/players/test_bots.py tests/rl/test_environments.py --ignore tests/nn/onnx --ignore tests/nn/test_probes.py
test-kernels: test-avx2 test-generic
test-avx2: install
	$(BIN)/python -m benchmarks.cpus avx2 $(BIN)/python -m pytest -q $(KERNEL_TESTS)
test-generic: install
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m benchmarks.cpus generic $(BIN)/python -m pytest -q $(KERNEL_TESTS)

# Slow, and not part of CI. docs/install.md describes both.
ARM_TESTS := $(filter-out tests/train/%,$(KERNEL_TESTS)) \
	tests/release/test_stored.py::test_a_model_gives_the_same_answers
test-arm: install
	tests/arm.sh -m pytest -q -o pythonpath= $(ARM_TESTS)
test-platforms: install
	$(BIN)/python -m tests.platforms

# mypy does not follow the package mapping in pyproject.toml, so it gets the same layout as links.
# What it infers can depend on Python's hash seed, so that is fixed.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf .links && mkdir -p .links/bg
	ln -s $(addprefix ../../,$(filter-out %/__pycache__,$(wildcard bg/*)) train models configs) .links/bg
	cd .links && PYTHONHASHSEED=0 ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache --package bg
	cd .links && ../$(BIN)/lint-imports --no-cache ../pyproject.toml
