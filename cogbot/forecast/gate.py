"""Tells an outlier from a jump from a swerve, by waiting for one more observation."""

import math

import numpy as np

from cogbot.forecast.ensemble import Ensemble
from cogbot.geometry.arrays import Floats

_SUSPECT = 10.0  # a miss, in RMS misses
_MEMORY = 30  # [observations]
_ALIKE = 0.35  # of the suspect's miss


class Gate:
    """Feeds an ensemble with positions from `origin`. A jump moves that, and so is never a velocity."""

    def __init__(self, ensemble: Ensemble, origin: Floats) -> None:
        self.ensemble = ensemble
        self.origin = origin
        self._suspect: tuple[float, Floats, Floats] | None = None  # time, position, miss
        self._mean_square = 0.0
        self._count = 0
        self._last = np.zeros(len(origin))

    def observe(self, time: float, position: Floats) -> None:
        seen = position - self.origin
        miss = seen - self.ensemble.expected(time)
        size = math.hypot(*miss.tolist())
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
            alike = _ALIKE * math.hypot(*suspect_miss.tolist())
            if math.dist(miss, suspect_miss) < alike:  # a jump
                self.origin, seen = self.origin + suspect_miss, seen - suspect_miss
            elif size > alike:  # a swerve; otherwise the suspect was an outlier, and is dropped
                self.ensemble.observe(suspect_time, suspect)
                self._note(math.hypot(*suspect_miss.tolist()))
                self._note(size)
        self.ensemble.observe(time, seen)
        self._last = seen

    def _could_be_a_swerve(self, seen: Floats, miss: Floats) -> bool:
        """Whether the miss is small beside the target's stride, or it has stopped or bounced within one."""
        stride = math.dist(seen - miss, self._last)
        return math.hypot(*miss) <= stride or math.dist(seen, self._last) <= 1.1 * stride

    def _note(self, size: float) -> None:
        self._count += 1
        self._mean_square += (size * size - self._mean_square) / min(max(self._count - 1, 1), _MEMORY)
