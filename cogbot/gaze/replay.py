"""Recording all that a `Gaze` is told, and telling it to another.

The bag's frames, joint angles and goals are standard messages, for other tools. The order of the calls and
their exact arguments are JSON on a topic of their own, which is what a replay follows.
"""

import contextlib
import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cogbot.errors import InputError
from cogbot.files.bags import BagWriter, messages
from cogbot.files.encodings import Decoder
from cogbot.files.state import load_state, save_state
from cogbot.gaze.calibration import Calibration
from cogbot.gaze.gaze import Gaze
from cogbot.gaze.limits import Limits
from cogbot.gaze.swivel import BaseGaze
from cogbot.geometry.lens import Lens

FRAMES, JOINTS, GOALS, CALLS = "/camera/image_raw", "/joint_states", "/cogbot/goals", "/cogbot/calls"
_OPTIONS, _CALIBRATION = "gaze.json", "calibration.json"  # beside the bag's own files
_FORMAT_VERSION = 1
_KINDS = {kind.__name__: kind for kind in (Gaze, BaseGaze)}
_METHODS = {name for name, member in vars(Gaze).items() if callable(member) and not name.startswith("_")}
_BATCH = 64  # calls in a message, unless a frame comes first
Goal = tuple[float, float] | None


class Recorder:
    """Stands in for `kind(**options)`, and records each call in a new bag at `path`. End with `close`."""

    _gaze: Gaze
    _bag: BagWriter
    _joint_names: Sequence[str]
    _calls: list[list[Any]]

    def __init__(
        self,
        path: Path,
        kind: type[Gaze] = Gaze,
        joint_names: Sequence[str] = ("pan_joint", "tilt_joint"),
        **options: Any,
    ) -> None:
        vars(self).update(_gaze=kind(**options), _bag=BagWriter(path), _joint_names=joint_names, _calls=[])
        if (calibration := options.pop("calibration", None)) is not None:
            calibration.save(self._bag.scratch / _CALIBRATION)
        fields = {"kind": kind.__name__, "options": json.loads(json.dumps(options, default=_plain))}
        save_state(self._bag.scratch / _OPTIONS, _FORMAT_VERSION, fields)

    @property
    def trouble(self) -> str:
        """Why the recording ended early, if it has."""
        return self._bag.trouble

    def close(self) -> None:
        self._flush()
        self._bag.close()

    def frame(self, stamp: float, image: Any, arrived: float | None = None) -> None:
        if isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.size:  # Gaze refuses the rest
            self._flush()
            self._bag.image(FRAMES, stamp, image)
            self._calls.append(["frame", [stamp, None, arrived], {}])
        self._gaze.frame(stamp, image, arrived)

    def joints(self, stamp: float, angles: Sequence[float], arrived: float | None = None) -> None:
        self._call("joints", stamp, angles, arrived)
        self._bag.joints(JOINTS, stamp, self._joint_names, angles[: len(self._joint_names)])

    def command(self, now: float) -> Goal:
        goal = self._call("command", now)
        self._calls[-1].append(goal)
        if goal is not None:
            self._bag.joints(GOALS, now, self._joint_names, goal[: len(self._joint_names)])
        return goal

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return lambda *arguments, **keywords: self._call(name, *arguments, **keywords)
        return getattr(self._gaze, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if callable(value):
            self._calls.append(["ask", [name], {}])
            setattr(self._gaze, name, self._overheard(value))
        elif value != getattr(self._gaze, name):
            self._calls.append(["set", [name, value], {}])
            setattr(self._gaze, name, value)

    def _call(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        if len(self._calls) >= _BATCH:
            self._flush()
        self._calls.append([name, arguments, keywords])  # first, so that a crash replays too
        return getattr(self._gaze, name)(*arguments, **keywords)

    def _overheard(self, callback: Callable[..., Any]) -> Callable[..., Any]:
        """A replay cannot run the caller's code, so each answer is recorded, ahead of the call that asks."""

        def ask(*arguments: Any) -> Any:
            answer = callback(*arguments)
            self._calls.insert(-1, ["answer", [answer], {}])
            return answer

        return ask

    def _flush(self) -> None:
        if self._calls:
            self._bag.text(CALLS, json.dumps(self._calls, default=_plain))
            self._calls.clear()


class Command(NamedTuple):
    now: float
    recorded: Goal
    replayed: Goal


def replay(path: Path) -> Iterator[Command]:
    """Runs a recording through a new `Gaze`."""
    if not (path / _OPTIONS).is_file():
        raise InputError(f"{path} is not the folder of a run that was recorded with record:=")
    saved = Calibration.load(path / _CALIBRATION) if (path / _CALIBRATION).exists() else None

    def build(fields: dict[str, Any]) -> Gaze:
        limits = dict(fields["options"]).get("limits")
        options = fields["options"] | {"limits": limits and Limits(**limits), "calibration": saved}
        return _KINDS[fields["kind"]](**options)

    gaze, image = load_state(path / _OPTIONS, _FORMAT_VERSION, build), None
    answers: deque[Any] = deque()
    for topic, _, message in messages(path, (FRAMES, CALLS)):
        if topic == FRAMES:
            image = Decoder().decode(message)
            continue
        for name, arguments, keywords, *result in _calls_in(message.data, path):
            if name == "command":
                goal = gaze.command(*arguments)
                yield Command(arguments[0], tuple(result[0]) if result and result[0] else None, goal)
            elif name == "answer":
                answers.extend(arguments)
            elif name == "ask":
                setattr(gaze, arguments[0], lambda *_: answers.popleft() if answers else None)
            elif name == "set":
                setattr(gaze, *arguments)
            else:
                with contextlib.suppress(InputError):  # as it was refused in the run
                    getattr(gaze, name)(*_revived(name, arguments, image), **keywords)


def _calls_in(text: str, path: Path) -> list[list[Any]]:
    with contextlib.suppress(ValueError, TypeError, IndexError):
        calls = json.loads(text)
        if {call[0] for call in calls} <= {*_METHODS, "set", "ask", "answer"}:
            return calls
    raise InputError(f"{CALLS} in {path} is damaged, or from another release of cogbot")


def _plain(value: Any) -> Any:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value.tolist()


def _revived(name: str, arguments: list[Any], image: Any) -> list[Any]:
    if name == "frame":
        return [arguments[0], image, arguments[2]]
    if name == "camera":
        lens = arguments[0]
        return [
            Lens(np.array(lens["matrix"]), tuple(lens["size"]), np.array(lens["distortion"]), lens["model"])
        ]
    return arguments
