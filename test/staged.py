"""Small films with an exact truth, for the tracker's tests."""

import cv2
import numpy as np

from cogbot.geometry.box import Box
from cogbot.sim import textures

EPOCH = 1.8e9  # [s]; stamps are this large on a real robot


def card(seed=0, colour=(40, 110, 220)):
    return textures.clutter(seed, 96, 40, colour, 55)


def backdrop(size=(320, 240), seed=7):
    return cv2.resize(textures.clutter(seed, 384, 600)[:288], size)


def paste(image, picture, box):
    """A copy of `image` with `picture` stretched over `box`, to a fraction of a pixel."""
    x, y, w, h = box
    small = cv2.resize(picture, (round(w), round(h)), interpolation=cv2.INTER_AREA)
    across, down = w / small.shape[1], h / small.shape[0]
    warp = np.array([[across, 0, x + across / 2 - 0.5], [0, down, y + down / 2 - 0.5]])
    size = image.shape[1::-1]
    cover = cv2.warpAffine(np.ones(small.shape[:2], np.float32), warp, size)
    laid = cv2.warpAffine(small, warp, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.blendLinear(laid, image, cover, 1 - cover)


def swinging(time, size=(40, 40)):
    return Box.around((160 + 90 * np.sin(2 * time), 120 + 40 * np.sin(3 * time)), size)


def times(start, end):
    return np.arange(round(30 * start), round(30 * end)) / 30
