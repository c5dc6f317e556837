"""Finds the most coherent moving thing, also while the camera turns."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import FixedView, View
from cogbot.vision.background import difference, landmarks, overlay
from cogbot.vision.patch import Pixels, checked_image, size_of

_WIDTH = 320  # [px], at most, of the images compared
_BASELINE = 0.06  # [s] between them, at least
_CONFIRMATIONS = 3  # frames running in which a thing must stand out
_SMALLEST = 30  # [px^2]
_CONTRAST = 10  # grey levels


class _Frame(NamedTuple):
    stamp: float
    image: Pixels
    grey: Pixels
    view: View


class _Blob(NamedTuple):
    box: Box  # [px], in the small image
    mass: float


class MotionFinder:
    """Lays two earlier frames over the newest, and looks for what differs from both.

    The views give the first guess at the overlay, and the background's own corners correct it. So a view
    that is a little wrong, or a camera that moves unannounced, does not make the background a target.
    """

    def __init__(self) -> None:
        self._frames: deque[_Frame] = deque(maxlen=32)
        self.candidates: list[Box] = []  # all that the last frame confirmed, the most coherent first
        self._followed: list[tuple[Box, int]] = []

    def update(self, stamp: float, image: Image, view: View | None = None) -> Box | None:
        image = checked_image(image)
        size = size_of(image)
        shrink = max(1.0, max(size) / _WIDTH)
        small_size = (max(1, round(size[0] / shrink)), max(1, round(size[1] / shrink)))
        small = cv2.resize(image, small_size, interpolation=cv2.INTER_AREA)
        small = cv2.GaussianBlur(
            small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR), (3, 3), 0
        )
        now = _Frame(stamp, small, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), view or FixedView(size))
        if self._frames and (self._frames[-1].image.shape != small.shape or self._frames[-1].stamp >= stamp):
            self._frames.clear()
        recent = self._before(stamp)
        older = self._before(recent.stamp) if recent else None
        self._frames.append(now)
        self.candidates = []
        if recent is None or older is None:
            return None
        corners = landmarks(now.grey)
        change = np.minimum(_change(now, recent, corners, shrink), _change(now, older, corners, shrink))
        blobs = _blobs(change)
        followed = [
            (blob.box, 1 + max((count for box, count in self._followed if _near(box, blob.box)), default=0))
            for blob in blobs
        ]
        self._followed = followed
        self.candidates = [
            Box(*(shrink * side for side in box)) for box, count in followed if count >= _CONFIRMATIONS
        ]
        return self.candidates[0] if followed and followed[0][1] >= _CONFIRMATIONS else None

    def _before(self, stamp: float) -> _Frame | None:
        return next((frame for frame in reversed(self._frames) if frame.stamp <= stamp - _BASELINE), None)


def _near(first: Box, second: Box) -> bool:
    return bool(np.hypot(*np.subtract(first.centre, second.centre)) < max(*first[2:], *second[2:]))


def _change(now: _Frame, then: _Frame, corners: np.ndarray | None, shrink: float) -> Image:
    homography = overlay(now.grey, then.grey, now.view, then.view, shrink, corners)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    # What the earlier frame did not cover keeps the present pixels, and so shows no change.
    laid = cv2.warpPerspective(
        then.image, homography, size_of(now.image), now.image.copy(), flags, cv2.BORDER_TRANSPARENT
    )
    return difference(now.image, laid)


def _blobs(change: Image) -> list[_Blob]:
    """Heaviest first."""
    mask = (change > _CONTRAST).astype(np.uint8)
    joined = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    masses = np.bincount(labels[mask > 0], minlength=count)
    blobs = [_Blob(Box(*map(float, stats[i, :4])), float(masses[i])) for i in range(1, count)]
    blobs = [blob for blob in blobs if blob.mass >= _SMALLEST and blob.box.w * blob.box.h < change.size / 2]
    return sorted(blobs, key=lambda blob: -blob.mass)[:5]
