"""A linear map from features to future displacements, learned online.

It is ridge regression with forgetting: forecast = b' P z, where P inverts the sum of z z', and b sums z y. An
outcome y is known only a horizon later. Until then the forecast stands in for it, which lets every horizon
share one P.
"""

import math

import numpy as np

from cogbot.compiling import compiled
from cogbot.forecast.blend import DOUBT
from cogbot.forecast.cues import Cues
from cogbot.forecast.trail import HORIZONS, LEARNED, PENDING, Indices, Trail
from cogbot.geometry.arrays import Floats

KNOTS = np.concatenate([[0.0], LEARNED])
_SCORED = np.searchsorted(KNOTS, HORIZONS)
_MEMORY = 2500.0  # [steps]
_RIDGE_INTERVAL = 4  # [steps]
_PRIOR = 2.5


@compiled(fastmath={"reassoc", "contract"})
def _learn(
    sums: Floats,
    past_features: Floats,
    past_forecasts: Floats,
    past_units: Floats,
    due: Indices,
    truths: Floats,
) -> None:
    for row in range(len(due)):
        k, slot = due[row, 0], due[row, 1]
        if past_units[slot] > 0.0:
            for axis in range(truths.shape[1]):
                miss = (truths[row, axis] - past_forecasts[slot, k + 1, axis]) / past_units[slot]
                miss *= 1.0 - LEARNED[k] / _MEMORY  # as much has been forgotten of the stand-in
                group = min(axis, len(sums) - 1)
                for i in range(sums.shape[2]):
                    sums[group, k, i] += miss * past_features[slot, axis, i]


@compiled(fastmath={"reassoc", "contract"})
def _forecast(
    inverses: Floats,
    sums: Floats,
    features: Floats,
    unit: float,
    ridge: float,
    steps: int,
    forecasts: Floats,
    outlook: Floats,
) -> None:
    axes, count = features.shape
    gains = np.empty(count)
    for axis in range(axes):
        group = min(axis, len(sums) - 1)
        keep = 1.0 - 1.0 / _MEMORY if group == axis else 1.0
        fastest = 3.0 * (1.0 + abs(features[axis, 0]))  # or one wild stand-in would breed wilder ones
        novelty = 0.0
        for i in range(count):
            total = 0.0
            for j in range(count):
                total += inverses[group, i, j] * features[axis, j]
            gains[i] = total
            novelty += total * features[axis, i]
        # Features unlike any before give wild forecasts, long before the errors show it.
        outlook[axis, DOUBT] = novelty
        for k in range(sums.shape[1]):
            forecast = 0.0
            for i in range(count):
                forecast += sums[group, k, i] * gains[i]
            forecast = min(max(forecast, -fastest * LEARNED[k]), fastest * LEARNED[k])
            for i in range(count):
                sums[group, k, i] = keep * sums[group, k, i] + forecast * features[axis, i]
            forecasts[k + 1, axis] += unit * forecast
        _subtract_outer(inverses, group, gains, keep + novelty, 1.0 / keep)
    # Forgetting wears the ridge away, and P would then blow up on a still target. Restore it a feature at a
    # time.
    if steps % _RIDGE_INTERVAL == 0:
        index = steps // _RIDGE_INTERVAL % count
        for group in range(len(sums)):
            for i in range(count):
                gains[i] = inverses[group, index, i]
            _subtract_outer(
                inverses, group, gains, gains[index] + _MEMORY / (ridge * count * _RIDGE_INTERVAL), 1.0
            )


@compiled(fastmath=False)  # reordering would let P lose its symmetry
def _subtract_outer(matrices: Floats, which: int, vector: Floats, divisor: float, factor: float) -> None:
    weight = 1.0 / divisor
    for i in range(len(vector)):
        left = vector[i]
        for j in range(len(vector)):
            matrices[which, i, j] = (matrices[which, i, j] - left * vector[j] * weight) * factor


@compiled()
def _interpolate(forecasts: Floats, delay: float, horizons: Floats) -> Floats:
    """A cubic through the four nearest knots. Beyond the last there is no forecast."""
    out = np.zeros((len(horizons), forecasts.shape[1]))
    for row in range(len(horizons)):
        horizon = horizons[row] + delay
        first = 0
        while first < len(KNOTS) - 4 and KNOTS[first + 2] < horizon:
            first += 1
        for i in range(first, first + 4):
            weight = 1.0 if horizon <= KNOTS[-1] else math.nan
            for j in range(first, first + 4):
                if j != i:
                    weight *= (horizon - KNOTS[j]) / (KNOTS[i] - KNOTS[j])
            for axis in range(forecasts.shape[1]):
                out[row, axis] += weight * forecasts[i, axis]
    return out


class Readout:
    """What the learning members share. The axes have one set of weights between them, unless `separate`."""

    def __init__(self, cues: Cues, features: int, ridge: float, separate: bool) -> None:
        axes = len(cues.values)
        self._cues = cues
        self._ridge = ridge
        self._inverses = np.empty((axes if separate else 1, features, features))
        self._sums = np.empty((len(self._inverses), len(LEARNED), features))
        self._past_features = np.empty((PENDING, axes, features))
        self._past_forecasts = np.empty((PENDING, len(KNOTS), axes))
        self._past_units = np.empty(PENDING)
        self._latest = self._past_forecasts[0]
        self._delay = 0.0  # [ticks] from the last step to the last observation
        self.outlook = np.tile([_PRIOR, 0.0], (axes, 1))

    def observe(self, elapsed: float, position: Floats) -> None:
        self._delay += elapsed

    def path(self, horizons: Floats) -> Floats:
        return _interpolate(self._latest, self._delay, horizons)

    def _read(self, trail: Trail, features: Floats, base: Floats) -> Floats:
        """Learns, then forecasts for `HORIZONS`. What it has learned is added to `base`, at `KNOTS`."""
        slot, unit, steps = trail.slot, self._cues.unit, self._cues.steps
        if steps == 1 or not 0.0 <= self.outlook[0, DOUBT] < math.inf:  # or rounding has broken P
            self._inverses[:] = np.eye(features.shape[1]) / self._ridge
            self._sums[:] = self._past_units[:] = 0.0
        outcomes = trail.learned
        _learn(
            self._sums,
            self._past_features,
            self._past_forecasts,
            self._past_units,
            outcomes.due,
            outcomes.truths,
        )
        self._past_features[slot], self._past_units[slot], self._past_forecasts[slot] = features, unit, base
        self._latest = self._past_forecasts[slot]
        self._delay = 0.0
        _forecast(self._inverses, self._sums, features, unit, self._ridge, steps, self._latest, self.outlook)
        return self._latest.take(_SCORED, axis=0)
