# Needs only Python 3.11+ and make. Everything else is installed into .venv or fetched on first use.
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
PYTEST := $(BIN)/pytest -q

.PHONY: fuzz-model test-vision test-model test-small-model demo test test-containers test-deploy test-install chaos chaos-short bench docs lint install

demo: $(INSTALLED)  ## Run the example chain in a home that is thrown away
	@home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
		SPECLEDGER_HOME=$$home $(BIN)/specledger run --example

test: $(INSTALLED)  ## Every test but the slow ones, on the local stack's real servers
	$(PYTEST) --numprocesses 2 --dist loadfile

test-containers: $(INSTALLED)  ## The same, with NATS and PostgreSQL from Docker
	SPECLEDGER_TEST_CONTAINERS=1 $(PYTEST)

test-deploy: $(INSTALLED)  ## deploy/ as plain processes, and a cluster that loses a node
	$(PYTEST) -m slow tests/deploy

test-model: $(INSTALLED)  ## A real Ollama on both APIs, and the long runs with lying mocks
	$(PYTEST) -m slow tests/model --ignore tests/model/test_small_model.py -k "not every_wording"

fuzz-model: $(INSTALLED)  ## Wrong answers made of each test clause's own figures, at length
	$(PYTEST) -s -m slow tests/model/test_answers.py -k every_wording

test-vision: $(INSTALLED)  ## The request about a listing's pictures, against a real Ollama with SmolVLM
	$(PYTEST) -s -m slow tests/listings/test_ollama.py

test-small-model: $(INSTALLED)  ## A sample of the corpus with a real 135M model
	$(PYTEST) -s -m slow tests/model/test_small_model.py

test-install: $(INSTALLED)  ## pip install of a wheel and of the last commit, each in a new venv
	$(PYTEST) -m slow tests/test_install.py

fuzz-api: $(INSTALLED)  ## schemathesis against the gateway, at length
	$(PYTEST) -s -m slow tests/gateway

chaos: $(INSTALLED)  ## 520 documents under 60 kills
	$(PYTEST) -s -m slow tests/chaos -k full

chaos-short: $(INSTALLED)
	$(PYTEST) -s -m slow tests/chaos -k short

BENCHMARKS := start_up pdf_parsing docx_parsing reading pipeline ledger_scale rebuild gateway_scale \
	model_concurrency

bench: $(INSTALLED)  ## Each figure beside its baseline; `make bench BENCHMARKS=rebuild` runs one
	@status=0; for name in $(BENCHMARKS); do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || status=1; \
	done; exit $$status

docs: $(INSTALLED)  ## Write the generated pages again
	$(BIN)/python -m tests.docs.settings_page
	$(BIN)/python -m tests.gateway.api_documents

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	$(BIN)/python -m compileall -q libs services
	touch $@
