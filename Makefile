BIN := .venv/bin

.PHONY: run test lint setup

# Flags go in ARGS: make run ARGS="--port 8080"
run: setup
	@exec $(BIN)/usher up $(ARGS)

test: setup
	$(BIN)/python -m pytest $(ARGS)

lint: setup
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup:
	@bash scripts/setup.sh
