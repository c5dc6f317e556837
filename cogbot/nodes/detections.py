"""Which of a detector's boxes is the target."""

import math
from collections import deque
from typing import Any

from cogbot.geometry.box import Box

_REACH = 1.0  # box diagonals from the target, within which a detection without an id is the target


class DetectionPicker:
    """Picks by class and id, and keeps to the thing that it picked for as long as that is in sight."""

    def __init__(self, wanted_class: str = "", wanted_id: str = "") -> None:
        self._wanted_class, self._wanted_id = wanted_class, wanted_id
        self._followed_class = self._followed_id = ""
        self._boxes: deque[tuple[float, Box]] = deque(maxlen=256)

    def note(self, stamp: float, box: Box) -> None:
        """Where the tracker has the target in the frame with `stamp`."""
        self._boxes.append((stamp, box))

    def forget(self) -> None:
        """The user has chosen another target."""
        self._followed_class = self._followed_id = ""
        self._boxes.clear()

    def pick(self, stamp: float, detections: list[Any], free: bool) -> Box | None:
        """From `vision_msgs/Detection2D` messages. `free` means that there is no target to keep to."""
        wanted_class = self._wanted_class or self._followed_class
        candidates = [
            one
            for one in detections
            if all(map(math.isfinite, box := _box(one)))
            and min(box.w, box.h) > 0
            and self._wanted_id in ("", one.id)
            and wanted_class in ("", _best_guess(one)[1])
        ]
        same = [one for one in candidates if one.id and one.id in (self._wanted_id, self._followed_id)]
        if same:
            chosen = same[0]
        elif free:
            chosen = max(candidates, key=_best_guess, default=None)
        else:
            chosen = self._nearest(stamp, candidates)
        if chosen is None:
            return None
        self._followed_class, self._followed_id = _best_guess(chosen)[1], chosen.id
        return _box(chosen)

    def _nearest(self, stamp: float, candidates: list[Any]) -> Any:
        if not self._boxes:
            return None
        _, target = min(reversed(self._boxes), key=lambda noted: abs(noted[0] - stamp))

        def distance(one: Any) -> float:
            box = _box(one)
            return math.dist(box.centre, target.centre) / max(math.hypot(*box[2:]), math.hypot(*target[2:]))

        return min((one for one in candidates if distance(one) < _REACH), key=distance, default=None)


def _box(detection: Any) -> Box:
    centre = detection.bbox.center.position
    return Box.around((centre.x, centre.y), (detection.bbox.size_x, detection.bbox.size_y))


def _best_guess(detection: Any) -> tuple[float, str]:
    """Its score and class."""
    guesses = ((result.hypothesis.score, result.hypothesis.class_id) for result in detection.results)
    return max(guesses, default=(0.0, ""))
