"""Forecast each row of a track file from that row and earlier ones."""

import argparse
from contextlib import nullcontext
from pathlib import Path

from cogbot.capacity import LONGEST_HORIZON
from cogbot.errors import InputError
from cogbot.files.atomic import atomic_path, check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("track", type=Path, metavar="TRACK.csv", help="[track,]t,x,y[,z], with t in seconds")
    parser.add_argument("--horizon", type=float, required=True, metavar="S", help="how far ahead [s]")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="F.csv", help="the forecasts and their sigma"
    )
    parser.add_argument("--plot", type=Path, metavar="F.png", help="the longest track beside its forecasts")


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    import numpy as np
    from tqdm import tqdm

    from cogbot.files.tracks import read_tracks, write_forecasts

    tracks = read_tracks(arguments.track)  # a bad file is refused before numba is loaded
    from cogbot.forecast import Forecaster
    from cogbot.forecast.replay import replay

    positions, sigmas = np.empty_like(tracks.positions), np.empty_like(tracks.times)
    # Claimed first, so that a path that cannot be written is reported before the work rather than after.
    with (
        atomic_path(arguments.out) as table,
        atomic_path(arguments.plot) if arguments.plot else nullcontext() as picture,
        tqdm(total=len(sigmas), unit="row", leave=False, disable=None) as progress,
    ):
        for rows in tracks.rows_by_track():
            forecasts = replay(Forecaster(), tracks.times[rows], tracks.positions[rows], arguments.horizon)
            for row, forecast in zip(rows, forecasts, strict=True):
                positions[row], sigmas[row] = forecast.position, forecast.sigma
                progress.update()
        write_forecasts(table, tracks, positions, sigmas)
        if picture:
            from cogbot.report.forecasts import plot_forecasts

            plot_forecasts(picture, tracks, positions, sigmas, arguments.horizon)
    return 0


def _check(arguments: argparse.Namespace) -> None:
    if not 0 < arguments.horizon < LONGEST_HORIZON:
        raise InputError(
            f"--horizon is {arguments.horizon:g}; give positive seconds, under {LONGEST_HORIZON:g}"
        )
    if arguments.plot and arguments.plot.suffix.lower() != ".png":
        raise InputError(f"--plot writes a PNG; end {arguments.plot} with .png")
    check_outputs([arguments.track], {"--out": arguments.out, "--plot": arguments.plot})
