# Every target sets up what it needs in .venv first. PYTHON must be 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Installs for the Python that it is called with. Set UV to the path of uv, which is faster than pip.
install = $(if $(UV),$(UV) pip install --python $(1),$(1) -m pip install --disable-pip-version-check)

.PHONY: run test test-quick test-newest test-oldest lint benchmark clean

run: $(VENV)/app-installed
	$(BIN)/bornagain $(ARGS)

test: $(VENV)/dev-installed
	$(BIN)/python -m pytest --numprocesses=2 --dist=worksteal $(ARGS)

# Two to three minutes, for use while working: the library without its readers and its slowest tests.
test-quick: $(VENV)/dev-installed
	$(BIN)/python -m pytest --numprocesses=2 --dist=worksteal -m 'not slow' \
	  $(addprefix tests/,approximate compatibility figures model proof questions text)

# Each of the next two has an environment of its own, inside $(VENV).
# Only a recent Python gets the newest scikit-learn and XGBoost. micromamba fetches one.
NEWEST_PYTHON ?= 3.15
test-newest: $(VENV)/newest/installed
	$(VENV)/newest/bin/python -m pytest --numprocesses=2 --dist=worksteal \
	  $(or $(ARGS),tests/readers tests/exports)

# The lower bounds of requirements.txt, which need PYTHON to be 3.11.
test-oldest: $(VENV)/oldest/installed
	$(VENV)/oldest/bin/python -m pytest --numprocesses=2 --dist=worksteal $(ARGS)

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make benchmark` runs them all, and `make benchmark ONLY=loading` runs benchmarks/loading.py.
ONLY ?= $(basename $(notdir $(shell grep -l __main__ benchmarks/*.py)))
benchmark: $(VENV)/dev-installed
	for name in $(ONLY); do $(BIN)/python -m benchmarks.$$name $(ARGS) || exit; done

clean:
	rm -rf $(VENV) build dist

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	  "bornagain needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/app-installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(call install,$(BIN)/python) --editable .
	touch $@

$(VENV)/dev-installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(call install,$(BIN)/python) --editable '.[dev]'
	touch $@ $(VENV)/app-installed

$(VENV)/newest/installed: pyproject.toml requirements.txt
	rm -rf $(@D)
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge \
	  python=$(NEWEST_PYTHON) pip
	$(call install,$(@D)/bin/python) --editable '.[dev]'
	touch $@

$(VENV)/oldest/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv --clear $(@D)
	sed -e 's/>=/==/' -e 's/,<.*//' requirements.txt > $(@D)/oldest.txt
	printf '%s\n' lightgbm==4.6.0 xgboost==2.1.4 xgboost-cpu==2.1.4 >> $(@D)/oldest.txt
	$(call install,$(@D)/bin/python) --constraint $(@D)/oldest.txt \
	  --editable '.[dev]'
	touch $@
