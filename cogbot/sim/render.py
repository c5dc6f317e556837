"""Flat pictures in space, drawn through any lens.

Each pixel's ray is met with the picture's plane, so perspective and distortion are exact, and the picture
is sampled to 1/256 of a texel. OpenCV's warps would also draw what is behind the camera.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.lens import Lens

# What lies just past a texture's edge.
CUT_OUT, SOLID, TILED = cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_WRAP

_TILE_WIDTH, _TILE_HEIGHT = 32, 8  # [px] that share one visibility test and one level of detail
_TILE = _TILE_WIDTH * _TILE_HEIGHT
_RAY_GRID = 4  # [px] between the rays that the lens works out; the rest are interpolated
# Two of a texel's four channels are blended at once, in the 16-bit lanes of one integer.
_LANES, _HALVES = np.uint32(0x00FF00FF), np.uint32(0x00800080)


class Texture:
    """A BGR or grey picture at every level of detail. `mask` is 0 where it is clear and 255 where solid."""

    def __init__(self, image: Image, mask: Image | None = None, edge: int = CUT_OUT, levels: int = 9) -> None:
        level = cv2.cvtColor(image, cv2.COLOR_GRAY2BGRA if image.ndim == 2 else cv2.COLOR_BGR2BGRA)
        if mask is not None:
            level = cv2.multiply(level, cv2.merge([mask] * 4), scale=1 / 255)
        pyramid = [level]
        while len(pyramid) < levels and min(level.shape[:2]) > 1:
            half = level.shape[1] // 2, level.shape[0] // 2
            pyramid.append(level := cv2.resize(level, half, interpolation=cv2.INTER_LINEAR))
        sizes = np.array([each.shape[1::-1] for each in pyramid], np.int64)
        areas = (sizes + 2).prod(axis=1)  # with a border of one texel
        self.levels = np.column_stack([np.cumsum(areas) - areas, sizes])  # first texel, width, height
        self.texels = np.empty(areas.sum(), np.uint32)
        for each, (first, width, height), area in zip(pyramid, self.levels, areas, strict=True):
            padded = self.texels[first : first + area].view(np.uint8).reshape(height + 2, width + 2, 4)
            cv2.copyMakeBorder(each, 1, 1, 1, 1, edge, padded)
        self.image, self.tiled = image, edge == TILED


class Picture(NamedTuple):
    texture: Texture
    placement: Floats  # 3x3 [m]; its rows are the top edge, the left edge and the top-left corner

    def at(self, fractions: Floats) -> Floats:
        """(..., 2) shares of the width and height, to points in the world."""
        return fractions @ self.placement[:2] + self.placement[2]


@compiled(fastmath=True)
def _project(to_picture: tuple, x: float, y: float) -> tuple:
    """A ray lands at the shares u / w and v / w of the picture's width and height, if w is above 0."""
    u_x, u_y, u_1, v_x, v_y, v_1, w_x, w_y, w_1 = to_picture
    return u_x * x + u_y * y + u_1, v_x * x + v_y * y + v_1, w_x * x + w_y * y + w_1


@compiled(fastmath=True)
def _misses(corners: NDArray, to_picture: tuple, tiled: bool) -> bool:
    """Whether four rays all pass on one side of the picture, or all point away from it."""
    sides = 0b00001 if tiled else 0b11111  # a bit each for behind, left, right, above and below
    for corner in range(4):
        u, v, w = _project(to_picture, corners[0, corner], corners[1, corner])
        sides &= (w <= 0) + 2 * (u < -0.1 * w) + 4 * (u > 1.1 * w) + 8 * (v < -0.1 * w) + 16 * (v > 1.1 * w)
    return sides != 0


@compiled(fastmath=True, error_model="numpy")
def _detail(corners: NDArray, to_picture: tuple, levels: NDArray) -> int:
    """The level of detail that suits a tile."""
    u_first, v_first, footprint = 0.0, 0.0, 0.0
    for corner in range(3):
        u, v, w = _project(to_picture, corners[0, corner], corners[1, corner])
        u, v = u * levels[0, 1] / max(w, 1e-9), v * levels[0, 2] / max(w, 1e-9)
        if corner == 0:
            u_first, v_first = u, v
        else:
            pixels = (_TILE_WIDTH if corner == 1 else _TILE_HEIGHT) - 1
            footprint = max(footprint, math.sqrt((u - u_first) ** 2 + (v - v_first) ** 2) / pixels)
    level = 0
    while footprint > 2 and level < len(levels) - 1:
        level, footprint = level + 1, footprint / 2
    return level


@compiled(fastmath=True, error_model="numpy")
def _aim(
    rays: NDArray, to_picture: tuple, level: NDArray, tiled: bool, places: NDArray, shares: NDArray
) -> None:
    """For each ray of a tile: the texel up and left of where it lands, and how far past that it is.

    A share holds 256ths across and down in its two low bytes, and its third is 1 if the ray hits.
    """
    first, stride = uint32(level[0]), uint32(level[1] + 2)
    u_scale, v_scale = np.float32(256 * level[1]), np.float32(256 * level[2])
    for i in range(_TILE):
        u, v, w = _project(to_picture, rays[0, i], rays[1, i])
        distance = np.float32(1) / max(w, np.float32(1e-9))
        u, v = u * distance, v * distance
        if tiled:
            u, v = u - np.floor(u), v - np.floor(v)
        u, v = u * u_scale + np.float32(128.5), v * v_scale + np.float32(128.5)
        hits = (u >= 0) & (u < u_scale + np.float32(255)) & (w > 0)
        hits &= (v >= 0) & (v < v_scale + np.float32(255))
        across, down = np.int32(u if hits else np.float32(0)), np.int32(v if hits else np.float32(0))
        places[i] = first + (down >> 8) * stride + (across >> 8)
        shares[i] = across & 255 | (down & 255) << 8 | hits << 16


