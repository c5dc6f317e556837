"""The loop that a user would build from OpenCV: CSRT, then PID or Kalman + lead."""

from collections import deque

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView
from cogbot.sim import baselines

_POSES = 100  # a second of encoder readings


def available() -> bool:
    """CSRT is only in OpenCV's contrib build."""
    return hasattr(cv2, "TrackerCSRT")


class CsrtFollower:
    """For a head with encoders and true stamps, from which it knows the camera's delay."""

    def __init__(self, law: str, gains: Floats, lens: Lens) -> None:
        self.mode = "idle"
        self._kalman, self._gains, self._lens = law == baselines.KALMAN, gains, lens
        self._poses: deque[tuple[float, float, float]] = deque(maxlen=_POSES)
        self._tracker = cv2.TrackerCSRT.create()
        self._memory, self._covariance = baselines.new_memory(np.zeros(2)), baselines.new_covariance()
        self._seen = 0.0  # the stamp of the last frame in which CSRT found the target

    def joints(self, stamp: float, position: tuple[float, float]) -> None:
        self._poses.append((stamp, *position))

    def base(self, stamp: float, yaw: float) -> None:
        """It has no use for odometry."""

    def frame(self, stamp: float, image: Image, arrived: float) -> None:
        self._image, self._stamp = image, stamp
        if self.mode == "idle":
            return
        found, box = self._tracker.update(image)
        if found:
            view = self._view()
            bearing, interval = view.bearing(Box(*box).centre), stamp - self._seen
            self._seen = stamp
            if self._kalman:
                baselines.update_kalman(self._memory, self._covariance, self._gains, interval, bearing)
            else:
                baselines.update_pid(self._memory, self._gains, min(interval, 0.1), bearing - view.heading)

    def select(self, box: Box) -> None:
        left, top = max(0, round(box.x)), max(0, round(box.y))
        right, bottom = np.minimum(self._lens.size, (round(box.x + box.w), round(box.y + box.h))).tolist()
        self._tracker.init(self._image, (left, top, max(4, right - left), max(4, bottom - top)))
        self._memory, self._seen = baselines.new_memory(self._view().heading), self._stamp
        self.mode = "tracking"

    def command(self, now: float) -> list[float] | None:
        if self.mode == "idle":
            return None
        return [
            baselines.aim(self._kalman, self._memory, self._gains, now - self._seen, axis) for axis in (0, 1)
        ]

    def _view(self) -> HeadView:
        times, *angles = np.array(self._poses).T
        return HeadView(self._lens, [np.interp(self._stamp, times, angle) for angle in angles])
