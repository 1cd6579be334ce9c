# Needs Python 3.11 to 3.15 for `make demo`, and 3.11 to 3.14 for the rest.
# Verilator and its compiler are fetched if PATH has none.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --dist worksteal
SUPPORT := PYTHONPATH=tests $(BIN)/python
# Most of what is installed is never imported, so compiling it all would be wasted.
PIP_INSTALL := $(BIN)/pip install --quiet --no-compile --editable
# What is imported must then be kept, or each of the tests' many processes would compile it again.
unexport PYTHONDONTWRITEBYTECODE
RUNNABLE := .venv/.runnable
INSTALLED := .venv/.installed
EVIDENCE := $(BIN)/python -m kyanite._lab.evidence

.PHONY: demo board soc check test test-full slow-list snapshot lint lint-python
.PHONY: mutate generate evidence renew figures leakage

# The development tools are not installed for it, but an environment that has them serves too.
demo: $(or $(wildcard $(INSTALLED)),$(RUNNABLE))
	$(BIN)/kyanite demo

# docs/use/boards.md explains it, and ARGS.
board: $(or $(wildcard $(INSTALLED)),$(RUNNABLE))
	$(BIN)/kyanite board ulx3s --out build/ulx3s $(ARGS)

soc: $(INSTALLED)
	$(BIN)/python -m examples.soc.host

# docs/develop/testing.md explains these targets, PARTS and RELEASE.
check: lint-python
	$(PYTEST) --quick

test: lint-python
	$(PYTEST)

test-full: $(INSTALLED)
	$(SUPPORT) -m support.parts $(PARTS)

# The workers fill every core already, and NumPy's threads would spin as they wait for one.
check test: export OPENBLAS_NUM_THREADS := 1

slow-list: $(INSTALLED)
	$(SUPPORT) -m support.plugins.quick

snapshot: $(INSTALLED)
	$(SUPPORT) tests/released/snapshot.py tests/released/v$(or $(RELEASE),$(error set RELEASE))

lint: lint-python
	$(PYTEST) -m lint

lint-python: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m kyanite._build.generate --check
	$(EVIDENCE) pages --check

mutate: $(INSTALLED)
	$(BIN)/python tests/mutation/run.py $(ARGS)

generate: $(INSTALLED)
	$(BIN)/python -m kyanite._build.generate
	$(EVIDENCE) pages

# docs/evidence/README.md explains these four, and their variables.
CHOSEN = $(foreach result,$(RESULTS),'$(result)') --profiles $(PROFILES)

evidence: $(INSTALLED)
	@$(EVIDENCE) list $(CHOSEN)

figures: RESULTS = $(or $(PARTS),seeded cycles hashing memory software xilinx cells ecp5)
leakage: RESULTS = leakage
renew figures leakage: $(INSTALLED)
	$(EVIDENCE) renew $(CHOSEN) $(if $(AGAIN),--again) $(if $(JOBS),--jobs $(JOBS)) \
		$(if $(LIBERTY),--liberty '$(LIBERTY)') $(if $(WORKERS),--workers $(WORKERS)) \
		$(if $(SCHEDULER),--scheduler '$(SCHEDULER)')

# The pip that comes with Python 3.11 would take twice as long over the rest.
$(BIN)/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile 'pip>=26'

$(RUNNABLE): pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) '.[ecp5]'
	touch $@

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(PIP_INSTALL) '.[dev]'
	touch $@
