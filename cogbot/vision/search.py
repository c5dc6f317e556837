"""Where to look for a target that is not where it should be."""

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.geometry.view import View


class Sweep:
    """Covers the frame with windows over several frames, near the prediction first and most often.

    It remembers its looks as bearings, so what a turning head brings into view counts as unsearched.
    """

    def __init__(self) -> None:
        self._looks = np.zeros((0, 2))  # bearings, oldest first

    def next(self, view: View, size: tuple[int, int], expected: Floats, reach: Floats, count: int) -> Floats:
        """The centres [px] of up to `count` windows, which each see `reach` [px] to either side."""
        across, down = np.minimum(np.ceil(size / (1.8 * reach)), 64).astype(int)
        xs, ys = (np.arange(across) + 0.5) / across * size[0], (np.arange(down) + 0.5) / down * size[1]
        tiles = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
        ages = np.full(len(tiles), 4.0 * len(tiles) + 4 * count)
        if len(self._looks):
            column, row = np.floor(view.pixel(self._looks) / size * (across, down)).astype(int).T
            inside = (column >= 0) & (column < across) & (row >= 0) & (row < down)
            np.minimum.at(ages, (row * across + column)[inside], np.arange(len(row), 0, -1)[inside])
        distances = np.linalg.norm((tiles - expected) / reach, axis=1)
        chosen = tiles[np.argsort(-ages * (1 + 2 / (1 + distances)))[:count]]
        self._looks = np.concatenate([self._looks, view.bearing(chosen)])[-4 * len(tiles) :]
        return chosen
