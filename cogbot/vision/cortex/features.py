"""A thing's MT and V4 rates, as features for a readout that learns."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import View
from cogbot.vision.cortex import anatomy, v1
from cogbot.vision.cortex.network import FRAME_TIME, Cortex
from cogbot.vision.patch import Singles, checked_image, size_of

NAMES = (
    *anatomy.HUES,
    *(f"stripes across {round(np.degrees(normal))} deg" for normal in anatomy.NORMALS),
    *(
        f"towards {round(np.degrees(direction))} deg at {speed:g} px a frame"
        for speed in anatomy.COMPONENT_SPEEDS
        for direction in anatomy.DIRECTIONS
    ),
)
_AREAS = ("hue", "orientation", "component")
_SIDE, _BOX_SIDE = 28, 20  # [px] of the grid, and of the box in its middle
_INSIDE = np.hypot(*(np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2)) < 0.4 * _BOX_SIDE


class Describer:
    def __init__(self, seed: int = 0) -> None:
        self._cortex = Cortex((_SIDE, _SIDE), _AREAS, seed)

    def describe(
        self, images: Sequence[Image], box: Iterable[float], views: Sequence[View] | None = None
    ) -> Floats:
        """The mean rate [Hz] inside `box` of the cells for each of NAMES.

        Give one frame, or nine in a row to see motion; `box` is in the middle one. With their `views`, the
        head's own turning is left out.
        """
        if len(images) not in (1, v1.FRAMES) or (views is not None and len(views) != len(images)):
            raise InputError(f"give 1 frame or {v1.FRAMES}, and a view for each or none; got {len(images)}")
        images, middle = [checked_image(image) for image in images], len(images) // 2
        box = Box.checked(box, size_of(images[middle]))
        centres = np.tile(box.centre, (len(images), 1))
        if views is not None:
            centres = np.array([view.pixel(views[middle].bearing(box.centre)) for view in views])
        side = min(max(box.w, box.h, 4), max(size_of(images[middle]))) * _SIDE / _BOX_SIDE
        patches = [_patch(image, centre, side) for image, centre in zip(images, centres, strict=True)]
        self._cortex.reset()
        for patch in patches[:-1]:
            self._cortex.prime(patch)
        rates = self._cortex.v1_rates(patches[-1]) | {"v1_colour": v1.colour_rates(patches[middle])}
        self._cortex.run(rates, 2 * FRAME_TIME)
        counts = np.concatenate([self._cortex.counts(area)[_INSIDE].mean(axis=0) for area in _AREAS])
        return counts * 1000 / (2 * FRAME_TIME)


def _patch(image: Image, centre: Floats, side: float) -> Singles:
    cut = cv2.getRectSubPix(image, (round(side),) * 2, (centre - 0.5).tolist(), patchType=cv2.CV_32F)
    patch = np.asarray(cv2.resize(cut, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) / 255, np.float32)
    return patch if patch.ndim == 3 else np.dstack([patch] * 3)
