"""cogbot's tracker and OpenCV's, behind one call."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2

from cogbot.bench.figure import leave_out
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision import Tracker

Follow = Callable[[float, Image], tuple[Box, bool]]  # gives the box, and whether the target is seen
Start = Callable[[float, Image, Box], Follow]

_MAKERS = {"CSRT": "TrackerCSRT_create", "KCF": "TrackerKCF_create", "MOSSE": "TrackerMOSSE_create"}


def cogbot(time: float, image: Image, box: Box) -> Follow:
    tracker = Tracker(image, box, time)

    def follow(time: float, image: Image) -> tuple[Box, bool]:
        sighting = tracker.update(time, image)
        return sighting.box, sighting.seen

    return follow


def _opencv(make: Callable[[], Any], time: float, image: Image, box: Box) -> Follow:
    """With its default settings. When it reports a failure, its last box stands."""
    tracker = make()
    tracker.init(image, tuple(round(value) for value in box))

    def follow(time: float, image: Image) -> tuple[Box, bool]:
        nonlocal box
        try:
            seen, found = tracker.update(image)
        except cv2.error:  # as they do when their box has left the image
            return box, False
        box = Box(*found) if seen else box
        return box, bool(seen)

    return follow


def installed() -> dict[str, Start]:
    peers: dict[str, Start] = {}
    for name, maker in _MAKERS.items():
        make = getattr(cv2, maker, None) or getattr(getattr(cv2, "legacy", None), maker, None)
        if make is None:
            leave_out(name, "it needs opencv-contrib-python-headless")
        else:
            peers[name] = partial(_opencv, make)
    return peers
