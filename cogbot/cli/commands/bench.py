"""Measure cogbot beside its peers, in one run."""

import argparse
import dataclasses
import importlib
import json
import pkgutil
from pathlib import Path

from cogbot.bench import suites
from cogbot.bench.figure import Data, Figure
from cogbot.errors import InputError, unknown

_NAMES = [found.name for found in pkgutil.iter_modules(suites.__path__)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(_NAMES)}; all by default")
    parser.add_argument("--clips", type=Path, metavar="DIR", help="clips with ground truth, a folder each")
    parser.add_argument("--tracks", type=Path, metavar="DIR", help="track files, as `cogbot predict` reads")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> int:
    for name in arguments.names:
        if name not in _NAMES:
            raise unknown("benchmark", name, _NAMES)
    for folder in (arguments.clips, arguments.tracks):
        if folder is not None and not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
    if arguments.clips is not None:
        from cogbot.files.clips import find_clips

        find_clips(arguments.clips)  # now, and not after minutes of other suites

    if not arguments.json:
        print(f"{'':<52} {'cogbot':>10} {'peer':>10}")
    figures = []
    for name in arguments.names or _NAMES:
        suite = importlib.import_module(f"{suites.__name__}.{name}")
        for figure in suite.run(Data(arguments.clips, arguments.tracks)):
            figures.append(dataclasses.asdict(figure))
            if not arguments.json:
                print(_row(figure), flush=True)
    if arguments.json:
        print(json.dumps(figures, indent=1))
    return 0


def _row(figure: Figure) -> str:
    label = f"{figure.name} [{figure.unit}]"
    return f"{label:<52} {figure.cogbot:>10.4g} {figure.peer:>10.4g}  {figure.peer_name}"
