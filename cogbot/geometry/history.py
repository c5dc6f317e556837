"""Recent samples of a signal."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cogbot.geometry.arrays import Floats


class History:
    """At least the newest `length` rows of `width` numbers, each with its time. Times never go back."""

    def __init__(self, width: int, length: int) -> None:
        self._length = length
        self._times = np.empty(2 * length)
        self._columns = np.empty((width, 2 * length))
        self._count = 0
        self.end = -math.inf  # the newest sample's time

    def __len__(self) -> int:
        return self._count

    @property
    def times(self) -> Floats:
        return self._times[: self._count]

    @property
    def columns(self) -> Floats:
        """(width, samples), so that each column is contiguous."""
        return self._columns[:, : self._count]

    @property
    def newest(self) -> list[float]:
        return self._columns[:, self._count - 1].tolist()

    def append(self, time: float, row: ArrayLike) -> None:
        if self._count == len(self._times):
            self._times[: self._length] = self._times[self._length :]
            self._columns[:, : self._length] = self._columns[:, self._length :]
            self._count = self._length
        self._times[self._count] = self.end = max(float(time), self.end)
        self._columns[:, self._count] = row
        self._count += 1

    def clear(self) -> None:
        self._count, self.end = 0, -math.inf

    def around(self, start: float, end: float) -> slice:
        """The samples from the last one at or before `start` to the first one after `end`."""
        first, last = self.times.searchsorted((start, end), side="right").tolist()
        return slice(max(0, first - 1), last + 1)
