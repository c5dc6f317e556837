"""From a map of motion to the box of one moving thing."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import View
from cogbot.vision.cortex.network import SIDES
from cogbot.vision.cortex.steady import Steadier, Window
from cogbot.vision.cortex.v1 import Singles

CELL = 4  # [px] of a window, to one place in the cortex
_BORDER = 3  # [cells] in which motion is not believed
_OUTLINE = 0.18  # share of a thing's strongest change that counts as part of it
_CONFIRMATIONS = 3  # frames running in which a thing must stand out


class Find(NamedTuple):
    stamp: float  # of an earlier frame: motion is measured on both sides of it
    box: Box  # in that frame


class SteadiedFinder(ABC):
    """Cancels the camera's turning, and reports the strongest blob of `evidence` once it has lasted."""

    def __init__(self, frames: int) -> None:
        self._steadier = Steadier(frames)
        self._box, self._streak = Box(0, 0, 0, 0), 0

    @abstractmethod
    def evidence(self, window: Window) -> Singles:
        """Of motion in each CELL of the middle frame; above 1 is enough."""

    def forget(self) -> None:
        """The next frame does not follow on from the last."""
        self._steadier.forget()

    def update(self, stamp: float, image: Image, view: View | None = None) -> Find | None:
        window = self._steadier.add(stamp, image, view)
        box = _strongest_blob(self.evidence(window)) if window else None
        if window is None or box is None:
            self._streak = 0
            return None
        same = np.hypot(*(np.subtract(box.centre, self._box.centre) - window.slide)) < max(box.w, box.h)
        self._box, self._streak = box, 1 + self._streak * bool(same and not window.fresh)
        box = _tightened(box, window) if self._streak >= _CONFIRMATIONS else None
        return None if box is None else Find(window.stamp, self._steadier.to_frame(box))


def to_cells(picture: Singles) -> Singles:
    size = [max(SIDES[0], round(side / CELL)) for side in picture.shape[1::-1]]
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.float32)


def _strongest_blob(evidence: Singles) -> Box | None:
    """[px] of the window."""
    inside = evidence[_BORDER:-_BORDER, _BORDER:-_BORDER]
    _, peak, _, (x, y) = cv2.minMaxLoc(inside)
    if peak <= 1:
        return None
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((evidence > peak / 2).astype(np.uint8))
    box = boxes[labels[y + _BORDER, x + _BORDER], :4]
    return Box(*(float(CELL * value) for value in box)) if box[2] * box[3] < evidence.size / 2 else None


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
