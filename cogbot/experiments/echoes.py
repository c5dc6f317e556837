"""Erwin's task, a target that circles between sparse echoes, and two networks trained on it in batch."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cogbot.forecast.reservoir import Reservoir
from cogbot.geometry.arrays import Floats

TICK = 0.02  # [s]
TICKS: Floats = np.arange(200.0) * TICK  # of a standard track
SETTLED = 75  # ticks, before which nothing is learned or scored
PLACES = 100  # cells in a row, across 1 m

Path = Callable[[Any], Floats]  # times [s] to (..., 2) positions [m]


def circle(random: np.random.Generator) -> Path:
    centre, radius = random.uniform(0.35, 0.65, 2), random.uniform(0.25, 0.35)
    rate, phase = random.choice([-1, 1]) * random.uniform(5, 7), random.uniform(0, math.tau)
    return lambda times: centre + radius * np.cos(np.subtract.outer(phase + rate * times, (0, math.pi / 2)))


class Track(NamedTuple):
    path: Path
    stamps: Floats  # of the echoes
    echoes: Floats

    @classmethod
    def heard(cls, path: Path, random: np.random.Generator, duration: float = TICKS[-1]) -> "Track":
        """12 to 15.6 echoes a second, each with 5 mm of noise."""
        stamps = np.cumsum(np.append(0, 1 / random.uniform(12, 15.6, math.ceil(16 * duration))))
        stamps = stamps[stamps <= duration]
        return cls(path, stamps, path(stamps) + random.normal(0, 0.005, (len(stamps), 2)))

    def newest(self, ticks: Floats) -> tuple[Any, Any]:
        """At each tick, the newest echo's index, and whether it came since the tick before."""
        indices = np.searchsorted(self.stamps, ticks, "right") - 1
        return indices, np.diff(indices, prepend=-1) > 0

    def circle_fit(self, index: int, horizons: Floats) -> Floats:
        """The forecasts from echo `index` of a plain least-squares circle through its last 2 s."""
        recent = slice(max(0, index - 27), index + 1)
        times, places = self.stamps[recent] - self.stamps[index], self.echoes[recent] @ (1, 1j)
        centred, rates = places - places.mean(), np.linspace(-10, 10, 100)
        for step in (0.01, 0.001, 0):  # to the next grid
            turns = np.exp(1j * np.outer(rates, times))
            waves = turns - turns.mean(axis=1, keepdims=True)
            arms = waves.conj() @ centred / (np.abs(waves) ** 2).sum(axis=1)
            best = (np.abs(centred - arms[:, None] * waves) ** 2).sum(axis=1).argmin()
            rate, rates = rates[best], rates[best] + step * np.arange(-20, 21)
        ahead = places.mean() + arms[best] * (np.exp(1j * rate * horizons) - turns[best].mean())
        return np.column_stack([ahead.real, ahead.imag])


def _states(reservoir: Reservoir, drives: Floats, leak: float) -> Floats:
    states = np.zeros((len(drives) + 1, drives.shape[1]))
    for tick, drive in enumerate(drives):
        states[tick + 1] = states[tick]
        reservoir.advance(states[tick + 1], drive, 1 - leak, leak)
    return states[1:]


def _ridge(samples: Iterator[tuple[Floats, Floats]]) -> Floats:
    """The readout from each track's features to its outputs, once its transient is over."""
    gram: Any = 0.0
    moments: Any = 0.0
    for features, outputs in samples:
        settled = features[SETTLED:]
        gram, moments = gram + settled.T @ settled, moments + settled.T @ outputs[SETTLED:]
    return np.linalg.solve(gram + 1e-4 * np.eye(len(gram)), moments)


class DisplacementNetwork:
    """The repaired network: leaky units hear the velocity, and read out displacements from the last echo."""

    def __init__(self, random: np.random.Generator, tracks: int, horizons: Floats) -> None:
        self._reservoir = Reservoir(300, 10, 0.9, random)
        self._input_weights = random.uniform(-0.5, 0.5, (5, 300)) * np.array([[1], [1], [0.1], [0.1], [1]])

        def sample(track: Track) -> tuple[Floats, Floats]:
            moves = track.path(TICKS[:, None] + horizons) - track.echoes[track.newest(TICKS)[0], None]
            return self._features(track, TICKS), moves.reshape(len(TICKS), -1)

        self._readout = _ridge(sample(Track.heard(circle(random), random)) for _ in range(tracks))

    def forecasts(self, track: Track, ticks: Floats = TICKS) -> Floats:
        """(ticks, horizons, 2)"""
        moves = self._features(track, ticks) @ self._readout
        return track.echoes[track.newest(ticks)[0], None] + moves.reshape(len(ticks), -1, 2)

    def _features(self, track: Track, ticks: Floats) -> Floats:
        newest, fresh = track.newest(ticks)
        velocities = np.diff(track.echoes, axis=0) / np.diff(track.stamps)[:, None]
        velocity = np.vstack([(0, 0), velocities])[newest] / 2.0  # [typical speeds]
        age = (ticks - track.stamps[newest])[:, None] / 0.08  # [typical gaps]
        inputs = np.column_stack([velocity, fresh, age, np.ones(len(ticks))])
        return np.hstack(
            [_states(self._reservoir, inputs @ self._input_weights, 0.2), inputs, velocity * age]
        )


class PlaceNetwork:
    """Erwin's own: units with no leak, between rows of place cells for x and y. The outputs also read
    themselves, and are clamped to the truth in training."""

    def __init__(self, random: np.random.Generator, tracks: int, units: int = 400) -> None:
        self._reservoir = Reservoir(units, 10, 0.98, random)
        self._input_weights = random.uniform(-0.5, 0.5, (2 * PLACES + 2, units))

        def sample(track: Track) -> tuple[Floats, Floats]:
            truth = _place_code(track.path(TICKS))
            return np.hstack([self._features(track), np.roll(truth, 1, axis=0)]), truth

        self._readout = _ridge(sample(Track.heard(circle(random), random)) for _ in range(tracks))

    def run_free(self, track: Track) -> Floats:
        """The output cells, (ticks, 2, PLACES). It is given the truth until it has settled."""
        outputs = _place_code(track.path(TICKS))
        forward, feedback = self._features(track) @ self._readout[: -2 * PLACES], self._readout[-2 * PLACES :]
        for tick in range(SETTLED, len(TICKS)):
            outputs[tick] = forward[tick] + outputs[tick - 1] @ feedback
        return outputs.reshape(len(TICKS), 2, PLACES)

    def _features(self, track: Track) -> Floats:
        newest, fresh = track.newest(TICKS)
        inputs = np.column_stack(
            [_place_code(track.echoes[newest]) * fresh[:, None], fresh, np.ones(len(TICKS))]
        )
        return np.hstack([_states(self._reservoir, inputs @ self._input_weights, 1.0), inputs])


def _place_code(positions: Floats) -> Floats:
    cells = np.clip(positions * PLACES, 0, PLACES - 1).astype(int)
    return np.eye(PLACES)[cells].reshape(len(positions), -1)
