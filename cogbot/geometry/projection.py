"""The kernels behind `Lens` and `HeadView`. Each maps rows of pairs in place.

A tracker asks for a dozen single points a frame, and OpenCV's calls cost more in Python than in arithmetic.
The distortion models are OpenCV's, and the tests hold them to it.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

# Where a lens's numbers stand in its `optics`. The reaches are the radii within which its model holds.
FOCAL_X, SKEW, CENTRE_X, FOCAL_Y, CENTRE_Y, REACH, DISTORTED_REACH, IS_FISHEYE, TERMS = range(9)
_SENSOR = TERMS + 12  # a 3x3 homography, for its tilt
_NUDGE = 1e-6


def optics_of(matrix: Floats, distortion: Floats, is_fisheye: bool) -> Floats:
    """With no limit to its reach. `distortion` is in OpenCV's order."""
    terms = np.pad(distortion, (0, 14 - len(distortion)))
    (cos_x, cos_y), (sin_x, sin_y) = np.cos(terms[12:]), np.sin(terms[12:])
    sensor = [cos_x, 0, 0, -sin_x * sin_y, cos_y, 0, sin_y, -cos_y * sin_x, cos_y * cos_x]
    return np.array([*matrix[0], *matrix[1, 1:], math.inf, math.inf, is_fisheye, *terms[:12], *sensor])


@compiled(error_model="numpy")
def distort(x: float, y: float, optics: Floats) -> tuple[float, float]:
    k, h, r2 = optics[TERMS:], optics[_SENSOR:], x * x + y * y
    if optics[IS_FISHEYE]:
        radius = math.sqrt(r2) + 1e-300
        angle = math.atan(radius)
        a2 = angle * angle
        gain = angle / radius * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))))
        return gain * x, gain * y
    gain = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])))
    u = gain * x + 2 * k[2] * x * y + k[3] * (r2 + 2 * x * x) + r2 * (k[8] + r2 * k[9])
    v = gain * y + 2 * k[3] * x * y + k[2] * (r2 + 2 * y * y) + r2 * (k[10] + r2 * k[11])
    depth = h[6] * u + h[7] * v + h[8]
    return h[0] * u / depth, (h[3] * u + h[4] * v) / depth


@compiled(error_model="numpy")
def points_to_pixels(pairs: Floats, optics: Floats) -> None:
    for row in range(len(pairs)):
        x, y = pairs[row, 0], pairs[row, 1]
        if optics[REACH] < math.inf:
            excess = max(1.0, math.hypot(x, y) / optics[REACH])
            x, y = distort(x / excess, y / excess, optics)
            x, y = x * excess, y * excess
        pairs[row, 0] = optics[FOCAL_X] * x + optics[SKEW] * y + optics[CENTRE_X]
        pairs[row, 1] = optics[FOCAL_Y] * y + optics[CENTRE_Y]


@compiled(error_model="numpy")
def pixels_to_points(pairs: Floats, optics: Floats) -> None:
    """By Newton's method. OpenCV's inverse stops after five steps, pixels short in a strong lens."""
    for row in range(len(pairs)):
        v = (pairs[row, 1] - optics[CENTRE_Y]) / optics[FOCAL_Y]
        u = (pairs[row, 0] - optics[CENTRE_X] - optics[SKEW] * v) / optics[FOCAL_X]
        excess = max(1.0, math.hypot(u, v) / optics[DISTORTED_REACH])
        x, y = u, v = u / excess, v / excess
        for _ in range(12 if optics[REACH] < math.inf else 0):
            at_u, at_v = distort(x, y, optics)
            if abs(u - at_u) + abs(v - at_v) < 1e-9:
                break
            (a, c), (b, d) = distort(x + _NUDGE, y, optics), distort(x, y + _NUDGE, optics)
            a, b, c, d = a - at_u, b - at_u, c - at_v, d - at_v
            step = _NUDGE / (a * d - b * c)
            x += step * (d * (u - at_u) - b * (v - at_v))
            y += step * (a * (v - at_v) - c * (u - at_u))
            beyond = max(1.0, math.hypot(x, y) / optics[REACH])
            x, y = x / beyond, y / beyond
        pairs[row, 0], pairs[row, 1] = x * excess, y * excess


@compiled(error_model="numpy")
def pixels_to_bearings(pairs: Floats, optics: Floats, optical_to_world: Floats, pan: float) -> None:
    """Within half a turn of `pan`."""
    pixels_to_points(pairs, optics)
    turn = optical_to_world
    for row in range(len(pairs)):
        right, down = pairs[row, 0], pairs[row, 1]
        x = turn[0, 0] * right + turn[0, 1] * down + turn[0, 2]
        y = turn[1, 0] * right + turn[1, 1] * down + turn[1, 2]
        z = turn[2, 0] * right + turn[2, 1] * down + turn[2, 2]
        pairs[row, 0] = pan + (math.atan2(y, x) - pan + math.pi) % (2 * math.pi) - math.pi
        pairs[row, 1] = math.atan2(-z, math.hypot(x, y))


@compiled(error_model="numpy")
def bearings_to_pixels(pairs: Floats, optics: Floats, optical_to_world: Floats) -> None:
    turn = optical_to_world
    for row in range(len(pairs)):
        pan, tilt = pairs[row, 0], pairs[row, 1]
        x, y, z = math.cos(tilt) * math.cos(pan), math.cos(tilt) * math.sin(pan), -math.sin(tilt)
        right = x * turn[0, 0] + y * turn[1, 0] + z * turn[2, 0]
        down = x * turn[0, 1] + y * turn[1, 1] + z * turn[2, 1]
        depth = x * turn[0, 2] + y * turn[1, 2] + z * turn[2, 2]
        depth = max(depth, 0.05 * math.hypot(right, down) + 1e-12)
        pairs[row, 0], pairs[row, 1] = right / depth, down / depth
    points_to_pixels(pairs, optics)


def mapped(kernel: Callable[..., None], pairs: ArrayLike, *constants: object) -> Floats:
    """What one of these kernels makes of a copy of (..., 2) `pairs`."""
    result = np.array(pairs, float, order="C")
    kernel(result.reshape(-1, 2), *constants)
    return result


def warm_up() -> None:
    optics = optics_of(np.eye(3), np.zeros(0), False)
    distort(0.0, 0.0, optics)
    mapped(pixels_to_points, (0, 0), optics)
    mapped(points_to_pixels, (0, 0), optics)
    mapped(pixels_to_bearings, (0, 0), optics, np.eye(3), 0.0)
    mapped(bearings_to_pixels, (0, 0), optics, np.eye(3))
