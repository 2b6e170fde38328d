PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
LOWEST := $(CURDIR)/.venv-lowest/bin

.PHONY: demo test test-lowest lint bench golden gallery frameworks

demo: .venv/installed
	"$(BIN)/symnet" build mlp -o outputs/mlp
	"$(BIN)/symnet" course -o outputs/course

test: .venv/installed-dev
	"$(BIN)/python" -m pytest -q -n auto --dist loadgroup

# The core tests, on the lowest versions that pyproject.toml allows. With only that environment on the PATH,
# the tests skip where they would run TeX or pandoc. The longest sweeps are left out by name.
# So are the modules that need PyTorch, and the byte comparison with outputs/, which newer versions wrote.
SWEEPS := compiles or compile_in or survives_github or sound_networks or nothing_touches or answers_follow
test-lowest: .venv-lowest/installed
	PATH="$(LOWEST)" SYMNET_NO_SKIPS= "$(LOWEST)/python" -m pytest -q -rfE -n auto --dist loadgroup \
		--ignore tests/test_install.py --ignore tests/twins.py --ignore symnet/formats/models/torch_recorder.py \
		-k "not (outputs_are_current or $(SWEEPS))"

lint: .venv/installed-dev .node/installed
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	.node/node_modules/.bin/tsc -p templates/page
	.node/node_modules/.bin/biome ci --error-on-warnings templates/page

# The first release, which is one baseline, needs Matplotlib.
bench: frameworks
	"$(BIN)/pip" install -q matplotlib
	"$(BIN)/python" benchmarks/run.py

golden: .venv/installed-dev
	"$(BIN)/python" -m pytest -q tests/test_golden.py --update-golden

# Makes the README's picture, and runs the commands that the gallery shows.
gallery: demo
	"$(BIN)/python" docs/contact_sheet.py
	cd docs/gallery && sed -n 's/^\$$ //p' ../gallery.md | PATH="$(BIN):$$PATH" sh -e

# The libraries that models are imported from, and Playwright. Their tests skip without them.
frameworks: .venv/installed
	"$(BIN)/pip" install -q torch==2.13.0
	"$(BIN)/pip" install -q -e ".[frameworks,browser]"

# What checks the page's script. Users need no Node.
.node/installed: Makefile
	npm install --silent --no-save --no-package-lock --prefix .node typescript@5.9.3 @biomejs/biome@2.6.11
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	"$(BIN)/pip" install -q -e ".[dev]"
	touch $@

.venv-lowest/installed: pyproject.toml .ci/lowest.py
	$(PYTHON) -m venv --clear .venv-lowest
	"$(LOWEST)/python" .ci/lowest.py > .venv-lowest/pins.txt
	"$(LOWEST)/pip" install -q -r .venv-lowest/pins.txt -e ".[test]" pandas
	touch $@
