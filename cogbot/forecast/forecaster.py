"""The forecaster that pursuit and interception share."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cogbot.errors import InputError
from cogbot.forecast.kinematic import Kinematic
from cogbot.geometry.arrays import Floats

KINEMATIC = frozenset({"kinematic"})
ALL = KINEMATIC | {"autoregressive", "periodic", "reservoir"}


@dataclass(frozen=True)
class Forecast:
    position: Floats
    sigma: float  # the expected RMS distance of the miss


class Forecaster:
    def __init__(self, *, members: Collection[str] = ALL, seed: int = 0) -> None:
        self._members = members
        self._kinematic: Kinematic | None = None
        self._stamp = -math.inf
        self._tick = 1 / 30

    def observe(self, stamp: float, position: ArrayLike) -> None:
        seen = np.array(position, dtype=float, ndmin=1)
        if not (self._stamp < stamp < math.inf and np.isfinite(seen).all()):
            return
        if self._kinematic is None:
            self._kinematic = Kinematic(seen)
        else:
            self._kinematic.observe((stamp - self._stamp) / self._tick, seen)
        self._stamp = stamp

    def path(self, horizons: ArrayLike) -> Floats:
        return self._started().path(np.asarray(horizons, dtype=float) / self._tick)

    def predict(self, horizon: float) -> Forecast:
        step_miss = math.sqrt(self._started().misses.min())
        return Forecast(self.path([horizon])[0], step_miss * max(1.0, horizon / self._tick))

    def shares(self, horizon: float) -> dict[str, float]:
        return {name: float(name in KINEMATIC) for name in self._members}

    def _started(self) -> Kinematic:
        if self._kinematic is None:
            raise InputError("there is nothing to forecast from; observe a position first")
        return self._kinematic


def warm_up() -> None:
    forecaster = Forecaster()
    for step in range(3):
        forecaster.observe(step / 30, (0.0, 0.0))
    forecaster.predict(0.1)
