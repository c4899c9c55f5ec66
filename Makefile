ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
# The recipes use no shell syntax, and quote each program, so that cmd.exe runs them too.
# The release that the published figures were measured with
TORCH := torch==2.13.0

.PHONY: train test docs

train: .venv/train-installed
	"$(BIN)/dialogue-gym" train $(ARGS)

test: export OMP_NUM_THREADS := 1
test: .venv/dev-installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	"$(BIN)/pytest" -q -n auto --dist loadfile $(ARGS)

docs: .venv/dev-installed
	"$(BIN)/sphinx-build" -q -W --keep-going -E docs build/site

# Training takes that release where it has a wheel, so that `make test` need not fetch another, and elsewhere any that
# the extra allows. The leading - lets make go on.
.venv/train-installed: pyproject.toml
	$(PYTHON) -m venv .venv
	-"$(BIN)/python" -m pip install $(TORCH)
	"$(BIN)/python" -m pip install -e ".[train]"
	"$(BIN)/python" -c "open('$@', 'w').close()"

.venv/dev-installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/python" -m pip install $(TORCH) -e ".[dev]"
	"$(BIN)/python" -c "open('$@', 'w').close()"
