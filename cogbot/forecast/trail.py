"""The recent path, and which past forecasts it can now judge.

Inside the forecaster, time is in ticks: a tick is the usual interval between observations.
"""

import numpy as np
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

Indices = NDArray[np.int64]

# The horizons [ticks] at which forecasts are scored, and the closer ones between which a learned path is
# interpolated.
HORIZONS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 44, 64, 88, 128], dtype=float)
LEARNED = np.r_[1:13, 14:32:2, 32:64:4, 64:129:8].astype(float)
PENDING = 256  # steps for which a forecast is kept, to be judged
LENGTH = 2048  # steps of path that are kept
_WIDEST_GAP = 5.0  # [ticks]; inside a wider one the path is unknown


@compiled()
def _interpolate(times: Floats, positions: Floats, after: int, time: float, out: Floats, row: int) -> None:
    """The position between two steps, bent as the path bends on either side."""
    before = after - 1
    span = times[after] - times[before]
    for axis in range(positions.shape[1]):
        slope = (positions[after, axis] - positions[before, axis]) / span
        bend, sides = 0.0, 0
        if before > 0:
            outer = (positions[before, axis] - positions[before - 1, axis]) / (
                times[before] - times[before - 1]
            )
            bend += (slope - outer) / (times[after] - times[before - 1])
            sides += 1
        if after + 1 < len(times):
            outer = (positions[after + 1, axis] - positions[after, axis]) / (times[after + 1] - times[after])
            bend += (outer - slope) / (times[after + 1] - times[before])
            sides += 1
        if sides and span <= _WIDEST_GAP:
            slope += bend / sides * (time - times[after])
        out[row, axis] = positions[before, axis] + slope * (time - times[before])


@compiled()
def _resample(times: Floats, positions: Floats, out: Floats) -> None:
    after = len(times) - 1
    for lag in range(len(out)):
        time = max(times[-1] - lag, times[0])
        while after > 1 and times[after - 1] > time:
            after -= 1
        _interpolate(times, positions, after, time, out, lag)


@compiled()
def _fall_due(
    horizons: Floats,
    times: Floats,
    positions: Floats,
    dropped: int,
    waiting: Indices,
    due: Indices,
    truths: Floats,
) -> int:
    count = 0
    for k in range(len(horizons)):
        step = max(waiting[k] - dropped, len(times) - PENDING)
        while times[step] + horizons[k] <= times[-1] + 0.01:
            time = times[step] + horizons[k]
            if count < len(due) and (times[-1] - times[-2] <= _WIDEST_GAP or times[-1] - time < 0.1):
                _interpolate(times, positions, len(times) - 1, time, truths, count)
                due[count, 0], due[count, 1] = k, (step + dropped) % PENDING
                count += 1
            step += 1
        waiting[k] = step + dropped
    return count


class Outcomes:
    """`due` has (horizon's index, slot) for each forecast that the newest step settles with `truths`."""

    def __init__(self, horizons: Floats, axes: int) -> None:
        self._horizons = horizons
        self._waiting = np.zeros(len(horizons), dtype=np.int64)  # the oldest step not yet settled
        self._due = np.empty((10 * len(horizons), 2), dtype=np.int64)
        self._truths = np.empty((len(self._due), axes))
        self.due, self.truths = self._due[:0], self._truths[:0]

    def settle(self, times: Floats, positions: Floats, dropped: int) -> None:
        count = _fall_due(self._horizons, times, positions, dropped, self._waiting, self._due, self._truths)
        self.due, self.truths = self._due[:count], self._truths[:count]


class Trail:
    """Starts at the origin at time 0."""

    def __init__(self, axes: int) -> None:
        self._times = np.empty(2 * LENGTH)
        self._positions = np.empty((2 * LENGTH, axes))
        self._times[0] = self._positions[0] = 0.0
        self._dropped = 0
        self.times, self.positions = self._times[:1], self._positions[:1]
        self.scored, self.learned = Outcomes(HORIZONS, axes), Outcomes(LEARNED, axes)
        self.time = 0.0
        self.slot = 0  # where this step's forecasts are to be kept

    def append(self, time: float, position: Floats) -> None:
        end = len(self.times)
        if end == len(self._times):
            self._times[:LENGTH], self._positions[:LENGTH] = self._times[LENGTH:], self._positions[LENGTH:]
            self._dropped += LENGTH
            end = LENGTH
        self._times[end], self._positions[end] = time, position
        self.times, self.positions = self._times[: end + 1], self._positions[: end + 1]
        self.time = time
        self.slot = (self.slot + 1) % PENDING
        self.scored.settle(self.times, self.positions, self._dropped)
        self.learned.settle(self.times, self.positions, self._dropped)

    def lags(self, count: int) -> Floats:
        """The positions 0, 1, 2 ... ticks ago. Before the first observation the target stood still."""
        out = np.empty((count, self.positions.shape[1]))
        _resample(self.times, self.positions, out)
        return out
