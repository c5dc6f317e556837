"""Things that were seen beside the target, and so cannot be it."""

import math

from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box
from cogbot.vision.frame import Frame
from cogbot.vision.target import Candidate

_LASTS = 0.5  # [s] without being seen again
_REACH = 0.5  # [target sizes] that one may move between frames
_PENALTY = 4.0  # evidence
_WEAKEST = -3.0  # evidence


class Rivals:
    """Follows each from frame to frame, so that it does not inherit the track when the target fades."""

    def __init__(self) -> None:
        self._known: list[tuple[float, Floats]] = []  # the stamp and bearing where each was last seen

    def __bool__(self) -> bool:
        return bool(self._known)

    def note(self, frame: Frame, candidates: list[Candidate], target: Box) -> None:
        """`target` is this frame's sight of the real one."""
        self._known = [
            (stamp, bearing)
            for stamp, bearing in self._known
            if stamp < frame.stamp < stamp + _LASTS
            and math.dist(frame.view.pixel(bearing), target.centre) > 0.3 * min(target.w, target.h)
        ][-8:]
        for each in candidates:
            if each.evidence + each.discount > _WEAKEST and each.peak.pose.box.overlap(target) < 0.1:
                self._known.append((frame.stamp, frame.view.bearing(each.peak.pose.centre)))

    def discount(self, frame: Frame, candidate: Candidate, expected: Floats) -> Candidate:
        """With less evidence, if it is nearer to a rival than to the target's `expected` pixel."""
        pose = candidate.peak.pose
        for index in reversed(range(len(self._known))):
            stamp, bearing = self._known[index]
            if abs(frame.stamp - stamp) > _LASTS:
                continue
            distance = math.dist(frame.view.pixel(bearing), pose.centre)
            if distance < min(_REACH * math.sqrt(pose.size.prod()), math.dist(expected, pose.centre)):
                self._known[index] = frame.stamp, frame.view.bearing(pose.centre)
                return candidate._replace(evidence=candidate.evidence - _PENALTY, discount=_PENALTY)
        return candidate
