"""Run one node alone, such as the dead-man on the robot's own computer."""

import argparse
import importlib
import os
import signal
from itertools import pairwise

from cogbot.errors import InputError, unknown
from cogbot.settings import graphs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("node", metavar="NODE", help="a node of docs/reference.md")
    words = parser.add_argument(
        "words", nargs=argparse.REMAINDER, metavar="--ros-args ...", help="as for any node"
    )
    words.required = False


def run(arguments: argparse.Namespace) -> int:
    from cogbot.nodes.runner import STOP_SIGNALS, require_rclpy

    # Until the node exists there is nothing to stop, and an import must not hold up Ctrl-C.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if arguments.node not in (*graphs.every_node(), "accept"):
        raise unknown("node", arguments.node, graphs.every_node())
    _check(arguments.words)
    require_rclpy()

    from cogbot.nodes.node import run_node

    run_node(importlib.import_module(f"cogbot.nodes.{arguments.node}").NODE, arguments.words)


def _check(words: list[str]) -> None:
    """ROS takes a bare `max_speed:=0.1` for a remapping, and the node would run without that limit."""
    for flag, word in pairwise(["", *words]):
        name, assigns, value = word.partition(":=")
        if assigns and flag not in ("-p", "--param", "-r", "--remap") and name in graphs.every_parameter():
            raise InputError(f"a node takes a parameter as --ros-args -p {word}")
        if name == "use_sim_time" and value.lower() not in ("true", "false", "yes", "no", "on", "off"):
            raise InputError(f"use_sim_time is true or false; got {value!r}")
