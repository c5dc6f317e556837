"""Finds a repeating motion on each axis, follows it, and lets go when it breaks."""

import math

import numpy as np

from cogbot.forecast.blend import Blend, Temper
from cogbot.forecast.cycle import Cycle
from cogbot.forecast.kernels import Point, State, helper, kernel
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


@helper
def _difference(lags: Floats, lag: float, window: int) -> float:
    """The variance of the path less itself `lag` ticks earlier. A steady drift adds nothing to it."""
    whole = int(lag)
    x = lag - whole
    cubic = (
        -x * (x - 1) * (x - 2) / 6,
        (x * x - 1) * (x - 2) / 2,
        -x * (x + 1) * (x - 2) / 2,
        x * (x * x - 1) / 6,
    )
    stride = 1 + window // 48
    count = (window + stride - 1) // stride
    total = squares = 0.0
    for sample in range(count):
        i = sample * stride
        change = lags[i % LENGTH] - lags[(i + whole) % LENGTH]  # `%` is cheaper than a check for a minus sign
        if x:
            change = lags[i]
            for tap in range(4):
                change -= cubic[tap] * lags[(i + whole + tap - 1) % LENGTH]
        total += change
        squares += change * change
    return max(squares - total * total / count, 0.0) / (count - 1.0)


@kernel
def _find_period(trails: State, axis: int, ticks: int) -> tuple[float, float, float]:
    """(period, variance of the rest, its share of the usual), or zeros, as the YIN pitch finder does."""
    lags, found = trails[0].lags[axis], (0.0, 0.0, 0.0)
    area = older = old = 0.0
    lag = before = 1.0
    while lag + max(lag / 2, 12.0) + 3 < ticks:
        window = int(min(max(lag, 24.0), ticks - lag - 3))
        new = _difference(lags, lag, window)
        usual = area / before
        if before >= _SHORTEST_PERIOD and older > old <= new and old < 3.0 * _CLEAR * usual:
            period, least, reach = before, old, lag - before
            while reach > 0.02:
                reach /= 2
                for trial in (period - reach, period + reach):
                    difference = _difference(lags, trial, window)
                    if difference < least:
                        period, least = trial, difference
            is_visible = usual > (_FAINTEST * (lags[0] - lags[window]) / window) ** 2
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

    def observe(self, elapsed: float, seen: float) -> None:
        self._rest -= elapsed
        if self.cycle is not None:
            surprise = self.cycle.observe(elapsed, seen)
            self._surprises = self._surprises + 1 if surprise > _SURPRISING else 0
            if self._surprises >= _PATIENCE or surprise > _SHATTERING:
                self._rest = _rest_after(self.cycle)  # until then the past still shows the broken pattern
                self.cycle, self._surprises = None, 0

    def search(self, trail: Trail, axis: int, ticks: int) -> None:
        if self._rest > 0.0:
            return
        period, misfit, blur = _find_period(trail.state, axis, ticks)
        if not period or (self.cycle is not None and misfit > 0.25 * self.cycle.noise):
            return
        times, seen = trail.last(max(2.0 * period, period + 24.0), axis)
        if len(times) < 12:
            return
        cycle = Cycle(times, seen, period, misfit)
        self._rest = _rest_after(cycle)
        # A new fit inherits the old one's weight, so one that has gone astray must not replace it.
        if self.cycle is None or cycle.noise < self.cycle.noise:
            self.cycle, self.prior = cycle, min(max(blur / _CONVINCING, 0.2), 3.0)


class Periodic:
    """A rival in `blend`, at `column`."""

    def __init__(self, trail: Trail, blend: Blend, column: int) -> None:
        self._trail, self._outer, self._column = trail, blend, column
        self._axes = [_Axis() for _ in range(trail.axes)]
        self._blend: Blend | None = None  # of the cycles' filters, while there is a cycle
        self._next_search = 0.0
        self._searches = 0

    def observe(self, elapsed: float, position: Point) -> None:
        for axis, seen in zip(self._axes, position, strict=False):
            axis.observe(elapsed, seen)

    def step(self) -> None:
        if self._trail.time >= self._next_search:
            self._search()
        for axis in self._axes:
            if axis.cycle is not None:
                self._blend = self._blend or Blend(self._trail, _PRIORS, _TEMPER)
                self._extrapolate(HORIZONS, self._blend.forecasts)
                self._blend.step(self._outer.forecasts, self._column)
                return
        if self._blend is not None:
            self._blend = None
            self._outer.forecasts[:, :, self._column] = math.nan

    def path(self, horizons: Floats, out: Floats) -> None:
        if self._blend is not None:
            forecasts = self._blend.blank(len(horizons))
            self._extrapolate(horizons, forecasts)
            self._blend.mix(horizons, forecasts, out, self._column)

    def _search(self) -> None:
        trail = self._trail
        self._next_search = trail.time + _SEARCH_INTERVAL
        self._searches += 1
        ticks = min(int(trail.time) + 1, _NEAR_PAST if self._searches % _NEAR_SEARCHES else LENGTH)
        trail.look_back(ticks)
        for index, axis in enumerate(self._axes):
            axis.search(trail, index, ticks)
            if axis.cycle is not None and axis.cycle.has_faded:
                axis.cycle = None
            self._outer.priors[index, self._column] = axis.prior

    def _extrapolate(self, horizons: Floats, out: Floats) -> None:
        for index, axis in enumerate(self._axes):
            if axis.cycle is None:
                out[:, index, : len(_PRIORS)] = math.nan
            else:
                axis.cycle.extrapolate(horizons, out, index)
