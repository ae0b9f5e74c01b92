PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := config transforms clustering flows

# The editable install is a tree of links, which mypy can follow. It is laid again when a file comes or goes.
FILES := $(shell find $(PACKAGES) -type f \( -name '*.py' -o -name '*.yaml' -o -name '*.jinja' -o -name '*.css' \) | sort | cksum | cut -d' ' -f1)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
LINKED := $(VENV)/.linked-$(FILES)

.PHONY: demo test lint bench docs install clean

demo: install
	$(BIN)/hotel-rfm demo

test: $(VENV)/.extra-dev install
	$(BIN)/python -m pytest -n 3 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.extra-dev install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: $(VENV)/.extra-bench install
	$(BIN)/python -m benchmarks $(ONLY)

docs: install
	$(BIN)/python -m hotel_rfm.flows.export.data_dictionary > docs/tables.md

# pip compiles an ordinary install, and Python may not be allowed to keep what it compiles itself.
install: $(LINKED)
	@$(BIN)/python -m compileall -q build/__editable__*

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "hotel-rfm needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.extra-%: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing the $* packages into $(VENV). This takes a minute or two, once."
	$(INSTALL) --constraint constraints.txt --config-settings editable_mode=strict --editable '.[$*]'
	@touch $@

$(LINKED): pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing hotel-rfm into $(VENV)."
	$(INSTALL) --constraint constraints.txt --config-settings editable_mode=strict --editable .
	@rm -f $(VENV)/.linked-* && touch $@

clean:
	rm -rf $(VENV) build *.egg-info demo-output benchmarks/data
