"""Which colours belong to the target. This holds while it bends, spins or blurs."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.patch import Singles

_BITS = 4  # a channel
_BINS = 1 << 3 * _BITS
_SURROUND = 2.2  # target sizes across


def _bins(patch: Image) -> np.ndarray:
    levels = (patch >> 8 - _BITS).astype(np.uint16)
    return (levels[..., 0] << 2 * _BITS | levels[..., 1] << _BITS | levels[..., 2]).astype(np.intp)


class ColourModel:
    """Histograms of the target and of its surround, and from them the chance that a pixel is the target's."""

    def __init__(self, target: Floats) -> None:
        """`target` is its size in the patches to come [px]."""
        self._target = target
        self._histograms = np.zeros((2, _BINS))
        self._chance = np.zeros(_BINS, np.float32)

    def respond(self, patch: Image) -> Singles:
        """The mean chance in a box round each pixel."""
        width, height = (2 * round(0.4 * side) + 1 for side in self._target)
        return np.asarray(cv2.blur(self._chance.take(_bins(patch)), (width, height)), np.float32)

    def add(self, patch: Image, centre: Floats, rate: float) -> None:
        """`centre` [px] is the target's, from the patch's."""
        ys, xs = (np.arange(count) - (count - 1) / 2 for count in patch.shape[:2])
        xs, ys = 2 * (xs - centre[0]) / self._target[0], 2 * (ys - centre[1]) / self._target[1]
        columns, rows = np.abs(xs) < _SURROUND, np.abs(ys) < _SURROUND
        xs, ys, bins = xs[columns], ys[rows, None], _bins(patch[rows][:, columns]).ravel()
        inside, outside = np.maximum(1 - xs**2 - ys**2, 0), (np.abs(xs) > 1) | (np.abs(ys) > 1)
        for histogram, weights in zip(self._histograms, (inside, outside), strict=True):
            histogram += rate * (
                np.bincount(bins, weights.ravel(), _BINS) / max(weights.sum(), 1) - histogram
            )
        target, surround = self._histograms
        self._chance = (target / (target + surround + 1e-4)).astype(np.float32)
