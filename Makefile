PYTHON ?= python3
CORES ?= all
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/.installed

.PHONY: install demo test lint pins narrator

install: $(INSTALLED)

$(INSTALLED): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

demo: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) --directory demo --quiet rules

# The report is tested in Chromium, which is installed where that needs no password.
test: $(INSTALLED)
	@command -v chromium > /dev/null || [ ! -w /var/lib/dpkg ] || \
		{ apt-get -qq update && apt-get -qq install --no-install-recommends chromium > /dev/null; }
	$(BIN)/courtside fetch
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Rebuilds the shipped narrator. PLAYS holds videos/ and annotations.json.
PLAYS ?= $(COURTSIDE_TEST_DATA)/data/plays
narrator: $(INSTALLED)
	$(BIN)/snakemake features --cores $(CORES) --directory build/narrator --config videos=$(abspath $(PLAYS))/videos
	$(BIN)/courtside train-narrator --results build/narrator/results --annotations $(PLAYS)/annotations.json \
		--output src/courtside/weights/narrator

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile pyproject.toml --extra dev --extra cluster --group full --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --output-file envs/requirements.txt
	{ printf '%s\n' '#!/usr/bin/env bash' \
		"python -m pip install --quiet --no-deps --requirement /dev/stdin <<'PINS'"; \
		cat envs/requirements.txt; echo PINS; } > envs/full.post-deploy.sh
