"""The belief over the target's bearing and its rate: motion-based prediction with a particle filter."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

COUNT = 256

_MOMENTUM = 0.7  # [s] for which a hidden target keeps its velocity
_WANDER = 3.0  # [target sizes/s per root second], the noise on a velocity
_LEEWAY = 0.3  # [target sizes] by which even a smooth target may miss the prediction
_LEAP = 0.003  # the chance of turning up anywhere at all, against that of turning up as predicted
_LEAP_IN_DOUBT = 0.5  # while the track itself may be false
_GAINS = 0.3, 1.0  # the share of a miss that a particle blames on its velocity
_SCATTER = 0.02  # [target sizes], the width of a peak
_CERTAIN = np.ones(1)


def advance(
    positions: Floats, velocities: Floats, travel: float, kept: float, shoves: Floats
) -> tuple[Floats, Floats]:
    """Each velocity is shoved, carries its particle for `travel` [s], and keeps a share `kept` of itself."""
    velocities = velocities + shoves
    return positions + travel * velocities, kept * velocities


@compiled()
def systematic(weights: Floats, count: int, draw: float) -> NDArray[np.intp]:
    """Resamples `count` indices in proportion to `weights`, with one `draw` in [0, 1)."""
    total = 0.0
    for weight in weights:
        total += weight
    chosen = np.empty(count, np.intp)
    index, reached = 0, weights[0] + 0.0
    for place in range(count):
        while reached <= (place + draw) * (total / count) and index < len(weights) - 1:
            index += 1
            reached += weights[index]
        chosen[place] = index
    return chosen


@compiled()
def _weigh(
    bearings: Floats, peaks: Floats, likelihoods: Floats, leeway: float, leap: float, out: Floats
) -> None:
    for peak in range(len(peaks)):
        for particle in range(COUNT):
            pan, tilt = peaks[peak, 0] - bearings[particle, 0], peaks[peak, 1] - bearings[particle, 1]
            # Heavy tails: things bounce, and cameras jolt.
            nearness = 1 / (1 + (pan * pan + tilt * tilt) / (leeway * leeway))
            out[peak, particle] = likelihoods[peak] * (nearness * math.sqrt(nearness) + leap)


@compiled(error_model="numpy")
def _breed(
    before: tuple[Floats, Floats],
    after: tuple[Floats, Floats],
    peaks: Floats,
    pairs: NDArray[np.intp],
    gains: Floats,
    winner: int,
) -> tuple[float, float]:
    """Each of `pairs` is a peak and a parent, and `after` holds the scatter. Gives the winners' velocity."""
    (bearings, velocities), (new_bearings, new_velocities) = before, after
    pan = tilt = winners = 0.0
    for child, pair in enumerate(pairs):
        peak, parent = pair // COUNT, pair % COUNT
        for axis in range(2):
            miss = peaks[peak, axis] - bearings[parent, axis]
            new_velocities[child, axis] = velocities[parent, axis] + gains[child] * miss
            new_bearings[child, axis] += peaks[peak, axis]
        if peak == winner:
            pan, tilt, winners = pan + new_velocities[child, 0], tilt + new_velocities[child, 1], winners + 1
    return pan / winners, tilt / winners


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
        weights = np.empty((len(peaks), COUNT))
        _weigh(
            self.bearings,
            peaks,
            likelihoods,
            self.leeway(size),
            _LEAP if settled else _LEAP_IN_DOUBT,
            weights,
        )
        return weights

    def resample(self, peaks: Floats, weights: Floats, size: float) -> None:
        """The peak with the most weight becomes the estimate; the others keep their share of particles."""
        winner = int(weights.sum(axis=1).argmax()) if len(peaks) > 1 else 0
        pairs = systematic(weights.ravel(), COUNT, self._random.random())
        gains = self._random.uniform(_GAINS[0] / self._elapsed, _GAINS[1] / self._elapsed, COUNT)
        after = self._noise(_SCATTER * size), np.empty((COUNT, 2))
        self.velocity = np.array(
            _breed((self.bearings, self._velocities), after, peaks, pairs, gains, winner)
        )
        self.bearings, self._velocities = after
        miss = math.dist(peaks[winner].tolist(), self.bearing.tolist())
        self._surprise += 0.1 * (min(1.0, miss / size) - self._surprise)
        self.bearing, self._elapsed = peaks[winner], 0.0

    def move_to(self, bearing: Floats, size: float) -> None:
        """Onto the only peak that there is."""
        self.resample(bearing[None], self.weigh(bearing[None], _CERTAIN, size, settled=True), size)

    @property
    def spread(self) -> float:
        """[rad], RMS"""
        offsets = (self.bearings - self.bearing).ravel()
        return math.sqrt(offsets @ offsets / COUNT)

    def _noise(self, deviation: float) -> Floats:
        """In opposite pairs, so that it never moves the mean."""
        half = self._random.normal(0, deviation, (COUNT // 2, 2))
        return np.concatenate([half, -half])
