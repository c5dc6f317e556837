"""The recent path in a few numbers for each axis, which is what the learning members see."""

import math

import numpy as np

from cogbot.compiling import compiled
from cogbot.forecast.trail import Trail
from cogbot.geometry.arrays import Floats

# Positions are averaged between these ages [ticks]: the older, the coarser.
_BLOCKS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 21, 28, 37, 48, 62])
CUES = len(_BLOCKS) - 1
_OLDEST = int(_BLOCKS[-1])
SIZE_MEMORY = 500.0  # [steps]
_HOME_MEMORY = 200.0  # [steps]
_HOME_TICKS = 30.0  # a distance from home counts as the speed that covers it in this time
_NEW_REGIME = 10.0  # growth of the RMS speed


@compiled()
def _describe(lags: Floats, steps: int, unit: float, home: Floats, cues: Floats) -> float:
    speed = 1e-60
    for axis in range(lags.shape[1]):
        speed += (lags[0, axis] - lags[1, axis]) ** 2
    pace = 1.0 / min(steps, SIZE_MEMORY)
    unit = math.sqrt((1.0 - pace) * unit**2 + pace * speed)
    for axis in range(lags.shape[1]):
        newer, newer_age = lags[0, axis], 0.0
        for block in range(1, CUES):
            start, end = _BLOCKS[block], _BLOCKS[block + 1]
            older, older_age = 0.0, (start + end - 1) / 2
            for lag in range(start, end):
                older += lags[lag, axis]
            older /= end - start
            cues[axis, block - 1] = (newer - older) / ((older_age - newer_age) * unit)
            newer, newer_age = older, older_age
        home[axis] += (lags[0, axis] - home[axis]) / min(steps, _HOME_MEMORY)
        cues[axis, CUES - 1] = (lags[0, axis] - home[axis]) / (_HOME_TICKS * unit)
    return unit


class Cues:
    """`values` are mean velocities ever longer ago, then the distance from the target's usual place.

    They are in `unit`s of its RMS speed. `steps` returns to 1 when all that was learned is void, as when a
    still target sets off.
    """

    def __init__(self, axes: int) -> None:
        self.values = np.zeros((axes, CUES))
        self.unit = 0.0
        self.steps = 0
        self._home = np.zeros(axes)
        self._least_unit = math.inf

    def step(self, trail: Trail) -> None:
        self.steps += 1
        self.unit = _describe(trail.lags(_OLDEST), self.steps, self.unit, self._home, self.values)
        if self.unit > _NEW_REGIME * self._least_unit:
            self.steps, self._least_unit = 1, math.inf
        self._least_unit = min(self._least_unit, self.unit)
