"""Finds what has come into the picture, or moves in it, against a memory of the scenery."""

import math

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box
from cogbot.vision.background import difference, landmarks
from cogbot.vision.patch import Pixels, Singles, size_of

_CONTRAST = 12  # grey levels
_SMALLEST = 14  # [px^2]
_PATIENCE = 15.0  # [s] after which a change that stays is scenery; a tenth of it while the camera moves
_STILL, _FASTEST = 0.15, 6.0  # [px] a frame, of the scenery; any faster and blur hides the changes
_SETTLING = 3.0  # [s] after moving, for which the camera may still creep too slowly to measure
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Changes:
    """The scenery is kept in the newest frame's pixels. The picture itself shows how the camera moved."""

    def __init__(self, image: Pixels) -> None:
        self.shift: Floats = np.eye(3)  # the homography from the frame before to the newest
        self.camera_moved = False
        self.still_for = math.inf  # [s]
        self._start(image)

    def _start(self, image: Pixels) -> None:
        self._grey: Pixels = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        self._scenery: Singles = image.astype(np.float32)
        self._ages: Singles = np.zeros(image.shape[:2], np.float32)  # [s] for which each pixel has differed

    @property
    def scenery(self) -> Pixels:
        return cv2.convertScaleAbs(self._scenery)

    def update(self, interval: float, image: Pixels, travelling: bool) -> list[Box]:
        """The changed things, largest first. `interval` [s] has passed since the last frame.

        While the base is `travelling`, near things slide over far ones, and nothing counts as a change.
        """
        followed = self._follow_camera(image)
        self.still_for = 0.0 if self.camera_moved or travelling else self.still_for + interval
        unsteady = self.still_for < _SETTLING
        if travelling or not followed:
            self._start(image)
            return []
        sample = np.s_[::6, ::6]
        relighting = np.median((image[sample] + 4.0) / (self._scenery[sample] + 4), axis=(0, 1))
        self._scenery *= relighting.astype(np.float32)
        scenery = self.scenery
        gaps = difference(image, scenery) if unsteady else _brightest(cv2.absdiff(image, scenery))
        floor = _CONTRAST * (1 + unsteady) + 2 * float(np.median(gaps[sample]))
        changed = (gaps > floor).astype(np.uint8)
        if changed.mean() > 0.5:  # a cut, or a covered lens
            self._start(image)
            return []
        joined = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
        outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        rates = np.full(changed.shape, 1.0 if self.camera_moved else min(1.0, interval), np.float32)
        covered, boxes = np.zeros_like(changed), []
        edges = [
            _brightest(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, _NEIGHBOURS)) for each in (image, scenery)
        ]
        for outline in sorted(outlines, key=len, reverse=True)[:8]:
            x, y, w, h = cv2.boundingRect(outline)
            inside = np.s_[y : y + h, x : x + w]
            count = changed[inside].sum()
            if count < max(_SMALLEST, (0.4 if unsteady else 0.15) * w * h) or min(w, h) < 4:
                continue
            # Where something has left, the outline is an edge of the remembered scenery and not of the frame.
            columns, rows = outline[:, 0].astype(int).T
            now, before = (each[rows, columns].mean() for each in edges)
            around = np.s_[max(0, y - 2) : y + h + 2, max(0, x - 2) : x + w + 2]
            stale = self._ages[inside][changed[inside] > 0].mean() > _PATIENCE
            if now < 0.8 * before or stale or _relit(image[around], scenery[around]):
                rates[around] = 1
            else:
                cv2.drawContours(covered, [cv2.convexHull(outline)], 0, (1,), cv2.FILLED)
                boxes.append(Box(x, y, w, h))
        rates[cv2.dilate(covered, _NEIGHBOURS) > 0] = 0
        self._scenery += rates[..., None] * (image - self._scenery)
        self._ages = (self._ages + np.float32(interval * (10 if self.camera_moved else 1))) * covered
        return boxes

    def _follow_camera(self, image: Pixels) -> bool:
        """False if the scenery cannot be laid over this frame to within a pixel."""
        grey, size = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), size_of(image)
        shift, moved, exact = _register(self._grey, grey)
        self.camera_moved = moved > _STILL
        self.shift, self._grey = shift if self.camera_moved else np.eye(3), grey
        if self.camera_moved:
            # What has just come into view is taken as scenery.
            self._scenery = cv2.warpPerspective(
                self._scenery, shift, size, image.astype(np.float32), borderMode=cv2.BORDER_TRANSPARENT
            )
            self._ages = cv2.warpPerspective(self._ages, shift, size, flags=cv2.INTER_NEAREST)
        return not self.camera_moved or (exact and moved < _FASTEST)


def _register(before: Pixels, now: Pixels) -> tuple[Floats, float, bool]:
    """The scenery's homography, how far [px] it moves the scenery, and whether it holds all over."""
    corners, size = landmarks(before), size_of(now)
    if len(corners) < 12:
        return np.eye(3), 0.0, True
    # A step in exposure would otherwise read as motion.
    now = cv2.convertScaleAbs(now, alpha=(np.median(before[::4, ::4]) + 1) / (np.median(now[::4, ::4]) + 1))
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        before, now, corners, corners.copy(), winSize=(9, 9), maxLevel=3
    )
    starts, ends = corners[:, 0], ends[:, 0]
    moves = np.linalg.norm(ends - starts, axis=1)
    # Sensor noise makes corners on a blank wall, and a lone thing before it is not the scenery.
    sharp = (
        cv2.morphologyEx(before, cv2.MORPH_GRADIENT, _NEIGHBOURS)[tuple(starts[:, ::-1].astype(int).T)] > 9
    )
    if sharp.sum() < 12 or np.ptp(starts[sharp, 0]) < 0.5 * size[0] or np.mean(moves[sharp] < _STILL) > 0.4:
        return np.eye(3), 0.0, True
    usable = sharp & (found.ravel() > 0)
    if usable.sum() >= 10:
        shift, agree = cv2.findHomography(starts[usable], ends[usable], cv2.RANSAC, 0.5, maxIters=100)
        inliers = starts[usable][agree.ravel() > 0] if shift is not None else starts[:0]
        if len(inliers) > max(9, 0.5 * sharp.sum()) and (np.ptp(inliers, axis=0) > np.divide(size, 2)).all():
            return np.asarray(shift, float), float(np.median(moves[usable])), True
    slide = np.eye(3)
    slide[:2, 2] = np.median((ends - starts)[sharp], axis=0)
    return slide, float(np.median(moves[sharp])), False


def _relit(now: Pixels, before: Pixels) -> bool:
    """Whether the same pattern is there in another light."""
    textured = cv2.meanStdDev(before)[1].max() > 4
    return bool(textured and cv2.matchTemplate(now, before, cv2.TM_CCOEFF_NORMED)[0, 0] > 0.9)


def _brightest(image: Pixels) -> Pixels:
    blue, green, red = cv2.split(image)
    return cv2.max(cv2.max(blue, green), red)
