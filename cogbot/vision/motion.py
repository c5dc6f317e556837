"""Finds the most coherent moving thing, also while the camera turns."""

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import View
from cogbot.vision.background import difference, landmarks, overlay
from cogbot.vision.frame import LEAST_INTERVAL, Frame
from cogbot.vision.patch import Pixels, Singles, shrunken, size_of

_WIDTH = 320  # [px], at most, of the images compared
_BRIEF, _PATIENT = 0.06, 0.25  # [s] between them, for quick things and for slow ones
_CONFIRMATIONS = 3  # frames running in which a thing must move alike
_SMALLEST = 20  # [px^2] of change
_CONTRAST = 8  # grey levels, beyond the noise
_FARTHEST = 40  # [px] between the images compared
_CLEAR = 2.5  # [px] of motion, enough to outline a thing by
_COHERENCE = 0.4  # share of a change that one shift must explain
_HALO = 2.0  # [px] that smoothing adds to a thing's sides
_MOST = 4  # things examined in a frame
_GAP = np.ones((9, 9), np.uint8)  # that is bridged within a thing


class _Still(NamedTuple):
    stamp: float
    image: Pixels
    grey: Pixels
    view: View


class _Mover(NamedTuple):
    box: Box  # [px] in the small image
    shift: Floats  # [px] against the background, since the earlier frame
    weight: float
    streak: int = 1  # frames


class MotionFinder:
    """Lays two earlier frames over the newest, and looks for what differs from both and has moved as one.

    The views give the first guess at the overlay, and the background's own corners correct it. So a view
    that is a little wrong, or a camera that moves unannounced, does not make the background a target.
    """

    def __init__(self) -> None:
        self.candidates: list[Box] = []  # all that the last frame confirmed, the most coherent first
        self._stills: deque[_Still] = deque(maxlen=40)
        self._movers: list[_Mover] = []
        self._baseline = _BRIEF

    def update(self, stamp: float, image: Image, view: View | None = None) -> Box | None:
        frame = Frame.checked(stamp, image, view)
        if self._stills and 0 < stamp - self._stills[-1].stamp < LEAST_INTERVAL:
            return None
        shrink = max(1.0, max(frame.image.shape) / _WIDTH)
        now = _shrunk(frame, shrink)
        if self._stills and (self._stills[-1].grey.shape != now.grey.shape or self._stills[-1].stamp > stamp):
            self._stills.clear()
        earlier = self._earlier(stamp, self._baseline) or self._earlier(stamp, _BRIEF)
        self._stills.append(now)
        movers = _movers(now, *earlier, shrink) if earlier else []
        self._movers = [
            mover._replace(
                streak=1 + max((old.streak for old in self._movers if _same(old, mover)), default=0)
            )
            for mover in sorted(movers, key=lambda mover: -mover.weight)
        ]
        clear = bool(movers) and math.hypot(*self._movers[0].shift) >= _CLEAR
        if not movers:
            self._baseline = _BRIEF + _PATIENT - self._baseline
        elif not clear:
            self._baseline = _PATIENT
        confirmed = [mover for mover in self._movers if mover.streak >= _CONFIRMATIONS]
        self.candidates = [Box(*(shrink * value for value in mover.box)) for mover in confirmed]
        if not confirmed or self._movers[0].streak < _CONFIRMATIONS:
            return None
        # A slow thing is worth waiting for, until more of it has changed.
        return self.candidates[0] if clear or stamp - self._stills[0].stamp > 2.4 * _PATIENT else None

    def _earlier(self, stamp: float, baseline: float) -> tuple[_Still, _Still] | None:
        found: list[_Still] = []
        for still in reversed(self._stills):
            if still.stamp <= (found[-1].stamp if found else stamp) - baseline:
                found.append(still)
        return (found[0], found[1]) if len(found) > 1 else None


def _shrunk(frame: Frame, shrink: float) -> _Still:
    width, height = (max(1, round(side / shrink)) for side in size_of(frame.image))
    small = cv2.GaussianBlur(shrunken(frame.image, (width, height)), (3, 3), 0)
    small = small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)
    return _Still(frame.stamp, small, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), frame.view)


def _same(old: _Mover, new: _Mover) -> bool:
    near = math.dist(old.box.centre, new.box.centre) < max(*old.box[2:], *new.box[2:])
    return near and float(old.shift @ new.shift) > 0.5 * math.hypot(*old.shift) * math.hypot(*new.shift)


