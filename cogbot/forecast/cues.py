"""The recent path in a few numbers for each axis, which is what the learning members see."""

import math

import numpy as np

from cogbot.forecast.kernels import AXES, TINY, State, floats, kernel, layout, zeroed
from cogbot.forecast.trail import Trail

# Positions are averaged between these ages [ticks]: the older, the coarser.
_BLOCKS = np.array([0, 1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 21, 28, 37, 48, 62])
CUES = len(_BLOCKS) - 1
_OLDEST = int(_BLOCKS[-1])
SIZE_MEMORY = 500.0  # [steps]
_HOME_MEMORY = 200.0  # [steps]
_HOME_TICKS = 30.0  # a distance from home counts as the speed that covers it in this time
_NEW_REGIME = 10.0  # growth of the RMS speed
_CUES = layout(values=floats(AXES, CUES), unit=float, steps=int, home=floats(AXES), least_unit=float)


@kernel
def _describe(state: State, trails: State) -> tuple[float, float]:
    cues, trail = state[0], trails[0]
    values, home, lags = cues.values, cues.home, trail.lags
    steps = cues.steps = cues.steps + 1
    speed = TINY
    for axis in range(trail.axes):
        speed += (lags[axis, 0] - lags[axis, 1]) ** 2
    pace = 1.0 / min(1.0 * steps, SIZE_MEMORY)
    unit = cues.unit = math.sqrt((1.0 - pace) * cues.unit**2 + pace * speed)
    for axis in range(trail.axes):
        newer, newer_age = lags[axis, 0], 0.0
        for block in range(1, CUES):
            start, end = _BLOCKS[block], _BLOCKS[block + 1]
            older, older_age = 0.0, (start + end - 1) / 2
            for lag in range(start, end):
                older += lags[axis, lag]
            older /= end - start
            values[axis, block - 1] = (newer - older) / ((older_age - newer_age) * unit)
            newer, newer_age = older, older_age
        home[axis] += (lags[axis, 0] - home[axis]) / min(1.0 * steps, _HOME_MEMORY)
        values[axis, CUES - 1] = (lags[axis, 0] - home[axis]) / (_HOME_TICKS * unit)
    if unit > _NEW_REGIME * cues.least_unit:
        cues.steps, cues.least_unit = 1, unit
    cues.least_unit = min(cues.least_unit, unit)
    return math.sqrt(speed), unit


class Cues:
    """`values` are mean velocities ever longer ago, then the distance from the target's usual place.

    They are in `unit`s of its RMS speed. `steps` returns to 1 when all that was learned is void, as when a
    still target sets off.
    """

    def __init__(self) -> None:
        self.state = zeroed(_CUES)
        self.state["least_unit"] = math.inf

    def step(self, trail: Trail) -> tuple[float, float]:
        """Returns the speed, and the unit."""
        trail.look_back(_OLDEST)
        return _describe(self.state, trail.state)
