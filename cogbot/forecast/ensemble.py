"""The members, and the blend of their forecasts."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from cogbot.forecast.autoregression import Autoregression
from cogbot.forecast.blend import Blend, Temper
from cogbot.forecast.cues import Cues
from cogbot.forecast.echo_state import EchoState
from cogbot.forecast.kinematic import Kinematic
from cogbot.forecast.periodic import Periodic
from cogbot.forecast.spread import Spread
from cogbot.forecast.trail import HORIZONS, Trail
from cogbot.geometry.arrays import Floats

# Of the usual step. Before a clean sensor, kinematics are all but exact on a straight run or at rest. That
# must not discredit a member that is a hair out, but knows the corner that is coming.
_SLIGHT, _RESTING = 0.2, 0.05
_TEMPER = Temper(
    scale_memory=50.0,
    borrowing=30.0,
    reliance=0.5,
    sharpness=0.35,
    sharpening=0.05,
    tolerance=6.0,
    teamwork=0.5,
)


class Learner(Protocol):
    """A rival of the kinematic member. Forecasts are (horizon, axis), and NaN where it abstains."""

    outlook: Floats  # its row of `Blend.outlooks`

    def observe(self, elapsed: float, position: Floats) -> None:
        """Takes every observation."""

    def step(self, trail: Trail, kinematic: Floats) -> Floats:
        """Learns from the trail's newest step, and forecasts for `HORIZONS`, as `kinematic` does."""

    def path(self, horizons: Floats) -> Floats:
        """Forecasts from the last observation."""


_LEARNERS: dict[str, Callable[[Cues, int], Sequence[Learner]]] = {
    "periodic": lambda cues, seed: [Periodic(len(cues.values))],
    "autoregressive": lambda cues, seed: [Autoregression(cues, separate) for separate in (False, True)],
    "reservoir": lambda cues, seed: [EchoState(cues, seed)],
}
MEMBERS = ("kinematic", *_LEARNERS)


class Ensemble:
    """Starts at the origin at time 0. Observations closer than `shortest_step` do not each make a step."""

    def __init__(self, names: Sequence[str], axes: int, seed: int, shortest_step: float) -> None:
        self._shortest_step = shortest_step
        self._trail = Trail(axes)
        self._cues = Cues(axes)
        self._kinematic = Kinematic(axes)
        named = [(name, learner) for name in names[1:] for learner in _LEARNERS[name](self._cues, seed)]
        self._names = [names[0], *(name for name, _ in named)]
        self._learners = [learner for _, learner in named]
        self._blend = Blend(np.ones(len(self._names)), axes, _TEMPER)
        self._forecasts = np.empty((len(HORIZONS), axes, len(self._names)))
        self._spread = Spread(axes)
        self.time = 0.0

    @property
    def has_stepped(self) -> bool:
        return self._trail.time > 0.0

    def observe(self, time: float, position: Floats) -> None:
        self._kinematic.observe(time - self.time, position)
        for learner in self._learners:
            learner.observe(time - self.time, position)
        self.time = time
        if time - self._trail.time >= self._shortest_step:
            self._step(position)

    def path(self, horizons: Floats) -> Floats:
        return self._blend.mix(horizons, self._paths(horizons))

    def sigma(self, horizon: float) -> float:
        return self._spread.sigma(horizon)

    def expected(self, time: float) -> Floats:
        """Where plain kinematics put the target at `time`."""
        if not self.has_stepped:
            return np.zeros(self._forecasts.shape[1])
        return self._kinematic.path(np.array([time - self.time]))[0]

    def shares(self, horizon: float) -> dict[str, float]:
        # The blend is linear, so a rival's weight is what comes out if it says 1 and the others 0.
        horizons = np.full(len(self._names), horizon)
        probes = 0.0 * self._paths(horizons) + np.eye(len(self._names))[:, None, :]
        shares = dict.fromkeys(self._names, 0.0)
        for name, share in zip(self._names, self._blend.mix(horizons, probes).mean(axis=1), strict=True):
            shares[name] += float(share)
        return shares

    def _step(self, position: Floats) -> None:
        trail = self._trail
        trail.append(self.time, position)
        self._cues.step(trail)
        self._forecasts[:, :, 0] = kinematic = self._kinematic.step(trail)
        for index, learner in enumerate(self._learners, 1):
            self._forecasts[:, :, index] = learner.step(trail, kinematic)
            self._blend.outlooks[index] = learner.outlook
        resting = math.hypot(*self._cues.values[:, 0].tolist()) < _RESTING
        blended = self._blend.step(trail, self._forecasts, _SLIGHT * self._cues.unit, resting)
        self._spread.step(trail, blended)

    def _paths(self, horizons: Floats) -> Floats:
        forecasts = np.empty((len(horizons), *self._forecasts.shape[1:]))
        forecasts[:, :, 0] = self._kinematic.path(horizons)
        for index, learner in enumerate(self._learners, 1):
            forecasts[:, :, index] = learner.path(horizons)
        return forecasts
