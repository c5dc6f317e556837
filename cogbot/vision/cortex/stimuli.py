"""The pictures of visual physiology, as (frame, row, column) films in 0..1."""

import math

import cv2
import numpy as np

from cogbot.vision.patch import Singles


def grating(
    side: int, frames: int, direction: float, drift: float = 0.18, amplitude: float = 0.15
) -> Singles:
    """Stripes of 0.12 cycles a pixel, which move in `direction` [rad] by `drift` cycles a frame."""
    time, y, x = np.ogrid[:frames, :side, :side]
    cycles = 0.12 * (x * math.cos(direction) + y * math.sin(direction)) - drift * time
    return (0.5 + amplitude * np.sin(math.tau * cycles)).astype(np.float32)


def plaid(side: int, frames: int, direction: float) -> Singles:
    """Two gratings, 60 degrees to either side of the pattern's `direction` [rad]."""
    first, second = (grating(side, frames, direction + turn) for turn in (-math.pi / 3, math.pi / 3))
    return first + second - np.float32(0.5)


def dots(side: int, frames: int, direction: float, coherence: float, random: np.random.Generator) -> Singles:
    """Dots on 15% of the pixels. At each frame, each moves 1.5 pixels: in `direction` [rad] with the chance
    `coherence`, and otherwise in any."""
    places = random.uniform(0, side, (round(0.15 * side**2), 2))
    film = np.zeros((frames, side, side), np.float32)
    for picture in film:
        corners = np.floor(places).astype(int)
        for corner in np.ndindex(2, 2):
            x, y = ((corners + corner) % side).T
            np.add.at(picture, (y, x), np.prod(1 - np.abs(corners + corner - places), axis=1))
        coherent = random.random(len(places)) < coherence
        headings = np.where(coherent, direction, random.uniform(0, math.tau, len(places)))
        places += 1.5 * np.column_stack([np.cos(headings), np.sin(headings)])
    return np.minimum(film, 1)


def hue(side: int, angle: float) -> Singles:
    """One BGR picture of a saturated colour, `angle` [deg] round from red through green."""
    return np.asarray(cv2.cvtColor(np.full((side, side, 3), (angle, 1, 1), np.float32), cv2.COLOR_HSV2BGR))
