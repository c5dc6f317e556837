"""A rectangle in an image."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from cogbot.errors import InputError


class Box(NamedTuple):
    """[px], from the image's top-left corner."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, centre: Iterable[float], size: Iterable[float]) -> "Box":
        (x, y), (w, h) = centre, size
        return cls(float(x - w / 2), float(y - h / 2), float(w), float(h))

    @classmethod
    def checked(cls, numbers: Iterable[float], image_size: tuple[int, int]) -> "Box":
        """A user's box, which must touch an image of `image_size` (width, height)."""
        try:
            box = cls(*map(float, () if isinstance(numbers, str) else numbers))  # or "1234" would be one
        except (TypeError, ValueError):
            raise InputError(f"a box is four numbers, x,y,w,h; got {numbers!r}") from None
        if not all(map(math.isfinite, box)) or box.w < 0 or box.h < 0:
            raise InputError(f"box {box} must be finite, with no negative size")
        width, height = image_size
        if box.x >= width or box.y >= height or box.x + box.w < 0 or box.y + box.h < 0:
            raise InputError(f"box {box} lies outside the {width}x{height} image")
        return box

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        width = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        height = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        if width <= 0 or height <= 0:
            return 0.0
        return width * height / (self.w * self.h + other.w * other.h - width * height)

    def __str__(self) -> str:
        return ",".join(f"{value:g}" for value in self)
