PYTHON ?= python3
CORES ?= all
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/.installed

.PHONY: install demo test lint accuracy gpu lowest pins narrator calibration

install: $(INSTALLED)

$(INSTALLED): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

demo: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES) --directory demo --quiet rules

# The report's tests need Chromium on the PATH.
test: $(INSTALLED)
	$(BIN)/courtside fetch
	$(BIN)/pytest --numprocesses 2

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# Scores the default settings on all labelled footage. Run it again to resume.
accuracy: $(INSTALLED)
	$(BIN)/python benchmarks/accuracy.py --cores $(CORES)

# Checks every GPU path against the CPU's results, and times both.
DEVICE ?= cuda
gpu: $(INSTALLED)
	$(BIN)/courtside fetch
	$(BIN)/python benchmarks/gpu.py --device $(DEVICE)

# Rebuilds the shipped narrator. PLAYS holds videos/ and annotations.json.
PLAYS ?= $(COURTSIDE_TEST_DATA)/data/plays
narrator: $(INSTALLED)
	$(BIN)/snakemake features --cores $(CORES) --directory build/narrator --config videos=$(abspath $(PLAYS))/videos
	$(BIN)/courtside train-narrator --results build/narrator/results --annotations $(PLAYS)/annotations.json \
		--output src/courtside/weights/narrator

# Refits the narrator's probabilities. Run it after changing any weights.
calibration: accuracy
	$(BIN)/python benchmarks/calibration.py build/accuracy src/courtside/weights/calibration.json

# Runs the main job with every direct dependency at its lower bound. Needs uv, and about 6 GB.
LOWEST ?= build/lowest
lowest:
	envs/lowest.sh $(LOWEST)

# Needs uv. Run it after changing the dependencies in pyproject.toml.
pins:
	uv pip compile pyproject.toml --extra dev --extra cluster --group full --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make pins" --output-file envs/requirements.txt
	{ printf '%s\n' '#!/usr/bin/env bash' \
		"python -m pip install --quiet --no-deps --requirement /dev/stdin <<'PINS'"; \
		cat envs/requirements.txt; echo PINS; } > envs/full.post-deploy.sh
	{ sed '/- pip:/q' envs/light.yaml; \
		sed -n '/^dependencies/,/^]/{ /snakemake/d; s/^ *"\(.*\)",.*/      - \1/p; }' pyproject.toml; } > envs/light.new
	mv envs/light.new envs/light.yaml
