"""Other forecasters, each tuned with hindsight on the tracks that it is scored on."""

import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cogbot.bench.forecasting.tracks import Track, TrackSet
from cogbot.forecast.echo_state import UNITS
from cogbot.forecast.replay import outcomes
from cogbot.geometry.arrays import Floats

_NOISE_RATIOS = np.logspace(-4, 14, 73)  # of the motion's noise to the sensor's, in powers of a second
_FACTORIALS = np.array([1.0, 1.0, 2.0])


class Timed(NamedTuple):
    error: float
    seconds: float  # of CPU, for one observation and its forecast


def misses(track_set: TrackSet, forecasts: Iterable[Floats]) -> Floats:
    """The distance of each scored row's forecast, over the last axis. `forecasts` has an array a track."""
    truths = np.concatenate([track.truths for track in track_set.tracks])
    scored = np.isfinite(truths[:, 0])
    return np.linalg.norm(np.concatenate(list(forecasts), axis=-2) - truths, axis=-1)[..., scored]


def rms(distances: Floats) -> float:
    return float(np.sqrt(np.mean(distances**2)))


def _kalman(track: Track, horizon: float, order: int) -> Floats:
    """Forecasts as (noise ratio, row, axis). `order` is 2 for constant velocity, 3 for acceleration."""
    index = np.arange(order)
    lead = np.maximum(index - index[:, None], 0)
    depth = order - 1 - index
    power = depth + depth[:, None] + 1
    moving = np.triu(1 / _FACTORIALS[lead])
    spreading = _NOISE_RATIOS[:, None, None] / (power * np.outer(_FACTORIALS[depth], _FACTORIALS[depth]))
    ahead = (moving * horizon**lead)[0]

    states = np.zeros((len(_NOISE_RATIOS), order, track.positions.shape[1]))
    states[:, 0] = track.positions[0]
    covariances = np.tile(np.diag([1.0, 1e8, 1e8][:order]), (len(states), 1, 1))
    forecasts = [states[:, 0].copy()]
    for interval, seen in zip(np.diff(track.times), track.positions[1:], strict=True):
        move = moving * interval**lead
        states = move @ states
        covariances = move @ covariances @ move.T + spreading * interval**power
        gains = covariances[:, :, :1] / (covariances[:, :1, :1] + 1.0)
        states += gains * (seen - states[:, :1])
        covariances -= gains * covariances[:, :1]
        forecasts.append(ahead @ states)
    return np.stack(forecasts, axis=1)


def best_kalman(track_set: TrackSet) -> float:
    """The RMS miss of the better of constant velocity and constant acceleration, at its best noise ratio."""
    return min(
        rms(distances)
        for order in (2, 3)
        for distances in misses(
            track_set, (_kalman(track, track_set.horizon, order) for track in track_set.tracks)
        )
    )


def _reservoirpy(track: Track, horizon: float, leak_rate: float, ridge: float) -> Floats:
    """Velocity in and displacement out, learned by recursive least squares as each outcome arrives."""
    from reservoirpy.nodes import RLS, Reservoir

    times, positions = track.times, track.positions
    velocities = (
        np.diff(positions, axis=0, prepend=positions[:1]) / np.diff(times, prepend=times[0] - 1)[:, None]
    )
    speed = rms(np.linalg.norm(velocities, axis=1)) or 1.0
    moves = (outcomes(times, positions, horizon) - positions) / speed
    reservoir = Reservoir(UNITS, lr=leak_rate, sr=0.9, input_scaling=0.3, input_connectivity=0.5, seed=0)
    readout = RLS(alpha=ridge)
    waiting: deque[tuple[int, Floats]] = deque()
    forecasts = positions.copy()
    for row, velocity in enumerate(velocities / speed):
        features = np.concatenate([reservoir.step(velocity), velocity])
        waiting.append((row, features))
        while times[waiting[0][0]] + horizon <= times[row]:
            then, old_features = waiting.popleft()
            readout.partial_fit(old_features[None], moves[then : then + 1])
        if readout.initialized:
            forecasts[row] += speed * readout.step(features)
    return forecasts


def best_reservoirpy(track_set: TrackSet) -> Timed:
    rows = sum(len(track.times) for track in track_set.tracks)
    trials = []
    for leak_rate, ridge in ((0.15, 1e-3), (0.15, 0.3), (0.5, 1e-3), (0.5, 0.3)):
        start = time.process_time()
        forecasts = [_reservoirpy(track, track_set.horizon, leak_rate, ridge) for track in track_set.tracks]
        trials.append(Timed(rms(misses(track_set, forecasts)), (time.process_time() - start) / rows))
    return Timed(min(trial.error for trial in trials), min(trial.seconds for trial in trials))
