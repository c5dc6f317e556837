"""What there is to see."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.sim.render import Picture, Texture

Path = Callable[[float], Sequence[float]]  # scene time [s] to coordinates
CORNERS = np.array([(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)])
_FLOOR_TILE = 2.0  # [m]


class Scene(ABC):
    """Its time starts at zero and never runs back."""

    duration = math.inf  # [s]; afterwards it stands still

    @abstractmethod
    def pictures(self, time: float, eye: Floats) -> list[Picture]:
        """From the farthest to the nearest."""

    def target(self, time: float) -> Sequence[float] | None:
        """The target's centre [m], if it is known."""
        return None

    def outline(self, time: float, eye: Floats) -> Floats | None:
        """(n, 3) points [m] whose bounding box, in any frame, is the target's box."""
        return None

    def first_heading(self) -> tuple[float, float]:
        """Where the head points at the start."""
        return 0.0, 0.0

    def light(self, time: float) -> Sequence[float]:
        """Gains on blue, green and red."""
        return 1.0, 1.0, 1.0


@dataclass
class Thing:
    """A picture that turns to face the camera, so that a disc looks like a ball."""

    texture: Texture
    size: tuple[float, float]  # [m], width and height
    path: Path  # (x, y, z) of its centre, or (x, y) if it rests on the floor
    upright: bool = False  # it turns only about the vertical, like a figure or a post

    def centre(self, time: float) -> Sequence[float]:
        place = self.path(time)
        return place if len(place) == 3 else (place[0], place[1], self.size[1] / 2)

    def picture(self, time: float, eye: Floats) -> Picture:
        centre = self.centre(time)
        x, y, z = (centre - eye).tolist()
        pan, tilt = math.atan2(y, x), 0.0 if self.upright else math.atan2(-z, math.hypot(x, y))
        width, height = self.size
        lean = -height * math.sin(tilt)
        right = width * math.sin(pan), -width * math.cos(pan), 0.0
        down = lean * math.cos(pan), lean * math.sin(pan), -height * math.cos(tilt)
        corner = [middle - (a + b) / 2 for middle, a, b in zip(centre, right, down, strict=True)]
        return Picture(self.texture, np.array([right, down, corner]))

    def outline(self, time: float, eye: Floats) -> Floats:
        """The middle of each edge."""
        return self.picture(time, eye).at(np.array([(0.5, 0.0), (0.0, 0.5), (1.0, 0.5), (0.5, 1.0)]))


class Room(Scene):
    """Things inside a cube about the origin, whose faces are `reach` [m] away. The first is the target.

    `things` and `lighting` may be changed at any time. A `floor` is tiled over z = 0.
    """

    def __init__(
        self, things: list[Thing], wall: Texture, reach: float = 3.0, floor: Texture | None = None
    ) -> None:
        self.things, self.has_floor = things, floor is not None
        self.lighting: Path = super().light
        x, y, z = np.eye(3)
        faces = [(x, -y, -z), (y, x, -z), (-x, y, -z), (-y, -x, -z), (z, -y, x), (-z, -y, -x)]
        self.faces = [
            Picture(wall, reach * np.array([2 * right, 2 * down, out - right - down]))
            for out, right, down in faces
        ]
        if floor is not None:
            self.faces[-1] = Picture(floor, _FLOOR_TILE * np.array([-y, -x, 0 * z]))

    def pictures(self, time: float, eye: Floats) -> list[Picture]:
        by_distance = sorted(self.things, key=lambda thing: -math.dist(thing.centre(time), eye))
        return self.faces + [thing.picture(time, eye) for thing in by_distance]

    def target(self, time: float) -> Sequence[float] | None:
        return self.things[0].centre(time) if self.things else None

    def outline(self, time: float, eye: Floats) -> Floats | None:
        return self.things[0].outline(time, eye) if self.things else None

    def light(self, time: float) -> Sequence[float]:
        return self.lighting(time)
