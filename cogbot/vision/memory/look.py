"""How each half of a target looks. Whichever half is in view can then be compared on its own."""

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision.features import CELL, ORIENTATIONS, edges
from cogbot.vision.patch import Pose, Singles, cut

SIDE = 32  # [px], of a picture
HALVES = 4  # top, bottom, left, right

_SHARES = (0.55, 0.28, 0.17)  # of colour, edges and shading in a likeness
_SLACK = 2  # [px of a picture] by which a box may be off
_SHIFTS = [(_SLACK * down, _SLACK * right) for down, right in ((1, 1), (0, 1), (2, 1), (1, 0), (1, 2))]
_LEVELS = 9  # of each colour axis
_BINS = np.arange(_LEVELS, dtype=np.float32)[:, None]
_OPPONENTS = np.array([[0.33, 0.33, 0.33], [0, -0.7, 0.7], [-0.7, 0.35, 0.35]], np.float32)
_FLAT = 20.0  # [grey levels^2]; keeps sensor noise from looking like shading
_CELLS = SIDE // CELL


def _halves(grid: Singles) -> Singles:
    """(..., side, side) to (..., HALVES, side^2 / 2)."""
    both = np.stack([grid, grid.swapaxes(-1, -2)], axis=-3)
    return both.reshape(*grid.shape[:-2], HALVES, -1)


def _middle(side: int) -> Singles:
    """Weights that leave out a box's corners, which mostly show the background."""
    line = (np.arange(side) + 0.5) * 2 / side - 1
    return _halves(np.clip(1.5 * (1 - line**2 - line[:, None] ** 2), 0, 1).astype(np.float32))


_CELL_WEIGHTS = _middle(_CELLS)
# Colours are not shifted, so they skip the rows next to the other half, into which its occluder may reach.
_APART = (np.abs(np.arange(SIDE) + 0.5 - SIDE / 2) > _SLACK).repeat(SIDE).reshape(2, -1)
_PIXEL_WEIGHTS = _middle(SIDE) * np.tile(_APART, (2, 1))


def picture_of(image: Image, box: Box) -> Image:
    return cut(image, Pose.of(box), np.full(2, float(SIDE)), (SIDE, SIDE))


def look_of(picture: Image) -> Singles:
    """(HALVES, features). The dot product of two such rows is their likeness, at most 1."""
    return _looks(picture[None])[0]


def greyness(look: Singles) -> float:
    """The share of its pixels that have no hue."""
    roots = look[:, : _LEVELS**3].reshape(HALVES, *[_LEVELS] * 3)
    return float((roots[:, _LEVELS // 2, _LEVELS // 2] ** 2).sum() / (HALVES * _SHARES[0]))


def glimpses(image: Image, box: Box) -> Singles:
    """(2, shifts, HALVES, features): every way in which the box could hold half of a target.

    In the first of the two the box spans the whole target. In the second it spans only the half in view, as
    a box from motion or from a detector does. The first shift is none.
    """

    def shifted(pose: Pose) -> Singles:
        wide = cut(image, pose, np.full(2, float(SIDE)), (SIDE + 2 * _SLACK,) * 2)
        return _looks(np.stack([wide[y : y + SIDE, x : x + SIDE] for y, x in _SHIFTS]))

    pose = Pose.of(box)
    outward = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])
    completed = [shifted(pose.moved(way / 2).stretched(1 + np.abs(way))) for way in outward]
    return np.stack([shifted(pose), np.stack([completed[half][:, half] for half in range(HALVES)], axis=1)])


def _looks(pictures: Image) -> Singles:
    """Of one picture's shifts, which share the first one's colours."""
    outlines = np.stack([edges(picture) for picture in pictures])
    outlines[:, :ORIENTATIONS] -= outlines[:, :ORIENTATIONS].mean(axis=1, keepdims=True)
    small = cv2.resize(np.vstack(list(pictures)), None, None, 1 / CELL, 1 / CELL, cv2.INTER_AREA)
    planes = _OPPONENTS @ small.reshape(len(pictures), -1, 3).swapaxes(1, 2)
    shading = _halves(planes.reshape(-1, 3, _CELLS, _CELLS))
    shading -= (shading * _CELL_WEIGHTS).sum(axis=-1, keepdims=True) / _CELL_WEIGHTS[0].sum()
    parts = (
        np.repeat(_colours(pictures[0])[None], len(pictures), axis=0),
        _unit(_halves(outlines) * np.sqrt(_CELL_WEIGHTS), 0.01),
        _unit(shading * _CELL_WEIGHTS, _FLAT),
    )
    return np.concatenate([share**0.5 * part for share, part in zip(_SHARES, parts, strict=True)], axis=-1)


def _unit(channels: Singles, floor: float) -> Singles:
    """(pictures, channels, HALVES, cells) to rows of (pictures, HALVES, features)."""
    rows = channels.swapaxes(1, 2).reshape(len(channels), HALVES, -1)
    return rows / np.sqrt((rows**2).sum(axis=-1, keepdims=True) + floor)


def _colours(picture: Image) -> Singles:
    """The root of each half's histogram of lightness and two opponent colours. It holds as a target bends."""
    blue, green, red = _halves(picture.transpose(2, 0, 1).astype(np.float32))
    light = (blue + green + red) / 3
    opponents = np.stack([red - green, 1.5 * (light - blue)]) / (light + 30)
    axes = np.concatenate([np.sqrt(light / 255)[None], (1 + opponents / (np.abs(opponents) + 0.24)) / 2])
    places = (_LEVELS - 1) * axes[:, :, None]
    lightness, redness, yellowness = np.maximum(1 - np.abs(places - _BINS), 0)
    hues = (redness[:, :, None] * yellowness[:, None]).reshape(HALVES, _LEVELS**2, -1)
    counts = hues @ (lightness * _PIXEL_WEIGHTS[:, None]).swapaxes(1, 2)
    return np.sqrt(counts.reshape(HALVES, -1) / _PIXEL_WEIGHTS[0].sum())
