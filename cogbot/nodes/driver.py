"""A controller's side of the base."""

import math
from collections.abc import Iterator
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, String

from cogbot.geometry.poses import Pose, PoseHistory
from cogbot.nodes.inputs import listen
from cogbot.nodes.messages import to_pose, to_seconds
from cogbot.nodes.node import ERROR, LATCHED, CogbotNode, Problem, Pulse
from cogbot.nodes.velocity import TICK, Wheels, to_twist
from cogbot.settings import topics
from cogbot.settings.nodes import DriverSettings

_CALIBRATING = "the head is being measured"
_FIRST_FRAME = 1.0  # [s] after pursuit has loaded, within which a camera would have been heard


class BaseDriver:
    """Takes a controller's decisions, and lets them through while everything that they rest on is fresh.

    Make it in the node's `start`, call `send` at 10 Hz or more, and call `stop` from the node's own. It
    listens to `pursuit/mode`, which tells pursuit that the node is ready.
    """

    def __init__(
        self, node: CogbotNode[Any], settings: DriverSettings, turns_to_calibrate: bool = False
    ) -> None:
        self.poses = PoseHistory()  # by arrival on the node's clock, since the base's own may differ
        self.speed = self.turn_rate = 0.0  # [m/s] and [rad/s], as measured
        self.measured_at = 0.0  # [s], when that odometry arrived
        self.pursuit_mode = "calibrating"
        self._node, self._settings, self._turns_to_calibrate = node, settings, turns_to_calibrate
        self._odometry, self._frames, self._decisions, self._deadman = Pulse(), Pulse(), Pulse(), Pulse()
        self._pursuit_loading = Pulse()
        self._pursuit_loading.beat()
        self._odometry_stamp = 0.0
        self._asking = self._deadman_moving = False
        self._wheels = Wheels(node, settings) if settings.drive else None  # only ever to stop them
        self._requests = node.create_publisher(Twist, topics.DRIVE_REQUEST, 1)
        listen(node, Odometry, topics.ODOM, self._on_odometry)
        listen(node, String, topics.GLANCE, lambda _: self._frames.beat())
        listen(node, Bool, topics.DRIVE_MOVING, self._on_heartbeat)
        node.create_subscription(String, topics.MODE, self._on_mode, LATCHED)
        node.every(TICK, self._tick)

    @property
    def pose(self) -> Pose | None:
        """None before the first odometry."""
        return self.poses.newest

    @property
    def hindrance(self) -> str | None:
        """Why the base may not move now."""
        inputs: dict[str, Pulse] = {topics.ODOM: self._odometry, topics.DRIVE_MOVING: self._deadman}
        if self._frames.count:  # a robot that has only another sensor needs no camera
            inputs[topics.IMAGE] = self._frames
        for topic, pulse in inputs.items():
            if pulse.silence > self._settings.stale_after:
                return f"{self._node.resolve_topic_name(topic)} is silent"
        cameraless = not self._frames.count and self._pursuit_loading.silence > _FIRST_FRAME
        if self.pursuit_mode == "calibrating" and not (cameraless or self._turns_to_calibrate):
            return _CALIBRATING
        return None

    def send(self, speed: float, turn_rate: float) -> bool:
        """[m/s] and [rad/s]. False if the base is held instead."""
        self._decisions.beat()
        allowed = self._settings.drive and self.hindrance is None and math.isfinite(speed + turn_rate)
        self._ask(*((speed, turn_rate) if allowed else (0.0, 0.0)))
        return allowed

    def stop(self) -> None:
        """Goes round the dead-man too, as it may be exiting or gone."""
        self._ask(0.0, 0.0)
        if self._wheels is not None:
            if self._deadman_moving:
                self._wheels.take_over()
            self._wheels.stop_for_good()

    def problems(self) -> Iterator[Problem]:
        if self._settings.drive and (hindrance := self.hindrance) and hindrance != _CALIBRATING:
            yield ERROR, f"the base is stopped: {hindrance}"

    def readings(self) -> dict[str, object]:
        return {"odometry [Hz]": self._odometry.rate(), "decisions [Hz]": self._decisions.rate()}

    def _ask(self, speed: float, turn_rate: float) -> None:
        if speed or turn_rate or self._asking:
            self._requests.publish(to_twist(speed, turn_rate))
        self._asking = bool(speed or turn_rate)

    def _on_odometry(self, message: Odometry) -> None:
        pose, stamp, twist = to_pose(message), to_seconds(message.header.stamp), message.twist.twist
        repeated = stamp and stamp == self._odometry_stamp  # a driver that has lost its wheels may do so
        if pose is None or repeated or not math.isfinite(twist.linear.x + twist.angular.z):
            return
        self._odometry_stamp = stamp
        self._odometry.beat()
        self.measured_at = self._node.arrival()
        self.poses.add(self.measured_at, pose)
        self.speed, self.turn_rate = twist.linear.x, twist.angular.z

    def _on_mode(self, message: String) -> None:
        self.pursuit_mode = message.data

    def _on_heartbeat(self, message: Bool) -> None:
        self._deadman.beat()
        self._deadman_moving = message.data

    def _tick(self) -> None:
        if not self._frames.count and not self._node.get_publishers_info_by_topic(topics.GLANCE):
            self._pursuit_loading.beat()
        if self._asking and (self.hindrance or self._decisions.silence > self._settings.stale_after):
            self._ask(0.0, 0.0)
        if self._wheels is None:
            return
        if self._deadman_moving and self._deadman.silence > self._settings.stale_after:
            self._deadman_moving = False
            self._wheels.take_over()
        self._wheels.stop()
        self._wheels.match_base()