@compiled()
def _mix(first: np.uint32, second: np.uint32, share: np.uint32) -> np.uint32:
    total = uint32((first & _LANES) * uint32(256 - share) + (second & _LANES) * share + _HALVES)
    return uint32(total >> uint32(8) & _LANES)


@compiled()
def _blend(around: NDArray, shares: NDArray, pixels: NDArray) -> None:
    """Lays the mean of the four texels `around` each ray over a tile's pixels."""
    byte = uint32(8)
    for i in range(_TILE):
        a, b, c, d = around[4 * i], around[4 * i + 1], around[4 * i + 2], around[4 * i + 3]
        across, down = uint32(shares[i] & 255), uint32(shares[i] >> byte & 255)
        hit = _LANES if shares[i] >> 16 else uint32(0)
        blue_red = _mix(_mix(a, b, across), _mix(c, d, across), down) & hit
        a, b, c, d = uint32(a >> byte), uint32(b >> byte), uint32(c >> byte), uint32(d >> byte)
        green_cover = _mix(_mix(a, b, across), _mix(c, d, across), down) & hit
        clear, behind = uint32(256 - (green_cover >> 16)), pixels[i]
        blue_red += uint32((behind & _LANES) * clear) >> byte & _LANES
        green_cover += uint32((behind >> byte & _LANES) * clear) >> byte & _LANES
        pixels[i] = blue_red | green_cover << byte


@compiled(nogil=True)
def _draw(
    tiles: NDArray,
    rays: NDArray,
    corners: NDArray,
    to_picture: tuple,
    texels: NDArray,
    levels: NDArray,
    tiled: bool,
) -> None:
    """Fetching texels cannot be vectorised, so it has a loop of its own between two that can."""
    places, shares = np.empty(_TILE, np.uint32), np.empty(_TILE, np.uint32)
    around = np.empty(4 * _TILE, np.uint32)
    for tile in range(len(tiles)):
        if _misses(corners[tile], to_picture, tiled):
            continue
        level = _detail(corners[tile], to_picture, levels)
        _aim(rays[tile], to_picture, levels[level], tiled, places, shares)
        stride, one = uint64(levels[level, 1] + 2), uint64(1)
        for i in range(_TILE):
            above = uint64(places[i])
            below = above + stride
            a, b, c, d = texels[above], texels[above + one], texels[below], texels[below + one]
            around[4 * i], around[4 * i + 1], around[4 * i + 2], around[4 * i + 3] = a, b, c, d
        _blend(around, shares, tiles[tile])


class Renderer:
    """Rays and pixels are kept tile by tile, and reach past the image to fill the last tiles."""

    def __init__(self, lens: Lens) -> None:
        self._size = lens.size
        across, down = math.ceil(lens.size[0] / _TILE_WIDTH), math.ceil(lens.size[1] / _TILE_HEIGHT)
        width, height = across * _TILE_WIDTH, down * _TILE_HEIGHT
        columns, rows = (_RAY_GRID * (np.arange(side // _RAY_GRID + 3) - 0.5) for side in (width, height))
        coarse = lens.points(np.stack(np.meshgrid(columns, rows), axis=-1)).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=_RAY_GRID, fy=_RAY_GRID, interpolation=cv2.INTER_LINEAR)
        rays = fine[_RAY_GRID:, _RAY_GRID:][:height, :width].reshape(
            down, _TILE_HEIGHT, across, _TILE_WIDTH, 2
        )
        self._rays = np.ascontiguousarray(rays.transpose(0, 2, 4, 1, 3).reshape(-1, 2, _TILE))
        self._corners = np.ascontiguousarray(self._rays[..., [0, _TILE_WIDTH - 1, -_TILE_WIDTH, -1]])
        (left, top), (right, bottom) = self._rays.min(axis=(0, 2)), self._rays.max(axis=(0, 2))
        self._bounds = np.array([(left, right, left, right), (top, top, bottom, bottom)])
        self._tiles = np.empty((down * across, _TILE), np.uint32)
        self._canvas = np.empty((height, width, 4), np.uint8)

    def render(self, pictures: Iterable[Picture], eye: Floats, optical_to_world: Floats) -> Image:
        """Later pictures cover earlier ones. Where there is none, the image is grey."""
        self._tiles.fill(0xFF606060)
        textures, placements = zip(*pictures, strict=True)
        from_eye = np.array(placements)
        from_eye[:, 2] -= eye
        seen = np.flatnonzero(np.abs(np.linalg.det(from_eye)) > 1e-12)  # the rest are edge on
        to_pictures = np.linalg.inv((from_eye[seen] @ optical_to_world).transpose(0, 2, 1))
        for index, matrix in zip(seen, to_pictures.astype(np.float32), strict=True):
            texture, to_picture = textures[index], tuple(matrix.flat)
            if not _misses(self._bounds, to_picture, texture.tiled):
                _draw(
                    self._tiles,
                    self._rays,
                    self._corners,
                    to_picture,
                    texture.texels,
                    texture.levels,
                    texture.tiled,
                )
        bands = len(self._canvas) // _TILE_HEIGHT
        by_band = self._canvas.view(np.uint32).reshape(bands, _TILE_HEIGHT, -1, _TILE_WIDTH)
        by_band[:] = self._tiles.reshape(bands, -1, _TILE_HEIGHT, _TILE_WIDTH).swapaxes(1, 2)
        width, height = self._size
        return np.asarray(cv2.cvtColor(self._canvas[:height, :width], cv2.COLOR_BGRA2BGR), np.uint8)
