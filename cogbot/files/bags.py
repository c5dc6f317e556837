"""rosbag2 recordings, in MCAP or SQLite, without ROS."""

import functools
import itertools
import os
import queue
import shutil
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from cogbot.errors import InputError
from cogbot.files.encodings import Decoder

_IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_CLOCKS_AGREE = 0.5  # [s], between two frames
_BACKLOG = 256e6  # [bytes] that may wait for the disk
_SPARE_DISK = 500e6  # [bytes] that a recording leaves free


@functools.cache
def _types() -> Any:
    """The messages used here are the same in every release."""
    return get_typestore(Stores.ROS2_HUMBLE)


@contextmanager
def _reading(path: Path) -> Iterator[Any]:
    parts = [*path.glob("*.mcap"), *path.glob("*.db3")]
    whole = (
        len(parts) == 1 and not (path / "metadata.yaml").exists()
    )  # as a recorder that was killed leaves it
    try:
        with Reader(parts[0] if whole else path) as reader:
            yield reader
    except InputError:
        raise
    except Exception as error:  # rosbags lets its parsers' and decompressors' own errors through
        raise InputError(
            f"cannot read the bag {path}: {' '.join(str(error).split()) or 'it is damaged'}"
        ) from error


def messages(path: Path, topics: Collection[str]) -> Iterator[tuple[str, float, Any]]:
    """Each one's topic, the time [s] since the bag began, and the message."""
    with _reading(path) as reader:
        connections = [one for one in reader.connections if one.topic in topics]
        for connection, received, data in reader.messages(connections) if connections else ():
            message = _types().deserialize_cdr(data, connection.msgtype)
            yield connection.topic, (received - reader.start_time) / 1e9, message


def camera_topic(path: Path, wanted: str | None) -> tuple[str, int]:
    """The topic to take frames from, and how many it has."""
    counts: dict[str, int] = {}
    with _reading(path) as reader:
        for one in reader.connections:
            if one.msgtype in _IMAGE_TYPES and one.msgcount:
                counts[one.topic] = counts.get(one.topic, 0) + one.msgcount
    if not counts:
        raise InputError(f"the bag {path} holds no Image or CompressedImage messages")
    if wanted is not None:
        chosen = [topic for topic in counts if topic.strip("/") == wanted.strip("/")]
    else:
        pictures = [one for one in counts if "depth" not in one.lower() and not one.endswith("/target/image")]
        chosen = [one for one in pictures or counts if one.rpartition("/compressed")[0] not in counts]
    if len(chosen) != 1:
        raise InputError(f"the bag {path} has images on {', '.join(sorted(counts))}; choose one with --topic")
    return chosen[0], counts[chosen[0]]


def bag_frames(path: Path, wanted: str | None) -> Iterator[tuple[float, NDArray[np.uint8]]]:
    """Timed by their stamps, or by their arrival where those stand still or jump."""
    topic, _ = camera_topic(path, wanted)
    decoder, elapsed, before = Decoder(), 0.0, None
    for _, received, message in messages(path, [topic]):
        stamp = message.header.stamp.sec * 10**9 + message.header.stamp.nanosec
        if before is not None:
            by_stamp, by_arrival = (stamp - before[0]) / 1e9, received - before[1]
            sound = by_stamp > 0 and abs(by_stamp - by_arrival) < _CLOCKS_AGREE
            elapsed += by_stamp if sound else max(by_arrival, 1e-6)
        before = stamp, received
        try:
            image = decoder.decode(message)
        except InputError as error:
            raise InputError(f"{topic} in {path}: {error}") from error
        yield elapsed, image if image.ndim == 3 else np.asarray(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
    if before is None:
        raise InputError(f"the bag {path} is cut short before its first frame")


def bag_rate(path: Path, wanted: str | None) -> float | None:
    """[Hz], of the first frames."""
    times = [elapsed for elapsed, _ in itertools.islice(bag_frames(path, wanted), 30)]
    return min(240.0, max(1.0, (len(times) - 1) / times[-1])) if times[-1] else None


class BagWriter:
    """An MCAP bag that appears at `close`. A thread writes it, so the caller never waits for the disk.

    If the disk fills or cannot keep up, the bag ends there, and `trouble` says so.
    """

    def __init__(self, path: Path) -> None:
        if os.path.lexists(path):
            raise InputError(f"{path} exists already; give the recording a new name")
        self.path, self.trouble = path, ""
        # rosbags names the file inside after its folder, so the scratch folder has the same name.
        self.scratch = path.with_name(f".{path.name}.{os.getpid()}.partial") / path.name
        self._writer = Writer(self.scratch, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        try:
            self._writer.open()
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        self._kinds = _types().types
        self._waiting: queue.SimpleQueue[tuple[str, int, Any, int] | None] = queue.SimpleQueue()
        self._time = self._queued = self._written = 0
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def text(self, topic: str, text: str) -> None:
        self._add(topic, self._kinds["std_msgs/msg/String"](text), len(text))

    def image(self, topic: str, stamp: float, image: NDArray[np.uint8]) -> None:
        (height, width), pixels = image.shape[:2], np.array(image).reshape(-1)
        layout = "bgr8" if image.ndim == 3 else "mono8", 0, pixels.size // height
        message = self._kinds["sensor_msgs/msg/Image"](self._header(stamp), height, width, *layout, pixels)
        self._add(topic, message, pixels.size)

    def joints(self, topic: str, stamp: float, names: Sequence[str], angles: Sequence[float]) -> None:
        arrays = np.array(angles, float), np.zeros(0), np.zeros(0)
        self._add(topic, self._kinds["sensor_msgs/msg/JointState"](self._header(stamp), names, *arrays), 1000)

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()
        try:
            self._writer.close()
            self.scratch.rename(self.path)
            self.scratch.parent.rmdir()
        except OSError as error:
            raise InputError(f"cannot finish {self.path}: {error.strerror}; see {self.scratch}") from error

    def _header(self, stamp: float) -> Any:
        seconds, nanoseconds = divmod(round(stamp * 1e9) if 0 <= stamp < 2**31 else 0, 10**9)
        return self._kinds["std_msgs/msg/Header"](
            self._kinds["builtin_interfaces/msg/Time"](seconds, nanoseconds), ""
        )

    def _add(self, topic: str, message: Any, size: int) -> None:
        if not self.trouble and self._queued - self._written > _BACKLOG:
            self.trouble = f"the recording {self.path} has ended early: the disk does not keep up"
        if not self.trouble:
            self._time = max(self._time + 1, time.time_ns())  # a bag is read in the order of these times
            self._queued += size
            self._waiting.put((topic, self._time, message, size))

    def _write(self) -> None:
        connections: dict[str, Any] = {}
        while (entry := self._waiting.get()) is not None:
            topic, received, message, size = entry
            try:
                if size > 10_000 and shutil.disk_usage(self.scratch).free < _SPARE_DISK:
                    raise OSError(0, "the disk is nearly full")
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = self._writer.add_connection(topic, kind, typestore=_types())
                self._writer.write(connections[topic], received, _types().serialize_cdr(message, kind))
            except OSError as error:
                self.trouble = f"the recording {self.path} has ended early: {error.strerror}"
                return
            self._written += size
