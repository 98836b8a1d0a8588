PYTHON ?= python3
VENV ?= .venv
HOST ?= 127.0.0.1
PORT ?= 8000
# The build of torch on Linux: cpu, cuda, or auto, which takes cuda only if there is a GPU.
TORCH ?= auto
# Much of the suite waits on servers and browsers, so two processes pay even on two cores.
JOBS ?= 2
BIN := $(VENV)/bin

.PHONY: run quick test coverage lint accept bench bench-everything pictures pins wheel

run: $(VENV)/.installed
	@exec $(BIN)/python manage.py serve --host $(HOST) --port $(PORT)

quick: $(VENV)/.installed-dev
	$(BIN)/python -m pytest --numprocesses $(JOBS) -m 'not (portal or slow or accept)' $(ARGS)

# SlipCover takes its probe out of each line that has run, so it adds only about a tenth.
# numba compiles a kernel from its bytecode, which must have no probes in it.
coverage: MEASURED := -m slipcover --source embeddings,project --omit '*/kernels/*,*/migrations/*' --skip-covered --missing-width 200
test coverage: $(VENV)/.installed-dev
	@$(BIN)/python -m tests.browser.chromium
	$(BIN)/python $(MEASURED) -m pytest --numprocesses $(JOBS) $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers $(JOBS)
	PYTHONPATH=. $(BIN)/lint-imports --no-cache
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

accept: $(VENV)/.installed-dev
	$(BIN)/python -m pytest -m accept $(ARGS)

bench: $(VENV)/.installed-dev
	$(BIN)/python -m pip install --quiet --group bench --constraint constraints.txt
	$(BIN)/python -m tests.benchmarks $(ARGS)

bench-everything: $(VENV)/.installed-dev
	$(BIN)/python -m tests.benchmarks.everything $(ARGS)

pictures: $(VENV)/.installed-dev
	FIRTH_TEST_PICTURES=docs/images $(BIN)/python -m pytest -m accept tests/browser/test_tutorials.py $(ARGS)

# It needs no stamp, which would put the versions back that are about to be replaced.
pins:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' | $(BIN)/uv pip compile requirements.txt --constraint - \
		--universal --python-version 3.11 --system-certs --quiet --no-annotate --custom-compile-command 'make pins' --output-file constraints.txt

wheel: $(VENV)/.installed-dev
	$(BIN)/python -m build --wheel

$(VENV)/.installed: requirements.txt constraints.txt
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("Firth needs Python 3.11 to 3.14, and this is %d.%d; name another, as in: make run PYTHON=python3.14" % sys.version_info[:2])'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade 'pip>=25.1'
	$(BIN)/python -m project.install --torch $(TORCH)
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	-$(BIN)/python manage.py fetch
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed pyproject.toml
	$(BIN)/python -m pip install --quiet --group dev --constraint constraints.txt
	@touch $@
