PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
BENCHMARKS = accuracy worlds self_tuning online hindsight whr whole_history draws arena tournament reading site site_growth commands matchmaking league service postgres live_site

.PHONY: demo test quick lowest lint wheel container benchmarks constraints

demo: $(VENV)/.installed
	$(BIN)/placings rate examples/season.csv --top 10
	$(BIN)/placings compare examples/season.csv --tune --report report.html
	@echo "Open report.html in a browser."

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto

quick: $(VENV)/.dev
	$(BIN)/pytest --numprocesses auto -m "not slow"

lowest:
	$(PYTHON) -m venv $(VENV)/lowest
	$(PYTHON) .ci/lowest.py > $(VENV)/lowest/constraints.txt
	$(VENV)/lowest/bin/pip install --quiet --constraint $(VENV)/lowest/constraints.txt --editable ".[test]"
	$(VENV)/lowest/bin/pytest --numprocesses auto -m "not slow" -W ignore::DeprecationWarning

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(VENV)/.dev
	$(BIN)/python .ci/check_wheel.py

container: $(VENV)/.dev
	PYTHONPATH=. $(BIN)/python .ci/check_container.py

benchmarks: $(VENV)/.dev
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,peers]"
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit 1; done

constraints:
	$(BIN)/pip install --quiet --upgrade --upgrade-strategy eager --editable ".[dev,peers]"
	$(BIN)/pip list --format freeze --exclude placings --exclude pip | $(BIN)/python .ci/pins.py > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ $(VENV)/.installed
