"""Flat pictures in space, drawn through any lens.

Each pixel's ray is met with the picture's plane, so perspective and distortion are exact, and the picture
is sampled to 1/256 of a texel. OpenCV's warps would also draw what is behind the camera.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.lens import Lens

# What lies just past a texture's edge.
CUT_OUT, SOLID, TILED = cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_WRAP

_TILE_WIDTH, _TILE_HEIGHT = 32, 8  # [px] that share one visibility test and one level of detail
_RAY_GRID = 4  # [px] between the rays that the lens works out; the rest are interpolated
# A texel's four channels are blended at once, in the 16-bit lanes of one integer.
_LANES, _HALVES = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0080008000800080)


class Texture:
    """A BGR or grey picture at every level of detail. `mask` is 0 where it is clear and 255 where solid."""

    def __init__(self, image: Image, mask: Image | None = None, edge: int = CUT_OUT, levels: int = 9) -> None:
        level = cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA if image.ndim == 2 else cv2.COLOR_BGR2BGRA)
        if mask is not None:
            level = cv2.multiply(level, cv2.merge([mask] * 4), scale=1 / 255)
        padded = [cv2.copyMakeBorder(level, 1, 1, 1, 1, edge)]
        while len(padded) < levels and min(level.shape[:2]) > 1:
            half = level.shape[1] // 2, level.shape[0] // 2
            level = cv2.resize(level, half, interpolation=cv2.INTER_LINEAR)
            padded.append(cv2.copyMakeBorder(level, 1, 1, 1, 1, edge))
        self.texels = np.concatenate([each.reshape(-1) for each in padded]).view(np.uint32)
        sizes = np.array([each.shape[1::-1] for each in padded], np.int64)
        areas = sizes.prod(axis=1)
        self.levels = np.column_stack([np.cumsum(areas) - areas, sizes - 2])  # first texel, width, height
        self.image, self.tiled = image, edge == TILED


class Picture(NamedTuple):
    texture: Texture
    placement: Floats  # 3x3 [m]; its rows are the top edge, the left edge and the top-left corner

    def at(self, fractions: Floats) -> Floats:
        """(..., 2) shares of the width and height, to points in the world."""
        return fractions @ self.placement[:2] + self.placement[2]


@njit(cache=True, inline="always")
def _spread(texel: np.uint32) -> np.uint64:
    return (uint64(texel) | uint64(texel) << uint64(24)) & _LANES


@njit(cache=True, inline="always")
def _mix(first: np.uint64, second: np.uint64, share: np.uint64) -> np.uint64:
    return (first * (uint64(256) - share) + second * share + _HALVES) >> uint64(8) & _LANES


@njit(cache=True, fastmath=True, error_model="numpy")
def _detail(rays: NDArray, to_picture: NDArray, levels: NDArray, tiled: bool, tile: tuple) -> int:
    """The level of detail that suits a tile, or -1 if the picture misses it."""
    left, top, right, bottom = tile
    sides, u_first, v_first, footprint = 31, 0.0, 0.0, 0.0
    for corner in range(4):
        row, column = bottom - 1 if corner & 2 else top, right - 1 if corner & 1 else left
        x, y = rays[0, row, column], rays[1, row, column]
        u = to_picture[0, 0] * x + to_picture[0, 1] * y + to_picture[0, 2]
        v = to_picture[1, 0] * x + to_picture[1, 1] * y + to_picture[1, 2]
        w = to_picture[2, 0] * x + to_picture[2, 1] * y + to_picture[2, 2]
        sides &= (w <= 0) + 2 * (u < -0.1 * w) + 4 * (u > 1.1 * w) + 8 * (v < -0.1 * w) + 16 * (v > 1.1 * w)
        u, v = u * levels[0, 1] / max(w, 1e-9), v * levels[0, 2] / max(w, 1e-9)
        if corner == 0:
            u_first, v_first = u, v
        elif corner < 3:
            pixels = max(1, row - top + column - left)
            footprint = max(footprint, math.sqrt((u - u_first) ** 2 + (v - v_first) ** 2) / pixels)
    if sides & (1 if tiled else 31):
        return -1
    level = 0
    while footprint > 2 and level < len(levels) - 1:
        level, footprint = level + 1, footprint / 2
    return level


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def _draw(
    canvas: NDArray, rays: NDArray, to_picture: NDArray, texels: NDArray, levels: NDArray, tiled: bool
) -> None:
    height, width = canvas.shape
    u_x, u_y, u_1 = to_picture[0, 0], to_picture[0, 1], to_picture[0, 2]
    v_x, v_y, v_1 = to_picture[1, 0], to_picture[1, 1], to_picture[1, 2]
    w_x, w_y, w_1 = to_picture[2, 0], to_picture[2, 1], to_picture[2, 2]
    across, down = np.empty(_TILE_WIDTH, np.int32), np.empty(_TILE_WIDTH, np.int32)  # [texel / 256]
    for top in range(0, height, _TILE_HEIGHT):
        for left in range(0, width, _TILE_WIDTH):
            right, bottom = min(left + _TILE_WIDTH, width), min(top + _TILE_HEIGHT, height)
            level = _detail(rays, to_picture, levels, tiled, (left, top, right, bottom))
            if level < 0:
                continue
            first, stride = uint64(levels[level, 0]), uint64(levels[level, 1] + 2)
            u_scale, v_scale = np.float32(256 * levels[level, 1]), np.float32(256 * levels[level, 2])
            for row in range(top, bottom):
                xs, ys, out = rays[0, row, left:right], rays[1, row, left:right], canvas[row, left:right]
                # Two loops, so that the first is vectorised.
                for i in range(len(xs)):
                    w = w_x * xs[i] + w_y * ys[i] + w_1
                    distance = np.float32(1) / max(w, np.float32(1e-9))
                    u = (u_x * xs[i] + u_y * ys[i] + u_1) * distance
                    v = (v_x * xs[i] + v_y * ys[i] + v_1) * distance
                    if tiled:
                        u, v = u - np.floor(u), v - np.floor(v)
                    u, v = u * u_scale + np.float32(128.5), v * v_scale + np.float32(128.5)
                    inside = (u >= 0) & (u < u_scale + np.float32(255)) & (w > 0)
                    inside &= (v >= 0) & (v < v_scale + np.float32(255))
                    across[i], down[i] = np.int32(u if inside else np.float32(-1)), np.int32(v)
                for i in range(len(xs)):
                    if across[i] < 0:
                        continue
                    s, t = uint64(across[i]), uint64(down[i])
                    above = first + (t >> uint64(8)) * stride + (s >> uint64(8))
                    below, share = above + stride, s & uint64(255)
                    upper = _mix(_spread(texels[above]), _spread(texels[above + uint64(1)]), share)
                    lower = _mix(_spread(texels[below]), _spread(texels[below + uint64(1)]), share)
                    colour = _mix(upper, lower, t & uint64(255))
                    clear = uint64(255) - (colour >> uint64(48))
                    if clear:
                        colour += _spread(out[i]) * (clear + uint64(1)) >> uint64(8) & _LANES
                    out[i] = colour | colour >> uint64(24)


class Renderer:
    def __init__(self, lens: Lens) -> None:
        width, height = lens.size
        columns, rows = (_RAY_GRID * (np.arange(side // _RAY_GRID + 3) - 0.5) for side in lens.size)
        coarse = lens.points(np.stack(np.meshgrid(columns, rows), axis=-1)).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=_RAY_GRID, fy=_RAY_GRID, interpolation=cv2.INTER_LINEAR)
        self._rays = np.ascontiguousarray(fine[_RAY_GRID:, _RAY_GRID:][:height, :width].transpose(2, 0, 1))
        self._canvas = np.empty((height, width), np.uint32)

    def render(self, pictures: Iterable[Picture], eye: Floats, optical_to_world: Floats) -> Image:
        """Later pictures cover earlier ones. Where there is none, the image is grey."""
        self._canvas.fill(0xFF606060)
        textures, placements = zip(*pictures, strict=True)
        from_eye = np.array(placements)
        from_eye[:, 2] -= eye
        seen = np.flatnonzero(np.abs(np.linalg.det(from_eye)) > 1e-12)  # the rest are edge on
        to_pictures = np.linalg.inv((from_eye[seen] @ optical_to_world).transpose(0, 2, 1))
        for index, to_picture in zip(seen, to_pictures.astype(np.float32, order="C"), strict=True):
            texture = textures[index]
            _draw(self._canvas, self._rays, to_picture, texture.texels, texture.levels, texture.tiled)
        channels = self._canvas.view(np.uint8).reshape(*self._canvas.shape, 4)
        return np.asarray(cv2.cvtColor(channels, cv2.COLOR_BGRA2BGR), np.uint8)
