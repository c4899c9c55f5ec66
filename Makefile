PYTHON ?= python3
BIN := .venv/bin
# The release that the published figures were measured with
TORCH := torch==2.13.0

.PHONY: train test

train: .venv/train-installed
	$(BIN)/dialogue-gym train $(ARGS)

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadfile $(ARGS)

.venv/%-installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install $(TORCH) -e ".[$*]"
	touch $@
