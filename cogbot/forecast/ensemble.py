"""The members, and the blend of their forecasts."""

from collections.abc import Sequence

import numpy as np

from cogbot.forecast import echo_state
from cogbot.forecast.blend import Blend, Temper
from cogbot.forecast.cues import Cues
from cogbot.forecast.kernels import Point
from cogbot.forecast.kinematic import Kinematic
from cogbot.forecast.periodic import Periodic
from cogbot.forecast.readout import Design, Readouts
from cogbot.forecast.spread import Spread
from cogbot.forecast.trail import HORIZON_COUNT, Trail
from cogbot.geometry.arrays import Floats

# Of the usual step. Before a clean sensor, kinematics are all but exact on a straight run or at rest. That
# must not discredit a member that is a hair out, but knows the corner that is coming.
_SLIGHT, _RESTING = 0.2, 0.05
_ROUNDING = 0.01  # of the usual step; at rest, a smaller miss says nothing of how a filter follows motion
_TEMPER = Temper(
    scale_memory=50.0,
    borrowing=30.0,
    reliance=0.5,
    sharpness=0.35,
    sharpening=0.05,
    tolerance=6.0,
    teamwork=0.5,
)
# In autoregression, each future move is a weighted sum of past ones. Axes that share their weights learn
# sooner. Separate ones may each move in their own way, which pays off only on long, clean tracks.
_DESIGNS = {
    "autoregressive": (Design(ridge=0.02), Design(ridge=1e-3, separate=True)),
    "reservoir": (echo_state.DESIGN,),
}
MEMBERS = ("kinematic", "periodic", *_DESIGNS)


class Ensemble:
    """Starts at the origin at time 0. Observations closer than `shortest_step` do not each make a step.

    `names` are in the order of `MEMBERS`, and start with the first.
    """

    def __init__(self, names: Sequence[str], axes: int, seed: int, shortest_step: float) -> None:
        self._shortest_step = shortest_step
        self._names = [name for name in names for _ in _DESIGNS.get(name, [name])]  # of each rival
        self._trail, self._cues = trail, cues = Trail(axes), Cues()
        self._blend = blend = Blend(trail, np.ones(len(self._names)), _TEMPER)
        self._kinematic = Kinematic(trail)
        self._periodic = Periodic(trail, blend, 1) if "periodic" in names else None
        designs = [design for name in names for design in _DESIGNS.get(name, ())]
        self._readouts = Readouts(designs, trail, cues, blend, len(self._names) - len(designs))
        self._echo = None
        if "reservoir" in names:
            self._echo = echo_state.EchoState(trail, cues, blend.forecasts, self._readouts.state[-1:], seed)
        self._blended = np.empty((HORIZON_COUNT, axes, 1))
        self._spread = Spread(trail)
        self.sigma = self._spread.sigma
        self.time = 0.0
        self.has_stepped = False

    def observe(self, time: float, position: Point) -> None:
        self._kinematic.observe(time - self.time, position)
        if self._periodic:
            self._periodic.observe(time - self.time, position)
        self.time = time
        if time - self._trail.time >= self._shortest_step:
            self._step(position)

    def path(self, horizons: Floats) -> Floats:
        return self._mixed(horizons, self._paths(horizons))

    def expected(self, time: float) -> Sequence[float]:
        """Where plain kinematics put the target at `time`."""
        return self._kinematic.expected(time - self.time) if self.has_stepped else (0.0, 0.0, 0.0)

    def shares(self, horizon: float) -> dict[str, float]:
        # The blend is linear, so a rival's weight is what comes out if it says 1 and the others 0.
        horizons = np.full(len(self._names), horizon)
        probes = 0.0 * self._paths(horizons) + np.eye(len(horizons), self._blend.shape[1])[:, None, :]
        shares = dict.fromkeys(self._names, 0.0)
        for name, share in zip(self._names, self._mixed(horizons, probes).tolist(), strict=True):
            shares[name] += sum(share) / len(share)
        return shares

    def _step(self, position: Point) -> None:
        self._trail.append(self.time, position)
        speed, unit = self._cues.step(self._trail)
        rests = speed < _RESTING * unit
        self._kinematic.step(self._blend.forecasts, 0, rests * _ROUNDING * unit)
        if self._periodic:
            self._periodic.step()
        if self._echo:
            self._echo.step()
        self._readouts.step()
        self._blend.step(self._blended, 0, rests * _SLIGHT * unit, _SLIGHT * unit)
        self._spread.step(self._blended)
        self.has_stepped = True

    def _paths(self, horizons: Floats) -> Floats:
        forecasts = self._blend.blank(len(horizons))
        self._kinematic.path(horizons, forecasts, 0)
        if self._periodic:
            self._periodic.path(horizons, forecasts)
        self._readouts.path(self.time - self._trail.time, horizons, forecasts)
        return forecasts

    def _mixed(self, horizons: Floats, forecasts: Floats) -> Floats:
        out = np.empty((len(horizons), self._trail.axes, 1))
        self._blend.mix(horizons, forecasts, out, 0)
        return out[:, :, 0]
