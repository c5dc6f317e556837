"""Where a wheeled base stands, and where it stood."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cogbot.geometry.arrays import Floats
from cogbot.geometry.history import History

_REWIND = 0.5  # [s]; a reading less far back than this is a straggler


class Pose(NamedTuple):
    """Of the base, in the odometry frame."""

    x: float = 0.0  # [m]
    y: float = 0.0
    yaw: float = 0.0  # [rad]

    def to_odom(self, point_in_base: ArrayLike) -> Floats:
        forward, left, up = np.asarray(point_in_base, float)
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([self.x + cos * forward - sin * left, self.y + sin * forward + cos * left, up])


class PoseHistory:
    """The last few seconds of odometry. Yaw goes on past a full turn."""

    def __init__(self) -> None:
        self.newest: Pose | None = None
        self._history = History(width=3, length=512)

    def add(self, time: float, pose: Pose) -> Pose:
        """Returns the pose with its yaw unwrapped."""
        if self.newest is not None:
            pose = pose._replace(yaw=self.newest.yaw + math.remainder(pose.yaw - self.newest.yaw, math.tau))
            if time < self._history.times[-1] - _REWIND:
                self._history.clear()
        self._history.append(time, pose)
        self.newest = pose
        return pose

    def at(self, time: float) -> Pose:
        """Interpolated, and held at each end. A robot without odometry stands at the origin."""
        if self.newest is None:
            return Pose()
        span = self._history.around(time, time)
        times, columns = self._history.times[span], self._history.columns[:, span]
        return Pose(*(float(np.interp(time, times, column)) for column in columns))
