"""Between the pixels of one frame and bearings in the world."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from cogbot.geometry.arrays import Floats
from cogbot.geometry.lens import Lens
from cogbot.geometry.projection import bearings_to_pixels, mapped, pixels_to_bearings

UPRIGHT = np.eye(2)
_NUDGES = 1e-4 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # [rad]
_DIFFERENCES = _NUDGES / (2 * 1e-4**2)


def wrap(angle: ArrayLike) -> Floats:
    """Into [-pi, pi)."""
    return (np.asarray(angle, float) + math.pi) % math.tau - math.pi


def rays(bearings: ArrayLike) -> Floats:
    """(..., 2) bearings to unit vectors: x forward, y left, z up."""
    angles = np.asarray(bearings, float)
    pan, tilt = angles[..., 0], angles[..., 1]
    return np.stack([np.cos(tilt) * np.cos(pan), np.cos(tilt) * np.sin(pan), -np.sin(tilt)], axis=-1)


def bearings_of(vectors: ArrayLike) -> Floats:
    """(..., 3) vectors of any length to bearings."""
    xyz = np.asarray(vectors, float)
    x, y, z = xyz[..., 0], xyz[..., 1], xyz[..., 2]
    return np.stack([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))], axis=-1)


def angle_between(first: ArrayLike, second: ArrayLike) -> Floats:
    """[rad], between (..., 2) bearings."""
    return 2 * np.arcsin(np.minimum(1.0, np.linalg.norm(rays(first) - rays(second), axis=-1) / 2))


class View(ABC):
    """Where a camera pointed at one exposure. Both maps take one pair, or (..., 2) of them."""

    @abstractmethod
    def bearing(self, pixel: ArrayLike) -> Floats: ...

    @abstractmethod
    def pixel(self, bearing: ArrayLike) -> Floats: ...

    def pixels_per_radian(self, bearing: ArrayLike) -> Floats:
        """The 2x2 slope of `pixel` at `bearing`, with a column each for pan and tilt."""
        return self.pixel(_NUDGES + bearing).T @ _DIFFERENCES


class FixedView(View):
    """A camera of which nothing is known. It is taken to stand still, with one radian along its diagonal."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._centre = np.array(size) / 2
        diagonal = math.hypot(*size)
        self._scale = np.array([-diagonal, diagonal])
        self._slope = np.array([(-diagonal, 0.0), (0.0, diagonal)])

    def bearing(self, pixel: ArrayLike) -> Floats:
        return (np.asarray(pixel, float) - self._centre) / self._scale

    def pixel(self, bearing: ArrayLike) -> Floats:
        return np.asarray(bearing, float) * self._scale + self._centre

    def pixels_per_radian(self, bearing: ArrayLike) -> Floats:
        return self._slope


class HeadView(View):
    """A camera on a pan-tilt head; tilt rides on pan.

    `heading` is the optical axis's bearing. Its pan includes the base's yaw and may pass a full turn, and
    the bearings in view stay next to it. `mount` is the 2x2 roll, perhaps with a mirror, that takes the
    image's (right, down) to those of an upright camera.
    """

    def __init__(self, lens: Lens, heading: ArrayLike, mount: Floats = UPRIGHT) -> None:
        self.lens = lens
        self.heading: Floats = np.array(heading, float)
        self.mount = mount
        self._pan, tilt = self.heading.tolist()
        cos_pan, sin_pan, cos_tilt, sin_tilt = (
            math.cos(self._pan),
            math.sin(self._pan),
            math.cos(tilt),
            math.sin(tilt),
        )
        (a, b), (c, d) = mount.tolist()
        # Columns: the image's right, the image's down and the optical axis, in the world.
        upright = (
            (sin_pan, -sin_tilt * cos_pan, cos_tilt * cos_pan),
            (-cos_pan, -sin_tilt * sin_pan, cos_tilt * sin_pan),
            (0.0, -cos_tilt, -sin_tilt),
        )
        self.optical_to_world: Floats = np.array(
            [(a * right + c * down, b * right + d * down, ahead) for right, down, ahead in upright]
        )

    def bearing(self, pixel: ArrayLike) -> Floats:
        return mapped(pixels_to_bearings, pixel, self.lens.optics, self.optical_to_world, self._pan)

    def pixel(self, bearing: ArrayLike) -> Floats:
        """What is beside or behind the camera lands far outside the image, on its own side."""
        return mapped(bearings_to_pixels, bearing, self.lens.optics, self.optical_to_world)
