"""From pictures to the firing rates of V1: colour opponency and motion energy."""

import math
from functools import cache

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.vision.patch import Singles

FRAMES = 9  # that the motion filters span; their answer belongs to the middle one
SCALES, FILTERS = 3, 28
OPPONENTS = ("R-G", "G-R", "B-Y", "Y-B")
MOTION_RATE, COLOUR_RATE = 15.0, 50.0  # [Hz]
_SEMISATURATION = 1e-4  # motion energy at which a cell gives half its response
_DEAD_BAND = 0.02  # the fourth root would turn the slightest tint into a colour
_ORDERS = [(x, y, 3 - x - y) for x in range(4) for y in range(4 - x)]


def _half_sphere() -> Floats:
    index = np.arange(FILTERS) + 0.5
    along_time, azimuth = index / FILTERS, index * math.pi * (3 - math.sqrt(5))
    across = np.sqrt(1 - along_time**2)
    return np.column_stack([across * np.cos(azimuth), across * np.sin(azimuth), along_time])


AXES = _half_sphere()  # each filter's unit (x, y, t); it answers to motion towards -(x, y)


def monomials(vectors: Floats, degree: int) -> Floats:
    """The terms of (x + y + t)^degree, for (n, 3) vectors."""
    powers = [(x, y, degree - x - y) for x in range(degree + 1) for y in range(degree + 1 - x)]
    counts = [math.factorial(degree) / math.prod(map(math.factorial, power)) for power in powers]
    return np.prod(vectors[:, None] ** np.array(powers), axis=2) * counts


_STEERING = np.ascontiguousarray(monomials(AXES, 3).T, np.float32)


def colour_rates(picture: Singles) -> Singles:
    """[Hz] for each of OPPONENTS, from BGR in 0..1."""
    opposed = np.array([(0, 0, 1), (0, 1, 0), (1, 0, 0), (0, 0.5, 0.5)], np.float32)  # R, G, B and Y
    planes = picture @ opposed.T
    excess = _blur(planes, 1.25) - _blur(planes, 1.6)[..., [1, 0, 3, 2]] - np.float32(_DEAD_BAND)
    return np.float32(COLOUR_RATE) * np.sqrt(np.sqrt(np.maximum(excess, 0)))


def motion_rates(greys: Singles) -> Singles:
    """[Hz] for each scale and filter, from FRAMES grey pictures in 0..1, oldest first.

    A filter is the third derivative of a Gaussian along its axis. Its square, pooled nearby, is divided
    by the mean of all the filters over a wider area.
    """
    rates = np.empty((*greys.shape[1:], SCALES, FILTERS), np.float32)
    for scale in range(SCALES):
        width = math.sqrt(1.25**2 + scale)
        in_space = _derivatives(width, math.ceil(3.5 * width))
        in_time = np.tensordot(_derivatives(width, FRAMES // 2), greys, 1)
        derivatives = cv2.merge(
            [
                cv2.sepFilter2D(in_time[t], -1, in_space[x], in_space[y], borderType=cv2.BORDER_REFLECT)
                for x, y, t in _ORDERS
            ]
        )
        linear = derivatives.reshape(-1, len(_ORDERS)) @ _STEERING
        energy = _blur(np.square(linear, out=linear).reshape(*greys.shape[1:], FILTERS), 1.6)
        pooled = _blur(energy @ np.full(FILTERS, 1 / FILTERS, np.float32), 3.3)
        np.multiply(energy, (MOTION_RATE / (pooled + _SEMISATURATION))[..., None], out=rates[:, :, scale])
    return rates.reshape(*greys.shape[1:], -1)


def _blur(maps: Singles, width: float) -> Singles:
    taps = _derivatives(width, math.ceil(2.5 * width))[0]
    return np.asarray(cv2.sepFilter2D(maps, -1, taps, taps, borderType=cv2.BORDER_REFLECT), np.float32)


@cache
def _derivatives(width: float, reach: int) -> Singles:
    """Taps that take derivatives 0 to 3 of a Gaussian blur.

    They are orthogonal polynomials under the Gaussian as cut off, so that each is blind to lower powers,
    and a still picture has no derivative in time.
    """
    offsets = np.arange(-reach, reach + 1.0)
    root = np.exp(-(offsets**2) / (4 * width**2))
    polynomials, sizes = np.linalg.qr(root[:, None] * offsets[:, None] ** np.arange(4))
    return np.ascontiguousarray((root[:, None] * polynomials / np.diag(sizes) * [1, 1, 2, 6]).T, np.float32)
