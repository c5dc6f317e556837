"""Frames from videos, folders of images and bags, and frames into videos."""

import importlib
import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from cogbot.capacity import FASTEST_FRAMES, LONGEST_SIDE, SIDES
from cogbot.errors import InputError
from cogbot.files.atomic import atomic_path
from cogbot.files.encodings import decompress

Frame = tuple[float, NDArray[np.uint8]]  # [s] since the first frame, and a BGR image

FOLDER_RATE = 30.0  # [Hz]; images carry no times
IMAGE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".webm")
_RATE_FRAMES = 10  # that show the true rate; a header may give its clock's instead
_BAG_SUFFIXES = (".db3", ".mcap")  # perhaps with .zstd after them
_WRITABLE_SUFFIXES = (".mp4", ".mkv", ".mov")
_MOST_PIXELS = {"max_pixels": str(LONGEST_SIDE**2)}  # FFmpeg decodes a frame or more as it opens a file


def read_frames(path: Path | str, topic: str | None = None) -> Iterator[Frame]:
    """One frame at a time, upright, at rising times. There is at least one, or an `InputError`."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"cannot read {path}: no such file or folder")
    if _is_bag(path):
        return _bags().bag_frames(path, topic)
    if topic is not None:
        raise InputError(f"{path} is not a bag, so it has no topic {topic}")
    return _read_folder(path) if path.is_dir() else _read_video(path)


def read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decodes each frame on another core, while the caller works on the one before."""
    with ThreadPoolExecutor(1) as thread:
        try:
            coming = thread.submit(next, frames, None)
            while (frame := coming.result()) is not None:
                coming = thread.submit(next, frames, None)
                yield frame
        finally:
            if isinstance(frames, Generator):  # a bag's database belongs to the thread that opened it
                thread.submit(frames.close)


def frame_count(path: Path, topic: str | None = None) -> int | None:
    """For progress bars; None where the file does not say."""
    if _is_bag(path):
        return _bags().camera_topic(path, topic)[1]
    if path.is_dir():
        return len(image_files(path))
    with _open(path) as container:
        return container.streams.video[0].frames or None


def frame_rate(path: Path, topic: str | None = None) -> float:
    """[Hz], on average."""
    if _is_bag(path):
        return _bags().bag_rate(path, topic) or FOLDER_RATE
    if path.is_dir():
        return FOLDER_RATE
    with _open(path) as container:
        return _rate(container.streams.video[0])


def visible_files(folder: Path) -> list[Path]:
    """What a folder holds, as people order it: 2.png comes before 10.png."""

    def natural(path: Path) -> list[Any]:
        parts = re.split(r"(\d+)", path.name.lower())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    try:
        return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=natural)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error


def image_files(folder: Path) -> list[Path]:
    return [path for path in visible_files(folder) if path.suffix.lower() in IMAGE_SUFFIXES]


def _is_bag(path: Path) -> bool:
    files = visible_files(path) if path.is_dir() else [path]
    return any(suffix in _BAG_SUFFIXES for file in files for suffix in file.suffixes[-2:])


def _bags() -> Any:
    """rosbags is slow to load, and few runs need it."""
    return importlib.import_module("cogbot.files.bags")


def _read_folder(folder: Path) -> Iterator[Frame]:
    paths = image_files(folder)
    if not paths:
        raise InputError(f"{folder} holds no images ({', '.join(IMAGE_SUFFIXES)})")
    for index, path in enumerate(paths):
        try:
            image = decompress(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except InputError as error:
            raise InputError(f"cannot read {path}: {error}") from error
        yield index / FOLDER_RATE, image


def _open(path: Path) -> Any:
    try:
        # An absolute path, or FFmpeg takes what comes before a colon for a protocol.
        container = av.open(str(path.absolute()), options=_MOST_PIXELS)
    except av.FFmpegError as error:
        reason = error.strerror if isinstance(error, OSError) else "it is cut short, damaged or not a video"
        raise InputError(f"cannot read {path}: {reason}") from error
    # FFmpeg will also play a text file, as a terminal would show it.
    if not container.streams.video or container.format.name == "tty":
        container.close()
        raise InputError(f"cannot read {path}: it holds no video")
    try:
        _check_size(path, container.streams.video[0].codec_context)
    except InputError:
        container.close()
        raise
    return container


def _check_size(path: Path, picture: Any) -> None:
    if max(picture.width, picture.height) > LONGEST_SIDE:
        raise InputError(f"{path} has frames of {picture.width}x{picture.height}; {SIDES}")


def _rate(stream: Any) -> float:
    return float(stream.average_rate or stream.guessed_rate or FOLDER_RATE)


def _read_video(path: Path) -> Iterator[Frame]:
    with _open(path) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        stream.codec_context.options = dict(_MOST_PIXELS)
        period = 1 / _rate(stream)
        count, time, origin = 0, -period, None
        try:
            for frame in container.decode(stream):
                _check_size(path, frame)  # it may change on the way
                if frame.time is not None and (origin is None or frame.time - origin <= time):
                    origin = frame.time - (time + period)  # the start, or a joint between recordings
                time = time + period if frame.time is None else frame.time - origin
                if count == _RATE_FRAMES and time < (count - 0.5) / FASTEST_FRAMES:
                    raise InputError(
                        f"{path} has {count / time:.0f} frames a second; the most is {FASTEST_FRAMES}"
                    )
                upright = np.rot90(frame.to_ndarray(format="bgr24"), round(frame.rotation / 90))
                yield time, np.ascontiguousarray(upright)
                count += 1
        except av.FFmpegError as error:
            if not count:  # FFmpeg does not tell the two apart
                raise InputError(f"{path} is cut short, damaged or too large; {SIDES}") from error
            raise InputError(f"{path} is cut short or damaged after {count} frames") from error
        promised = float((stream.duration or 0) * stream.time_base)
        if count == 0 or (count < stream.frames and time + period < promised - 0.5):
            raise InputError(f"{path} is cut short after {count} frames")


class VideoWriter:
    """An H.264 file that appears when the `with` block ends well. Frames take the first one's size."""

    def __init__(self, path: Path, rate: float, every_core: bool = False) -> None:
        """It encodes on one core unless told, which leaves the others to a robot."""
        if path.suffix.lower() not in _WRITABLE_SUFFIXES:
            raise InputError(f"cannot write {path}: a video's name ends in {', '.join(_WRITABLE_SUFFIXES)}")
        self._path, self._every_core = path, every_core
        self._rate = Fraction(rate).limit_denominator(1001)
        self._stream: Any = None

    def __enter__(self) -> "VideoWriter":
        with ExitStack() as stack:
            scratch = stack.enter_context(atomic_path(self._path))
            self._container = stack.enter_context(av.open(str(scratch.absolute()), "w"))
            stack.callback(self._flush)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *exception: Any) -> None:
        self._cleanup.__exit__(*exception)

    def write(self, image: NDArray[np.uint8]) -> None:
        if self._stream is None:
            self._stream = self._container.add_stream("libx264", self._rate, options={"preset": "veryfast"})
            codec = self._stream.codec_context
            # Browsers play only 4:2:0 colour, which needs even sides.
            codec.height, codec.width = (side + side % 2 for side in image.shape[:2])
            codec.pix_fmt = "yuv420p"
            codec.thread_count, codec.thread_type = (0 if self._every_core else 1), "FRAME"
        layout = "bgr24" if image.ndim == 3 else "gray"
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), layout)
        self._container.mux(self._stream.encode(frame))

    def _flush(self) -> None:
        if self._stream is not None:
            self._container.mux(self._stream.encode())
