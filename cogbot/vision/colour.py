"""Which colours belong to the target. This holds while it bends, spins or blurs."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.vision.patch import Pixels, Singles

_LEVELS = 16  # of lightness, and of each of two chromaticities
_BINS = _LEVELS**3
_SURROUND = 2.2  # target sizes across
_SOFTNESS = 0.6  # [levels]
_SHADING = 0.15  # of the range of lightness


def _bin_table() -> np.ndarray:
    """From a colour's top five bits of red, green and blue."""
    red, green, blue = np.indices((32, 32, 32)).reshape(3, -1) * 8 + 4
    light = (blue + green + red) / 3
    # The offset keeps the noise of dark pixels from looking colourful; the root spreads out pale ones.
    tints = np.array([red - green, blue - (red + green) / 2]) / (light + 40)
    shares = np.array([light / 256, *(0.5 + 0.5 * tints / np.sqrt(0.15 + tints**2))])
    return np.ravel_multi_index((shares * _LEVELS).astype(int), (_LEVELS,) * 3).astype(np.uint16)


_BIN_OF = _bin_table()


def colour_bins(patch: Pixels) -> np.ndarray:
    return _BIN_OF.take(cv2.cvtColor(patch, cv2.COLOR_BGR2BGR555).view(np.uint16)[..., 0])


class SoftHistogram:
    """With hard bins, a plain colour would jump to another at the least change of light.

    Shading changes a colour's lightness and leaves its tint, so lightness counts for less in vivid colours.
    """

    def __init__(self, levels: int, softness: float) -> None:
        """`levels` along each axis, and `softness` in those levels."""
        distances = (np.arange(levels)[:, None] + 0.5) - (np.arange(_LEVELS) + 0.5) * levels / _LEVELS
        kernels = [np.exp(-0.5 * (distances / width) ** 2) + 1e-9 for width in (softness, _SHADING * levels)]
        self._narrow, self._wide = ((kernel / kernel.sum(axis=0)).astype(np.float32) for kernel in kernels)
        tint = np.arange(_LEVELS) - _LEVELS / 2
        self._vividness = np.clip((np.hypot(tint, tint[:, None]) - 1.5) / 3, 0, 1).ravel().astype(np.float32)

    def __call__(self, bins: np.ndarray, weights: Singles) -> Singles:
        """Sums to 1."""
        counts = np.bincount(bins.ravel(), weights.ravel(), _BINS).astype(np.float32).reshape(_LEVELS, -1)
        vivid = counts * self._vividness
        shaded = (self._narrow @ (counts - vivid) + self._wide @ vivid).reshape(-1, _LEVELS, _LEVELS)
        softened = (self._narrow @ shaded @ self._narrow.T).ravel()
        return softened / (softened.sum() + np.float32(1e-6))


class ColourModel:
    """Histograms of the target and of its surround, and from them the chance that a pixel is the target's."""

    def __init__(self, target: Floats) -> None:
        """`target` is its size in the patches to come [px]."""
        self._target = target
        self._histograms = np.zeros((2, _BINS), np.float32)
        self._histogram = SoftHistogram(_LEVELS, _SOFTNESS)
        self.distinctness = 0.0  # 1 if the target's colours are its own, 0 if many are also round it
        self._chance: Singles = np.zeros(_BINS, np.float32)

    def respond(self, patch: Pixels, shape: tuple[int, ...]) -> Singles:
        """The mean chance in a box, at the pixel corners of an odd `shape` in the patch's middle."""
        width, height = (2 * max(1, round(0.4 * side)) for side in self._target.tolist())
        top, left = (patch.shape[0] - shape[0]) // 2 + 1, (patch.shape[1] - shape[1]) // 2 + 1
        means = cv2.blur(self._chance.take(colour_bins(patch)), (width, height))
        return means[top : top + shape[0], left : left + shape[1]]

    def extent(self, patch: Pixels, centre: Floats) -> Floats:
        """The width and height of the target's colours round `centre`, in target sizes."""
        width, height = (2 * round(0.8 * side) + 1 for side in self._target.tolist())
        middle = centre + (np.array(patch.shape[1::-1]) - 1) / 2
        chance = self._chance.take(colour_bins(cv2.getRectSubPix(patch, (width, height), middle.tolist())))
        moments = cv2.moments(np.maximum(chance - 0.5, 0))
        return (
            np.sqrt(12 * np.array([moments["mu20"], moments["mu02"]]) / (moments["m00"] + 1e-6) + 1)
            / self._target
        )

    def add(self, patch: Pixels, centre: Floats, rate: float) -> None:
        """`centre` [px] is the target's, from the patch's."""
        ys, xs = (np.arange(count) - (count - 1) / 2 for count in patch.shape[:2])
        xs, ys = 2 * (xs - centre[0]) / self._target[0], 2 * (ys - centre[1]) / self._target[1]
        columns, rows = np.abs(xs) < _SURROUND, np.abs(ys) < _SURROUND
        xs, ys, bins = xs[columns], ys[rows, None], colour_bins(patch[rows][:, columns]).ravel()
        inside, outside = np.maximum(1 - xs**2 - ys**2, 0), (np.abs(xs) > 1) | (np.abs(ys) > 1)
        for mean, weights in zip(self._histograms, (inside, outside), strict=True):
            # The offset keeps an unused colour from fading into denormal numbers, which are slow.
            mean += rate * (self._histogram(bins, weights) - mean) + 1e-15
        target, surround = self._histograms
        self._chance = target / (target + surround + 1e-4)
        self.distinctness = min(max((float(target @ self._chance) - 0.7) / 0.2, 0.0), 1.0)
