"""Linear autoregression: each future displacement is a weighted sum of past ones."""

from cogbot.forecast.cues import CUES, Cues
from cogbot.forecast.readout import Readout
from cogbot.forecast.trail import Trail
from cogbot.geometry.arrays import Floats

_RIDGE = 0.02
_SEPARATE_RIDGE = 1e-3  # these pay off only on long, clean tracks


class Autoregression(Readout):
    """Axes that share their weights learn sooner. `separate` ones may each move in their own way."""

    def __init__(self, cues: Cues, separate: bool) -> None:
        super().__init__(cues, CUES, _SEPARATE_RIDGE if separate else _RIDGE, separate)

    def step(self, trail: Trail, kinematic: Floats) -> Floats:
        return self._read(trail, self._cues.values, trail.positions[-1])
