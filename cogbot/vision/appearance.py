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
from cogbot.vision.size import Sample, SizeFilter

_TARGET_CELLS = 9.0  # the target's mean side
_FEWEST_CELLS = 5.0
_PADDING = 24  # [cells] of window beyond the target
_ELONGATION = 1.8  # the root of the most that the model's sides differ by
_COLOUR_SHARE = 0.25  # of a score
_COLOUR_RESERVE = 0.3  # is added to that where the colours are distinct and the pattern is faint
_FAINT = 0.2  # of a pattern
_PEAKS = 4  # in a window, at most
_RIVAL = 0.5  # of the best score; lower peaks are ignored
_NEIGHBOURHOOD = np.ones((7, 7), np.uint8)  # that a peak must top
_MEMORY = 1.7  # [s]
_COLOUR_PACE = 1.5  # times the filter's rate of learning
_SIZE_RATE = 0.04
_SIZE_GAINS = 0.6, 0.25  # on the measured changes of scale and of aspect
_SIZE_TRUST = 0.08, 0.28  # the patterns between which those gains rise from nothing
_VIVID = 0.4  # a peak's colour, above which that tells its size better than faint edges
_COLOUR_GAIN = 0.4
_FIRST_STEPS, _STEPS = 20, 2  # of conjugate gradients


class Window(NamedTuple):
    """One look at the neighbourhood of a pose."""

    pose: Pose
    spectra: Singles
    pixels: Pixels  # one for each sample of the response


class Peak(NamedTuple):
    pose: Pose
    score: float  # of pattern and colour together
    pattern: float  # the correlation filter's part: about 0.1 on clutter, and 0.2 to 0.8 on the target
    colour: float  # 0 to 1: how far it has colours that only the target has
    window: Window


class Appearance:
    """A correlation filter and a colour model that share a window, and a filter for the size."""

    def __init__(self, image: Image, pose: Pose) -> None:
        width, height = pose.size
        side = np.clip(2 * math.sqrt(width * height) / CELL, _FEWEST_CELLS, _TARGET_CELLS)
        elongation = np.clip(math.sqrt(width / height), 1 / _ELONGATION, _ELONGATION)
        self._cells: Floats = side * np.array([elongation, 1 / elongation])
        columns, rows = (int(cells + _PADDING) | 1 for cells in self._cells)
        self._grid = columns, rows
        self._filter = CorrelationFilter(features.CHANNELS, self._grid, self._cells)
        self._colour = ColourModel(FINENESS * self._cells)
        self._size = SizeFilter()
        # How far a window sees from its centre, in target sizes.
        self.reach: Floats = np.array([self._filter.xs[-1], self._filter.ys[-1]]) / self._cells
        self._lessons = 0
        window = self._window(image, pose)
        self._filter.add(window.spectra, np.zeros(2), 1.0)
        self._filter.solve(_FIRST_STEPS)
        self._colour.add(window.pixels, np.zeros(2), 1.0)
        self._extent = self._colour.extent(window.pixels, np.zeros(2))  # of the colours, in a true box
        self._size.add(self._size.sample(image, pose), pose, 1.0)

    def peaks(self, image: Image, pose: Pose) -> list[Peak]:
        """The best places within `reach` of `pose`, best first."""
        window = self._window(image, pose)
        pattern = self._filter.respond(window.spectra)
        colour = self._colour.respond(window.pixels, pattern.shape)
        distinctness = self._colour.distinctness
        share = _COLOUR_SHARE + _COLOUR_RESERVE * distinctness * (pattern.max() < _FAINT)
        scores = cv2.addWeighted(pattern, 1 - share, colour, share, -share * cv2.mean(colour)[0])
        inner = scores[1:-1, 1:-1]
        rows, columns = np.nonzero(inner == cv2.dilate(scores, _NEIGHBOURHOOD)[1:-1, 1:-1])
        best = np.argsort(-inner[rows, columns])[:_PEAKS]
        found: list[Peak] = []
        for row, column in zip((rows[best] + 1).tolist(), (columns[best] + 1).tolist(), strict=True):
            (_, above, _), (left, top, right), (_, below, _) = scores[
                row - 1 : row + 2, column - 1 : column + 2
            ].tolist()
            if found and top < _RIVAL * found[0].score:
                break
            x = self._filter.xs[column] + _summit(left, top, right) / FINENESS
            y = self._filter.ys[row] + _summit(above, top, below) / FINENESS
            found.append(
                Peak(
                    window.pose.moved((x, y) / self._cells),
                    top,
                    float(pattern[row, column]),
                    distinctness * max(0.0, 2 * float(colour[row, column]) - 1),
                    window,
                )
            )
        return found

    def resize(self, image: Image, peak: Peak) -> tuple[Pose, Sample | None]:
        """The peak's pose at the target's present size, and a sample to learn from if the edges told it."""
        if peak.pattern < _FAINT and peak.colour > _VIVID:
            extent = self._colour.extent(peak.window.pixels, FINENESS * self._place(peak, peak.pose))
            return peak.pose.stretched(np.clip(extent / self._extent, 0.6, 1.6) ** _COLOUR_GAIN), None
        trust = float(np.interp(peak.pattern, _SIZE_TRUST, (0, 1)))
        if trust <= 0:
            return peak.pose, None
        sample = self._size.sample(image, peak.pose)
        return peak.pose.stretched(self._size.measure(sample, _SIZE_GAINS) ** trust), sample

    def learn(self, peak: Peak, pose: Pose, interval: float) -> None:
        """The target is at `pose`, in the window of `peak`. The costly steps take turns."""
        self._lessons += 1
        # The first frames share the memory equally.
        rate = max(1 / (self._lessons + 4), min(interval, 0.1) / _MEMORY)
        centre = self._place(peak, pose)
        eager = self._lessons < 10 or peak.pattern < _FAINT
        if eager or self._lessons % 2 == 0:
            self._filter.add(peak.window.spectra, centre, rate if eager else 2 * rate)
        if self._lessons % (2 if eager else 4) == 0:
            self._filter.solve(_STEPS)
        elif self._lessons % 4 == 1:
            self._colour.add(peak.window.pixels, FINENESS * centre, _COLOUR_PACE * 4 * min(rate, 0.06))

    def _place(self, peak: Peak, pose: Pose) -> Floats:
        """[cells] from the middle of the peak's window."""
        return peak.window.pose.offset_of(pose.centre) * self._cells

    def learn_size(self, sample: Sample, pose: Pose) -> None:
        self._size.add(sample, pose, _SIZE_RATE)

    def _window(self, image: Image, pose: Pose) -> Window:
        columns, rows = self._grid
        patch = cut(image, pose, CELL * self._cells, (CELL * columns, CELL * rows))
        pixels = cv2.resize(patch, (FINENESS * columns, FINENESS * rows), interpolation=cv2.INTER_AREA)
        cells = cv2.resize(pixels, self._grid, interpolation=cv2.INTER_AREA)
        maps = np.concatenate([features.edges(patch), features.colours(cells)])
        return Window(pose, self._filter.transform(maps), pixels)


def _summit(before: float, top: float, after: float) -> float:
    """The offset of the top of a parabola through three samples."""
    return 0.5 * (after - before) / (2 * top - before - after + 1e-9)
