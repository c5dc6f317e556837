"""Remembered pictures of the target, to tell it from things that are only like it."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.vision.patch import Pose, Singles, cut

_SIDE = 16  # [px]
_CAPACITY = 48
_INTERVAL = 0.3  # [s] between pictures
_AGE = 0.5  # [s]
_OPPONENTS = np.array([[0.33, 0.33, 0.33], [0, -0.7, 0.7], [-0.7, 0.35, 0.35]], np.float32)
_LINE = (np.arange(_SIDE) + 0.5) / _SIDE * 2 - 1
_WEIGHTS = np.clip(1.5 * (1 - _LINE**2 - _LINE[:, None] ** 2), 0, 1).ravel().astype(np.float32)


def portrait(image: Image, pose: Pose) -> Singles:
    """A unit vector of the box's middle, free of brightness and contrast; shorter where the box is flat."""
    patch = cut(image, pose, np.array([2.0 * _SIDE] * 2), (2 * _SIDE, 2 * _SIDE))
    pixels = cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    planes = _OPPONENTS @ pixels.T
    planes -= (planes @ _WEIGHTS / _WEIGHTS.sum() * (1, 0.6, 0.6))[:, None]
    vector = (planes * _WEIGHTS).ravel()
    return vector / np.sqrt(vector @ vector + _WEIGHTS.sum())


class Gallery:
    """Also learns how like its old pictures the target tends to be: near 1 if rigid, less if it bends."""

    def __init__(self, stamp: float, first: Singles) -> None:
        self._pictures = first[None].copy()
        self._stamps = np.array([stamp])
        self._count = 0
        self.usual = 0.85

    def likeness(self, picture: Singles) -> float:
        return float((self._pictures @ picture).max())

    def add(self, stamp: float, picture: Singles) -> None:
        likenesses = self._pictures @ picture
        old = self._stamps <= max(stamp - _AGE, self._stamps[0])
        self._count += 1
        self.usual += max(0.03, 1 / (self._count + 1)) * (float(likenesses[old].max()) - self.usual)
        if stamp - self._stamps[-1] < _INTERVAL or likenesses.max() > 0.97:
            return
        self._pictures, self._stamps = np.vstack([self._pictures, picture]), np.append(self._stamps, stamp)
        if len(self._stamps) > _CAPACITY:
            # The first picture stays, as the only one that is certain. The most redundant goes.
            redundant = 1 + np.triu(self._pictures @ self._pictures.T, 1)[1:].max(axis=1).argmax()
            self._pictures = np.delete(self._pictures, redundant, axis=0)
            self._stamps = np.delete(self._stamps, redundant)
