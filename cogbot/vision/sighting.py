"""What the tracker makes of one frame."""

from dataclasses import dataclass

from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box

SEEN = 0.5  # the least confidence of a sight


@dataclass(frozen=True, eq=False)
class Sighting:
    """While the target is seen this is the frame's own measurement, unsmoothed; otherwise the prediction."""

    box: Box
    velocity: tuple[float, float]  # [px/s], right and down, without the camera's own turning
    confidence: float  # 0 to 1; under 0.5 means not seen
    bearing: Floats  # [rad], (pan, tilt) of the box's centre
    spread: float  # [rad], the RMS width of the belief
    particles: Floats  # [rad], (n, 2) bearings of equal weight

    @property
    def seen(self) -> bool:
        return self.confidence >= SEEN
