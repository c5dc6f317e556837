"""Forecasts along a recorded track, and how they turned out."""

import math
from collections.abc import Iterator

import numpy as np

from cogbot.capacity import LONGEST_HORIZON
from cogbot.forecast.forecaster import Forecast, Forecaster
from cogbot.geometry.arrays import Floats


def replay(forecaster: Forecaster, times: Floats, positions: Floats, horizon: float) -> Iterator[Forecast]:
    """For each row, the forecast for its time plus `horizon`, from that row and earlier ones alone."""
    unknown = Forecast(np.full(positions.shape[1], math.nan), math.nan)
    for time, position in zip(map(float, times), positions, strict=True):
        forecaster.observe(time, position)
        last = forecaster.stamp
        if last is None:
            yield unknown
        else:
            ahead = horizon + (time - last)  # not the horizon itself if the row was left out
            yield forecaster.predict(max(ahead, 0.0) if abs(ahead) < LONGEST_HORIZON else horizon)


def outcomes(times: Floats, positions: Floats, horizon: float) -> Floats:
    """Where the track really was `horizon` after each row, or NaN if that is past its end."""
    known = np.flatnonzero(np.isfinite(times) & np.isfinite(positions).all(axis=1))
    if not len(known):
        return np.full(positions.shape, math.nan)
    known = known[np.argsort(times[known], kind="stable")]
    then = times + horizon - 1e-9
    return np.column_stack(
        [np.interp(then, times[known], axis[known], right=math.nan) for axis in positions.T]
    )
