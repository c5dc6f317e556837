"""Tracks to forecast: generated ones, and the user's files."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.integrate import solve_ivp

from cogbot.errors import InputError
from cogbot.files.tracks import read_tracks
from cogbot.forecast.replay import outcomes
from cogbot.geometry.arrays import Floats
from cogbot.sim import paths

# The horizons [s] that the figures for these public recordings are quoted at, by file name.
_HORIZONS = {"kitti00_car": 1.0, "ucy_zara2_pedestrians": 1.2, "table_tennis": 0.1}
_USUAL_HORIZON = 0.5
_GRAVITY = 9.81


class Track(NamedTuple):
    times: Floats
    positions: Floats
    truths: Floats  # a horizon after each row; NaN where the row is not scored


class TrackSet(NamedTuple):
    name: str
    horizon: float
    tracks: list[Track]


def _scored(times: Floats, positions: Floats, truths: Floats) -> Track:
    truths[: len(times) // 4] = math.nan
    return Track(times, positions, truths)


def recorded(folder: Path) -> Iterator[TrackSet]:
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".csv")
    if not files:
        raise InputError(f"{folder} holds no .csv file")
    for path in files:
        table, horizon = read_tracks(path), _HORIZONS.get(path.stem, _USUAL_HORIZON)
        tracks = []
        for rows in table.rows_by_track():
            rows = rows[np.isfinite(table.times[rows] + table.positions[rows].sum(axis=1))]
            rows = rows[np.unique(table.times[rows], return_index=True)[1]]
            times, positions = table.times[rows], table.positions[rows]
            if len(rows):
                tracks.append(_scored(times, positions, outcomes(times, positions, horizon)))
        if not any(np.isfinite(track.truths).any() for track in tracks):
            raise InputError(f"{path} has no track long enough to score {horizon} s ahead")
        yield TrackSet(path.stem, horizon, tracks)


def _observed(
    path: Callable[[Floats], Floats], times: Floats, noise: float, horizon: float, seed: int
) -> Track:
    seen = path(times)
    seen = seen + noise * np.random.default_rng([seed, 1]).standard_normal(seen.shape)
    return _scored(times, seen, path(times + horizon))


def _sampled(path: Callable) -> Callable[[Floats], Floats]:
    return lambda times: np.array([path(time) for time in times])


def _integrated(
    acceleration: Callable, position: list[float], velocity: list[float], duration: float
) -> Callable[[Floats], Floats]:
    axes = len(position)
    solution = solve_ivp(
        lambda _, state: [*state[axes:], *acceleration(state[:axes], state[axes:])],
        (0.0, duration),
        position + velocity,
        method="DOP853",
        dense_output=True,
        rtol=1e-8,
        atol=1e-9,
    )
    return lambda times: solution.sol(times)[:axes].T


def bat_circles(count: int = 20) -> TrackSet:
    """Erwin's task: a prey circles at 5 to 7 rad/s, and is heard 12 to 15.6 times a second."""
    tracks = []
    for seed in range(count):
        uniform = np.random.default_rng(seed).uniform
        radius, turning = uniform(0.25, 0.35), uniform(5.0, 7.0) * (-1) ** seed
        path = paths.circling(
            (uniform(0.35, 0.65), uniform(0.35, 0.65)), radius, radius * turning, uniform(0, math.tau)
        )
        times = np.cumsum(1 / uniform(12.0, 15.6, 240))
        tracks.append(_observed(_sampled(path), times[times < 15.0], 0.01, 1.0, seed))
    return TrackSet("bat's circles", 1.0, tracks)


def swinging() -> TrackSet:
    """A bob on 1 m of string, let go at 40 degrees with a sideways push. It slows, and its ellipse turns."""

    def acceleration(position: Floats, velocity: Floats) -> Floats:
        tension = velocity @ velocity - _GRAVITY * position[2]
        return (0.0, 0.0, -_GRAVITY) - tension * position - (0.02 + 0.02 * math.hypot(*velocity)) * velocity

    start = [math.sin(0.7), 0.0, -math.cos(0.7)]
    path = _integrated(acceleration, start, [0.0, 0.3, 0.0], 41.0)
    return TrackSet("swinging bob", 0.5, [_observed(path, np.arange(0, 40, 1 / 30), 0.002, 0.5, 0)])


def orbiting() -> TrackSet:
    """An eccentric orbit of about 2.5 s, which precesses."""

    def acceleration(position: Floats, velocity: Floats) -> Floats:
        return -4.0 * position / math.hypot(*position) ** 3.01

    path = _integrated(acceleration, [1.0, 0.0], [0.0, 1.75], 41.0)
    return TrackSet("orbit", 0.5, [_observed(path, np.arange(0, 40, 1 / 30), 0.002, 0.5, 0)])


def generated() -> Iterator[TrackSet]:
    yield from (bat_circles(), swinging(), orbiting())
    times = np.arange(0, 60, 1 / 20)
    for name, path in (
        ("weaving", paths.weaving((0.0, 0.0), 0.5, 1.0, 0.6, 3.1)),
        ("bouncing", paths.bouncing((0.0, 0.0), (1.2, 1.6), 1.0, 1.2)),
        ("wander", paths.wander(1.0, 0)),
    ):
        yield TrackSet(name, 0.5, [_observed(_sampled(path), times, 0.01, 0.5, 0)])
