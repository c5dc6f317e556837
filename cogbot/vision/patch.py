"""Where a target lies in an image, and upright cuttings round it."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from cogbot.capacity import check_image_size
from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box

Singles = NDArray[Any]  # float32, which NumPy's and OpenCV's annotations lose track of
Pixels = NDArray[Any]  # uint8, likewise

_FARTHEST = 1e6  # [px]; OpenCV 5's warp ends the process where a coordinate overflows 32 bits
_ALIASING_STEP = 1.7  # [image px per patch px]


class Pose(NamedTuple):
    """A parallelogram. Its own coordinates run from -0.5 to 0.5 across and down."""

    centre: Floats  # [px]
    axes: Floats  # [px], 2x2; the columns are the top edge and the left edge

    @classmethod
    def of(cls, box: Box) -> "Pose":
        return cls(np.array(box.centre), np.diag([box.w, box.h]))

    @property
    def sides(self) -> tuple[float, float]:
        (a, b), (c, d) = self.axes.tolist()
        return math.hypot(a, c), math.hypot(b, d)

    @property
    def size(self) -> Floats:
        return np.array(self.sides)

    @property
    def box(self) -> Box:
        return Box.around(self.centre.tolist(), self.sides)

    def moved(self, offset: ArrayLike) -> "Pose":
        """`offset` is in the pose's own coordinates."""
        return Pose(self.centre + self.axes @ np.asarray(offset), self.axes)

    def stretched(self, factors: ArrayLike) -> "Pose":
        return Pose(self.centre, self.axes * np.asarray(factors))

    def offset_of(self, pixel: Floats) -> Floats:
        return inverse(self.axes) @ (pixel - self.centre)

    def share_in(self, image: Image) -> float:
        """How much of the box is in the image, or of the image in the box if that is more."""
        x, y, w, h = self.box
        height, width = image.shape[:2]
        across, down = min(x + w, width) - max(x, 0), min(y + h, height) - max(y, 0)
        return max(across, 0) * max(down, 0) / (min(w, width) * min(h, height))


def inverse(matrix: Floats) -> Floats:
    """Of a 2x2, in a fifth of LAPACK's time."""
    (a, b), (c, d) = matrix.tolist()
    scale = 1 / (a * d - b * c or math.nan)
    return np.array([[d * scale, -b * scale], [-c * scale, a * scale]])


def checked_image(image: Image) -> Image:
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
        raise InputError(f"an image is a uint8 array; got {getattr(image, 'dtype', type(image).__name__)}")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,)):
        raise InputError(f"an image is BGR (height, width, 3) or grey (height, width); got {image.shape}")
    check_image_size(*size_of(image))
    as_grey = image.shape[2:] == (1,) or image.shape == (1, 1, 3)  # OpenCV 4.5.4 takes no lone colour pixel
    return np.ascontiguousarray(image[..., 0] if as_grey else image)


def size_of(image: Image) -> tuple[int, int]:
    return image.shape[1], image.shape[0]


def shrunken(image: Image, size: tuple[int, int]) -> Image:
    """Each pixel is the mean of up to 4x4. Averaging all of a large image would take milliseconds."""
    if image.shape[1] > 2 * size[0]:
        image = cv2.resize(image, (2 * size[0], 2 * size[1]))  # type: ignore[assignment]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)


def cut(image: Image, pose: Pose, target_size: Floats, patch_size: tuple[int, int]) -> Image:
    """A BGR patch with `pose` upright in its middle, `target_size` pixels large.

    The cost follows the patch's size and not the image's.
    """
    steps = (pose.axes / target_size).tolist()
    fineness = 2 if math.hypot(*steps[0], *steps[1]) / math.sqrt(2) > _ALIASING_STEP else 1
    width, height = fineness * patch_size[0], fineness * patch_size[1]
    rows = [
        (
            across / fineness,
            down / fineness,
            centre - 0.5 - (across * (width - 1) + down * (height - 1)) / 2 / fineness,
        )
        for (across, down), centre in zip(steps, pose.centre.tolist(), strict=True)
    ]
    if not math.hypot(*rows[0], *rows[1]) < _FARTHEST:  # NaN fails too
        return np.zeros((patch_size[1], patch_size[0], 3), np.uint8)
    warp = np.array(rows)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(image, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if fineness > 1:
        patch = cv2.resize(patch, patch_size, interpolation=cv2.INTER_AREA)
    return np.asarray(patch if patch.ndim == 3 else cv2.cvtColor(patch, cv2.COLOR_GRAY2BGR), np.uint8)
