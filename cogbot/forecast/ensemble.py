"""The members, and the blend of their forecasts. Time is in ticks from the first observation."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from cogbot.forecast.blend import Blend, Temper
from cogbot.forecast.kinematic import Kinematic
from cogbot.forecast.periodic import Periodic
from cogbot.forecast.spread import Spread
from cogbot.forecast.trail import HORIZONS, Trail
from cogbot.geometry.arrays import Floats

_TEMPER = Temper(memory=100.0, scale_memory=20.0, sharpness=1.0, borrowing=3.0, pooling=0.0, tolerance=5.0)


class Member(Protocol):
    """Forecasts are (horizon, axis) arrays, with NaN where the member has nothing to say."""

    priors: (
        Floats  # for each axis, its expected squared error until it is judged, as a multiple of the blend's
    )

    def observe(self, elapsed: float, position: Floats) -> None:
        """Takes every observation."""

    def step(self, trail: Trail) -> Floats:
        """Learns from the trail's newest step, and forecasts for `HORIZONS`."""

    def path(self, horizons: Floats) -> Floats:
        """Forecasts from the last observation."""


MEMBERS: dict[str, Callable[[int, int], Member]] = {
    "kinematic": lambda axes, seed: Kinematic(np.zeros(axes)),
    "periodic": lambda axes, seed: Periodic(np.zeros(axes)),
}


class Ensemble:
    """Starts at the origin at time 0. Observations closer than `shortest_step` do not each make a step."""

    def __init__(self, names: Sequence[str], axes: int, seed: int, shortest_step: float) -> None:
        self._members = [MEMBERS[name](axes, seed) for name in names]
        self._shortest_step = shortest_step
        self._trail = Trail(np.zeros(axes))
        self._blend = Blend(np.ones(len(names)), axes, _TEMPER)
        self._forecasts = np.empty((len(HORIZONS), axes, len(names)))
        self._spread = Spread(axes)
        self.time = 0.0

    @property
    def has_stepped(self) -> bool:
        return self._trail.time > 0.0

    def observe(self, time: float, position: Floats) -> None:
        for member in self._members:
            member.observe(time - self.time, position)
        self.time = time
        if time - self._trail.time >= self._shortest_step:
            self._trail.append(time, position)
            for index, member in enumerate(self._members):
                self._forecasts[:, :, index] = member.step(self._trail)
                self._blend.priors[:, index] = member.priors
            self._spread.step(self._trail, self._blend.step(self._trail, self._forecasts))

    def path(self, horizons: Floats) -> Floats:
        return self._blend.mix(horizons, self._paths(horizons))

    def sigma(self, horizon: float) -> float:
        return self._spread.sigma(horizon)

    def expected(self, time: float) -> Floats:
        """Where plain kinematics put the target at `time`."""
        return self._members[0].path(np.array([time - self.time]))[0]

    def shares(self, horizon: float) -> list[float]:
        # The blend is linear, so a member's weight is what comes out if it says 1 and the others 0.
        horizons = np.full(len(self._members), horizon)
        probes = 0.0 * self._paths(horizons) + np.eye(len(self._members))[:, None, :]
        return self._blend.mix(horizons, probes).mean(axis=1).tolist()

    def _paths(self, horizons: Floats) -> Floats:
        forecasts = np.empty((len(horizons), *self._forecasts.shape[1:]))
        for index, member in enumerate(self._members):
            forecasts[:, :, index] = member.path(horizons)
        return forecasts
