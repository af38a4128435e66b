PYTHON ?= python3
PYTHONS := 3.11 3.12 3.13 3.14
PYTHON_VERSION = $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
NOTEBOOKS ?= $(wildcard chapters/*.ipynb)

# BLAS threads wait for each other: with one core busy, a chapter can take ten times as long.
export OMP_NUM_THREADS ?= 1

BUILD := $(BIN)/jupyter-book build . --all --warningiserror --nitpick --keep-going
PYTEST := $(BIN)/pytest -n 2 --dist loadscope --no-loadscope-reorder
LOCKS := tools/requirements
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock"

.PHONY: help preview book pdf tex test test-oldest nbval new check notebooks figures vary mutants \
	lab edit diffs lock lint clean
.NOTPARALLEL:  # `make pdf book` must make the PDF first, so that the site links to it

help:  ## List the targets. docs/make.md describes them
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

preview: $(READY)  ## Build _build/html from the stored outputs, and only what has changed
	BOOK_EXECUTED=chapters $(BIN)/jupyter-book build . --nitpick --quiet

book: figures  ## Execute every chapter and build _build/html
	rm -rf _build/html
	BOOK_EXECUTED=_build/run $(BUILD)

pdf: tex figures  ## Execute every chapter and typeset _build/run/book.pdf
	rm -rf _build/latex
	BOOK_EXECUTED=_build/run $(BUILD) --builder latex
	$(BIN)/python tools/book/pdf/typeset.py _build/latex _build/run/book.pdf

tex: $(READY)
	@$(BIN)/python tools/book/pdf/typeset.py

test: $(READY)  ## Unit tests, doctests, nbval and the browser tests
	$(PYTEST) -rs --nbval $(NOTEBOOKS) tests featbounds

test-oldest:  ## Unit tests and doctests at the lower bounds in pyproject.toml (Python 3.11)
	$(PYTHON) -m venv .venv-oldest
	.venv-oldest/bin/pip install --quiet -r $(LOCKS)/oldest.txt -e .
	.venv-oldest/bin/pytest tests featbounds --ignore tests/book --ignore tests/tools

nbval: $(READY)  ## Compare the chapters with their stored outputs
	$(PYTEST) --nbval $(NOTEBOOKS)

new: $(READY)  ## Start a chapter from the template: make new CHAPTER=name
	$(BIN)/python -m tools.run.new $(CHAPTER)

check: $(READY)  ## Format, rerun and test one chapter: make check CHAPTER=name
	@test -f chapters/$(CHAPTER).ipynb || { echo "Name a notebook of chapters/, as in: make check CHAPTER=setup"; exit 1; }
	@$(BIN)/ruff format --quiet chapters/$(CHAPTER).ipynb
	@$(BIN)/ruff check --quiet --fix chapters/$(CHAPTER).ipynb
	@$(BIN)/python -m tools.run.rerun chapters/$(CHAPTER).ipynb
	@$(BIN)/python -m tools.checks --sizes chapters/$(CHAPTER).ipynb

notebooks: $(READY)  ## Re-execute the chapters in place
	$(BIN)/python -m tools.run.rerun $(NOTEBOOKS)

figures: $(READY)  ## Execute every chapter and write _build/run/figures as PDF and SVG
	rm -rf _build/run
	$(BIN)/python -m tools.run.rerun --into _build/run $(NOTEBOOKS)
	$(BIN)/python -m tools.checks --readme _build/run/*.ipynb

vary: $(READY)  ## Run the chapters with other seeds, and with each setting smaller and larger
	$(BIN)/python -m tools.run.vary $(NOTEBOOKS) $(VARY_OPTIONS)

mutants: $(READY)  ## Change each constant of the bounds and of the boxes' TeX, and list the survivors
	$(BIN)/python -m tools.mutation.mutants $(MUTANT_OPTIONS)

# With no address, the notebooks link to each other and not to a site.
lab: $(VENV)/.lab-installed  ## Open your own copy of the reader's edition in JupyterLab
	$(MAKE) preview BOOK_SITE_URL= BOOK_REPOSITORY= BOOK_PACKAGE_URL=
	$(BIN)/python tools/book/notebooks/deliver.py _build/html/notebooks my-notebooks
	JUPYTER_CONFIG_PATH=$(CURDIR)/tools/jupyter $(BIN)/jupyter lab my-notebooks \
		--LabApp.default_url=/lab/tree/00-intro.ipynb $(LAB_OPTIONS)

edit: $(VENV)/.lab-installed  ## Open the chapters' source in JupyterLab
	$(BIN)/jupyter lab chapters $(LAB_OPTIONS)

diffs:  ## Make `git diff` show a notebook as its cells and printed results
	git config diff.notebook.textconv "$(PYTHON) tools/run/notebook_text.py"

lock: $(READY)  ## Rewrite the locked requirements from tools/requirements/*.in
	$(BIN)/pip install --quiet uv==0.13.15
	$(LOCK) $(LOCKS)/book.in -o requirements.txt
	grep == requirements.txt | $(LOCK) -c - pyproject.toml --extra jupyter -o $(LOCKS)/jupyter.txt
	$(LOCK) --resolution lowest-direct pyproject.toml $(LOCKS)/oldest.in -o $(LOCKS)/oldest.txt

lint: $(READY)  ## Check the style and the types of the code
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

clean:  ## Delete what was built. It leaves my-notebooks/ alone
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@case " $(PYTHONS) " in *" $(PYTHON_VERSION) "*) ;; *) \
		echo "$(PYTHON) is Python $(PYTHON_VERSION), and the pinned packages have wheels only for $(PYTHONS)."; \
		echo "Name one of those, as in: make $(MAKECMDGOALS) PYTHON=python3.13"; exit 1;; esac
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

$(VENV)/.lab-installed: $(READY) $(LOCKS)/jupyter.txt
	$(BIN)/pip install --quiet -r $(LOCKS)/jupyter.txt
	touch $@
