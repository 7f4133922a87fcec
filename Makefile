# `make lab`, `make demo` and `make test` each set up all that they need.

VENV := .venv
BIN := $(VENV)/bin

.PHONY: lab demo test lint format setup

lab: setup
	$(BIN)/aci lab --folder notebooks $(ARGS)

demo: setup
	$(BIN)/aci demo $(ARGS)

test: setup
	$(BIN)/pytest -n 2 --dist loadscope $(ARGS)

lint: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/ready
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

include bench.mk checks.mk

setup: $(VENV)/ready
	@$(BIN)/aci doctor --install

$(VENV)/ready: pyproject.toml
	@test -x $(BIN)/pip || sh scripts/make-venv.sh $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@
