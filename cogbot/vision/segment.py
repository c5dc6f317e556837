"""The extent of the thing at a point."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision.patch import Pose, checked_image, cut, size_of

_SIDE = 96  # [px], of the patch that is examined
_SPAN = 0.7  # its side, as a share of the image's shorter one
_HALF_SIDES = np.array([3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 19, 22, 26, 30])
_CLUSTERS = 12


def box_at(image: Image, point: tuple[float, float]) -> Box:
    """The box round `point` whose colours differ most from those just outside it."""
    image = checked_image(image)
    Box.checked((*point, 0, 0), size_of(image))
    span = _SPAN * min(image.shape[:2])
    patch = cut(image, Pose.of(Box.around(point, (span, span))), np.full(2, float(_SIDE)), (_SIDE, _SIDE))
    # Split the colours at the mean of their widest axis, again and again: a palette without chance.
    pixels = cv2.cvtColor(patch, cv2.COLOR_BGR2Lab).reshape(-1, 3) * np.array([0.5, 1, 1])
    groups = [np.arange(len(pixels))]
    for _ in range(_CLUSTERS - 1):
        scatter = np.array([pixels[group].var(axis=0) * len(group) ** 0.5 for group in groups])
        index, axis = np.unravel_index(scatter.argmax(), scatter.shape)
        if scatter.max() < 1:
            break
        group = groups.pop(index)
        upper = pixels[group, axis] > pixels[group, axis].mean()
        groups += [group[upper], group[~upper]]
    members = np.zeros((len(pixels), len(groups)))
    for colour, group in enumerate(groups):
        members[group, colour] = 1
    sums = np.pad(members.reshape(_SIDE, _SIDE, -1).cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0), (0, 0)))

    shifts = np.linspace(-0.6, 0.6, 7)
    half_w, half_h, dx, dy = (grid.ravel() for grid in np.meshgrid(_HALF_SIDES, _HALF_SIDES, shifts, shifts))
    x, y = _SIDE // 2 + np.round(dx * half_w), _SIDE // 2 + np.round(dy * half_h)

    def histograms(margin: np.ndarray | int) -> np.ndarray:
        sides = (x - half_w - margin, x + half_w + margin, y - half_h - margin, y + half_h + margin)
        left, right, top, bottom = (np.clip(side, 0, _SIDE).astype(int) for side in sides)
        return sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]

    inner = histograms(0)
    ring = histograms(np.ceil(0.4 * np.sqrt(half_w * half_h))) - inner
    inner, ring = inner / inner.sum(axis=1, keepdims=True), ring / ring.sum(axis=1, keepdims=True)
    difference = ((inner - ring) ** 2 / (inner + ring + 1e-9)).sum(axis=1) + 0.02
    # Of equals, prefer a centred, compact box, and the whole thing to one of its markings.
    prior = (
        -0.3 * (dx**2 + dy**2)
        - 0.15 * np.log(half_w / half_h) ** 2
        - 0.3 * np.log(half_w * half_h / 200) ** 2 / 4
    )
    best = (np.log(difference) + prior).argmax()
    step = span / _SIDE
    centre = np.array(point) + step * (np.array([x[best], y[best]]) - _SIDE // 2)
    return Box.around(centre, (2 * step * half_w[best], 2 * step * half_h[best]))
