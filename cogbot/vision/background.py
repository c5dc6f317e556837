"""Lays one frame's background over another's."""

import cv2
import numpy as np

from cogbot.geometry.view import View
from cogbot.vision.patch import Pixels, Singles, size_of

_FEWEST = 12  # corners
_GRID = np.array([(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)])
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def landmarks(grey: Pixels) -> Singles:
    """(n, 1, 2) corners, spread out so that one richly textured thing cannot outvote the background."""
    corners = cv2.goodFeaturesToTrack(grey, 150, 0.003, max(grey.shape) / 20)
    return np.zeros((0, 1, 2), np.float32) if corners is None else corners


def overlay(
    grey_now: Pixels,
    grey_then: Pixels,
    view_now: View,
    view_then: View,
    shrink: float,
    corners: Singles | None = None,
) -> np.ndarray:
    """The homography from the background's pixels now to its pixels then, as OpenCV's warps count them.

    The images are `shrink` times smaller than those of the views. The views give a guess, and the motion of
    `corners` (the `landmarks` of `grey_now`) corrects it, if those that agree span the image.
    """
    size = np.array(size_of(grey_now))
    moved = view_then.pixel(view_now.bearing((_GRID * size + 0.5) * shrink)) / shrink - 0.5
    guess, _ = cv2.findHomography(_GRID * size, moved)
    if guess is None:
        return np.eye(3)
    corners = landmarks(grey_now) if corners is None else corners
    if len(corners) < _FEWEST:
        return guess
    start = cv2.perspectiveTransform(corners, guess)
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        grey_now, grey_then, corners, start, winSize=(13, 13), flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    good = found.ravel() > 0
    if good.sum() < _FEWEST:
        return guess
    fitted, agree = cv2.findHomography(corners[good], ends[good], cv2.RANSAC, 0.7, maxIters=200)
    if fitted is None or agree.sum() < _FEWEST:
        return guess
    span = np.ptp(corners[good][agree.ravel() > 0, 0], axis=0) / size
    return fitted if span.max() > 0.6 and span.min() > 0.25 else guess


def difference(first: Pixels, second: Pixels) -> Pixels:
    """How far each pixel of `first` is outside the range of its neighbours in `second`; both are BGR."""
    above = cv2.subtract(first, cv2.dilate(second, _NEIGHBOURS))
    below = cv2.subtract(cv2.erode(second, _NEIGHBOURS), first)
    blue, green, red = cv2.split(cv2.max(above, below))
    return cv2.max(cv2.max(blue, green), red)
