"""How far the blend's forecasts are likely to miss."""

import math

import numpy as np

from cogbot.compiling import compiled
from cogbot.forecast.trail import HORIZONS, PENDING, Indices, Trail
from cogbot.geometry.arrays import Floats

# For each horizon: three running mean squares of the miss, their count, and the log of a factor on sigma.
_QUICK, _FAST, _SLOW, _COUNT, _MARGIN = range(5)
_MEMORIES = (2.5, 8.0, 30.0)  # [judged forecasts]
_OUTDATED = 5.0  # each mean is at most this many times the next quicker one, so that it follows a sudden lock
_OUTSIDE = 0.06  # the share of misses beyond twice sigma that the margin steers to
_MARGIN_RATE = 0.04
_MARGINS = (-0.1, 0.7)
_BORROWING = 6.0  # judged forecasts that the next shorter horizon's variance is worth
_GROWTH = 2.2  # the power of the horizon by which variance is taken to grow
# So much of the shortest horizon's squared miss is taken for the sensor's noise, not the forecast's fault.
_SENSOR_SHARE = 0.4
# Until a track has had the time to show its surprises, a forecast may be off by this share of the way ahead.
_YOUTH, _EARLY_MISS = 40.0, 0.27
_TINY = 1e-60


@compiled(error_model="numpy")
def _judge(pending: Floats, due: Indices, truths: Floats, records: Floats) -> None:
    axes = truths.shape[1]
    for row in range(len(due)):
        k, slot = due[row, 0], due[row, 1]
        squared = _TINY
        for axis in range(axes):
            squared += (pending[slot, k, axis] - truths[row, axis]) ** 2
        count = records[k, _COUNT] = records[k, _COUNT] + 1.0
        for mean, memory in enumerate(_MEMORIES):
            records[k, mean] += (squared - records[k, mean]) / min(count, memory)
            if mean != _QUICK:
                records[k, mean] = min(records[k, mean], _OUTDATED * records[k, mean - 1])
        outside = squared > 4.0 * pending[slot, k, axes] ** 2
        margin = records[k, _MARGIN] + _MARGIN_RATE / math.sqrt(HORIZONS[k]) * (outside - _OUTSIDE)
        records[k, _MARGIN] = min(max(margin, _MARGINS[0]), _MARGINS[1])


@compiled(error_model="numpy")
def _estimate(records: Floats, position: Floats, forecasts: Floats, kept: Floats) -> None:
    # The shortest horizon is the first to show that the motion has become wilder or calmer.
    unrest = ((records[0, _FAST] + _TINY) / (records[0, _SLOW] + _TINY)) ** 0.3
    youth = math.exp(-((records[0, _COUNT] / _YOUTH) ** 2))
    variance = 0.0
    for k in range(len(HORIZONS)):
        measured = (records[k, _SLOW] + records[k, _FAST]) / 2
        if k == 0:
            variance = measured
        else:
            trust = 1.0 - math.exp(-records[k, _COUNT] / _BORROWING)
            variance = (
                trust * measured + (1.0 - trust) * variance * (HORIZONS[k] / HORIZONS[k - 1]) ** _GROWTH
            )
        travel = 0.0
        for axis in range(len(position)):
            travel += (forecasts[k, axis] - position[axis]) ** 2
            kept[k, axis] = forecasts[k, axis]
        known = unrest * (variance - _SENSOR_SHARE * min(variance, records[0, _FAST]))
        expected = (1.0 - youth / 2) * known + (youth * _EARLY_MISS) ** 2 * travel + _TINY
        kept[k, -1] = math.sqrt(expected) * math.exp(records[k, _MARGIN])


class Spread:
    def __init__(self, axes: int) -> None:
        self._pending = np.empty((PENDING, len(HORIZONS), axes + 1))  # each forecast, then its sigma
        self._latest = self._pending[0]
        self._latest[:] = 0.0
        self._records = np.zeros((len(HORIZONS), 5))

    def step(self, trail: Trail, forecasts: Floats) -> None:
        _judge(self._pending, trail.scored.due, trail.scored.truths, self._records)
        self._latest = self._pending[trail.slot]
        _estimate(self._records, trail.positions[-1], forecasts, self._latest)

    def sigma(self, horizon: float) -> float:
        """The expected RMS distance of the miss."""
        return float(np.interp(horizon, HORIZONS, self._latest[:, -1])) * max(
            1.0, horizon / float(HORIZONS[-1])
        )
