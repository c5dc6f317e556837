"""A device, a video file or a stream, newest frame first."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.errors import InputError
from cogbot.files.video import read_frames
from cogbot.geometry.arrays import Image
from cogbot.settings.arguments import user_path

_STREAM_PATIENCE = 5000  # [ms] to open a stream, or to wait for its next frame
_REOPEN_AFTER = 0.5  # [s]


class Capture(NamedTuple):
    image: Image
    read_at: float  # [s], by time.monotonic


class Camera:
    """Reads on its own thread, since OpenCV queues every frame that is not taken at once.

    A device or stream that goes away is opened again when it returns. A file plays at its own pace.
    """

    def __init__(self, source: str) -> None:
        self.name = re.sub(r"(?<=://).*@|\?.*", "", source) if "://" in source else source  # no passwords
        self.ended = False
        self._source = source
        self._failure: InputError | None = None
        self._newest: Capture | None = None
        self._lock, self._closed = threading.Lock(), threading.Event()
        live = source.isdecimal() or "://" in source or Path(source).is_char_device()
        self._images = self._live(self._open()) if live else _paced(user_path(source))
        self.first_image = next(self._images)

    def play(self, on_frame: Callable[[], object] = lambda: None) -> None:
        """Starts reading. `on_frame` is called on the reading thread whenever `take` has a frame."""
        threading.Thread(target=self._read, args=(on_frame,), daemon=True).start()

    def close(self) -> None:
        """Stops reading, and frees the device."""
        self._closed.set()

    def take(self) -> Capture | None:
        """The newest frame, once."""
        if self._failure is not None:
            raise self._failure
        with self._lock:
            capture, self._newest = self._newest, None
        return capture

    def _read(self, on_frame: Callable[[], object]) -> None:
        image: Image | None = self.first_image
        try:
            while image is not None and not self._closed.is_set():
                with self._lock:
                    self._newest = Capture(image, time.monotonic())
                on_frame()
                image = next(self._images, None)
        except InputError as error:
            self._failure = error
        self.ended = True
        on_frame()

    def _open(self) -> cv2.VideoCapture:
        if "://" not in self._source:
            return cv2.VideoCapture(
                int(self._source) if self._source.isdecimal() else self._source, cv2.CAP_V4L2
            )
        limits = (
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
            _STREAM_PATIENCE,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC,
            _STREAM_PATIENCE,
        )
        return cv2.VideoCapture(self._source, cv2.CAP_FFMPEG, limits)

    def _live(self, capture: cv2.VideoCapture) -> Iterator[Image]:
        found, image = capture.read()
        if not found:
            advice = "its address" if "://" in self._source else "that it is free, and you are in group video"
            raise InputError(f"cannot read camera {self.name}; check {advice}")
        while not self._closed.is_set():
            if found:
                yield np.asarray(image, np.uint8)
            else:
                capture.release()
                time.sleep(_REOPEN_AFTER)
                capture = self._open()
            found, image = capture.read()


def _paced(path: Path) -> Iterator[Image]:
    """The clock starts when the second frame is asked for."""
    frames = read_frames(path)
    first_time, image = next(frames)
    yield image
    origin = time.monotonic() - first_time
    for due, image in frames:
        time.sleep(max(0.0, origin + due - time.monotonic()))
        yield image
