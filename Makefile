PYTHON ?= python3
BIN := .venv/bin

# A sourced ROS 2 install provides rclpy; without one, the wheels do.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := test,lint
else
EXTRAS := test,lint,ros
endif

.PHONY: setup demo test lint reference

setup: .venv/installed

.venv/installed: setup.py $(wildcard launch/*.py config/*)
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	touch .venv/COLCON_IGNORE
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@

# On loopback, so that the demo stays on this computer.
demo: setup
	ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST $(BIN)/cogbot run pursuit duration:=23 report:=runs/demo state_dir:=runs/state

reference: setup
	$(BIN)/python -m cogbot.settings.tables

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
