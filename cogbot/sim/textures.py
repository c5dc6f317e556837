"""Generated pictures for walls, floors and targets."""

from functools import lru_cache

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.sim.render import SOLID, TILED, Texture

Colour = tuple[int, int, int]  # BGR
ORANGE: Colour = (30, 110, 240)
_BALL = 128  # [px] across


def clutter(
    seed: int, side: int, shapes: int, colour: Colour = (125, 125, 125), contrast: float = 38
) -> Image:
    """Overlapping discs and slabs of every size, in shades of `colour`."""
    random = np.random.default_rng([seed, 3])
    image = np.full((side, side, 3), colour, np.uint8)
    radii = np.sort(side / 7 / np.sqrt(random.uniform(1, shapes / 4, shapes)))[::-1]
    centres = random.uniform(0, side, (shapes, 2))
    shades = colour + contrast * (random.normal(0, 1, (shapes, 1)) + random.normal(0, 0.35, (shapes, 3)))
    for radius, (x, y), shade in zip(radii, centres, shades.clip(5, 250).tolist(), strict=True):
        if random.random() < 0.4:
            cv2.circle(image, (int(x), int(y)), int(radius), shade, -1)
        else:
            slab = (x, y), (radius * random.uniform(1, 4), radius * 1.3), random.uniform(0, 180)
            cv2.fillConvexPoly(image, cv2.boxPoints(slab).astype(np.int32), shade)
    # Softened as by a lens, so that it does not shimmer between pixels.
    return np.asarray(cv2.GaussianBlur(image, (5, 5), 0.9), np.uint8)


@lru_cache(maxsize=4)
def wall(seed: int) -> Texture:
    return Texture(clutter(seed, 1024, 2500), edge=SOLID)


@lru_cache(maxsize=4)
def carpet(seed: int) -> Texture:
    return Texture(clutter(seed + 1, 512, 1200, (130, 140, 145), contrast=16), edge=TILED)


def disc(side: int) -> Image:
    """The mask of a disc that touches the edges of a square."""
    offsets = np.arange(side) + 0.5 - side / 2
    cover = np.clip(side / 2 + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)
    return np.round(255 * cover).astype(np.uint8)


def ball(colour: Colour = ORANGE, seed: int = 0, contrast: float = 60) -> Texture:
    """A patterned disc. With no contrast it is of one colour."""
    return Texture(clutter(seed, _BALL, 36, colour, contrast), disc(_BALL))
