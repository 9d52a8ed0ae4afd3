.PHONY: setup demo test lint lint-container

BIN := .venv/bin
STAMP := .venv/.built
WORKSPACE := pyproject.toml ros2_ws/build.sh aps_nav/stack/building.py aps_nav/stack/nodes.py \
	$(wildcard aps_msgs/*.* aps_msgs/*/*.* ros2_ws/src/aps_nav/* launch/*.*)

SCAN ?= 8194nk5LbLH
EPISODES ?= $(DATA)/R2R_val_unseen.json
RESULTS ?= runs/replay.json

$(STAMP): $(WORKSPACE)
	ros2_ws/build.sh
	touch $@

setup: $(STAMP)
	$(BIN)/python -m aps_nav.cli.prefetch

# With DATA=DIR, an R2R folder, it replays a Matterport building instead of the house.
demo: setup
ifdef DATA
	$(BIN)/aps-nav replay --data "$(DATA)" --episodes "$(EPISODES)" --scan "$(SCAN)" --out "$(RESULTS)"
	$(BIN)/aps-nav score --data "$(DATA)" --episodes "$(EPISODES)" --partial "$(RESULTS)"
else
	$(BIN)/aps-nav demo
endif

test: setup
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(STAMP) lint-container
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# It names any tool that is missing, and goes on; LINT_FLAGS=--strict makes that a failure.
lint-container:
	docker/lint.sh $(LINT_FLAGS)
