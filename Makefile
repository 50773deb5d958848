PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
UV ?= $(BIN)/uv
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
PIN := $(UV) pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
FAST_TESTS := $(addprefix tests/,arbitrage markets messages risk portfolio access execution/test_decisions.py)
# An extra that was asked for once is kept up to date from then on.
comma := ,
EXTRA_STAMPS := $(sort $(addprefix $(VENV)/.extra-,$(subst $(comma), ,$(EXTRAS))) $(wildcard $(VENV)/.extra-*))
CATALOGUE := dashboard/locale/zh_Hans/LC_MESSAGES/django

.PHONY: help install install-dev up test test-fast test-postgres lint pin messages

help:
	@echo 'make up       start the desk; pass options as ARGS="--port 8001"'
	@echo 'make install  build $(VENV) and nothing more'
	@echo '              either takes EXTRAS=models (a language model, embeddings) or EXTRAS=postgres'
	@echo 'make test     run the tests; ARGS goes to pytest'
	@echo 'make test-fast      run only the core and service tests'
	@echo 'make test-postgres  repeat the tests that use a database on a throwaway PostgreSQL'
	@echo 'make lint     check style, types, layers and migrations'
	@echo 'make pin      pin the requirements again; ARGS=--upgrade moves them forward'
	@echo 'make messages refresh and compile the Chinese catalogue; needs GNU gettext'

install: $(VENV)/.installed $(EXTRA_STAMPS)

install-dev: $(VENV)/.installed-dev

up: install
	@exec $(BIN)/python manage.py up $(ARGS)

test: install-dev
	$(PYTEST) $(ARGS)

test-fast: install-dev
	$(PYTEST) -m 'not processes' $(FAST_TESTS) $(ARGS)

test-postgres: install-dev
	$(BIN)/python -m tests.postgres $(PYTEST) -m database $(ARGS)

# The checks load the settings, and must not open your own desk.
lint: export DUTCHBOOK_HOME := $(VENV)
lint: install-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python manage.py makemigrations --check --dry-run

pin: | $(UV)
	$(PIN) --output-file requirements.txt $(ARGS)
	$(PIN) --output-file requirements-dev.txt --all-extras --group dev --constraint requirements.txt $(ARGS)

messages: export DUTCHBOOK_HOME := $(VENV)
messages: install
	$(BIN)/python manage.py makemessages --locale zh_Hans --no-location --no-wrap --no-obsolete --ignore tests --ignore build
	sed -i.bak '/^"POT-Creation-Date/d' $(CATALOGUE).po && rm $(CATALOGUE).po.bak
	msgfmt --check-format --statistics --output-file $(CATALOGUE).mo $(CATALOGUE).po

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Dutchbook needs Python 3.11 or newer. Name one: make up PYTHON=python3.12' >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(BIN)/uv: | $(BIN)/pip
	@$(PIP_INSTALL) uv

$(VENV)/.installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo 'Installing dependencies into $(VENV). The first time takes a minute or two.'
	@$(PIP_INSTALL) --no-deps --requirement requirements.txt --editable . || \
		{ echo 'Installing failed. Your data is untouched. To undo a pull: git checkout ORIG_HEAD && make up' >&2; exit 1; }
	@$(BIN)/python -m compileall -q agents dashboard project
	@touch $@

$(VENV)/.extra-%: requirements-dev.txt $(VENV)/.installed
	$(if $(filter $*,models postgres),,$(error There is no extra called $*. Choose from: models postgres))
	@echo 'Installing the $* extra into $(VENV).'
	@$(PIP_INSTALL) --constraint requirements-dev.txt --editable '.[$*]'
	@touch $@

$(VENV)/.installed-dev: requirements-dev.txt $(VENV)/.installed
	@echo 'Installing the development tools into $(VENV).'
	@$(PIP_INSTALL) --no-deps --requirement requirements-dev.txt
	@touch $@
