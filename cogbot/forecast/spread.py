"""How far the blend's forecasts are likely to miss."""

import math

import numpy as np
from numba import njit

from cogbot.forecast.trail import HORIZONS, PENDING, Indices, Trail
from cogbot.geometry.arrays import Floats

_SLOW, _FAST, _COUNT, _MARGIN = range(4)
_TINY = 1e-60
PARAMS = np.array([100.0, 4.0, 0.5, 2.5, 3.0, 0.06, 0.1, 0.5])


@njit(cache=True, error_model="numpy")
def _update(
    P: Floats,
    pending: Floats,
    slot: int,
    due: Indices,
    truths: Floats,
    forecasts: Floats,
    records: Floats,
    sigmas: Floats,
) -> None:
    axes = truths.shape[1]
    for row in range(len(due)):
        k, then = due[row, 0], due[row, 1]
        squared = _TINY
        for axis in range(axes):
            squared += (pending[then, k, axis] - truths[row, axis]) ** 2
        records[k, _COUNT] += 1.0
        count = records[k, _COUNT]
        records[k, _SLOW] += (squared - records[k, _SLOW]) * max(2.0 / (count + 1.0), 1.0 / P[0])
        records[k, _FAST] += (squared - records[k, _FAST]) / min(count, P[1])
        outside = squared > 4.0 * pending[then, k, axes] ** 2
        margin = records[k, _MARGIN] + P[6] / math.sqrt(HORIZONS[k]) * (outside - P[5])
        records[k, _MARGIN] = min(max(margin, -0.1), 0.7)
    variance = 0.0
    for k in range(len(HORIZONS)):
        count = records[k, _COUNT]
        measured = (1.0 - P[2]) * records[k, _SLOW] + P[2] * records[k, _FAST]
        if k == 0:
            variance = measured
        else:
            trust = count / (count + P[4])
            variance = trust * measured + (1.0 - trust) * variance * (HORIZONS[k] / HORIZONS[k - 1]) ** P[3]
        unrest = (records[0, _FAST] / records[0, _SLOW]) ** P[7]
        sigmas[k] = math.sqrt(variance * unrest) * math.exp(records[k, _MARGIN])
        for axis in range(axes):
            pending[slot, k, axis] = forecasts[k, axis]
        pending[slot, k, axes] = sigmas[k]


class Spread:
    def __init__(self, axes: int) -> None:
        self._pending = np.empty((PENDING, len(HORIZONS), axes + 1))  # each forecast, then its sigma
        self._pending[0] = 0.0
        self._records = np.zeros((len(HORIZONS), 4))
        self._records[:, :_COUNT] = _TINY
        self._sigmas = np.zeros(len(HORIZONS))

    def step(self, trail: Trail, forecasts: Floats) -> None:
        _update(
            PARAMS,
            self._pending,
            trail.slot,
            trail.scored.due,
            trail.scored.truths,
            forecasts,
            self._records,
            self._sigmas,
        )

    def sigma(self, horizon: float) -> float:
        """The expected RMS distance of the miss."""
        return float(np.interp(horizon, HORIZONS, self._sigmas)) * max(1.0, horizon / HORIZONS[-1])
