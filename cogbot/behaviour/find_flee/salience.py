"""Finds things that stand still: those that stand out, and those that look like a known kind."""

import cv2
import numpy as np
from numpy.typing import NDArray

from cogbot.behaviour.find_flee import looks
from cogbot.behaviour.find_flee.looks import Look
from cogbot.compiling import compiled
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision.patch import Pixels

_SMALLEST = 20  # [px^2]
# Shadows and folds change brightness far more than colour, so brightness counts for less.
_OPPONENTS = np.array([(0.12, 0.12, 0.12, 0), (-0.25, -0.25, 0.5, 128), (-0.43, 0.43, 0, 128)], np.float32)


def standing_out(image: Pixels) -> list[Box]:
    """Regions walled off from the picture's border by a sharp change of colour, strongest first."""
    barriers = _barriers(cv2.transform(image, _OPPONENTS))
    level = 6 + 2.5 * float(np.median(barriers[::4, ::4]))
    found: list[Box] = []
    while level < 0.75 * barriers.max():
        _, labels, stats, _ = cv2.connectedComponentsWithStats((barriers > level).astype(np.uint8))
        for label in np.flatnonzero(stats[1:, 4] >= _SMALLEST) + 1:
            x, y, w, h, area = stats[label].tolist()
            inside = barriers[y : y + h, x : x + w][labels[y : y + h, x : x + w] == label]
            box = Box(x, y, w, h)
            # A thing keeps its outline as the level rises; a chance cluster of clutter falls apart.
            firm = np.mean(inside > 1.3 * level) > 0.7 and area > 0.4 * w * h and min(w, h) >= 4
            if firm and all(share_inside(box, other) < 0.5 for other in found):
                found.append(box)
        level *= 1.7
    return found[::-1][:6]


def share_inside(box: Box, other: Box) -> float:
    """Of the smaller of two boxes, the share that lies in the larger."""
    overlap, areas = box.overlap(other), (box.w * box.h, other.w * other.h)
    return overlap * sum(areas) / (1 + overlap) / min(areas)


def coloured_like(bins: NDArray[np.uint8], known: Look) -> list[Box]:
    """Regions whose colours are commoner in the `known` looks than in this picture, best first."""
    wanted = (known[:, looks.COLOUR] ** 2).mean(axis=0)
    present = np.bincount(bins[::2, ::2].ravel(), minlength=len(wanted)) / bins[::2, ::2].size
    odds = np.zeros(256, np.float32)
    odds[: len(wanted)] = wanted / (wanted + present + 0.01)
    likely = cv2.blur(np.asarray(cv2.LUT(bins, odds)), (5, 5))
    _, _, stats, _ = cv2.connectedComponentsWithStats(
        (likely > max(0.4, 0.7 * likely.max())).astype(np.uint8)
    )
    largest = sorted(stats[1:].tolist(), key=lambda row: -row[4])
    return [Box(x - 1, y - 1, w + 2, h + 2) for x, y, w, h, area in largest if area >= _SMALLEST]


def fitted(image: Image, box: Box, known: Look) -> Box:
    """Moves each side of `box` in turn, for as long as that brings its look nearer to a `known` one."""
    limits = np.array(image.shape[1::-1] * 2)
    sides = np.clip([box.x, box.y, box.x + box.w, box.y + box.h], 0, limits)

    def tried(sides: NDArray[np.floating]) -> tuple[float, Box]:
        box = Box(*sides[:2].tolist(), *(sides[2:] - sides[:2]).tolist())
        return float(looks.distances(looks.describe(image, box), known).min()), box

    best = tried(sides)
    for share, hopeless in ((0.2, 2.5), (0.08, 1.4)):
        if best[0] > hopeless * looks.SAME_KIND:
            break
        for side in range(4):
            for sign in (1, -1):
                moved = sides.copy()
                moved[side] = np.clip(moved[side] + sign * share * best[1][2 + side % 2], 0, limits[side])
                trial = tried(moved)
                if trial[0] < best[0] - 0.01:
                    best, sides = trial, moved
                    break
    return best[1]


@compiled()
def _barriers(image: Pixels) -> Pixels:
    """The minimum barrier distance: the least range of colour on any path from each pixel to the border."""
    rows, columns, channels = image.shape
    highest, lowest = image.copy(), image.copy()
    barriers = np.zeros((rows, columns), np.uint8)
    barriers[1:-1, 1:-1] = 255
    for scan in range(3):
        step = -1 if scan % 2 else 1
        for i in range(1, rows - 1):
            row = i if step > 0 else rows - 1 - i
            for j in range(1, columns - 1):
                column = j if step > 0 else columns - 1 - j
                for side in range(2):
                    from_row, from_column = row - step * side, column - step * (1 - side)
                    barrier = 0
                    for channel in range(channels):
                        value = image[row, column, channel]
                        high = max(value, highest[from_row, from_column, channel])
                        barrier += high - min(value, lowest[from_row, from_column, channel])
                    if barrier < barriers[row, column]:
                        barriers[row, column] = barrier
                        for channel in range(channels):
                            value = image[row, column, channel]
                            highest[row, column, channel] = max(
                                value, highest[from_row, from_column, channel]
                            )
                            lowest[row, column, channel] = min(value, lowest[from_row, from_column, channel])
    return barriers
