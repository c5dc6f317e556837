"""How far the blend's forecasts are likely to miss."""

import math
from bisect import bisect

import numpy as np

from cogbot.forecast.kernels import AXES, TINY, State, floats, kernel, layout, zeroed
from cogbot.forecast.trail import HORIZON_AT_KNOT, HORIZON_COUNT, HORIZONS, PENDING, Trail
from cogbot.geometry.arrays import Floats

# For each horizon: three running mean squares of the miss, their count, and the log of a factor on sigma.
_QUICK, _FAST, _SLOW, _COUNT, _MARGIN = range(5)
_MEMORIES = np.array([2.5, 8.0, 30.0])  # [judged forecasts]
_OUTDATED = 5.0  # each mean is at most this many times the next quicker one, so that it follows a sudden lock
_OUTSIDE = 0.06  # the share of misses beyond twice sigma that the margin steers to
_MARGIN_RATE = 0.04
_MARGINS = (-0.1, 0.7)
_BORROWING = 6.0  # judged forecasts that the next shorter horizon's variance is worth
_GROWTH = 2.2  # the power of the horizon by which variance is taken to grow
# So much of the shortest horizon's squared miss is taken for the sensor's noise, not the forecast's fault.
_SENSOR_SHARE = 0.4
# Until a track has had the time to show its surprises, a forecast may be off by this share of the way ahead.
_YOUTH, _EARLY_MISS = 40.0, 0.3
_GROWTHS = (HORIZONS / np.roll(HORIZONS, 1)) ** _GROWTH
_SCORED = HORIZONS.tolist()
_SPREAD = layout(
    records=floats(HORIZON_COUNT, 5),
    sigmas=floats(HORIZON_COUNT),
    pending=floats(PENDING, HORIZON_COUNT, AXES + 1),  # each forecast move, then its sigma
)


@kernel
def _step(state: State, trails: State, forecasts: Floats) -> None:
    spread, trail = state[0], trails[0]
    records, pending = spread.records, spread.pending
    for row in range(trail.due):
        k, slot = HORIZON_AT_KNOT[trail.due_knots[row]], trail.due_steps[row] % PENDING
        if k < 0:
            continue
        squared = TINY
        for axis in range(trail.axes):
            squared += (pending[slot, k, axis] - trail.moves[row, axis]) ** 2
        count = records[k, _COUNT] = records[k, _COUNT] + 1.0
        most = math.inf
        for mean in range(_COUNT):
            pace = 1.0 / min(count, _MEMORIES[mean])
            records[k, mean] = min((1.0 - pace) * records[k, mean] + pace * squared, most)
            most = _OUTDATED * records[k, mean]
        outside = squared > 4.0 * pending[slot, k, AXES] ** 2
        margin = records[k, _MARGIN] + _MARGIN_RATE / math.sqrt(HORIZONS[k]) * (outside - _OUTSIDE)
        records[k, _MARGIN] = min(max(margin, _MARGINS[0]), _MARGINS[1])
    # The shortest horizon is the first to show that the motion has become wilder or calmer.
    unrest = ((records[0, _FAST] + TINY) / (records[0, _SLOW] + TINY)) ** 0.3
    youth = math.exp(-((records[0, _COUNT] / _YOUTH) ** 2))
    variance, slot = 0.0, trail.newest % PENDING
    for k in range(HORIZON_COUNT):
        borrowed = math.exp(-records[k, _COUNT] / _BORROWING) if k and records[k, _COUNT] < 100.0 else 0.0
        measured = (records[k, _SLOW] + records[k, _FAST]) / 2
        variance = (1.0 - borrowed) * measured + borrowed * variance * _GROWTHS[k]
        travel = 0.0
        for axis in range(trail.axes):
            move = pending[slot, k, axis] = forecasts[k, axis, 0] - trail.position[axis]
            travel += move * move
        known = unrest * (variance - _SENSOR_SHARE * min(variance, records[0, _FAST]))
        expected = (1.0 - youth / 2) * known + (youth * _EARLY_MISS) ** 2 * travel + TINY
        spread.sigmas[k] = pending[slot, k, AXES] = math.sqrt(expected) * math.exp(records[k, _MARGIN])


class Spread:
    def __init__(self, trail: Trail) -> None:
        self._trail = trail.state
        self._state = zeroed(_SPREAD)
        self._sigmas = self._state["sigmas"][0]

    def step(self, forecasts: Floats) -> None:
        _step(self._state, self._trail, forecasts)

    def sigma(self, horizon: float) -> float:
        """The expected RMS distance of the miss."""
        k, sigmas = bisect(_SCORED, horizon), self._sigmas.tolist()
        if k == 0:
            return sigmas[0]
        if k == HORIZON_COUNT:
            return sigmas[-1] * horizon / _SCORED[-1]
        share = (horizon - _SCORED[k - 1]) / (_SCORED[k] - _SCORED[k - 1])
        return (1.0 - share) * sigmas[k - 1] + share * sigmas[k]
