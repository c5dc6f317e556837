"""The last few seconds of frames, for boxes that come late."""

import math
from collections import deque
from dataclasses import dataclass

from cogbot.errors import as_number
from cogbot.geometry.arrays import Image
from cogbot.vision.frame import LEAST_INTERVAL

_IMAGE_MEMORY = 5.0  # [s]
_IMAGE_BYTES = 32e6  # 1.1 s of 640x480 colour at 30 Hz
_FEWEST_IMAGES, _MOST_BYTES = 20, 128e6  # a finder's or a detector's box is a few frames late, however large
_SPAN = 1.0  # [s]; a fast camera's frames are thinned out to reach this far back
_STAMP_MEMORY = 4096  # frames


@dataclass
class Frame:
    stamp: float  # as the camera gave it
    time: float  # on the timeline
    image: Image | None  # None once it is forgotten

    @property
    def picture(self) -> Image:
        """The image of a frame that is known to be kept."""
        assert self.image is not None
        return self.image


class RecentFrames:
    def __init__(self) -> None:
        self.kept: deque[Frame] = deque()  # those that still have their image
        self._all: deque[Frame] = deque(maxlen=_STAMP_MEMORY)

    def add(self, stamp: float, time: float, image: Image) -> Frame:
        frame = Frame(stamp, time, image.copy())  # drivers reuse their buffers
        self._all.append(frame)
        self.kept.append(frame)
        room = max(_IMAGE_BYTES, min(_FEWEST_IMAGES * image.nbytes, _MOST_BYTES)) // image.nbytes
        while len(self.kept) > 2 and (time - self.kept[0].time > _IMAGE_MEMORY or len(self.kept) > room):
            index = self._least_needed()
            self.kept[index].image = None
            del self.kept[index]
        return frame

    def stamped(self, stamp: float) -> Frame | None:
        """The frame with the nearest stamp, the newest among equals, if one is within 0.1 s.

        Its neighbour stands in for one that has been thinned out.
        """
        stamp = as_number("a stamp", stamp)
        if not math.isfinite(stamp):
            return None
        nearest, distance = None, 0.1
        for frame in reversed(self._all):
            if abs(frame.stamp - stamp) < distance:
                nearest, distance = frame, abs(frame.stamp - stamp)
                if distance < 1e-6:
                    break
        if nearest is not None and nearest.image is None:
            time = nearest.time
            neighbour = min(self.kept, key=lambda frame: abs(frame.time - time))
            return neighbour if abs(neighbour.time - time) < LEAST_INTERVAL else nearest
        return nearest

    def _least_needed(self) -> int:
        times = [frame.time for frame in self.kept] if self.kept[-1].time - self.kept[0].time < _SPAN else []
        return next((i for i in range(1, len(times) - 1) if times[i] - times[i - 1] < LEAST_INTERVAL), 0)
