"""The pixels of ROS's image messages, without cv_bridge, which breaks whenever NumPy's version differs."""

import io
import warnings
from typing import Any

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray

from cogbot.capacity import SIDES, check_image_size
from cogbot.errors import InputError

# OpenCV names a Bayer pattern by the second row's second and third pixels; ROS by the top-left four.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_COLOURS = {
    "mono": (1, None),
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
# Bytes in a sample, samples in a pixel, and OpenCV's conversion to BGR.
_ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    **{f"{name}{bits}": (bits // 8, *layout) for name, layout in _COLOURS.items() for bits in (8, 16)},
    "8uc1": (1, 1, None),
    "8uc3": (1, 3, None),
    "8uc4": (1, 4, cv2.COLOR_BGRA2BGR),
    **dict.fromkeys(("yuyv", "yuv422_yuy2"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
    **dict.fromkeys(("uyvy", "yuv422"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    "nv12": (1, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2BGR_NV21),
}
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")


def decompress(encoded: NDArray[np.uint8], flags: int) -> np.ndarray:
    """As `cv2.imdecode`, which believes any size in a header. So Pillow reads the header first."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of large pictures, and of odd metadata
            size = PIL.Image.open(io.BytesIO(encoded.data), formats=_FORMATS).size
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"the image is too large; {SIDES}") from error
    except (OSError, ValueError) as error:
        raise InputError("it is damaged, or not a JPEG, PNG, BMP, PPM, TIFF or WebP") from error
    check_image_size(*size)
    image = cv2.imdecode(encoded, flags)
    if image is None:
        raise InputError("it is damaged or cut short")
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"its pixels are {image.dtype}; give them as 8 or 16 bits, unsigned")
    return image


class Decoder:
    """Gives BGR or grey bytes for one camera's messages."""

    def __init__(self) -> None:
        # Sensors fill 10 to 16 bits. The most yet seen keeps the brightness steady when the scene darkens.
        self._bits = 8

    def decode(self, message: Any) -> NDArray[np.uint8]:
        """Of an Image or a CompressedImage, as rclpy or a bag gives it."""
        data = np.frombuffer(message.data, np.uint8)
        if hasattr(message, "format"):
            flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
            try:
                return self._to_bytes(decompress(data, flags))
            except InputError as error:
                raise InputError(f"a compressed frame in format {message.format!r}: {error}") from error

        encoding, width, height = message.encoding.lower(), message.width, message.height
        if encoding not in _ENCODINGS:
            raise InputError(
                f"frames are encoded as {message.encoding!r}; publish rgb8, bgr8, mono8, yuyv, nv12 or Bayer"
            )
        check_image_size(width, height)
        sample_bytes, channels, conversion = _ENCODINGS[encoding]
        rows = height * 3 // 2 if encoding.startswith("nv") else height
        row_bytes = width * channels * sample_bytes
        step = message.step or row_bytes
        if step < row_bytes or data.size < rows * step:
            raise InputError(f"a {width}x{height} {encoding} frame with step {step} has {data.size} bytes")
        samples = data[: rows * step].reshape(rows, step)[:, :row_bytes]
        if sample_bytes == 2:
            samples = np.ascontiguousarray(samples).view(">u2" if message.is_bigendian else "<u2")
        image = self._to_bytes(samples.reshape((rows, width, channels) if channels > 1 else (rows, width)))
        try:
            return image if conversion is None else np.asarray(cv2.cvtColor(image, conversion), np.uint8)
        except cv2.error as error:
            raise InputError(f"a frame of {width}x{height} cannot be {encoding}") from error

    def _to_bytes(self, samples: np.ndarray) -> NDArray[np.uint8]:
        if samples.itemsize == 1:
            return np.ascontiguousarray(samples)
        bits = int(samples.max()).bit_length()
        self._bits = max(self._bits, bits + bits % 2)
        return (samples >> (self._bits - 8)).astype(np.uint8)
