"""What has been learned, on disk."""

import base64
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cogbot.behaviour.find_flee import looks
from cogbot.behaviour.find_flee.kinds import Kind, Lesson
from cogbot.files.kept import KeptFile
from cogbot.files.state import load_state, save_state
from cogbot.neurons import carl

FILE_NAME = "learning.json"
_VERSION = 1


class LearningFile:
    """A running robot's file, which `cogbot learned --forget` may change under it."""

    def __init__(self, folder: Path) -> None:
        self._file = KeptFile(folder / FILE_NAME)
        self._known_as: tuple[int, int] | None = None

    @property
    def trouble(self) -> str | None:
        return self._file.trouble

    @property
    def changed_elsewhere(self) -> bool:
        return self._signature() != self._known_as

    def load(self) -> list[Kind]:
        self._file = KeptFile(self._file.path)
        kinds = self._file.load(load) or []
        self._known_as = self._signature()
        return kinds

    def save(self, kinds: Iterable[Kind]) -> None:
        if not self.changed_elsewhere:
            self._file.save(lambda path: save(path, kinds))
            self._known_as = self._signature()

    def _signature(self) -> tuple[int, int] | None:
        try:
            status = self._file.path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size


def save(path: Path, kinds: Iterable[Kind]) -> None:
    entries = [
        {
            "number": kind.number,
            "rewards": kind.rewards,
            "punishments": kind.punishments,
            "in_doubt": kind.in_doubt,
            "weights": _packed(kind.weights),
            "lessons": [{"sign": lesson.sign, "looks": _packed(lesson.looks)} for lesson in kind.lessons],
            "backdrops": [
                [len(each[0]), base64.b64encode(each.tobytes()).decode()] for each in kind.backdrops
            ],
            "portrait": base64.b64encode(kind.portrait).decode(),
        }
        for kind in kinds
    ]
    save_state(path, _VERSION, {"checksum": _checksum(entries), "kinds": entries})


def load(path: Path) -> list[Kind]:
    return load_state(path, _VERSION, _kinds)


def _kinds(fields: dict[str, Any]) -> list[Kind]:
    if fields["checksum"] != _checksum(fields["kinds"]):
        raise ValueError("its checksum does not match")
    return [
        Kind(
            entry["number"],
            _unpacked(entry["weights"], carl.AREA_UNITS).astype(float),
            [Lesson(_unpacked(lesson["looks"], looks.LENGTH), lesson["sign"]) for lesson in entry["lessons"]],
            entry["rewards"],
            entry["punishments"],
            entry["in_doubt"],
            base64.b64decode(entry["portrait"]),
            [_unpacked_image(*each) for each in entry["backdrops"]],
        )
        for entry in fields["kinds"]
    ]


def _checksum(entries: object) -> int:
    return zlib.crc32(json.dumps(entries, sort_keys=True).encode())


def _packed(array: NDArray[np.floating]) -> str:
    return base64.b64encode(array.astype("<f4").tobytes()).decode()


def _unpacked_image(width: int, text: str) -> NDArray[np.uint8]:
    return np.frombuffer(base64.b64decode(text), np.uint8).reshape(-1, width, 3)


def _unpacked(text: str, columns: int) -> NDArray[np.float32]:
    return np.frombuffer(base64.b64decode(text), "<f4").astype(np.float32).reshape(-1, columns)
