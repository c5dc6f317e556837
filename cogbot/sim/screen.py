"""Footage, or a live picture, hung before the head."""

import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.view import bearings_of
from cogbot.sim.render import SOLID, Picture, Texture
from cogbot.sim.world import CORNERS, Scene

_WIDTH = math.radians(80)
_DISTANCE = 2.0  # [m]


class Screen(Scene):
    """A flat picture, 80 degrees wide and straight ahead, that shows whatever it was last given.

    `boxes` are the target's (x, y, w, h) in the picture's pixels, `rate` [Hz] to a second of scene time.
    The head starts out facing the first. Past the last, the target's place is unknown.
    """

    def __init__(self, image: Image, boxes: ArrayLike = (), rate: float = 30.0) -> None:
        self.size = image.shape[1], image.shape[0]  # [px]
        width = 2 * _DISTANCE * math.tan(_WIDTH / 2)
        height = width * self.size[1] / self.size[0]
        self._placement = np.array([(0, -width, 0), (0, 0, -height), (_DISTANCE, width / 2, height / 2)])
        self._rate = rate
        self.show(image)
        shares = np.reshape(boxes, (-1, 2, 2)) / self.size
        self._outlines = self._picture.at(shares[:, :1] + CORNERS * shares[:, 1:])
        self._centres = self._outlines.mean(axis=1)
        self.labelled = max(0, len(shares) - 1) / rate  # [s] for which there are boxes

    def show(self, image: Image) -> None:
        self._picture = Picture(Texture(image, edge=SOLID, levels=4), self._placement)

    def pictures(self, time: float, eye: Floats) -> list[Picture]:
        return [self._picture]

    def target(self, time: float) -> Sequence[float] | None:
        index = time * self._rate
        if index > len(self._centres) - 1:
            return None
        before, after = self._centres[math.floor(index)], self._centres[math.ceil(index)]
        centre = before + index % 1 * (after - before)
        return centre.tolist() if np.isfinite(centre).all() else None

    def outline(self, time: float, eye: Floats) -> Floats | None:
        index = round(time * self._rate)
        known = index < len(self._outlines) and np.isfinite(self._outlines[index]).all()
        return self._outlines[index] if known else None

    def first_heading(self) -> tuple[float, float]:
        pan, tilt = bearings_of(self.target(0.0) or (1.0, 0.0, 0.0)).tolist()
        return pan, tilt


class Footage(Screen):
    """A screen that plays (time, image) pairs as they fall due, and rests on the last.

    Each is read when it is needed, so a film of any length fits in memory. `boxes` has a row for each frame
    from the first. With more than one, frames play evenly, so that none drifts from its box: at `rate` [Hz],
    or else at the pace of the first two.
    """

    def __init__(
        self, frames: Iterable[tuple[float, Image]], boxes: ArrayLike = (), rate: float | None = None
    ) -> None:
        self._frames = iter(frames)
        first = next(self._frames, None)
        if first is None:
            raise InputError("the footage has no frames")
        self._origin, self._shown = first[0], 0.0
        self._next = next(self._frames, None)
        interval = self._next[0] - self._origin if self._next else 0.0
        super().__init__(first[1], boxes, rate or (1 / interval if interval > 0 else 30.0))
        if self.labelled and self._next:
            later = itertools.chain([self._next], self._frames)
            self._frames = (
                (first[0] + index / self._rate, image) for index, (_, image) in enumerate(later, 1)
            )
            self._next = next(self._frames)

    def pictures(self, time: float, eye: Floats) -> list[Picture]:
        image = None
        # The nearest frame in time, so that the film neither leads nor lags its true path.
        while self._next and (self._shown + self._next[0] - self._origin) / 2 <= time:
            self._shown, image = self._next[0] - self._origin, self._next[1]
            self._next = next(self._frames, None)
        if image is not None:
            self.show(image)
        if self._next is None:
            self.duration = self._shown
        return super().pictures(time, eye)
