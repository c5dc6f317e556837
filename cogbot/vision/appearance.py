"""The likelihood: how much each place in a frame looks like the target."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision import features
from cogbot.vision.colour import ColourModel
from cogbot.vision.correlation import FINENESS, CorrelationFilter
from cogbot.vision.features import CELL
from cogbot.vision.patch import Pixels, Pose, Singles, cut
from cogbot.vision.size import SizeFilter

_TARGET_CELLS = 9.0  # the target's mean side
_FEWEST_CELLS = 5.0
_PADDING = 26  # [cells] of window beyond the target
_COLOUR_SHARE = 0.25
_COLOUR_GAIN = 1.0
_RATE = 0.02
_COLOUR_RATE = 0.03
_SIZE_RATE = 0.025
_SIZE_GAINS = (0.8, 0.4)
_PEAKS = 4
_EVERY = 2
_STEPS = 2


class Window(NamedTuple):
    """One look at the neighbourhood of a pose."""

    pose: Pose
    spectra: Singles
    pixels: Pixels  # one for each sample of the response


class Peak(NamedTuple):
    pose: Pose
    score: float
    window: Window
    pattern: float
    colour: float


class Appearance:
    def __init__(self, image: Image, pose: Pose) -> None:
        width, height = pose.size
        side = np.clip(2 * math.sqrt(width * height) / CELL, _FEWEST_CELLS, _TARGET_CELLS)
        elongation = np.clip(math.sqrt(width / height), 0.55, 1 / 0.55)
        self._cells: Floats = side * np.array([elongation, 1 / elongation])
        columns, rows = (int(cells + _PADDING) | 1 for cells in self._cells)
        self._grid = columns, rows
        channels = features.EDGE_CHANNELS + features.COLOUR_CHANNELS
        self._filter = CorrelationFilter(channels, self._grid, self._cells)
        self._colour = ColourModel(FINENESS * self._cells)
        self._size = SizeFilter()
        # How far a window sees from its centre, in target sizes.
        self.reach: Floats = np.array([self._filter.xs[-1], self._filter.ys[-1]]) / self._cells
        self._lessons = 0
        self.learn(self._window(image, pose), self._size.sample(image, pose), pose, pose, 1.0)

    def peaks(self, image: Image, pose: Pose) -> list[Peak]:
        """The best places within `reach` of `pose`, best first."""
        window = self._window(image, pose)
        pattern = self._filter.respond(window.spectra)
        colour = self._colour.respond(window.pixels)
        # The colour map has even sides, so its samples fall between the pattern's.
        top, left = (np.array(colour.shape) - pattern.shape) // 2 + 1
        colour = cv2.blur(colour, (2, 2))[top : top + pattern.shape[0], left : left + pattern.shape[1]]
        scores = (1 - _COLOUR_SHARE) * pattern + _COLOUR_SHARE * (colour - colour.mean())
        tops = (scores == cv2.dilate(scores, np.ones((7, 7), np.uint8)))[1:-1, 1:-1]
        rows, columns = np.nonzero(tops)
        found = []
        for index in np.argsort(-scores[rows + 1, columns + 1])[:_PEAKS]:
            row, column = rows[index] + 1, columns[index] + 1
            x = self._filter.xs[column] + _summit(*scores[row, column - 1 : column + 2].tolist()) / FINENESS
            y = self._filter.ys[row] + _summit(*scores[row - 1 : row + 2, column].tolist()) / FINENESS
            found.append(
                Peak(
                    pose.moved((x, y) / self._cells),
                    float(scores[row, column]),
                    window,
                    float(pattern[row, column]),
                    float(colour[row, column]),
                )
            )
        return found

    def resize(self, image: Image, pose: Pose) -> tuple[Pose, list[np.ndarray]]:
        sample = self._size.sample(image, pose)
        return pose.stretched(self._size.measure(sample, _SIZE_GAINS)), sample

    def learn(self, window: Window, sample: list[np.ndarray], sampled: Pose, pose: Pose, pace: float) -> None:
        self._lessons += 1
        early = 1 / (self._lessons + 3) if self._lessons > 1 else 1.0
        centre = window.pose.offset_of(pose.centre) * self._cells
        self._filter.add(window.spectra, centre, max(early, _RATE * pace))
        self._size.add(
            sample, pose.size / sampled.size, max(early if self._lessons == 1 else 0, _SIZE_RATE * pace)
        )
        if self._lessons % _EVERY == 0 or self._lessons == 1:
            self._filter.solve(20 if self._lessons == 1 else _STEPS)
        if self._lessons % _EVERY == 1:
            self._colour.add(window.pixels, FINENESS * centre, max(early, _EVERY * _COLOUR_RATE * pace))

    def _window(self, image: Image, pose: Pose) -> Window:
        columns, rows = self._grid
        patch = cut(image, pose, CELL * self._cells, (CELL * columns, CELL * rows))
        pixels = cv2.resize(patch, (FINENESS * columns, FINENESS * rows), interpolation=cv2.INTER_AREA)
        cells = cv2.resize(pixels, self._grid, interpolation=cv2.INTER_AREA)
        maps = np.concatenate([features.edges(patch), _COLOUR_GAIN * features.colours(cells)])
        return Window(pose, self._filter.transform(maps), pixels)


def _summit(before: float, top: float, after: float) -> float:
    """The offset of the top of a parabola through three samples."""
    return 0.5 * (after - before) / (2 * top - before - after + 1e-9)
