"""Finds a repeating motion on each axis, follows it, and lets go when it breaks."""

import math

import numpy as np

from cogbot.compiling import compiled
from cogbot.forecast.blend import PRIOR, Blend, Temper
from cogbot.forecast.cycle import DRIFTS, Cycle
from cogbot.forecast.trail import HORIZONS, LENGTH, Trail
from cogbot.geometry.arrays import Floats

_SEARCH_INTERVAL = 4.0  # [ticks]
_NEAR_PAST, _NEAR_SEARCHES = 200, 6  # [ticks]; only one search in this many looks further back
_SHORTEST_PERIOD = 4  # [ticks]
_CLEAR = 0.1  # a period leaves at most this share of the usual difference between two moments
_CONVINCING = 0.003  # and at this share it is trusted as much as the blend, before any forecast is judged
_FAINTEST = 0.02  # [ticks of travel]; a fainter cycle is the rounding of a steady course
_SURPRISING = 16.0  # a squared miss, in variances
_SHATTERING = 2500.0  # one such miss breaks a pattern
_PATIENCE = 3  # surprises in a row that break a pattern
_TEMPER = Temper(scale_memory=50.0, borrowing=3.0, reliance=0.5, sharpness=1.5, sharpening=0.3, tolerance=8.0)
_PRIORS = np.array([1.0, 1.0, 1.0, 1.05, 1.2, 1.4, 1.6])


@compiled()
def _difference(lags: Floats, axis: int, lag: float, window: int) -> float:
    """The variance of the path less itself `lag` ticks earlier. A steady drift adds nothing to it."""
    whole = int(lag)
    x = lag - whole
    cubic = (
        -x * (x - 1) * (x - 2) / 6,
        (x * x - 1) * (x - 2) / 2,
        -x * (x + 1) * (x - 2) / 2,
        x * (x * x - 1) / 6,
    )
    total = squares = count = 0.0
    for i in range(0, window, 1 + window // 48):
        change = lags[i, axis]
        for tap in range(4):
            change -= cubic[tap] * lags[i + whole + tap - 1, axis]
        total += change
        squares += change * change
        count += 1.0
    return max(squares - total * total / count, 0.0) / (count - 1.0)


@compiled()
def _find_period(lags: Floats, axis: int) -> tuple[float, float, float]:
    """(period, variance of the rest, its share of the usual), or zeros, as the YIN pitch finder does."""
    found = (0.0, 0.0, 0.0)
    area = older = old = 0.0
    lag = before = 1.0
    while lag + max(lag / 2, 12.0) + 3 < len(lags):
        window = int(min(max(lag, 24.0), len(lags) - lag - 3))
        new = _difference(lags, axis, lag, window)
        usual = area / before
        if before >= _SHORTEST_PERIOD and older > old <= new and old < 3.0 * _CLEAR * usual:
            period, least, reach = before, old, lag - before
            while reach > 0.02:
                reach /= 2
                for trial in (period - reach, period + reach):
                    difference = _difference(lags, axis, trial, window)
                    if difference < least:
                        period, least = trial, difference
            is_visible = usual > (_FAINTEST * (lags[0, axis] - lags[window, axis]) / window) ** 2
            # Twice a period fits as well as the period, so a longer one must fit far better.
            if is_visible and least < usual * (0.25 * found[2] - 0.002 if found[0] else _CLEAR):
                found = (period, 0.5 * least, least / usual)
        area += new * (lag - before)
        older, old = old, new
        before, lag = lag, lag + 1.0 + lag // 25
    return found


def _rest_after(cycle: Cycle) -> float:
    return min(max(cycle.period / 2, 16.0), 64.0)


class _Axis:
    """Decides when one axis's cycle is fitted anew, and when it is dropped."""

    def __init__(self) -> None:
        self.cycle: Cycle | None = None
        self._surprises = 0
        self.prior = 1.0
        self._rest = 0.0  # [ticks] before another fit

    def observe(self, elapsed: Floats, seen: Floats) -> None:
        self._rest -= elapsed[0]
        if self.cycle is not None:
            surprise = self.cycle.observe(elapsed, seen)
            self._surprises = self._surprises + 1 if surprise > _SURPRISING else 0
            if self._surprises >= _PATIENCE or surprise > _SHATTERING:
                self._rest = _rest_after(self.cycle)  # until then the past still shows the broken pattern
                self.cycle, self._surprises = None, 0

    def search(self, trail: Trail, lags: Floats, axis: int) -> None:
        if self._rest > 0.0:
            return
        period, misfit, blur = _find_period(lags, axis)
        if not period or (self.cycle is not None and misfit > 0.25 * self.cycle.noise):
            return
        first = np.searchsorted(trail.times, trail.time - max(2.0 * period, period + 24.0))
        if len(trail.times) - first < 12:
            return
        cycle = Cycle(trail.times[first:], trail.positions[first:, axis], period, misfit)
        self._rest = _rest_after(cycle)
        # A new fit inherits the old one's weight, so one that has gone astray must not replace it.
        if self.cycle is None or cycle.noise < self.cycle.noise:
            self.cycle, self.prior = cycle, min(max(blur / _CONVINCING, 0.2), 3.0)


class Periodic:
    def __init__(self, axes: int) -> None:
        self._axes = [_Axis() for _ in range(axes)]
        self._blend = Blend(_PRIORS, axes, _TEMPER)
        self._next_search = 0.0
        self._searches = 0
        self.outlook = np.tile([1.0, 0.0], (axes, 1))

    def observe(self, elapsed: float, position: Floats) -> None:
        interval = np.array([elapsed])
        for index, axis in enumerate(self._axes):
            axis.observe(interval, position[index : index + 1])

    def step(self, trail: Trail, kinematic: Floats) -> Floats:
        if trail.time >= self._next_search:
            self._next_search = trail.time + _SEARCH_INTERVAL
            self._searches += 1
            reach = _NEAR_PAST if self._searches % _NEAR_SEARCHES else LENGTH
            lags = trail.lags(min(int(trail.time - trail.times[0]) + 1, reach))
            for index, axis in enumerate(self._axes):
                axis.search(trail, lags, index)
                if axis.cycle is not None and axis.cycle.has_faded:
                    axis.cycle = None
                self.outlook[index, PRIOR] = axis.prior
        return self._blend.step(trail, self._forecasts(HORIZONS))

    def path(self, horizons: Floats) -> Floats:
        if not any(axis.cycle for axis in self._axes):
            return np.full((len(horizons), len(self._axes)), math.nan)
        return self._blend.mix(horizons, self._forecasts(horizons))

    def _forecasts(self, horizons: Floats) -> Floats:
        out = np.empty((len(horizons), len(self._axes), len(DRIFTS)))
        out.fill(math.nan)
        for index, axis in enumerate(self._axes):
            if axis.cycle is not None:
                axis.cycle.extrapolate(horizons, out, index)
        return out
