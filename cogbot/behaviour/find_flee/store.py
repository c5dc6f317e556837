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
from cogbot.errors import InputError
from cogbot.files.state import DamagedStateError, load_state, save_state, set_aside
from cogbot.neurons import carl

FILE_NAME = "learning.json"
_VERSION = 1


class LearningFile:
    """Never stops a run, and never overwrites a file that it could not read. `trouble` says what is wrong."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.trouble: str | None = None
        self._replaceable = True
        self._known_as: tuple[int, int] | None = None

    @property
    def changed_elsewhere(self) -> bool:
        """Such as by `cogbot learned --forget`."""
        return self._signature() != self._known_as

    def load(self) -> list[Kind]:
        self.trouble, self._replaceable, kinds = None, True, []
        try:
            try:
                kinds = load(self.path)
            except DamagedStateError as error:
                self.trouble = f"{error}; it is now {set_aside(self.path).name}, and learning starts afresh"
        except (InputError, OSError) as error:  # unreadable, or from a later release
            self.trouble, self._replaceable = f"{error}; it is left as it is, and no learning is kept", False
        self._known_as = self._signature()
        return kinds

    def save(self, kinds: Iterable[Kind]) -> None:
        if not self._replaceable or self.changed_elsewhere:
            return
        try:
            save(self.path, kinds)
        except (InputError, OSError) as error:
            self.trouble = f"the learning is not kept: {error}"
        self._known_as = self._signature()

    def _signature(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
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
    """No file means that nothing has been learned."""
    return load_state(path, _VERSION, _kinds) if path.exists() else []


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
