"""An image with its time and view, and the target's outline between pixels and angles."""

import math
from typing import NamedTuple

from cogbot.errors import InputError, as_number
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.view import FixedView, HeadView, View
from cogbot.vision.patch import checked_image, size_of

LEAST_INTERVAL = 0.026  # [s] between the frames that a slow job takes; a faster camera adds only cost

_STEEPEST = 1.5  # [rad] of tilt; at the pole, pan has no slope


class Frame(NamedTuple):
    stamp: float  # [s]
    image: Image
    view: View

    @classmethod
    def checked(cls, stamp: float, image: Image, view: View | None) -> "Frame":
        image, stamp = checked_image(image), as_number("a frame's stamp", stamp)
        if not math.isfinite(stamp):
            raise InputError(f"a frame's stamp must be finite; got {stamp}")
        return cls(stamp, image, view or FixedView(size_of(image)))


def magnification(view: View, bearing: Floats) -> Floats:
    """2x2 [px/rad], from angles to the left of `bearing` and below it, to pixels.

    A target's *shape* is its pose's axes in those angles. Perspective and roll leave it unchanged.
    """
    if not isinstance(view, HeadView):
        return view.pixels_per_radian(bearing)
    tilt = min(max(bearing[1], -_STEEPEST), _STEEPEST)
    return view.pixels_per_radian((bearing[0], tilt)) / (math.cos(tilt), 1.0)
