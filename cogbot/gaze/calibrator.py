"""When to wiggle the head, and what to do when that fails."""

import math

import numpy as np

from cogbot.gaze.calibration import Calibration
from cogbot.gaze.inputs import Inputs
from cogbot.gaze.limits import Limits
from cogbot.gaze.measurement import BLANK_VIEW, CalibrationError, Measurement
from cogbot.gaze.wiggle import AMPLITUDE, Wiggle
from cogbot.geometry.arrays import Floats

_LISTEN = 0.25  # [s] after the first frame, for encoders to show where the head is
_BLANK_PATIENCE = 1.0  # [s]; a camera's first frames are often dark
_FIRST_RETRY = 10.0  # [s], doubled at each failure
_SLOWEST_RETRY = 120.0  # [s]
_NEARLY_INSIDE = math.radians(3)


class Calibrator:
    """Runs wiggles until one measures the head. Between attempts `fault` says why the last one failed."""

    def __init__(
        self, inputs: Inputs, limits: Limits, image_size: tuple[int, int], saved: Calibration | None
    ):
        self.fault: str | None = None
        self.result: Measurement | None = None
        self.wiggle = Wiggle(image_size, saved)
        self._inputs, self._image_size, self._saved = inputs, image_size, saved
        self._range = np.array([limits.pan, limits.tilt])
        self.home: Floats | None = None
        self._next_attempt: float | None = None
        self._retry = _FIRST_RETRY

    def restart(self) -> None:
        """The wiggle was cut short, or the user wants another try now."""
        self.wiggle = Wiggle(self._image_size, self._saved)
        self._next_attempt = None

    def recover_from_stall(self, pose: Floats, now: float) -> None:
        """Takes the goal straight back to where the head stopped, and tries it there."""
        self.fault = "the head does not follow its goals; check the servos' power, and that nothing blocks it"
        self.home, self._next_attempt = pose, now

    def goal(self, now: float) -> Floats | None:
        if self._next_attempt is None:
            self._next_attempt = now + _LISTEN
        if self.wiggle.start is None and not (now >= self._next_attempt and self._begin(now)):
            return None
        try:
            self.result = self.wiggle.result(now, self._inputs)
        except CalibrationError as error:
            self.restart()
            self.fault, self._next_attempt = str(error), now + self._retry
            self._retry = min(_SLOWEST_RETRY, 2 * self._retry)
            return None
        assert self.home is not None
        return self.home if self.result else self.home + self.wiggle.offset(now)

    def _begin(self, now: float) -> bool:
        assert self._next_attempt is not None
        if not self.wiggle.textured:
            if now > self._next_attempt + _BLANK_PATIENCE:
                self.fault = BLANK_VIEW
            return False
        joints = self._inputs.body.joints
        pose = self._inputs.body.measured_pose(now - 1.0)
        measured = pose is not None
        if pose is None:
            pose = np.array([joint.goal if joint.sent else 0.0 for joint in joints])
        elif np.abs(pose - np.clip(pose, *self._range.T)).max() > _NEARLY_INSIDE:
            pan, tilt = np.degrees(pose)
            self.fault = (
                f"the head is at pan {pan:.0f}, tilt {tilt:.0f} degrees, outside its limits; "
                "move it, or check the joints' zero and the limits"
            )
            return False
        pose = np.clip(pose, *self._range.T)
        # Attempts that are cut short must not walk the head away.
        if self.home is None or (measured and np.abs(pose - self.home).max() > 1.5 * AMPLITUDE):
            self.home = pose
        for joint, angle in zip(joints, pose, strict=True):
            joint.rest_at(now, angle)
        if self.fault == BLANK_VIEW:
            self.fault = None
        return True
