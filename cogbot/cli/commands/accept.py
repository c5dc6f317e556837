"""Test a physical robot's head with its own camera, and write a pass or fail report. The head moves."""

import argparse
from dataclasses import replace

from cogbot.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        metavar="name:=value",
        help="as for `cogbot run pursuit`; report:=acceptance by default",
    )


def run(arguments: argparse.Namespace) -> int:
    from cogbot.nodes.plan import parse_assignments, plan
    from cogbot.nodes.runner import run_graph

    given = parse_assignments(arguments.words)
    for name in given.keys() & {"duration", "record", "target"}:
        raise InputError(f"cogbot accept follows its own script, and takes no {name}")
    folder = given.pop("report", "acceptance")
    pursuit, *others = plan("pursuit", given)
    test = replace(pursuit, node="accept", parameters=pursuit.parameters | {"report": folder})
    return run_graph([test, *(process for process in others if process.node != "report")])
