"""Weighs rival forecasts by their running errors, for each horizon and axis."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from cogbot.forecast.trail import HORIZONS, PENDING, Indices, Trail
from cogbot.geometry.arrays import Floats

PRIOR, DOUBT = range(2)
TINY = 1e-60  # keeps the ratios of a perfectly still track finite


class Temper(NamedTuple):
    """How readily a blend changes its mind. Counts are of judged forecasts."""

    memory: float  # over which errors are compared
    scale_memory: float  # over which the usual size of an error is measured
    sharpness: float  # a rival with (1 + x) times the best squared error weighs (1 - sharpness x)^4
    borrowing: float  # how much the next shorter horizon's verdict counts
    pooling: float  # how much the other axes' verdicts count
    tolerance: (
        float  # a rival is dropped at once while its latest squared errors are this many times the best
    )
    worst: float = 8.0
    teamwork: float = 0.0
    stretch: float = 0.0
    growth: float = 100.0
    sharpening: float = 0.0


@njit(cache=True, error_model="numpy")
def _judge(
    temper: Temper,
    pending: Floats,
    due: Indices,
    truths: Floats,
    tallies: Floats,
    scales: Floats,
    latest: Floats,
) -> None:
    """Errors count in units of the blend's own recent error, so a wild spell does not outweigh all that
    follows.
    """
    rivals = tallies.shape[3]
    for row in range(len(due)):
        k, slot = due[row, 0], due[row, 1]
        for axis in range(truths.shape[1]):
            truth = truths[row, axis]
            own_miss = pending[slot, k, axis, rivals] - truth
            own = own_miss**2 + TINY
            if math.isnan(own):
                continue
            scales[k, axis, 1] += 1.0
            keep = 1.0 - 1.0 / min(
                temper.memory * (1.0 + temper.stretch * HORIZONS[k]),
                10.0 + temper.growth * scales[k, axis, 1],
            )
            scales[k, axis, 0] += (own - scales[k, axis, 0]) / min(scales[k, axis, 1], temper.scale_memory)
            unit = 1.0 / scales[k, axis, 0]
            for rival in range(rivals):
                miss = pending[slot, k, axis, rival] - truth
                squared = (miss + temper.teamwork * (own_miss - miss)) ** 2 + TINY
                if not math.isnan(squared):
                    tallies[k, axis, 0, rival] = keep * tallies[k, axis, 0, rival] + min(
                        squared * unit, temper.worst * max(1.0, own * unit)
                    )
                    tallies[k, axis, 1, rival] = keep * tallies[k, axis, 1, rival] + own * unit
                    tallies[k, axis, 2, rival] = keep * tallies[k, axis, 2, rival] + 1.0
                    if k == 0:
                        latest[axis, rival] += 0.4 * (miss * miss + TINY - latest[axis, rival])


@njit(cache=True, error_model="numpy")
def _withdraw(tallies: Floats, k: int, axis: int, leaver: int) -> None:
    """The others were measured against a blend that the leaver may have led, which says little about them
    now.
    """
    lead = math.inf
    for rival in range(tallies.shape[3]):
        if rival != leaver and tallies[k, axis, 1, rival] > 0.0:
            lead = min(lead, max(tallies[k, axis, 0, rival] / tallies[k, axis, 1, rival], 1.0))
    for rival in range(tallies.shape[3]):
        keep = 0.0 if rival == leaver else 1.0 / lead
        tallies[k, axis, 0, rival] *= keep * keep
        tallies[k, axis, 1, rival] *= keep
    tallies[k, axis, 2, leaver] = 0.0


@njit(cache=True, error_model="numpy")
def _weigh(
    temper: Temper,
    outlooks: Floats,
    forecasts: Floats,
    tallies: Floats,
    latest: Floats,
    weights: Floats,
    kept: Floats,
) -> None:
    horizons, axes, rivals = forecasts.shape
    ratios = np.empty((2 * axes + 2, rivals))  # of squared error to the blend's
    shocks, pooled, final = axes, 2 * axes, 2 * axes + 1
    for axis in range(axes):
        calmest = math.inf
        for rival in range(rivals):
            ratios[axis, rival] = outlooks[rival, axis, PRIOR]
            if math.isnan(forecasts[0, axis, rival]):  # it will start afresh
                latest[axis, rival] = 0.0
                for k in range(horizons):
                    if tallies[k, axis, 2, rival] > 0.0:
                        _withdraw(tallies, k, axis, rival)
            elif tallies[0, axis, 2, rival] > 3.0:
                calmest = min(calmest, latest[axis, rival])
        for rival in range(rivals):
            ratios[shocks + axis, rival] = outlooks[rival, axis, DOUBT] * max(
                1.0, latest[axis, rival] / (temper.tolerance * calmest)
            )
    for k in range(horizons):
        borrowing = temper.borrowing * math.sqrt(HORIZONS[k])  # overlapping forecasts share their errors
        for rival in range(rivals):
            ratios[pooled, rival] = 0.0
        for axis in range(axes):
            for rival in range(rivals):
                ratio = (tallies[k, axis, 0, rival] + borrowing * ratios[axis, rival]) / (
                    tallies[k, axis, 1, rival] + borrowing
                )
                ratios[axis, rival] = ratio
                ratios[pooled, rival] += 1.0 / (ratio * axes)
        for axis in range(axes):
            best = math.inf
            sharpness = temper.sharpness + temper.sharpening * tallies[k, axis, 2, 0] / HORIZONS[k]
            pooling = temper.pooling / (temper.pooling + tallies[k, axis, 2, 0] + 1.0)
            for rival in range(rivals):
                ratio = ratios[shocks + axis, rival] / (
                    (1.0 - pooling) / ratios[axis, rival] + pooling * ratios[pooled, rival]
                )
                ratios[final, rival] = math.inf if math.isnan(forecasts[k, axis, rival]) else ratio
            for rival in range(rivals):
                best = min(best, ratios[final, rival])
            for rival in range(rivals):
                excess = sharpness * (ratios[final, rival] / best - 1.0)
                weights[k, axis, rival] = (1.0 - excess) ** 4 if excess < 1.0 else 0.0
            total = blended = 0.0
            for rival in range(rivals):
                kept[k, axis, rival] = forecasts[k, axis, rival]
                if weights[k, axis, rival] > 0.0:
                    total += weights[k, axis, rival]
                    blended += weights[k, axis, rival] * forecasts[k, axis, rival]
            kept[k, axis, rivals] = blended / total
            for rival in range(rivals):
                weights[k, axis, rival] /= max(total, 1.0)


@njit(cache=True, error_model="numpy")
def _mix(weights: Floats, horizons: Floats, forecasts: Floats) -> Floats:
    count, axes, rivals = forecasts.shape
    out = np.empty((count, axes))
    for row in range(count):
        k = 0
        while k < len(HORIZONS) - 2 and HORIZONS[k + 1] < horizons[row]:
            k += 1
        along = min(max((horizons[row] - HORIZONS[k]) / (HORIZONS[k + 1] - HORIZONS[k]), 0.0), 1.0)
        along *= along * (3.0 - 2.0 * along)  # so that the path has no corner at a scored horizon
        for axis in range(axes):
            total = blended = 0.0
            for rival in range(rivals):
                if not math.isnan(forecasts[row, axis, rival]):
                    weight = (
                        (1.0 - along) * weights[k, axis, rival] + along * weights[k + 1, axis, rival] + TINY
                    )
                    total += weight
                    blended += weight * forecasts[row, axis, rival]
            out[row, axis] = blended / total
    return out


class Blend:
    """Forecasts are (horizon, axis, rival) arrays, in which NaN is a rival with nothing to say.

    `outlooks[rival, axis]` is what a rival says of itself. PRIOR is its expected squared error before any is
    judged, as a multiple of the blend's. DOUBT is how many times worse than its record it expects to be now.
    """

    def __init__(self, priors: Floats, axes: int, temper: Temper) -> None:
        shape = (len(HORIZONS), axes, len(priors))
        self.outlooks = np.ones((len(priors), axes, 2))
        self.outlooks[:, :, PRIOR] = priors[:, None]
        self._temper = temper
        self._pending = np.empty((PENDING, *shape[:2], len(priors) + 1))  # the last column is the blend's own
        self._pending[0] = math.nan
        self._tallies = np.zeros(
            (*shape[:2], 3, len(priors))
        )  # the rival's error, the blend's, and their count
        self._scales = np.zeros((*shape[:2], 2))  # the blend's mean squared error, and its count
        self._latest = np.zeros(shape[1:])
        self._weights = np.zeros(shape)

    def step(self, trail: Trail, forecasts: Floats) -> Floats:
        """Judges what has fallen due, takes the rivals' forecasts for `HORIZONS`, and returns their blend."""
        kept = self._pending[trail.slot]
        _judge(
            self._temper,
            self._pending,
            trail.scored.due,
            trail.scored.truths,
            self._tallies,
            self._scales,
            self._latest,
        )
        _weigh(self._temper, self.outlooks, forecasts, self._tallies, self._latest, self._weights, kept)
        return kept[:, :, -1].copy()

    def mix(self, horizons: Floats, forecasts: Floats) -> Floats:
        return _mix(self._weights, horizons, forecasts)
