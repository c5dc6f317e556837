"""How a thing looks, in numbers that change little with its size, its background or the light."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box

Look = NDArray[np.float32]  # (LENGTH,), or (n, LENGTH) for several

SAME_KIND = 0.39  # the distance within which two looks are of one kind of thing

_SIDE = 32  # [px], of the patch that is described
_FINE, _COARSE, _CELLS, _DIRECTIONS = 15, 9, 4, 8
_WIDEST_CHROMA = 0.7
COLOUR = slice(0, _COARSE**2)  # roots of a histogram of chroma
PATTERN = slice(COLOUR.stop, COLOUR.stop + _CELLS**2 * _DIRECTIONS)  # roots of histograms of edge directions
BRIGHTNESS, REDNESS, YELLOWNESS, CORNERS, ASPECT = range(PATTERN.stop, PATTERN.stop + 5)
LENGTH = ASPECT + 1


def _pooling(positions: Floats, centres: Floats, width: float) -> Floats:
    weights = np.exp(-((centres[:, None] - positions) ** 2) / (2 * width**2))
    return weights / weights.sum(axis=0)


_ACROSS = (np.arange(_SIDE) + 0.5) * 2 / _SIDE - 1
_RADII = np.hypot(_ACROSS, _ACROSS[:, None])
# A box's corners are often background, and count for nothing.
_WINDOW = np.clip(1 - _RADII**2, 0, 0.7) / np.clip(1 - _RADII**2, 0, 0.7).sum()
# Edges count only further in, where the outline of a loosely boxed thing does not reach.
_CORE = np.clip(0.75 - _RADII**2, 0, 0.3) / np.clip(0.75 - _RADII**2, 0, 0.3).sum()
_TO_CELLS = _pooling(_ACROSS, (np.arange(_CELLS) + 0.5) * 2 / _CELLS - 1, 1 / _CELLS)
_TO_COARSE = _pooling(np.linspace(-1, 1, _FINE), np.linspace(-1, 1, _COARSE), 0.15)


def describe(image: Image, box: Box) -> Look:
    """`box` must touch the BGR image."""
    left, top = max(0, round(box.x)), max(0, round(box.y))
    # Two pixels wide at least, as OpenCV 4.5.4 cannot resize a single one.
    left, top = min(left, image.shape[1] - 2), min(top, image.shape[0] - 1)
    crop = image[top : max(top + 1, round(box.y + box.h)), left : max(left + 2, round(box.x + box.w))]
    method = cv2.INTER_AREA if min(crop.shape[:2]) > _SIDE else cv2.INTER_LINEAR
    patch = cv2.GaussianBlur(cv2.resize(crop, (_SIDE, _SIDE), interpolation=method), (3, 3), 0)
    colours, edges, means = _histograms(np.asarray(patch, np.uint8), _WINDOW, _CORE)
    look = np.empty(LENGTH, np.float32)
    look[COLOUR] = np.sqrt(_TO_COARSE @ colours @ _TO_COARSE.T).ravel()
    # The constant keeps the noise on a plain surface from counting as a pattern.
    look[PATTERN] = np.sqrt(_TO_CELLS @ edges @ _TO_CELLS.T / (edges.sum() + 0.02)).ravel()
    look[BRIGHTNESS:ASPECT] = means
    look[ASPECT] = math.log(crop.shape[1] / crop.shape[0])
    return look


def distances(look: Look, others: Look) -> Floats:
    """To each of (n, LENGTH) looks. Pattern matters most between grey things, and colour between vivid."""
    squares = (others - look) ** 2
    vividness = np.minimum(
        np.hypot(others[:, REDNESS], others[:, YELLOWNESS]), math.hypot(*look[REDNESS:CORNERS])
    )
    pattern_weight = 2 / (1 + (vividness / 0.22) ** 2)
    past_lighting = np.maximum(0, np.sqrt(squares[:, BRIGHTNESS]) - 0.6)
    shape = pattern_weight * squares[:, PATTERN].sum(axis=1) + 0.1 * squares[:, ASPECT]
    return squares[:, COLOUR].sum(axis=1) + shape + 0.3 * past_lighting**2


def is_vivid(look: Look) -> bool:
    return math.hypot(look[REDNESS], look[YELLOWNESS]) > 0.2


def distance(first: Look, second: Look) -> float:
    return float(distances(first, second[None])[0])


@compiled(fastmath=True)
def _chroma(pixel: Image) -> tuple[float, float, float]:
    """The brightness, and a point in the colour circle that does not move with the light's strength."""
    blue, green, red = float(pixel[0]), float(pixel[1]), float(pixel[2])
    total = blue + green + red + 40
    redness, yellowness = (red - (green + blue) / 2) / total, 0.866 * (green - blue) / total
    squeeze = 1 / (0.5 + math.sqrt(redness**2 + yellowness**2))
    return total, redness * squeeze, yellowness * squeeze


@compiled(fastmath=True)
def colour_bins(image: Image) -> NDArray[np.uint8]:
    """For each pixel, the index of its chroma in a look's COLOUR."""
    bins = np.empty(image.shape[:2], np.uint8)
    middle = (_COARSE - 1) / 2
    for row in range(image.shape[0]):
        for column in range(image.shape[1]):
            _, redness, yellowness = _chroma(image[row, column])
            first = int(middle * (1 + redness / _WIDEST_CHROMA) + 0.5)
            bins[row, column] = first * _COARSE + int(middle * (1 + yellowness / _WIDEST_CHROMA) + 0.5)
    return bins


@compiled(fastmath=True)
def _histograms(patch: Image, window: Floats, core: Floats) -> tuple[Floats, Floats, Floats]:
    colours, edges = np.zeros((_FINE, _FINE)), np.zeros((_DIRECTIONS, _SIDE, _SIDE))
    logs, means = np.empty((_SIDE, _SIDE)), np.zeros(4)
    corner_red = corner_yellow = corner_count = 0.0
    for row in range(_SIDE):
        for column in range(_SIDE):
            total, redness, yellowness = _chroma(patch[row, column])
            logs[row, column], weight = math.log(total), window[row, column]
            x = (_FINE - 1) / 2 * (1 + redness / _WIDEST_CHROMA)
            y = (_FINE - 1) / 2 * (1 + yellowness / _WIDEST_CHROMA)
            for i in range(int(x), int(x) + 2):
                for j in range(int(y), int(y) + 2):
                    colours[i, j] += weight * (1 - abs(x - i)) * (1 - abs(y - j))
            means[0] += weight * logs[row, column]
            means[1] += weight * redness
            means[2] += weight * yellowness
            if weight == 0:
                corner_red, corner_yellow = corner_red + redness, corner_yellow + yellowness
                corner_count += 1
    # Near 0 for a square thing, and 1 for a round one on a dull background.
    corner_gap = math.hypot(corner_red / corner_count - means[1], corner_yellow / corner_count - means[2])
    means[3] = corner_gap / (0.2 + math.hypot(means[1], means[2]))
    for row in range(1, _SIDE - 1):
        for column in range(1, _SIDE - 1):
            right = (logs[row, column + 1] - logs[row, column - 1]) / 2
            down = (logs[row + 1, column] - logs[row - 1, column]) / 2
            strength = core[row, column] * math.sqrt(right**2 + down**2)
            if strength > 0:
                turn = _DIRECTIONS * (1 + math.atan2(down, right) / math.tau)
                for direction in range(int(turn), int(turn) + 2):
                    edges[direction % _DIRECTIONS, row, column] += strength * (1 - abs(turn - direction))
    return colours, edges, means
