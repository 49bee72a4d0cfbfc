PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test install check format lock bench

run: .venv/run.stamp
	$(BIN)/python app.py $(ARGS)

test: .venv/test.stamp
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

install: .venv/test.stamp

check: .venv/test.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/test.stamp
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# Needs uv. Run it after changing the dependencies in pyproject.toml.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock:
	$(COMPILE) -o requirements.txt
	$(COMPILE) --extra dev -c requirements.txt | grep -vxFf requirements.txt > requirements-dev.txt

bench: .venv/test.stamp .venv-peers/peers.stamp
	$(BIN)/python -m benchmarks.compare $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Dogeared needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	@touch $@

.venv/test.stamp: requirements-dev.txt .venv/run.stamp
	$(BIN)/python -m pip install -r requirements.txt -r requirements-dev.txt
	@touch $@

.venv-peers/peers.stamp: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install -r $<
	@touch $@
