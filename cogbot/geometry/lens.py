"""Between pixels and rays."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from cogbot.capacity import check_image_size
from cogbot.errors import InputError
from cogbot.files.cameras import read_camera_file
from cogbot.geometry import projection
from cogbot.geometry.arrays import Floats

MODELS = ("plumb_bob", "rational_polynomial", "equidistant")
_WIDEST = math.radians(80)  # off the axis; past it the ideal image plane is too stretched to use


@dataclass(frozen=True, eq=False)
class Lens:
    """Maps pixels to points on the ideal image plane: (right, down) at unit distance along the axis.

    A distortion model holds only as far out as it is invertible. Past that reach the map goes on in a
    straight line, so every pixel has a point and every point a pixel.
    """

    matrix: Floats  # 3x3, with pixels counted from the image's corner
    size: tuple[int, int]  # [px], width and height
    distortion: Floats = field(default_factory=lambda: np.zeros(0))
    model: str = "plumb_bob"
    optics: Floats = field(init=False, repr=False)  # all of that, as the kernels take it

    def __post_init__(self) -> None:
        optics = projection.optics_of(self.matrix, self.distortion, self.model == "equidistant")
        object.__setattr__(self, "optics", optics)
        if self.distortion.any():
            # The diagonal is where tangential terms are largest.
            radii = np.tan(np.linspace(0.0, _WIDEST, 161))
            distorted = [math.hypot(*projection.distort(0.8 * r, 0.6 * r, optics)) for r in radii.tolist()]
            growth = np.diff(distorted) / np.diff(np.arctan(radii))
            folds = np.flatnonzero((growth < 0.3) | (growth > 2 * (1 + radii[1:] ** 2)))
            last = max(1, folds[0]) if folds.size else -1
            optics[projection.REACH], optics[projection.DISTORTED_REACH] = radii[last], distorted[last]

    @classmethod
    def pinhole(cls, focal_length: float, size: tuple[int, int]) -> "Lens":
        """An ideal lens, centred on the image."""
        centre_x, centre_y = size[0] / 2, size[1] / 2
        return cls(np.array([[focal_length, 0, centre_x], [0, focal_length, centre_y], [0, 0, 1.0]]), size)

    @classmethod
    def from_camera_info(
        cls, camera_matrix: ArrayLike, size: tuple[int, int], distortion: ArrayLike = (), model: str = ""
    ) -> "Lens":
        """From the `k`, `d` and `distortion_model` of a ROS or OpenCV calibration."""
        check_image_size(*size)
        try:
            matrix, coefficients = np.array(camera_matrix, float), np.array(distortion, float).ravel()
        except (TypeError, ValueError):
            raise InputError("a camera matrix and its distortion are arrays of numbers") from None
        if matrix.size != 9 or not np.isfinite(matrix).all() or min(matrix.flat[0], matrix.flat[4]) <= 0:
            raise InputError("a camera matrix is 3x3 and finite, with focal lengths above 0")
        matrix = matrix.reshape(3, 3)
        if not (0.25 < matrix[0, 2] / size[0] < 0.75 and 0.25 < matrix[1, 2] / size[1] < 0.75):
            raise InputError(f"the camera matrix is not for a {size[0]}x{size[1]} image")
        (across, skew), down = matrix[0, :2], matrix[1, 1]
        if not (0.05 < across / size[0] < 1000 and 0.25 < across / down < 4 and abs(skew) < across / 2):
            raise InputError(
                f"no {size[0]}x{size[1]} camera has focal lengths {across:g}, {down:g}; give pixels"
            )
        # OpenCV counts from the first pixel's centre. Gazebo's exact half of the size means the middle.
        if tuple(2 * matrix[:2, 2]) != tuple(size):
            matrix[:2, 2] += 0.5
        if not coefficients.any() and model != "equidistant":
            return cls(matrix, size)
        if model not in MODELS:
            raise InputError(f"distortion model {model!r} is not one of {', '.join(MODELS)}")
        lengths = (4,) if model == "equidistant" else (4, 5, 8, 12, 14)
        if coefficients.size not in lengths or not np.isfinite(coefficients).all():
            raise InputError(f"{model} takes {' or '.join(map(str, lengths))} finite coefficients")
        if not coefficients.any():
            coefficients[0] = 1e-12  # an ideal fisheye is still no pinhole
        near = min(0.2, min(size) / 8 / across)  # to the axis, where every real lens is nearly ideal
        optics = projection.optics_of(matrix, coefficients, model == "equidistant")
        if not math.dist(projection.distort(near, near, optics), (near, near)) < near / 2:
            raise InputError("no real lens has these distortion coefficients; calibrate the camera again")
        return cls(matrix, size, coefficients, model)

    @classmethod
    def load(cls, path: Path | str) -> "Lens":
        """From the YAML file that ROS's camera_calibration or OpenCV's sample writes."""
        fields = read_camera_file(Path(path))
        try:
            return cls.from_camera_info(*fields)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @property
    def focal_length(self) -> float:
        """[px]"""
        return math.sqrt(self.matrix[0, 0] * self.matrix[1, 1])

    @property
    def field_of_view(self) -> float:
        """[rad], from the left edge to the right."""
        left, right = self.points([(0, self.matrix[1, 2]), (self.size[0], self.matrix[1, 2])])[:, 0]
        return math.atan(right) - math.atan(left)

    def points(self, pixels: ArrayLike) -> Floats:
        """(..., 2) pixels to the ideal plane."""
        return projection.mapped(projection.pixels_to_points, pixels, self.optics)

    def pixels(self, points: ArrayLike) -> Floats:
        """(..., 2) points of the ideal plane to pixels."""
        return projection.mapped(projection.points_to_pixels, points, self.optics)
