PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint bench weights

run: .venv/.run
	@scripts/system-packages run
	$(BIN)/boxwright $(ARGS)

test: lint
	@scripts/system-packages test
	@# The tests start hundreds of processes, which should not each compile the source.
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

weights: .venv/.run
	@scripts/system-packages weights
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/train-bundled $(ARGS)

.venv/.torch: .python-version
	@PYTHON="$(PYTHON)" scripts/system-packages venv
	$(PYTHON) -m venv --clear .venv
	scripts/install-torch $(BIN)/python
	touch $@

.venv/.run: .venv/.torch pyproject.toml
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/.dev: .venv/.torch pyproject.toml
	$(BIN)/python -m pip install --editable '.[dev]'
	touch $@ .venv/.run
