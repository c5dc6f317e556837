"""The kinds of motion that the Kalman filters assume. Time is in ticks, and variances in the sensor's.

In each, the velocity obeys v'' = -stiffness v - damping v', and white noise pushes (p, v, a) along `drive`.
A kind has one filter for each of its bandwidths [rad/tick], which set the ratio of that noise to the
sensor's.
"""

import math
from typing import NamedTuple

import numpy as np

from cogbot.geometry.arrays import Floats

_BANDWIDTHS = (0.1, 0.25, 0.6, 1.4, 4.0)
_UNKNOWN_VELOCITY = 1e3


class Motion(NamedTuple):
    stiffness: float
    damping: float
    drive: tuple[float, float, float]
    prior: float  # its expected squared error before any is judged, as a multiple of the blend's
    bandwidths: tuple[float, ...] = _BANDWIDTHS
    cruises: bool = True  # whether it can keep a velocity for ever

    def noise(self, bandwidth: float) -> float:
        return bandwidth ** (2 * (1 + int(np.flatnonzero(self.drive)[0])))

    def first_covariance(self, bandwidth: float) -> Floats:
        covariance = np.diag([1.0, 0.0, 0.0])
        if not self.drive[0]:
            noise = self.noise(bandwidth)
            start = np.array([0.0, 1.0, 0.0 if self.cruises else -self.damping])
            covariance += _UNKNOWN_VELOCITY * (1.0 + noise) * np.outer(start, start)
            covariance += 3.0 * noise / bandwidth * np.outer(self.drive, self.drive)
        return covariance


def _slowing(rate: float, prior: float) -> Motion:
    return Motion(0.0, rate, (0.0, 1.0, -rate), prior, cruises=False)


def _dodging(rate: float) -> Motion:
    """A steady course, with changes of velocity that die away but for a trace."""
    return Motion(0.0, rate, (0.0, 1.0, -0.98 * rate), 1.05)


def _swaying(frequency: float) -> Motion:
    return Motion(frequency**2, 0.3 * frequency, (0.0, 0.0, 1.0), 1.4)


_MOTIONS = (
    Motion(0.0, 0.0, (1.0, 0.0, 0.0), 2.0, (0.01, 0.1, 0.4, 1.2, 5.0)),  # holding still
    _slowing(0.3, 1.6),
    _slowing(0.1, 1.2),
    _slowing(0.03, 1.05),
    # Constant velocity. Most other filters come to rest or turn back, so only a strong prior keeps them from
    # cutting a young track's forecast short.
    Motion(0.0, 0.0, (0.0, 1.0, 0.0), 0.47, (0.02, 0.1, 0.35, 1.2, 4.0)),
    _dodging(1.0),
    _dodging(0.25),
    *(_swaying(frequency) for frequency in (0.6, 0.3, 0.15, 0.07)),
    Motion(0.0, 0.0, (0.0, 0.0, 1.0), 1.4, (0.05, 0.15, 0.35, 0.8, 2.0)),  # constant acceleration
)
_FILTERS = [(motion, bandwidth) for motion in _MOTIONS for bandwidth in motion.bandwidths]

# A column for each filter.
DYNAMICS = np.column_stack(
    [
        (motion.stiffness, motion.damping, *np.multiply(motion.drive, math.sqrt(motion.noise(bandwidth))))
        for motion, bandwidth in _FILTERS
    ]
)
_UPPER = np.triu_indices(3)
FIRST_COVARIANCES = np.column_stack(
    [motion.first_covariance(bandwidth)[_UPPER] for motion, bandwidth in _FILTERS]
)
# Most things that are watched move far more than their sensor's noise.
PRIORS = np.array(
    [motion.prior * (1.0 + 0.05 * math.log(bandwidth / 2.0) ** 2) for motion, bandwidth in _FILTERS]
)