def _laid_over(now: _Still, then: _Still, homography: np.ndarray) -> Pixels:
    """The earlier image, as bright as the newer. What it does not cover keeps the newer pixels."""
    size, flags = size_of(now.image), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    laid = cv2.warpPerspective(then.image, homography, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    covered = cv2.warpPerspective(np.full_like(then.grey, 255), homography, size, flags=flags) == 255
    ratios = ((now.image[::8, ::8] + 1.0) / (laid[::8, ::8] + 1.0))[covered[::8, ::8]]
    laid = cv2.convertScaleAbs(laid, alpha=float(np.median(ratios)) if ratios.size else 1.0)
    return cv2.copyTo(laid, covered.view(np.uint8), now.image.copy())


def _regions(changed: Pixels) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's label, and each label's x, y, w, h."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.morphologyEx(changed, cv2.MORPH_CLOSE, _GAP))
    return labels, stats[:, :4]


def _burnt_in(now: _Still, then: _Still, changed: Pixels, homography: np.ndarray, shrink: float) -> Pixels:
    """Where something stayed put in the image while the head turned, like a clock; and where that is laid."""
    middle = shrink * np.array(size_of(now.grey)) / 2
    if math.dist(then.view.pixel(now.view.bearing(middle)), middle) < shrink:
        return np.zeros_like(changed)
    sharp = cv2.morphologyEx(now.grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 5 * _CONTRAST
    pinned = (changed & sharp & (cv2.absdiff(now.grey, then.grey) < _CONTRAST / 2)).astype(np.float32)
    dense = (cv2.blur(pinned, (15, 9)) > 0.15).view(np.uint8)
    area: Pixels = cv2.dilate(dense, np.ones((15, 31), np.uint8))
    return area + cv2.warpPerspective(area, homography, size_of(area), flags=cv2.WARP_INVERSE_MAP) > 0


def _movers(now: _Still, recent: _Still, older: _Still, shrink: float) -> list[_Mover]:
    corners = landmarks(now.grey)
    homographies = [
        overlay(now.grey, then.grey, now.view, then.view, shrink, corners) for then in (recent, older)
    ]
    laid, laid_older = _laid_over(now, recent, homographies[0]), _laid_over(now, older, homographies[1])
    change = difference(now.image, laid)
    threshold = _CONTRAST + 2 * np.percentile(change[::4, ::4], 75)
    # One comparison also marks where a thing was; only where it is differs from both.
    arrived = (np.minimum(change, difference(now.image, laid_older)) > threshold).view(np.uint8)
    swept_labels, swept_boxes = _regions(
        (np.maximum(change, difference(laid, now.image)) > threshold).view(np.uint8)
    )
    burnt_in = _burnt_in(now, recent, change > threshold, homographies[0], shrink)
    arrived[np.isin(swept_labels, np.unique(swept_labels[burnt_in])) & (swept_labels > 0)] = 0
    labels, boxes = _regions(arrived)
    masses = np.bincount(labels[arrived > 0], minlength=len(boxes))
    masses[(masses < _SMALLEST) | (boxes[:, 2] * boxes[:, 3] > change.size / 2)] = 0
    if not masses.any():
        return []

    movers = []
    for label in np.argsort(-masses)[: min(_MOST, np.count_nonzero(masses))]:
        own = (labels == label) & (arrived > 0)
        box = Box(*boxes[label].tolist())
        shift, coherence = _shift(now.image, laid, own.view(np.uint8), box)
        centre = shrink * np.array(box.centre)
        turn = (centre - recent.view.pixel(now.view.bearing(centre))) / shrink
        # What undoes the head's own turn is fixed to the camera, like a burnt-in clock.
        fixed = math.hypot(*(shift + turn)) < 0.5 * math.hypot(*turn)
        if coherence > _COHERENCE and not fixed:
            swept = Box(*swept_boxes[np.bincount(swept_labels[own]).argmax()].tolist())
            outline = _outline(box, swept, shift)
            tight = Box.around(outline.centre, np.maximum(np.subtract(outline[2:], _HALO), _HALO))
            movers.append(_Mover(tight, shift, masses[label] * coherence))
    return movers


def _shift(image: Pixels, laid: Pixels, own: Pixels, box: Box) -> tuple[Floats, float]:
    """How far the pixels `own` have come [px], and the share of their change that this explains."""
    x, y, w, h = (int(value) for value in box)
    area = np.s_[max(0, y - 2) : y + h + 2, max(0, x - 2) : x + w + 2]
    height, width = image[area].shape[:2]
    padded = cv2.copyMakeBorder(laid, _FARTHEST, _FARTHEST, _FARTHEST, _FARTHEST, cv2.BORDER_REPLICATE)
    around = padded[area[0].start :, area[1].start :][: height + 2 * _FARTHEST, : width + 2 * _FARTHEST]
    mask = cv2.dilate(own[area], np.ones((3, 3), np.uint8))
    misses: Singles = cv2.matchTemplate(around, image[area], cv2.TM_SQDIFF, mask=mask)
    misses = misses / max(misses[_FARTHEST, _FARTHEST], 1.0)
    # Of shifts that fit alike, as on a plain thing, the shortest is meant.
    lengths = np.hypot(*np.indices(misses.shape) - _FARTHEST)
    row, column = np.unravel_index((misses + 0.002 * lengths).argmin(), misses.shape)
    return _FARTHEST - np.array([column, row], float), 1 - float(misses[row, column])


def _outline(arrived: Box, swept: Box, shift: Floats) -> Box:
    """A thing fills what it swept, less its shift; unless it leapt clear of where it was."""
    corner, size = np.array(swept[:2], float), np.array(swept[2:], float) - np.abs(shift)
    whole = Box(*(corner + np.maximum(shift, 0)).tolist(), *size.tolist())
    return (
        whole
        if (size >= np.maximum(0.9 * (arrived[2:] - np.abs(shift)), 6)).all()
        and size.prod() < 6 * max(arrived[2:]) ** 2
        else arrived
    )
