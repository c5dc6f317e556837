PYTHON ?= python3
BIN := .venv/bin

# A sourced ROS 2 install provides rclpy; without one, the wheels do.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := test,lint
else
EXTRAS := test,lint,ros
endif

.PHONY: setup test lint

setup: .venv/installed

.venv/installed: setup.py $(wildcard launch/*.py config/*)
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	touch .venv/COLCON_IGNORE
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
