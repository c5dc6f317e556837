"""From a map of motion to the box of one moving thing."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import View
from cogbot.vision.cortex.network import SIDES
from cogbot.vision.cortex.steady import Steadier, Window
from cogbot.vision.patch import Singles

CELL = 4  # [px] of a window, to one place in the cortex
_BORDER = 3  # [cells] in which motion is not believed
_OUTLINE = 0.18  # share of a thing's strongest change that counts as part of it
_MOST = 3  # things in one find
_CONFIRMATIONS = 3  # frames running in which a thing must stand out


class Find(NamedTuple):
    stamp: float  # of an earlier frame: motion is measured on both sides of it
    box: Box  # in that frame
    others: tuple[Box, ...] = ()  # weaker things that move there too


class SteadiedFinder(ABC):
    """Cancels the camera's turning, and reports the strongest blob of `evidence` once it has lasted."""

    def __init__(self, frames: int) -> None:
        self._steadier = Steadier(frames)
        self._followed: list[tuple[Box, int]] = []  # blobs, and for how many frames each has lasted

    @abstractmethod
    def evidence(self, window: Window) -> Singles:
        """Of motion in each CELL of the middle frame; above 1 is enough."""

    def forget(self) -> None:
        """The next frame does not follow on from the last."""
        self._steadier.forget()

    def update(self, stamp: float, image: Image, view: View | None = None) -> Find | None:
        window = self._steadier.add(stamp, image, view)
        blobs = _blobs(self.evidence(window)) if window else []
        followed = [] if window is None or window.fresh else self._followed
        slide = window.slide if window else np.zeros(2)
        self._followed = [(blob, _streak(blob, followed, slide)) for blob in blobs]
        if window is None or not blobs or self._followed[0][1] < _CONFIRMATIONS:
            return None
        box = _tightened(blobs[0], window)
        if box is None:
            return None
        lasting = [blob for blob, streak in self._followed[1:] if streak >= _CONFIRMATIONS]
        others = filter(None, (_tightened(blob, window) for blob in lasting))
        apart = tuple(self._steadier.to_frame(other) for other in others if not other.overlap(box))
        return Find(window.stamp, self._steadier.to_frame(box), apart)


def to_cells(picture: Singles) -> Singles:
    size = [max(SIDES[0], round(side / CELL)) for side in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.float32)


def _streak(blob: Box, before: list[tuple[Box, int]], slide: Floats) -> int:
    """For how many frames a blob has lasted, given the last frame's blobs and the background's slide."""
    reach = max(blob.w, blob.h)
    near = (streak for other, streak in before if math.dist(blob.centre, other.centre + slide) < reach)
    return 1 + max(near, default=0)


def _blobs(evidence: Singles) -> list[Box]:
    """[px] of the window, strongest first. Each reaches down to half its peak."""
    unclaimed, blobs = np.zeros_like(evidence), list[Box]()
    unclaimed[_BORDER:-_BORDER, _BORDER:-_BORDER] = evidence[_BORDER:-_BORDER, _BORDER:-_BORDER]
    while len(blobs) < _MOST:
        _, peak, _, (x, y) = cv2.minMaxLoc(unclaimed)
        if not peak > 1:
            break
        _, labels, stats, _ = cv2.connectedComponentsWithStats((evidence > peak / 2).astype(np.uint8))
        box = stats[labels[y, x], :4]
        if box[2] * box[3] >= evidence.size / 2:  # it is the background that moves
            break
        blobs.append(Box(*(float(CELL * value) for value in box)))
        _, skirts = cv2.connectedComponents((evidence > max(1, peak / 4)).astype(np.uint8))
        unclaimed[skirts == skirts[y, x]] = 0
    return blobs


def _tightened(blob: Box, window: Window) -> Box | None:
    """A blob is blurred along the thing's path, and lags it. The thing is where the middle frame is unlike
    both the earlier frames and the later ones."""
    greys, half = window.greys, len(window.greys) // 2
    reach = 1.2 * max(blob.w, blob.h)
    left, top = max(0, round(blob.x - reach)), max(0, round(blob.y - reach))
    near = greys[:, top : round(blob.y + blob.h + reach), left : round(blob.x + blob.w + reach)]
    smooth = np.array([cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1) for grey in near])
    change = np.abs(smooth - smooth[half])
    before, after = (
        cv2.GaussianBlur(side.max(axis=0), (0, 0), 1.5) for side in (change[:half], change[half + 1 :])
    )
    unlike = np.minimum(before, after)
    floor = np.percentile(unlike, 30)
    if unlike.max() - floor < 0.4 * (after.max() - floor):
        return None  # it starts to move only after the middle frame
    mask = (unlike > floor + _OUTLINE * (unlike.max() - floor)).astype(np.uint8)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask)
    boxes = [Box(float(left + x), float(top + y), float(w), float(h)) for x, y, w, h, _ in stats[1:]]
    distances = np.array([math.dist(box.centre, blob.centre) for box in boxes])
    return boxes[np.argmax(stats[1:, 4] * np.exp(-((distances / reach) ** 2)))] if boxes else None
