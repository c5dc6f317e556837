"""Measure the head, and print its delays, axes, field of view and servo response."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="name:=value", help="as for `cogbot run pursuit`")


def run(arguments: argparse.Namespace) -> int:
    from cogbot.nodes.plan import parse_assignments, plan
    from cogbot.nodes.runner import run_graph

    given = parse_assignments(arguments.words) | {"calibrate_only": "true", "target": "none"}
    return run_graph(plan("pursuit", given))
