"""Camera calibrations in YAML, as ROS's camera_calibration and OpenCV's samples write them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from cogbot.errors import InputError
from cogbot.files.reading import parse_yaml, read_bytes


class CameraFile(NamedTuple):
    matrix: list[float]  # 3x3, row by row
    size: tuple[int, int]  # [px], width and height
    distortion: list[float]
    model: str  # as ROS names it


def read_camera_file(path: Path) -> CameraFile:
    # OpenCV's first line, %YAML:1.0, is not YAML.
    fields = parse_yaml(path, re.sub(rb"%YAML:[\d.]+", b"", read_bytes(path)))

    def numbers(name: str, count: int | None = None) -> list[float]:
        if not isinstance(fields, dict) or name not in fields:
            raise InputError(f"{path} has no {name}; give the YAML file that camera_calibration writes")
        try:
            found = _flat(fields[name])
        except (KeyError, ValueError):
            raise InputError(f"{path}: {name} holds something other than numbers") from None
        if count not in (None, len(found)):
            raise InputError(f"{path}: {name} has {len(found)} numbers, and takes {count}")
        return found

    matrix, distortion = numbers("camera_matrix", 9), numbers("distortion_coefficients")
    (width,), (height,) = numbers("image_width", 1), numbers("image_height", 1)
    if not (width.is_integer() and height.is_integer()):
        raise InputError(f"{path}: image_width and image_height are whole numbers")
    model = str(fields.get("distortion_model", "")).lower()
    if not model and "fisheye_model" in fields:
        model = "equidistant" if numbers("fisheye_model", 1)[0] else ""
    elif not model and len(distortion) == 4:
        raise InputError(
            f"{path}: 4 coefficients fit two lenses; add distortion_model: plumb_bob or equidistant"
        )
    model = model or ("plumb_bob" if len(distortion) <= 5 else "rational_polynomial")
    return CameraFile(matrix, (int(width), int(height)), distortion, model)


def _flat(value: Any) -> list[float]:
    """Of a number, a list, a list of rows, or a matrix with `data`."""
    if isinstance(value, dict):
        return _flat(value["data"])
    return [number for part in value for number in _flat(part)] if isinstance(value, list) else [float(value)]
