BIN := .venv/bin

.PHONY: run test lint check quick lock setup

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

# The linters on one core, and the quick tests on the other.
check: setup
	@$(MAKE) --no-print-directory -j2 -o setup lint quick

quick: setup
	$(BIN)/python -m pytest -q -m "not slow" $(ARGS)

# Keeps the pins that still fit pyproject.toml. To move them: make lock ARGS=--upgrade
lock:
	@[ -x $(BIN)/uv ] || $(BIN)/python -m pip install -q uv
	$(BIN)/uv pip compile -q pyproject.toml --extra dev --universal --python-version 3.11 --fork-strategy fewest \
		--no-annotate --custom-compile-command "make lock" -o requirements.lock $(ARGS)

setup:
	@bash scripts/setup.sh
