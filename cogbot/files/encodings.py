"""The pixels of ROS's image messages, without cv_bridge, which breaks whenever NumPy's version differs."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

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
            image = cv2.imdecode(data, flags) if data.size else None
            if image is None:
                raise InputError(f"a compressed frame in format {message.format!r} is not a JPEG or PNG")
            return self._to_bytes(image)

        encoding, width, height = message.encoding.lower(), message.width, message.height
        if encoding not in _ENCODINGS:
            raise InputError(
                f"frames are encoded as {message.encoding!r}; publish rgb8, bgr8, mono8, yuyv, nv12 or Bayer"
            )
        sample_bytes, channels, conversion = _ENCODINGS[encoding]
        rows = height * 3 // 2 if encoding.startswith("nv") else height
        row_bytes = width * channels * sample_bytes
        step = message.step or row_bytes
        if not width * height or step < row_bytes or data.size < rows * step:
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
