PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: demo test lint bench gallery frameworks

demo: .venv/installed
	"$(BIN)/symnet" build mlp -o outputs/mlp
	"$(BIN)/symnet" course -o outputs/course

test: .venv/installed-dev
	"$(BIN)/python" -m pytest -q -n auto --dist loadgroup

lint: .venv/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

bench: frameworks
	"$(BIN)/python" benchmarks/run.py

# Runs the commands that the gallery shows.
gallery: .venv/installed
	cd docs/gallery && sed -n 's/^\$$ //p' ../gallery.md | PATH="$(BIN):$$PATH" sh -e

# The libraries that models are imported from. Their tests skip without them.
frameworks: .venv/installed
	"$(BIN)/pip" install -q torch==2.13.0
	"$(BIN)/pip" install -q -e ".[frameworks]"

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	"$(BIN)/pip" install -q -e ".[dev]"
	touch $@
