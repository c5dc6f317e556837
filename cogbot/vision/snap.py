"""Fits a rough box to the outline of the thing in it, where colour shows that outline clearly."""

from typing import Any

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box

_SIDE = 80  # [px], at most, of the patch that is cut
_REACH = 1.0  # of the box's longer side, from its centre to the patch's edge
_MARGIN = 0.8  # of that side, beyond which all is background
_ROUNDS = 3
_SOLID = 0.7  # share of its box that the thing fills; a disc has 0.79
_SAME = 0.5  # overlap with the rough box
_SMALLEST = 8  # [px]


def snapped(image: Image, rough: Box) -> Box:
    """By GrabCut. `rough` itself, unless that finds one solid region of about its size."""
    side, (middle_x, middle_y) = max(rough.w, rough.h), rough.centre
    left, top = max(0, round(middle_x - _REACH * side)), max(0, round(middle_y - _REACH * side))
    patch: Any = image[top : round(middle_y + _REACH * side), left : round(middle_x + _REACH * side)]
    if image.ndim < 3 or min(rough.w, rough.h, *patch.shape[:2]) < _SMALLEST:
        return rough
    step = max(1.0, max(patch.shape) / _SIDE)
    patch = cv2.resize(patch, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    rows, columns = step * (np.indices(patch.shape[:2]) + 0.5)
    across, down = columns + left - middle_x, rows + top - middle_y
    mask = np.full(patch.shape[:2], cv2.GC_PR_BGD, np.uint8)
    mask[np.hypot(across / rough.w, down / rough.h) < 0.45] = cv2.GC_PR_FGD
    mask[np.maximum(abs(across), abs(down)) > _MARGIN * side] = cv2.GC_BGD
    if min((mask == cv2.GC_PR_FGD).sum(), (mask != cv2.GC_PR_FGD).sum()) < _SMALLEST:
        return rough
    cv2.setRNGSeed(0)  # its first clusters are drawn from this thread's generator, and a run must replay
    cv2.grabCut(
        patch, mask, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), _ROUNDS, cv2.GC_INIT_WITH_MASK
    )
    thing = cv2.morphologyEx(
        (mask == cv2.GC_PR_FGD).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
    )
    count, _, stats, _ = cv2.connectedComponentsWithStats(thing)
    if count < 2:
        return rough
    x, y, w, h, area = stats[1 + stats[1:, 4].argmax()].tolist()
    outline = Box(left + step * x, top + step * y, step * w, step * h)
    return outline if area > _SOLID * w * h and outline.overlap(rough) > _SAME else rough
