"""A feature of the room as a protractor, and a virtual target that is tied to it."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import HeadView

_WIDTH = 320  # [px] of the shrunken image
_PATCH = 45  # [px]
_REACH = 70  # [px] that it may move between frames
_LEAST_MATCH = 0.6
_TARGET_SHARE = 0.11  # of the image's width
_PATTERN = np.random.default_rng(3).integers(0, 2, (5, 5, 3)).astype(np.uint8) * 255


class Landmark:
    """The most textured patch near the middle of `image`, matched against its first look so as not to drift.

    `view` is the camera's own, with a heading of zero. Nothing here uses an encoder, a goal or a delay.
    """

    def __init__(self, image: Image, view: HeadView) -> None:
        self._view, self._scale = view, max(image.shape[:2]) / _WIDTH
        grey = self._shrunk(image)
        texture = cv2.blur(cv2.cornerMinEigenVal(grey, 5), (_PATCH, _PATCH))
        size = np.array(grey.shape[::-1])
        low, high = np.round(0.4 * size).astype(int), np.round(0.6 * size).astype(int)
        best = cv2.minMaxLoc(texture[low[1] : high[1], low[0] : high[0]])[3]
        left, top = self._corner = np.clip(low + best - _PATCH // 2, 0, size - _PATCH)
        self._patch = grey[top : top + _PATCH, left : left + _PATCH]
        self._first = self._bearing(self._corner.astype(float))

    def heading(self, image: Image) -> Floats | None:
        """(pan, tilt) [rad] by which the camera has turned since the first image; None if it cannot tell."""
        grey = self._shrunk(image)
        (left, top), (right, bottom) = np.maximum(0, self._corner - _REACH), self._corner + _PATCH + _REACH
        scores = cv2.matchTemplate(grey[top:bottom, left:right], self._patch, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(scores)
        if best < _LEAST_MATCH or not (0 < x < scores.shape[1] - 1 and 0 < y < scores.shape[0] - 1):
            return None
        self._corner = np.array([left + x, top + y])
        fraction = _peak(*scores[y, x - 1 : x + 2]), _peak(*scores[y - 1 : y + 2, x])
        return self._first - self._bearing(self._corner + fraction)

    def with_target(self, image: Image, bearing: Floats) -> tuple[Image, Box]:
        """A copy of `image` with a patterned square at `bearing` from the optical axis, and its box."""
        side = round(_TARGET_SHARE * max(image.shape[:2]))
        box = Box.around(self._view.pixel(bearing), (side, side))
        pattern = _PATTERN if image.ndim == 3 else cv2.cvtColor(_PATTERN, cv2.COLOR_BGR2GRAY)
        drawn = image.copy()
        cv2.warpAffine(
            cv2.resize(pattern, (side, side), interpolation=cv2.INTER_NEAREST),
            np.array([[1.0, 0.0, box.x], [0.0, 1.0, box.y]]),
            (image.shape[1], image.shape[0]),
            drawn,
            borderMode=cv2.BORDER_TRANSPARENT,
        )
        return drawn, box

    def _shrunk(self, image: Image) -> Image:
        small = cv2.resize(image, None, fx=1 / self._scale, fy=1 / self._scale, interpolation=cv2.INTER_AREA)
        grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
        return np.asarray(cv2.GaussianBlur(grey, (5, 5), 1.0), np.uint8)

    def _bearing(self, corner: Floats) -> Floats:
        return self._view.bearing((corner + _PATCH / 2) * self._scale)


def _peak(before: float, at: float, after: float) -> float:
    """Of the parabola through three scores, from the middle one."""
    return float((after - before) / (2 * max(2 * at - before - after, 1e-9)))
