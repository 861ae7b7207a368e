# `make demo` and `make test` build the environment in .venv if it is missing.

CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
PYTHON = $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin

.PHONY: demo test lint docs bench env

demo: env
	$(BIN)/pychem histories -o results/histories

test: env
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: env
	$(BIN)/python -m docs.site
	@echo "Open build/site/index.html"

bench: env
	$(BIN)/python -m benchmarks $(ONLY)

env: .venv/.installed
	@test -d .venv/lib/R || echo "This environment has no R, so the Python engine runs alone; '$(BIN)/pychem doctor' says how to add it."

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@

$(BIN)/python:
ifneq ($(CONDA),)
	"$(CONDA)" env create --yes --quiet --prefix ./.venv --file environment.yml || { rm -rf .venv; exit 1; }
else
	$(or $(PYTHON),$(error pychem needs Python 3.11 or later, or else micromamba, mamba or conda)) -m venv .venv || { rm -rf .venv; exit 1; }
endif
