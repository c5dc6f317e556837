"""Steers a thing in Gazebo along its scene's path."""

from collections.abc import Callable, Sequence

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.sim.robot import TICK

_GAIN = 10.0  # [1/s]
_TOP_SPEED = 10.0  # [m/s]
_LEAP, _ARRIVED = 0.8, 0.05  # [m] from where it should be
_DEPTH = 0.5  # [m] under the floor
_STILL = 1e-3  # [m/s]


class Puppet:
    """`path` gives its centre at a time of Gazebo's. Where that leaps, it goes under the floor, if any."""

    def __init__(self, path: Callable[[float], Sequence[float]], has_floor: bool) -> None:
        self._path, self._has_floor = path, has_floor
        self._burrowing = False

    def velocity(self, now: float, seen_at: float, place: Floats) -> Floats:
        """For the physics step that starts `now`, given its true `place` at the time `seen_at`."""
        error = self._path(seen_at) - place
        far = float(np.hypot(*error[:2])) > (_ARRIVED if self._burrowing else _LEAP)
        self._burrowing = self._has_floor and far
        if self._burrowing:
            error[:2] *= place[2] < -_DEPTH / 2
            error[2] = -_DEPTH - place[2]
        along = np.subtract(self._path(now + TICK), self._path(now)) / TICK
        velocity = along + _GAIN * error
        speed = float(np.linalg.norm(velocity))
        return velocity * min(1.0, _TOP_SPEED / speed) if speed > _STILL else np.zeros(3)
