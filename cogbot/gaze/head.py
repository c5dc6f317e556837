"""The head's and the base's pose through time."""

import math

import numpy as np

from cogbot.gaze.calibration import Calibration
from cogbot.gaze.joint import Joint
from cogbot.gaze.mounting import Mounting
from cogbot.geometry.arrays import Floats
from cogbot.geometry.history import History
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView, wrap

_YAW_RATE_SPAN = 0.06  # [s] of odometry that give the rate of turn
_YAW_RATE_MEMORY = 0.5  # [s] for which a turn is expected to go on


class Body:
    """Everything that has been sent to the joints, or read from them and from the base."""

    def __init__(self, has_tilt: bool) -> None:
        self.has_tilt = has_tilt  # without, the second joint stays at zero
        self.joints = (Joint(), Joint())
        self.readings = [History(1, 8192), History(1, 8192)]
        self.yaws = History(1, 4096)
        self.yaw_lag = 0.0  # [s] by which odometry trails the joints' timeline
        self.safe_speed = math.inf  # [rad/s], as fast as the head has been found to follow

    def record_yaw(self, time: float, yaw: float) -> None:
        previous = self.yaws.newest[0] if self.yaws else yaw
        self.yaws.append(time, previous + math.remainder(yaw - previous, math.tau))

    def yaw(self, times: Floats) -> Floats:
        """Unwrapped, and carried on past the newest reading."""
        if not self.yaws:
            return np.zeros_like(times)
        times = times + self.yaw_lag
        known, yaws = self.yaws.times, self.yaws.columns[0]
        rate = (yaws[-1] - np.interp(known[-1] - _YAW_RATE_SPAN, known, yaws)) / _YAW_RATE_SPAN
        ahead = np.clip(times - known[-1], 0.0, _YAW_RATE_MEMORY)
        return np.interp(times, known, yaws) + rate * ahead

    def measured_pose(self, since: float) -> Floats | None:
        """The newest readings, in their own order, if both are newer than `since`."""
        if all(readings and readings.end >= since for readings in self.readings):
            return np.array([readings.newest[0] for readings in self.readings])
        return None


class Head:
    """A `Body` read through its calibration: where the camera pointed, and when."""

    def __init__(self, body: Body, calibration: Calibration, exposure_lead: float, lens: Lens | None) -> None:
        self.body = body
        self.exposure_lead = exposure_lead  # [s], from a frame's exposure to its time on the timeline
        self.calibration = calibration
        self.lens = lens or calibration.lens()
        self.mounting: Mounting = calibration.mounting(self.lens)
        self._heading_to_joints = np.linalg.inv(self.mounting.joints_to_heading)
        for index, joint in enumerate(body.joints):
            joint.read_from(calibration.encoders[index] if calibration.encoders else None, body.readings)
            joint.adopt(calibration.servos[index], -math.inf)

    def headings_on_base(self, times: Floats) -> Floats:
        """(times, 2): the optical axis's bearing from the base."""
        return (self.mounting.joints_to_heading @ [joint.angles(times) for joint in self.body.joints]).T

    def view(self, frame_time: float) -> HeadView:
        exposure = np.array([frame_time - self.exposure_lead])
        heading = self.headings_on_base(exposure)[0]
        if self.body.yaws:
            heading[0] += self.body.yaw(exposure)[0]
        return HeadView(self.lens, heading, self.mounting.image_to_upright)

    def joint_angles(self, bearings: Floats, times: Floats) -> Floats:
        """(times, 2): the angles that point at each of the world's `bearings` at its time."""
        on_base = bearings.copy()
        if self.body.yaws:
            on_base[:, 0] -= self.body.yaw(times)
            on_base[:, 0] += wrap(on_base[0, 0]) - on_base[0, 0]
        return self.joint_angles_on_base(on_base)

    def joint_angles_on_base(self, bearings: Floats) -> Floats:
        return bearings @ self._heading_to_joints.T

    def measured_pose(self, since: float) -> Floats | None:
        """The newest readings in the order of a goal, if the head has encoders and they are fresh."""
        pose = self.body.measured_pose(since)
        if pose is None or not self.calibration.encoders:
            return None
        return np.array([encoder.sign * pose[encoder.index] for encoder in self.calibration.encoders])
