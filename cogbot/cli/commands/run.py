"""Start a graph, as `ros2 launch cogbot NAME.launch.py` does."""

import argparse

from cogbot.errors import InputError
from cogbot.settings import graphs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--list", action="store_true", help="print every argument, parameter and topic")
    parser.add_argument("name", nargs="?", metavar="NAME", help=", ".join(graphs.NAMES))
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="name:=value", help="see --list")


def run(arguments: argparse.Namespace) -> int:
    from cogbot.nodes.plan import parse_assignments, plan
    from cogbot.nodes.runner import run_graph
    from cogbot.settings.tables import reference

    if arguments.list or {"-h", "--help", "--list"} & set(arguments.words):
        print(reference())
        return 0
    if arguments.name is None:
        raise InputError(f"name a graph to run: {', '.join(graphs.NAMES)}")
    return run_graph(plan(arguments.name, parse_assignments(arguments.words)))
