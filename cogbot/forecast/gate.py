"""Tells an outlier from a jump from a swerve, by waiting for one more observation."""

import math
from collections.abc import Sequence

from cogbot.forecast.ensemble import Ensemble
from cogbot.forecast.kernels import Point

_SUSPECT = 10.0  # a miss, in RMS misses
_MEMORY = 30  # [observations]
_ALIKE = 0.35  # of the suspect's miss


def _minus(a: Sequence[float], b: Sequence[float]) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


class Gate:
    """Feeds an ensemble with positions from `origin`. A jump moves that, and so is never a velocity."""

    def __init__(self, ensemble: Ensemble, origin: Point) -> None:
        self.ensemble = ensemble
        self.origin = origin
        self._suspect: tuple[float, Point, Point] | None = None  # time, position, miss
        self._mean_square = 0.0
        self._count = 0
        self._last = (0.0, 0.0, 0.0)

    def observe(self, time: float, position: Point) -> None:
        seen = _minus(position, self.origin)
        miss = _minus(seen, self.ensemble.expected(time))
        size = math.hypot(*miss)
        if self._suspect is None:
            # Few misses give a poor idea of the usual one.
            usual = math.sqrt(self._mean_square) * (1.0 + 6.0 / max(self._count - 1, 1))
            limit = _SUSPECT * usual * max(1.0, time - self.ensemble.time)
            if self._count >= 3 and size > limit and not self._could_be_a_swerve(seen, miss):
                self._suspect = time, seen, miss
                self._note(limit)
                return
            self._note(size)
        else:
            suspect_time, suspect, suspect_miss = self._suspect
            self._suspect = None
            alike = _ALIKE * math.hypot(*suspect_miss)
            if math.dist(miss, suspect_miss) < alike:  # a jump
                seen = _minus(seen, suspect_miss)
                self.origin = _minus(position, seen)
            elif size > alike:  # a swerve; otherwise the suspect was an outlier, and is dropped
                self.ensemble.observe(suspect_time, suspect)
                self._note(math.hypot(*suspect_miss))
                self._note(size)
        self.ensemble.observe(time, seen)
        self._last = seen

    def _could_be_a_swerve(self, seen: Point, miss: Point) -> bool:
        """Whether the miss is small beside the target's stride, or it has stopped or bounced within one."""
        stride = math.dist(_minus(seen, miss), self._last)
        return math.hypot(*miss) <= stride or math.dist(seen, self._last) <= 1.1 * stride

    def _note(self, size: float) -> None:
        self._count += 1
        self._mean_square += (size * size - self._mean_square) / min(max(self._count - 1, 1), _MEMORY)
