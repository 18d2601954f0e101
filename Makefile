PYTHON ?= python3
BIN := .venv/bin
# The built-in model runtime has no wheel for some systems, and nbot works without it.
INSTALL_RUNTIME = $(BIN)/python -m pip install -q --only-binary xllamacpp -e '.[local]' 2>/dev/null \
	|| echo "The built-in model runtime did not install here. A llama-server on the PATH serves instead."

.PHONY: run test lint pictures

run: .venv/.run
	@$(BIN)/nbot $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -q -n auto $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

pictures: .venv/.dev
	$(BIN)/nbot run docs/pictures/en.txt lantern-inn --size 120x36 --screenshot docs/pictures/en.svg >/dev/null
	$(BIN)/nbot run docs/pictures/zh.txt rain-teahouse --lang zh --size 120x36 --screenshot docs/pictures/zh.svg >/dev/null

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@$(INSTALL_RUNTIME)
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	@$(INSTALL_RUNTIME)
	@touch $@ .venv/.run
