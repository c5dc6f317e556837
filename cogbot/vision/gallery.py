"""Remembered pictures of the target, to tell it from things that are only like it."""

import statistics
from collections import deque
from typing import NamedTuple

import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.vision.colour import SoftHistogram, colour_bins
from cogbot.vision.features import CELL, EDGE_CHANNELS, ORIENTATIONS, edges
from cogbot.vision.patch import Pose, Singles, cut

_SIDE = 32  # [px]
_LEVELS = 8  # of each colour channel
_CAPACITY = 40
_INTERVAL = 0.3  # [s] between pictures, at least
_AGE = 0.5  # [s] after which a picture tells how lasting the target's looks are
_REDUNDANT = 0.93  # likeness of markings


def _dome(side: int) -> Singles:
    line = (np.arange(side, dtype=np.float32) + 0.5) / side * 2 - 1
    return 1 - line**2 - line[:, None] ** 2


_CELL_WEIGHTS = np.clip(1.5 * _dome(_SIDE // CELL), 0.05, 1)
_PIXEL_WEIGHTS = np.maximum(_dome(_SIDE), 0)
_MARKINGS = EDGE_CHANNELS * _CELL_WEIGHTS.size
_HISTOGRAM = SoftHistogram(_LEVELS, 0.4)


class Likeness(NamedTuple):
    """Each is 1 for equals, and near 0 for strangers."""

    markings: float
    colours: float


def portrait(image: Image, pose: Pose) -> Singles:
    """Two unit vectors end to end, of a box's middle: its edges, and the root of its colour histogram."""
    patch = cut(image, pose, np.array([_SIDE, _SIDE], float), (_SIDE, _SIDE))
    cells = edges(patch)
    cells[:ORIENTATIONS] -= cells[:ORIENTATIONS].mean()
    markings = (cells * _CELL_WEIGHTS).ravel()
    colours = np.sqrt(_HISTOGRAM(colour_bins(patch), _PIXEL_WEIGHTS))
    return np.concatenate([markings / np.sqrt(markings @ markings + 1), colours], dtype=np.float32)


def compare(pictures: Singles, picture: Singles) -> Likeness:
    """With the best of a stack of portraits."""
    markings = pictures[:, :_MARKINGS] @ picture[:_MARKINGS]
    return Likeness(float(markings.max()), float((pictures[:, _MARKINGS:] @ picture[_MARKINGS:]).max()))


class Gallery:
    """`usual` is how like its older pictures the target tends to be: near 1 if rigid, less if it bends."""

    def __init__(self, stamp: float, first: Singles) -> None:
        self._pictures = first[None]
        self._stamps = [stamp]
        self.usual = Likeness(0.6, 0.95)
        self._recent = deque([self.usual], maxlen=30)

    def likeness(self, picture: Singles) -> Likeness:
        return compare(self._pictures, picture)

    def add(self, stamp: float, picture: Singles, keep: bool) -> None:
        old = max(1, sum(taken <= stamp - _AGE for taken in self._stamps))
        self._recent.append(compare(self._pictures[:old], picture))
        self.usual = Likeness(*map(statistics.median, zip(*self._recent, strict=True)))
        if (
            not keep
            or abs(stamp - self._stamps[-1]) < _INTERVAL
            or self.likeness(picture).markings > _REDUNDANT
        ):
            return
        self._pictures = np.vstack([self._pictures, picture])
        self._stamps.append(stamp)
        if len(self._stamps) > _CAPACITY:
            # The first picture stays, as the only one that is certain. The most redundant goes.
            redundant = 1 + int(np.triu(self._pictures @ self._pictures.T, 1)[1:].max(axis=1).argmax())
            self._pictures = np.delete(self._pictures, redundant, axis=0)
            del self._stamps[redundant]
