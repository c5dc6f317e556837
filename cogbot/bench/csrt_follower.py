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
        self._law, self._gains, self._lens = law, gains, lens
        self._poses: deque[tuple[float, float, float]] = deque(maxlen=_POSES)
        self._tracker = cv2.TrackerCSRT.create()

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
            self._controller.see(stamp, view.bearing(Box(*box).centre), view.heading)

    def select(self, box: Box) -> None:
        left, top = max(0, round(box.x)), max(0, round(box.y))
        right, bottom = np.minimum(self._lens.size, (round(box.x + box.w), round(box.y + box.h))).tolist()
        self._tracker.init(self._image, (left, top, max(4, right - left), max(4, bottom - top)))
        self._controller = baselines.Controller(self._law, self._gains, self._view().heading, self._stamp)
        self.mode = "tracking"

    def command(self, now: float) -> list[float] | None:
        return None if self.mode == "idle" else self._controller.goal(now)

    def _view(self) -> HeadView:
        times, *angles = np.array(self._poses).T
        return HeadView(self._lens, [np.interp(self._stamp, times, angle) for angle in angles])
