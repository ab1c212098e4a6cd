PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.ready

# Without bytecode, each of the tests' many processes would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint bench timings

run: $(READY)
	$(BIN)/hil run smoke

test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadfile
	$(BIN)/hil run smoke

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers auto
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.races $(if $(OUT),--out '$(OUT)')

timings: $(READY)
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/scenario_runs.py
	$(BIN)/python benchmarks/melt.py
	$(BIN)/python benchmarks/conveyor.py
	$(BIN)/python benchmarks/dma.py
	$(BIN)/python benchmarks/harness.py
	$(BIN)/python benchmarks/safe_stop.py
	$(BIN)/python benchmarks/files.py
	$(BIN)/python benchmarks/study.py

$(READY): pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
