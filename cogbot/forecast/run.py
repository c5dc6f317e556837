"""An unbroken run of observations, and the tick that suits it."""

import math
import statistics
from collections import deque
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cogbot.forecast.ensemble import Ensemble
from cogbot.forecast.gate import Gate
from cogbot.forecast.kernels import Point
from cogbot.geometry.arrays import Floats

_SHORTEST_TICK = 0.014  # [s]; a faster sensor takes several observations to a tick
_LONGEST_GAP = 256  # [ticks]
_UNKNOWN_SPEED = 1.0  # [m/s or rad/s], all that can be said after one observation
_REPLAYED = 64  # observations that survive a change of tick


class Run:
    def __init__(self, names: Sequence[str], seed: int, stamp: float, position: Point, axes: int) -> None:
        self._names = names
        self._seed = seed
        self._recent = deque([(stamp, position)], maxlen=_REPLAYED)
        self.stamp = stamp
        self.axes = axes
        self.count = 1
        self.tick = math.inf  # [s]
        self._start = stamp
        self._gate: Gate | None = None

    def continues_to(self, stamp: float) -> bool:
        return 0.0 < stamp - self.stamp <= _LONGEST_GAP * self.tick

    def observe(self, stamp: float, position: Point) -> None:
        self._recent.append((stamp, position))
        self.stamp = stamp
        self.count += 1
        if self.count % _REPLAYED == 0 or self.count in (2, 4, 8, 16, 32):
            tick, shortest_step = self._suitable_tick()
            # A change of tick costs all that was learned, so an older run needs a better reason.
            if abs(math.log(tick) - math.log(self.tick)) > (0.2 if self.count <= 32 else 0.9):
                self._restart(tick, shortest_step)
                return
        assert self._gate is not None
        self._gate.observe((stamp - self._start) / self.tick, position)

    def path(self, horizons: Floats) -> Floats:
        if self._gate is None or not self._gate.ensemble.has_stepped:
            return np.tile(self._recent[-1][1][: self.axes], (len(horizons), 1))
        ensemble = self._gate.ensemble
        return ensemble.path(horizons / self.tick + self._withheld(ensemble)) + self._gate.origin[: self.axes]

    def predict(self, horizon: float) -> tuple[Floats, float]:
        """The position, and its sigma."""
        if self._gate is None or not self._gate.ensemble.has_stepped:
            return np.array(self._recent[-1][1][: self.axes]), _UNKNOWN_SPEED * horizon
        ensemble = self._gate.ensemble
        ticks = horizon / self.tick + self._withheld(ensemble)
        return ensemble.path(np.array([ticks]))[0] + self._gate.origin[: self.axes], ensemble.sigma(ticks)

    def shares(self, horizon: float) -> dict[str, float]:
        if self._gate is None or not self._gate.ensemble.has_stepped:
            return dict.fromkeys(self._names, 0.0) | {self._names[0]: 1.0}
        return self._gate.ensemble.shares(horizon / self.tick)

    def _withheld(self, ensemble: Ensemble) -> float:
        """The ticks by which the ensemble is behind, while the gate holds a suspect."""
        return (self.stamp - self._start) / self.tick - ensemble.time

    def _suitable_tick(self) -> tuple[float, float]:
        """The tick [s], and the shortest step [ticks]."""
        intervals = sorted(after[0] - before[0] for before, after in pairwise(self._recent))
        without_gaps = intervals[: len(intervals) - len(intervals) // 16]
        # The median keeps a camera's frames on the ticks. Echoes that come in bursts need the mean.
        usual = max(statistics.median_low(intervals), 0.6 * statistics.fmean(without_gaps), 1e-9)
        if usual >= _SHORTEST_TICK:
            return usual, 0.5
        return usual * math.ceil(_SHORTEST_TICK / usual), 0.75

    def _restart(self, tick: float, shortest_step: float) -> None:
        (self._start, origin), *later = self._recent
        self.tick = tick
        self._gate = Gate(Ensemble(self._names, self.axes, self._seed, shortest_step), origin)
        for stamp, position in later:
            self._gate.observe((stamp - self._start) / tick, position)
