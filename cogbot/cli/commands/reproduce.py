"""Run the published experiments on cogbot's models, and draw them. Status 1 means that one does not hold."""

import argparse
import json
import math
import sys
from pathlib import Path

from cogbot.errors import InputError, unknown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="experiments to run; all by default")
    parser.add_argument(
        "--out", type=Path, default=Path("runs/experiments"), metavar="DIR", help="for figures; %(default)s"
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--seed", type=int, default=0, help="of every random draw; %(default)s")
    parser.add_argument("--list", action="store_true", help="name the experiments, and run none")


def run(arguments: argparse.Namespace) -> int:
    from cogbot.experiments.experiment import catalogue, reproduce

    experiments = catalogue()
    for name in arguments.names:
        if name not in experiments:
            raise unknown("experiment", name, experiments, "cogbot reproduce --list")
    if not 0 <= arguments.seed < 2**32:
        raise InputError(f"--seed is {arguments.seed}; give 0 to {2**32 - 1}")
    chosen = [experiments[name] for name in dict.fromkeys(arguments.names or experiments)]
    if arguments.list:
        print("\n".join(f"{each.name:<22} {each.claim}" for each in chosen))
        return 0

    results = []
    outcomes = reproduce([each.name for each in chosen], arguments.seed, arguments.out)
    for each, checks in zip(chosen, outcomes, strict=True):
        holds = all(check.holds for check in checks)
        bounds = "; ".join(f"{check.label}: {check.bounds}" for check in checks)
        results.append(
            {
                "name": each.name,
                "model": each.model,
                "expected": f"{each.claim} Pass: {bounds}.",
                "measured": {c.label: float(c.value) if math.isfinite(c.value) else None for c in checks},
                "holds": holds,
            }
        )
        if not arguments.json:
            print(f"{each.name}: {'holds' if holds else 'DOES NOT HOLD'}")
            for check in checks:
                verdict = "" if check.holds else "  FAILS"
                print(f"  {check.label:<48} {check.value:>9.3g}  {check.bounds}{verdict}")
    if arguments.json:
        print(json.dumps(results, indent=1))
    print(f"The figures are in {arguments.out}", file=sys.stderr)
    return 0 if all(result["holds"] for result in results) else 1
