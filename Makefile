PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

# A sourced ROS 2 install provides rclpy; without one, the wheels do.
ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
EXTRAS := test,lint
# Its messages are compiled against the system's NumPy, which pip must not replace.
HELD := numpy==$(shell $(PYTHON) -c 'import numpy; print(numpy.__version__)')
else
EXTRAS := test,lint,ros
HINT := The rclpy wheels are for Python 3.10 to 3.14 on x86-64. Elsewhere, remove $(VENV), then source ROS 2 or set PYTHON.
endif

.PHONY: gazebo test-gazebo setup demo test test-oldest lint reference

setup: $(VENV)/installed

$(VENV)/installed: setup.py $(wildcard launch/*.py config/*)
	$(PYTHON) -m venv $(VENV_FLAGS) $(VENV)
	touch $(VENV)/COLCON_IGNORE
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]' $(HELD) || { echo "$(HINT)" >&2; exit 2; }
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
	$(BIN)/python -m pytest -m gazebo

reference: setup
	$(BIN)/python -m cogbot.settings.tables

test: setup
	$(BIN)/python -m pytest --numprocesses 2

# Each library at its lower bound in setup.py. Those have wheels only for Python 3.10.
test-oldest: PYTHON = python3.10
test-oldest:
	$(MAKE) test PYTHON=$(PYTHON) VENV=.venv-oldest ROS_DISTRO= \
		HELD="$$(sed -n 's/^ *"\([a-z-]*\)>=\([0-9.]*\)",$$/\1==\2/p' setup.py | xargs)"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
