"""A camera frame, with what cogbot made of it drawn in."""

import functools

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cogbot.geometry.arrays import Image
from cogbot.sim.record import Shot

_WIDTH = 640  # [px]
_BAR = 32  # [px]
_MOST_PARTICLES = 300
_PARTICLES, _ESTIMATE, _PREDICTION = (60, 255, 60), (255, 255, 255), (255, 210, 40)  # BGR
_SHADOW, _TEXT = (30, 24, 20), (225, 225, 225)
_SHIFT = 4  # fractional bits in OpenCV's coordinates


def _fixed(pixels: ArrayLike) -> list:
    """For OpenCV, which counts from the first pixel's centre."""
    bounded = np.nan_to_num(np.asarray(pixels, float), nan=-1e4).clip(-1e4, 1e4)
    return np.round((bounded - 0.5) * 2**_SHIFT).astype(int).tolist()


def _outlined(canvas: Image, lines: ArrayLike, colour: tuple[int, int, int], closed: bool = False) -> None:
    points = [np.array(line, np.int32) for line in _fixed(lines)]
    for ink, thickness in ((_SHADOW, 4), (colour, 2)):
        cv2.polylines(canvas, points, closed, ink, thickness, cv2.LINE_AA, _SHIFT)


def _dots(canvas: Image, pixels: ArrayLike) -> None:
    for pixel in _fixed(pixels):
        cv2.circle(canvas, pixel, 2**_SHIFT, _PARTICLES, -1, cv2.LINE_AA, _SHIFT)


def _box(canvas: Image, corner: ArrayLike, size: ArrayLike) -> None:
    _outlined(canvas, [corner + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size], _ESTIMATE, closed=True)


def _ring(canvas: Image, centre: ArrayLike, radius: float) -> None:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    _outlined(canvas, [circle], _PREDICTION, closed=True)


def _cross(canvas: Image, centre: ArrayLike, arm: float) -> None:
    """Open in the middle, where the particles gather."""
    ways = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    arms = centre + arm * np.stack([0.55 * ways, ways], axis=1)
    _outlined(canvas, arms, _TEXT)


def _text(canvas: Image, words: str, left: int) -> None:
    cv2.putText(canvas, words, (left, 21), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _TEXT, 1, cv2.LINE_AA)


@functools.cache
def _legend() -> Image:
    bar = np.full((_BAR, _WIDTH, 3), _SHADOW, np.uint8)
    _dots(bar, [(12, 13), (18, 20), (21, 12), (11, 20), (16, 16)])
    _text(bar, "particles", 28)
    _box(bar, (108, 10), (13, 13))
    _text(bar, "delayed estimate", 128)
    _ring(bar, (276, 16), 7)
    _text(bar, "prediction", 290)
    _cross(bar, (386, 16), 8)
    _text(bar, "gaze", 400)
    return bar


def annotated(shot: Shot, elapsed: float) -> Image:
    """640 pixels wide, with a legend below."""
    scale = _WIDTH / shot.image.shape[1]
    height = max(1, round(scale * shot.image.shape[0]))
    canvas = np.asarray(cv2.resize(shot.image, (_WIDTH, height)), np.uint8)
    if canvas.ndim == 2:
        canvas = np.dstack([canvas] * 3)
    _cross(canvas, (_WIDTH / 2, height / 2), 22)
    _dots(canvas, scale * shot.particles[:: 1 + len(shot.particles) // _MOST_PARTICLES])
    if shot.box is not None:
        _box(canvas, *scale * np.reshape(shot.box, (2, 2)))
    if shot.prediction is not None:
        _ring(canvas, scale * np.asarray(shot.prediction), 14)
    canvas = np.vstack([canvas, _legend()])
    _text(canvas[height:], f"{elapsed:.1f} s  {shot.mode}", 480)
    return canvas
