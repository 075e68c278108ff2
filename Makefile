PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find sidecar/traintail -type f ! -name '*.pyc' ! -name '*.so' ! -name '*.c')
COMPILED := PYTHONPATH="$(CURDIR)/.venv/compiled"
READER_TESTS := $(addprefix tests/,classify cli compiled daemon diagnose parse progress reader test_accuracy.py) \
  --ignore tests/cli/test_check.py --ignore tests/daemon/test_backup.py
SQL_TESTS := $(addprefix tests/,cli/test_scan.py daemon/test_state.py diagnose metrics notify/test_planning.py progress release serve \
  hub/test_batch_applier.py hub/test_ingest.py hub/test_outbox.py hub/test_restored.py hub/test_runs.py) \
  --ignore tests/serve/test_browser.py --ignore tests/serve/test_triage_in_browser.py
DEPENDENCY_TESTS := $(addprefix tests/,classify/test_user_rules.py classify/test_redaction.py cli daemon/test_run.py \
  dashboards/test_generated.py deploy/test_inject_text.py hub/test_ingest.py hub/test_tls.py metrics/test_scrape.py \
  receive/test_load.py saved/test_every_form.py serve/test_api.py serve/test_pages.py serve/test_server.py)
# Python may have been built to need newer functions, which it then finds in its own SQLite and never calls.
OLD_SQLITE = LD_PRELOAD="$(CURDIR)/.tools/sqlite/lib/libsqlite3.so.0 \
  $$(ldd "$$($(BIN)/python -c 'import _sqlite3; print(_sqlite3.__file__)')" | awk '/libsqlite3/ {print $$3}')"

.PHONY: run test test-slow test-compiled test-old-sqlite test-lowest lint bench generate pictures

run: .venv/.runtime  ## The demo, or your own logs with LOGS=DIR
	$(BIN)/traintail $(if $(LOGS),run "$(LOGS)",demo) $(ARGS)

test: .venv/.development
	$(BIN)/pytest -q -n 4 -m "not slow" $(ARGS)

test-slow: .venv/.development
	$(BIN)/pytest -q -n 3 -m slow $(ARGS)

test-compiled: .venv/.compiled  ## The reader's tests again, on the package as `pip install .` builds it
	$(COMPILED) $(BIN)/python -m traintail.compiled
	$(COMPILED) $(BIN)/pytest -q -n 3 $(READER_TESTS) $(ARGS)

test-old-sqlite: .venv/.development  ## The tests that run SQL again, on the oldest SQLite that we support
	$(OLD_SQLITE) $(BIN)/python -c 'import sqlite3; assert sqlite3.sqlite_version == "3.26.0", "run .ci/install first"'
	$(OLD_SQLITE) $(BIN)/pytest -q -n 4 $(SQL_TESTS) $(ARGS)

test-lowest: .venv/.lowest  ## The tests that use each dependency again, on the lowest versions that we allow
	PYTHONPATH="$(CURDIR)/.venv/lowest" $(BIN)/pytest -q -n 4 -m "not slow" $(DEPENDENCY_TESTS) $(ARGS)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.compiled  ## On generated logs, or on your own with LOGS=DIR
	$(COMPILED) $(BIN)/python -m benchmarks $(if $(LOGS),--logs $(LOGS)) $(ARGS)

pictures: .venv/.development  ## Every dashboard in each state and theme, in build/pictures, and the README's
	PICTURES=build/pictures $(BIN)/pytest -q tests/dashboards/test_drawn.py
	cp build/pictures/demo-cluster-light.png docs/images/dashboard.png

generate: .venv/.runtime  ## Everything that is committed but made from the code
	for job in pytorch tensorflow; do $(BIN)/traintail inject deploy/kubernetes/$$job.yaml \
	  --image registry.example.com/traintail:0.2.0 --hub http://traintail-hub.traintail.svc:9877 \
	  > deploy/kubernetes/$$job.injected.yaml || exit; done
	$(BIN)/traintail rules list --format markdown > docs/catalog.md
	$(BIN)/python -m traintail.cli.reference > docs/configuration.md
	$(BIN)/python -m traintail.serve.metrics.reference > docs/metrics.md
	$(BIN)/traintail dashboards --out dashboards
	$(BIN)/traintail alerts --out deploy/prometheus/alerts.yaml
	$(BIN)/traintail alerts --format prometheusrule --out deploy/prometheus/prometheusrule.yaml
	$(BIN)/traintail alerts --format runbook --out docs/runbook.md

.venv/.runtime: requirements.txt pyproject.toml setup.py $(filter %.pyx,$(SOURCES))
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "traintail needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -r requirements.txt
	$(BIN)/pip install -q --disable-pip-version-check --no-deps -e .
	touch $@

.venv/.development: .venv/.runtime requirements-dev.txt
	$(BIN)/pip install -q --disable-pip-version-check -r requirements-dev.txt
	touch $@

.venv/.compiled: .venv/.development $(SOURCES)
	rm -rf build .venv/compiled
	$(BIN)/pip install -q --disable-pip-version-check --no-deps --no-build-isolation --target .venv/compiled .
	touch $@

# The OpenTelemetry messages that the tests build must suit the lowest protobuf.
.venv/.lowest: .venv/.development
	rm -rf .venv/lowest
	$(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' \
	  | sed 's/>=/==/' > .venv/lowest.txt
	$(BIN)/pip install -q --disable-pip-version-check --no-warn-conflicts --target .venv/lowest -r .venv/lowest.txt \
	  opentelemetry-proto==1.27.0
	touch $@
