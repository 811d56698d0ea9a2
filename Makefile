VENV := .venv
BIN := $(VENV)/bin
UV := $(or $(shell command -v uv),.tools/bin/uv)
SOURCES := $(sort $(shell find pipeline flows queries -type f -not -path '*/__pycache__/*'))
# The editable install links each file, so it is made again whenever the list of files changes.
LINKED := $(VENV)/.linked-$(firstword $(shell echo $(SOURCES) | cksum))
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile
BENCH := $(BIN)/python -m benchmarks

.PHONY: install demo test test-neo4j-2026 test-faults lint bench browser constraints

install: $(LINKED)

demo: install
	$(BIN)/socialgnn demo

test: lint browser
	$(PYTEST)

test-neo4j-2026: install browser
	$(PYTEST) --neo4j 2026.08.1 --cypher 5
	$(PYTEST) --neo4j 2026.08.1 --cypher 25

test-faults: install
	$(BIN)/pytest tests/runs/test_faults.py --fault-rounds 50 --capture no -o faulthandler_timeout=0

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# DATA holds a folder for each public graph. Each benchmark also runs alone: see its --help.
bench: install
	@test -d "$(DATA)" || (echo "Name the folder of the graphs: make bench DATA=folder" && false)
	$(UV) pip install --python $(VENV) --constraints constraints.txt \
		--requirements pyproject.toml --extra bench
	$(BENCH).quality "$(DATA)" --peers gds script
	$(BENCH).quality "$(DATA)" --effort best
	$(BENCH).families "$(DATA)"
	$(BENCH).ablation "$(DATA)" twitch_engb facebook_page_page collegemsg bitcoin_otc --seeds 0 1 2
	$(BENCH).training
	$(BENCH).kinds "$(DATA)"
	$(BENCH).extraction "$(DATA)"
	$(BENCH).publishing "$(DATA)" --seeds 3
	$(BENCH).overhead "$(DATA)"
	$(BENCH).memory "$(DATA)"
	$(BENCH).commands
	$(BENCH).scale 30000 300000 1000000

# The Chromium on the PATH, or else Debian's where we may install it, or else Playwright's.
browser: install
	command -v chromium \
		|| (apt-get update -qq && apt-get install -qq --no-install-recommends chromium) \
		|| $(BIN)/playwright install chromium

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file constraints.txt

.tools/bin/uv:
	(python3 -m venv .tools && .tools/bin/pip install --quiet uv) \
		|| (rm -rf .tools && python3 -m pip install --quiet --target .tools uv) \
		|| (echo "This Python has neither venv nor pip: install one of them, or uv." && false)

$(BIN)/python: | $(UV)
	$(UV) venv --python '>=3.11,<3.13' $(VENV)

$(LINKED): pyproject.toml constraints.txt | $(BIN)/python $(UV)
	$(UV) pip install --python $(VENV) --constraints constraints.txt --editable '.[dev]' \
		--compile-bytecode --reinstall-package socialgnn \
		--config-settings-package socialgnn:editable_mode=strict
	rm -f $(VENV)/.linked-*
	touch $@
