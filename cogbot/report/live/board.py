"""What the page shows. The node writes it and the server's thread reads it, a whole value at a time."""

import base64
import math
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cogbot.sim.record import Shot

_WIDEST = 960  # [px] sent
_ERROR_SPAN = 10.0  # [s] on the chart
_RMS_SPAN = 2.0  # [s]
_STATUS_LASTS = 3.0  # [s]; nodes report once a second
_FAR = 1e5  # [px]


class _Posted(NamedTuple):
    number: int
    at: float  # by the steady clock
    stamp: float
    shot: Shot
    seen: bool
    errors: tuple[tuple[float, float], ...]  # the run's time [s], and the error [rad]


class _Status(NamedTuple):
    at: float
    problem: str
    readings: Mapping[str, str]


class Board:
    """Posting is cheap: nothing is drawn or encoded until a browser asks."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.mode, self.action = "starting", ""
        self.takes_rewards = False
        self._posted: _Posted | None = None
        self._errors: deque[tuple[float, float]] = deque(maxlen=1000)
        self._statuses: dict[str, _Status] = {}

    def post(self, stamp: float, shot: Shot, seen: bool, error: float | None) -> None:
        """`error` [rad] is from the optical axis to the target, in this frame."""
        while self._errors and not 0 <= shot.time - self._errors[0][0] <= _ERROR_SPAN:
            self._errors.popleft()
        if error is not None and math.isfinite(error):
            self._errors.append((shot.time, error))
        number = self._posted.number + 1 if self._posted else 1
        self._posted = _Posted(number, time.monotonic(), stamp, shot, seen, tuple(self._errors))

    def note(self, node: str, problem: str, readings: Mapping[str, str]) -> None:
        self._statuses = {**self._statuses, node: _Status(time.monotonic(), problem, readings)}

    def state(self, have: int) -> dict[str, Any]:
        """For a browser that already has frame number `have`."""
        now, posted = time.monotonic(), self._posted
        fresh = {node: one for node, one in self._statuses.items() if now - one.at < _STATUS_LASTS}
        return {
            "name": self.name,
            "mode": self.mode,
            "action": self.action,
            "takesRewards": self.takes_rewards,
            "readings": fresh["pursuit"].readings if "pursuit" in fresh else {},
            "problems": [f"{node}: {one.problem}" for node, one in fresh.items() if one.problem],
            "age": now - posted.at if posted else None,
            "frame": _frame(posted) if posted and posted.number != have else None,
        }


def _pixels(pixels: ArrayLike | None) -> Sequence[Any] | None:
    """JSON has no NaN."""
    if pixels is None:
        return None
    return np.nan_to_num(np.asarray(pixels, float), nan=-_FAR).clip(-_FAR, _FAR).round(1).tolist()


def _frame(posted: _Posted) -> dict[str, Any]:
    shot, (height, width) = posted.shot, posted.shot.image.shape[:2]
    image: Any = shot.image
    if width > _WIDEST:
        image = cv2.resize(image, (_WIDEST, max(1, height * _WIDEST // width)), interpolation=cv2.INTER_AREA)
    errors = [(when - shot.time, math.degrees(error)) for when, error in posted.errors]
    recent = [error for when, error in errors if when > -_RMS_SPAN]
    return {
        "number": posted.number,
        "stamp": posted.stamp,
        "size": (width, height),
        "jpeg": base64.b64encode(
            cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].data
        ).decode(),
        "box": _pixels(shot.box),
        "seen": posted.seen,
        "particles": _pixels(shot.particles),
        "prediction": _pixels(shot.prediction),
        "errors": np.round(errors, 3).tolist(),
        "error": math.hypot(*recent) / math.sqrt(len(recent)) if recent else None,
    }
