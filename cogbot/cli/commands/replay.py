"""Run a recording through the controller again, and compare its commands with the recorded ones."""

import argparse
import math
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, metavar="BAG", help="the folder that record:= wrote")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from cogbot.gaze.replay import replay

    count = differing = 0
    start = first = None
    widest = 0.0
    for now, recorded, replayed in tqdm(replay(arguments.bag), unit=" commands", leave=False, disable=None):
        count, start = count + 1, now if start is None else start
        if recorded != replayed:
            differing, first = differing + 1, now - start if first is None else first
            widest = max(widest, math.dist(recorded, replayed) if recorded and replayed else 0.0)
    if not differing:
        print(f"All {count} commands are the same as in the run.")
        return 0
    print(
        f"{differing} of {count} commands differ, the first after {first:.2f} s. "
        f"Two goals are at most {math.degrees(widest):.3g} deg apart."
    )
    return 1
