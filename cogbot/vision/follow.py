"""Tracks through a recording, in constant memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cogbot.errors import InputError
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision.motion import MotionFinder
from cogbot.vision.sighting import Sighting
from cogbot.vision.tracker import Tracker

_HINDSIGHT = 20  # frames


def first_mover(frames: Iterable[tuple[float, Image]]) -> tuple[int, Box]:
    """The first frame's index and box of the most coherent moving thing.

    Motion takes some frames to show, so the thing is then tracked back through them.
    """
    finder = MotionFinder()
    earlier: deque[tuple[float, Image]] = deque(maxlen=_HINDSIGHT)
    for index, (time, image) in enumerate(frames):
        box = finder.update(time, image)
        if box is None:
            earlier.appendleft((time, image))
            continue
        tracker, start = Tracker(image, box, -time), index
        for earlier_time, earlier_image in earlier:
            sighting = tracker.update(-earlier_time, earlier_image)
            if sighting.confidence < 0.75 or not _within(sighting.box, earlier_image):
                break
            start, box = start - 1, sighting.box
        return start, box
    raise InputError("nothing moves against the background; name the target with --box x,y,w,h")


def _within(box: Box, image: Image) -> bool:
    return box.x >= 0 and box.y >= 0 and box.x + box.w <= image.shape[1] and box.y + box.h <= image.shape[0]


def follow(
    frames: Iterable[tuple[float, Image]], box: Iterable[float], start: int = 0
) -> Iterator[tuple[float, Image, Sighting]]:
    """`box` is the target's in frame `start`. Earlier frames get that box, with a confidence of 0."""
    tracker = None
    for index, (time, image) in enumerate(frames):
        if tracker is None or index == start:
            tracker = Tracker(image, box, time)
        elif index > start:
            tracker.update(time, image)
        yield time, image, replace(tracker.sighting, confidence=0.0) if index < start else tracker.sighting
