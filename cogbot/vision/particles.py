"""The belief over the target's bearing and its rate: motion-based prediction with a particle filter."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cogbot.geometry.arrays import Floats

COUNT = 256

_MOMENTUM = 0.7  # [s] for which a hidden target keeps its velocity
_WANDER = 3.0  # [target sizes/s per root second], the noise on a velocity
_LEEWAY = 0.3  # [target sizes] by which even a smooth target may miss the prediction
_LEAP = 0.003  # the chance of turning up anywhere at all, against that of turning up as predicted
_LEAP_IN_DOUBT = 0.5  # while the track itself may be false
_GAINS = 0.3, 1.0  # the share of a miss that a particle blames on its velocity
_SCATTER = 0.02  # [target sizes], the width of a peak


def advance(
    positions: Floats, velocities: Floats, travel: float, kept: float, shoves: Floats
) -> tuple[Floats, Floats]:
    """Each velocity is shoved, carries its particle for `travel` [s], and keeps a share `kept` of itself."""
    velocities = velocities + shoves
    return positions + travel * velocities, kept * velocities


def systematic(weights: Floats, count: int, draw: float) -> NDArray[np.intp]:
    """Resamples `count` indices in proportion to `weights`, with one `draw` in [0, 1)."""
    totals = np.cumsum(weights)
    return totals[:-1].searchsorted((np.arange(count) + draw) * (totals[-1] / count), side="right")


class Particles:
    """A velocity carries each particle to the place it points at, and the likelihood selects among them.

    The likelihood's peaks are far narrower than the prediction. So every pair of a particle and a peak is
    weighed, and the survivors move onto their peaks; with that proposal a few particles are enough.
    """

    def __init__(self, bearing: Floats, seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        self._surprise = 0.2  # [target sizes], the running miss of the prediction
        self.restart(bearing, np.zeros(2))

    def restart(self, bearing: Floats, velocity: Floats) -> None:
        self.bearing, self.velocity = bearing, velocity  # [rad], [rad/s]: of the strongest mode
        self.bearings = np.tile(bearing, (COUNT, 1))
        self._velocities = np.tile(velocity, (COUNT, 1))
        self._elapsed = 0.0  # [s] since the last measurement

    def remap(self, convert: Callable[[Floats], Floats], slope: Floats) -> None:
        """Into other coordinates; `slope` is the derivative of `convert`."""
        self.bearings, self.bearing = convert(self.bearings), convert(self.bearing)
        self._velocities, self.velocity = self._velocities @ slope.T, slope @ self.velocity

    def predict(self, interval: float, size: float) -> None:
        """`size` [rad] is the target's. Unless it was seen in the last frame, it slows as it coasts."""
        fading = math.exp(-interval / _MOMENTUM)
        travel = _MOMENTUM * (1 - fading) if self._elapsed else min(interval, _MOMENTUM)
        kept = fading if self._elapsed else 1.0
        shoves = self._noise(_WANDER * size * math.sqrt(travel))
        self.bearings, self._velocities = advance(self.bearings, self._velocities, travel, kept, shoves)
        self.bearing, self.velocity = advance(self.bearing, self.velocity, travel, kept, np.zeros(2))
        self._elapsed += interval

    def leeway(self, size: float) -> float:
        """[rad] by which this target tends to miss its prediction."""
        return size * (_LEEWAY + 2 * self._surprise)

    def weigh(self, peaks: Floats, likelihoods: Floats, size: float, settled: bool) -> Floats:
        """The (peaks, particles) weights of each particle's moving to each of the bearings `peaks`."""
        pans, tilts = self.bearings.T
        squared = (peaks[:, :1] - pans) ** 2 + (peaks[:, 1:] - tilts) ** 2
        # Heavy tails: things bounce, and cameras jolt.
        return likelihoods[:, None] * (
            (1 + squared / self.leeway(size) ** 2) ** -1.5 + (_LEAP if settled else _LEAP_IN_DOUBT)
        )

    def resample(self, peaks: Floats, weights: Floats, size: float) -> None:
        """The peak with the most weight becomes the estimate; the others keep their share of particles."""
        winner = weights.sum(axis=1).argmax()
        choices, parents = np.divmod(systematic(weights.ravel(), COUNT, self._random.random()), COUNT)
        gains = self._random.uniform(*_GAINS, (COUNT, 1)) / self._elapsed
        places = peaks.take(choices, 0)
        self._velocities = self._velocities.take(parents, 0) + gains * (
            places - self.bearings.take(parents, 0)
        )
        self.bearings = places + self._noise(_SCATTER * size)
        self._surprise += 0.1 * (min(1.0, math.dist(peaks[winner], self.bearing) / size) - self._surprise)
        won = (choices == winner).astype(float)
        self.bearing, self.velocity = peaks[winner], won @ self._velocities / won.sum()
        self._elapsed = 0.0

    @property
    def spread(self) -> float:
        """[rad], RMS"""
        offsets = (self.bearings - self.bearing).ravel()
        return math.sqrt(offsets @ offsets / COUNT)

    def _noise(self, deviation: float) -> Floats:
        """In opposite pairs, so that it never moves the mean."""
        half = self._random.normal(0, deviation, (COUNT // 2, 2))
        return np.concatenate([half, -half])
