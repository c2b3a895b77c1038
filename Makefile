PYTHON ?= python$(shell cat .python-version)
BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready
export PATH := $(BIN):$(PATH)

.PHONY: test lint format demo bench soak generated revision seal

$(READY): pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[all,dev]'
	touch $@

# Everything on PostgreSQL 18 with pgvector, then whatever uses a database on 15 without.
test: $(READY)
	.venv/bin/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile
	ANCHOR_TEST_POSTGRES=15 .venv/bin/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile \
		-m database --ignore=tests/host

lint: $(READY)
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/python -m tools.lint_sql

format: $(READY)
	.venv/bin/ruff check --fix-only .
	.venv/bin/ruff format .

demo: $(READY)
	examples/demo.sh

bench: $(READY)
	.venv/bin/python -m bench $(if $(DATA),--data $(DATA)) $(ARGS)

# 100,000 messages through crashes and a failover, on loopback. It gives up after 30 minutes.
soak: $(READY)
	.venv/bin/python -m tests.outage.soak

# The plugin's manifest, its tool schemas and the reference pages, after a change to an operation or an option.
generated: $(READY)
	.venv/bin/python -m anchor.openclaw.manifest
	.venv/bin/python -m tools.reference

# Freeze what changed in sql/: make revision name=add_tags
revision: $(READY)
	.venv/bin/python -m tools.revision $(name)

# Release the frozen revision. From then on it never changes.
seal: $(READY)
	.venv/bin/python -m tools.revision --seal
