"""The belief over the target's bearing and its rate: motion-based prediction with a particle filter."""

import math
from collections.abc import Callable

import numpy as np
from numba import njit

from cogbot.geometry.arrays import Floats

COUNT = 256

_MOMENTUM = 0.7  # [s] for which a hidden target keeps its velocity
_WANDER = 3.0  # [target sizes/s per root second], the noise on a velocity
_SMOOTH = 0.3  # [target sizes], the least surprise that is allowed for
_CHALLENGERS = 0.1  # share of particles that drop their velocity for a random one
_TAIL = 1.0
_GAIN = (0.3, 0.9)


class Particles:
    """A velocity carries each particle to the place it points at, and the likelihood selects among them.

    Those peaks are far narrower than the prediction. So each particle moves onto one of them, drawn by its
    likelihood and its distance, or stays hidden; with that proposal a few particles are enough.
    """

    def __init__(self, bearing: Floats, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._surprise = 0.0  # [target sizes], running mean
        self.restart(bearing, np.zeros(2))

    def restart(self, bearing: Floats, velocity: Floats) -> None:
        self.bearings = np.tile(bearing, (COUNT, 1))  # [rad]
        self.velocities = np.tile(velocity, (COUNT, 1))  # [rad/s]
        self._hidden_for = np.zeros(COUNT)  # [s]
        self.bearing, self.velocity = bearing, velocity  # of the strongest mode

    def remap(self, convert: Callable[[Floats], Floats], slope: Floats) -> None:
        """Into other coordinates; `slope` is the derivative of `convert`."""
        self.bearings, self.bearing = convert(self.bearings), convert(self.bearing)
        self.velocities, self.velocity = self.velocities @ slope.T, slope @ self.velocity

    def predict(self, interval: float, size: float, hidden: bool) -> None:
        """`size` [rad] is the target's."""
        kept = math.exp(-interval / _MOMENTUM)
        travel = _MOMENTUM * (1 - kept)
        noise = self._random.standard_normal((COUNT // 2, 2)) * (_WANDER * size * math.sqrt(travel))
        self.velocities = self.velocities + np.concatenate([noise, -noise])
        self.bearings = self.bearings + travel * self.velocities
        self.bearing = self.bearing + travel * self.velocity
        self._hidden_for += interval
        if hidden:
            self.velocities, self.velocity = kept * self.velocities, kept * self.velocity

    def weigh(self, peaks: Floats, likelihoods: Floats, size: float) -> int | None:
        """Takes the bearings of a frame's peaks, and their likelihoods over that of a hidden target.

        Returns the peak that most of the belief moved to, or None if most stays hidden.
        """
        draws = self._random.random((COUNT, 3))
        moved, choices = np.empty((COUNT, 5)), np.empty(COUNT, np.int64)
        state = np.column_stack([self.bearings, self.velocities, self._hidden_for])
        reach = size * (_SMOOTH + 2 * self._surprise)
        odds = np.ones((COUNT, len(peaks) + 1))
        _select(state, peaks, likelihoods, reach, _TAIL, _GAIN[0], _GAIN[1], draws, odds, moved, choices)
        self.bearings, self.velocities, self._hidden_for = moved[:, :2], moved[:, 2:4], moved[:, 4]
        winner = int(np.bincount(choices).argmax())
        if winner == len(peaks):
            return None
        miss = min(1.0, math.dist(peaks[winner], self.bearing) / size)
        self._surprise += 0.1 * (miss - self._surprise)
        self.bearing, self.velocity = peaks[winner], self.velocities[choices == winner].mean(axis=0)
        return winner

    @property
    def spread(self) -> float:
        """[rad], RMS"""
        return math.sqrt(((self.bearings - self.bearing) ** 2).sum() / COUNT)


@njit(cache=True, error_model="numpy")
def _select(
    state: Floats,
    peaks: Floats,
    likelihoods: Floats,
    reach: float,
    tail: float,
    low: float,
    high: float,
    draws: Floats,
    odds: Floats,
    moved: Floats,
    choices: np.ndarray,
) -> None:
    """Resamples systematically over every pair of a particle and a peak. A row is x, y, u, v, time hidden."""
    count, hidden = len(state), len(peaks)
    total = float(count)
    for i in range(count):
        for k in range(hidden):
            squared = (peaks[k, 0] - state[i, 0]) ** 2 + (peaks[k, 1] - state[i, 1]) ** 2
            # Heavy tails: things bounce, and cameras jolt.
            odds[i, k] = likelihoods[k] / (1 + squared / reach**2) ** tail
            total += odds[i, k]
    new, passed = 0, -draws[0, 0] * total / count
    for k in range(hidden + 1):
        for i in range(count):
            passed += odds[i, k]
            while new < count and (passed > new * total / count or (k == hidden and i == count - 1)):
                for column in range(5):
                    moved[new, column] = state[i, column]
                if k < hidden:
                    gain = low + (high - low) * draws[new, 1]
                    for axis in range(2):
                        moved[new, axis] = peaks[k, axis]
                        moved[new, 2 + axis] += gain * (peaks[k, axis] - state[i, axis]) / state[i, 4]
                        if draws[new, 2] < _CHALLENGERS:
                            moved[new, 2 + axis] *= draws[new, 2] / _CHALLENGERS
                    moved[new, 4] = 0.0
                choices[new] = k
                new += 1
