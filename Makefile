PYTHON ?= python3
BIN := .venv/bin

# A sourced ROS 2 install provides rclpy; without one, the wheels do.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := test,lint
# Its messages are compiled against the system's NumPy, which pip must not replace.
HELD := numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')
else
EXTRAS := test,lint,ros
endif

.PHONY: gazebo test-gazebo setup demo test lint reference

setup: .venv/installed

.venv/installed: setup.py $(wildcard launch/*.py config/*)
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	touch .venv/COLCON_IGNORE
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]' $(HELD)
	$(BIN)/python -m compileall -q cogbot
	touch $@

# The demo stays on this computer.
LOOPBACK := $(if $(filter humble,$(ROS_DISTRO)),ROS_LOCALHOST_ONLY=1,ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST)

demo: setup
	@echo "A first run compiles its kernels. Then the head is measured, and follows a pendulum for 18 s."
	$(LOOPBACK) $(BIN)/cogbot run pursuit duration:=23 report:=runs/demo state_dir:=runs/state

CONDA ?= $(firstword $(foreach client,micromamba mamba conda,$(shell command -v $(client))))

.gazebo/installed:
	@test -n "$(CONDA)" || { echo "Gazebo comes from conda-forge: install micromamba, mamba or conda first." >&2; exit 2; }
	rm -rf .gazebo
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/.gazebo --override-channels --channel conda-forge \
		python=3.11 gz-sim9 gz-sim9-python gz-transport14-python gz-msgs11-python mesalib
	touch .gazebo/COLCON_IGNORE $@

gazebo: setup .gazebo/installed
	$(LOOPBACK) $(BIN)/cogbot run pursuit robot:=gazebo duration:=24 report:=runs/gazebo state_dir:=runs/state

test-gazebo: setup .gazebo/installed
	$(BIN)/pytest -m gazebo

reference: setup
	$(BIN)/python -m cogbot.settings.tables

test: setup
	$(BIN)/pytest --numprocesses 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
