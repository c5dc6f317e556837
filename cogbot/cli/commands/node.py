"""Run one node alone, such as the dead-man on the robot's own computer."""

import argparse
import importlib
import os
import signal

from cogbot.errors import unknown
from cogbot.settings import graphs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("node", metavar="NODE", help="a node of docs/reference.md")
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="--ros-args ...", help="as for any node")


def run(arguments: argparse.Namespace) -> int:
    from cogbot.nodes.runner import STOP_SIGNALS, require_rclpy

    # Until the node exists there is nothing to stop, and an import must not hold up Ctrl-C.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: os._exit(0))
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if arguments.node not in (*graphs.every_node(), "accept"):
        raise unknown("node", arguments.node, graphs.every_node())
    require_rclpy()

    from cogbot.nodes.node import run_node

    run_node(importlib.import_module(f"cogbot.nodes.{arguments.node}").NODE, arguments.words)
