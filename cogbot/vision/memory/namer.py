"""Names the target that is being followed, and learns it meanwhile."""

import math

from cogbot.geometry.arrays import Image
from cogbot.vision.memory.targets import TargetMemory
from cogbot.vision.patch import Pose
from cogbot.vision.sighting import Sighting

INTERVAL = 0.2  # [s] between looks

_ABSENCE = 0.6  # [s] without a look, after which the target must be recognised again
_STRANGE_LOOKS = 5  # after which a stranger becomes a known target
_SURE = 0.6  # the tracker's confidence in a view that is worth learning
_IN_FRAME = 0.9  # and the share of it that is in the image


class Namer:
    """`name` is the known target's, or None while there is no target or it is still a stranger."""

    def __init__(self, memory: TargetMemory) -> None:
        self.memory = memory
        self.restart()

    def restart(self) -> None:
        """The target was dropped, or another was chosen."""
        self.name: str | None = None
        self._looked = -math.inf
        self._strange_looks = 0

    def is_due(self, stamp: float, sighting: Sighting) -> bool:
        """Whether `follow` would look at this frame."""
        return sighting.seen and not 0 <= stamp - self._looked < INTERVAL

    def follow(self, stamp: float, image: Image, sighting: Sighting) -> str | None:
        """Takes any frame with the tracker's sighting in it, and looks at one every `INTERVAL`."""
        if not self.is_due(stamp, sighting):
            return self.name
        if abs(stamp - self._looked) > _ABSENCE:
            self.restart()
        self._looked = stamp
        clear = sighting.confidence > _SURE and Pose.of(sighting.box).share_in(image) > _IN_FRAME
        if self.name is None:
            self.name = self.memory.recognise(image, sighting.box)
            self._strange_looks += clear
        if clear and (self.name is not None or self._strange_looks >= _STRANGE_LOOKS):
            self.name = self.memory.remember(image, sighting.box, self.name)
        return self.name
