"""The forecaster that pursuit and interception share."""

import math
import pickle
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cogbot.capacity import LONGEST_HORIZON
from cogbot.errors import InputError, as_number, unknown
from cogbot.forecast.ensemble import MEMBERS
from cogbot.forecast.kernels import pickled
from cogbot.forecast.run import Run
from cogbot.geometry.arrays import Floats

ALL = frozenset(MEMBERS)
KINEMATIC = frozenset({"kinematic"})

_FARTHEST = 1e30  # beyond this a number is a sensor's way of saying "nothing", and its square may overflow
_CONVINCING_RUN = 8  # observations on another clock, with none on the old one, that replace it


@dataclass(frozen=True)
class Forecast:
    position: Floats
    sigma: float  # the expected RMS distance of the miss


class Forecaster:
    """Learns how a thing moves from its positions, at any spacing and scale, and says where it will be.

    Its members are weighed by their running errors. "kinematic" is always among them, as the others have
    nothing to say until they have learned. `seed` draws the reservoir.
    """

    def __init__(self, *, members: Collection[str] = ALL, seed: int = 0) -> None:
        members = {members} if isinstance(members, str) else set(members)
        for name in members - ALL:
            raise unknown("member", name, MEMBERS)
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"the seed is {seed!r}; give a whole number, 0 or more")
        self._names = [name for name in MEMBERS if name in members or name in KINEMATIC]
        self._seed = seed
        self._run: Run | None = None
        self._rival: Run | None = None  # whose stamps do not follow on: a new clock, or a bad stamp

    def __getstate__(self) -> bytes:
        return pickled(vars(self))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    @property
    def stamp(self) -> float | None:
        """Of the observation that horizons count from."""
        return None if self._run is None else self._newest().stamp

    def observe(self, stamp: float, position: ArrayLike) -> None:
        """Anything that is not finite, and a repeated or backward stamp, is left out."""
        given = _numbers("a position", position)
        run, rival, axes = self._run, self._rival, len(given)
        if given.ndim != 1 or not 1 <= axes <= 3 or (run is not None and axes != run.axes):
            wanted = "1, 2 or 3 coordinates" if run is None else f"{run.axes} coordinates, like the first"
            raise InputError(f"a position has shape {given.shape}; give {wanted}")
        padded: list[float] = [*given.tolist(), 0.0, 0.0]
        stamp, seen = as_number("a stamp", stamp), (padded[0], padded[1], padded[2])
        if not math.hypot(stamp, *seen) < _FARTHEST:
            return
        if run is None:
            self._run = Run(self._names, self._seed, stamp, seen, axes)
        elif run.continues_to(stamp):
            run.observe(stamp, seen)
            self._rival = None
        elif rival is not None and rival.continues_to(stamp):
            rival.observe(stamp, seen)
            if rival.count >= _CONVINCING_RUN:
                self._run, self._rival = rival, None
        elif stamp != run.stamp and (rival is None or stamp != rival.stamp):
            self._rival = Run(self._names, self._seed, stamp, seen, axes)

    def predict(self, horizon: float) -> Forecast:
        """For `horizon` [s] after the last observation."""
        return Forecast(*self._newest().predict(_checked(horizon)))

    def path(self, horizons: ArrayLike) -> Floats:
        """The positions, a row for each of `horizons` [s]."""
        wanted = _numbers("the horizons", horizons)
        if wanted.ndim != 1 or not all(abs(horizon) < LONGEST_HORIZON for horizon in wanted.tolist()):
            raise InputError(f"give the horizons as a flat list of seconds, each under {LONGEST_HORIZON:g}")
        return self._newest().path(wanted)

    def shares(self, horizon: float) -> dict[str, float]:
        """Each member's weight in the forecast for `horizon` [s], averaged over the axes."""
        return self._newest().shares(_checked(horizon))

    def _newest(self) -> Run:
        if self._run is None:
            raise InputError("there is nothing to forecast from; observe a position first")
        return self._rival if self._rival is not None and self._rival.stamp > self._run.stamp else self._run


def _numbers(what: str, given: ArrayLike) -> Floats:
    try:
        return np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"give {what} as a flat list of numbers") from None


def _checked(horizon: float) -> float:
    seconds = as_number("a horizon", horizon)
    if not 0.0 <= seconds < LONGEST_HORIZON:
        raise InputError(f"the horizon is {seconds:g}; give seconds, from 0 to under {LONGEST_HORIZON:g}")
    return seconds


def warm_up() -> None:
    """Compiles every kernel, or loads it from the cache."""
    forecaster = Forecaster()
    for frame in range(60):
        forecaster.observe(frame / 30, (math.sin(frame / 2), 0.0))
    forecaster.predict(0.1)
