"""Where to look for a target that is not where it should be."""

import math

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.frame import Frame
from cogbot.vision.patch import Pixels, Pose, cut, size_of

_FEWEST, _MOST = 3, 6  # windows a frame
_FRAMES_A_SWEEP = 5  # where that many windows allow
_OVERLAP = 0.9  # the share of a window's reach that is counted on
_THUMBNAIL = 9.0  # [px], the target's mean side in a glance
_GLANCE_AREA = 160_000  # [px^2], at most
_GLANCE_EVERY = 4  # frames


class Sweep:
    """Covers the frame with windows over several frames, near the prediction first and most often.

    It remembers its looks as bearings, so what a turning head brings into view counts as unsearched.
    Where the target is so small that a sweep is slow, a coarse match of the whole frame points the way.
    """

    def __init__(self) -> None:
        self._looks = np.zeros((0, 2))  # bearings, oldest first
        self._frames = 0

    def next(self, frame: Frame, expected: Pose, reach: Floats, seen: tuple[Image, Pose]) -> Floats:
        """The centres [px] of this frame's windows.

        Each sees `reach` target sizes to either side. `seen` is the target in an earlier image.
        """
        size, span = np.array(size_of(frame.image)), np.abs(expected.axes) @ reach
        across, down = np.minimum(np.ceil(size / (2 * _OVERLAP * span)), 64).astype(int)
        xs, ys = (np.arange(across) + 0.5) / across, (np.arange(down) + 0.5) / down
        tiles = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2) * size
        count = min(max(math.ceil(len(tiles) / _FRAMES_A_SWEEP), _FEWEST), _MOST)
        self._frames += 1
        if len(tiles) > 8 * _MOST and self._frames % _GLANCE_EVERY == 2:
            return _glance(frame.image, expected, seen)

        memory = 3 * len(tiles)
        ages = np.full(len(tiles), memory + 1)
        if len(self._looks):
            column, row = np.floor(frame.view.pixel(self._looks) / size * (across, down)).astype(int).T
            inside = (column >= 0) & (column < across) & (row >= 0) & (row < down)
            np.minimum.at(ages, (row * across + column)[inside], np.arange(len(row), 0, -1)[inside])
        distances = np.linalg.norm((tiles - expected.centre) / span, axis=1)
        chosen = tiles[np.argsort(-ages * (1 + 2 / (1 + distances)))[:count]]
        self._looks = np.concatenate([self._looks, frame.view.bearing(chosen)])[-memory:]
        return chosen


def _glance(image: Image, expected: Pose, seen: tuple[Image, Pose]) -> Floats:
    """The pixels where a thumbnail of the target fits a shrunken frame best."""
    width, height = size_of(image)
    shrink = max(math.sqrt(expected.size.prod()) / _THUMBNAIL, math.sqrt(width * height / _GLANCE_AREA))
    columns, rows = (2 + math.ceil(1.2 * side / shrink) for side in expected.box[2:])
    if columns > width / shrink or rows > height / shrink:
        return np.zeros((0, 2))
    whole = Pose(np.array([width, height]) / 2, shrink * np.eye(2))
    small = cut(image, whole, np.ones(2), (int(width / shrink), int(height / shrink)))
    # The earlier image's pixels that now lie along the frame's axes.
    turned = Pose(seen[1].centre, seen[1].axes @ np.linalg.inv(expected.axes) * shrink)
    fits: Pixels = cv2.matchTemplate(
        small, cut(seen[0], turned, np.ones(2), (columns, rows)), cv2.TM_CCOEFF_NORMED
    )
    corners = []
    for _ in range(_FEWEST):
        corners.append(cv2.minMaxLoc(fits)[3])
        cv2.circle(fits, corners[-1], max(columns, rows), -1, cv2.FILLED)
    return whole.centre + shrink * (np.array(corners) + (np.array([columns, rows]) - size_of(small)) / 2)
