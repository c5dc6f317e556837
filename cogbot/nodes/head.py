"""The head's and the base's topics, as a `Gaze` needs them."""

import array
import math
import time
from collections.abc import Iterator
from typing import Any

from builtin_interfaces.msg import Duration
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from cogbot.errors import InputError
from cogbot.gaze import Gaze, Limits
from cogbot.gaze.swivel import BaseGaze, base_limits
from cogbot.geometry.lens import Lens
from cogbot.geometry.poses import PoseHistory
from cogbot.nodes.inputs import SILENT, Mailbox
from cogbot.nodes.messages import to_pose, to_seconds
from cogbot.nodes.node import ERROR, LATCHED, WARN, CogbotNode, Problem, Pulse
from cogbot.settings import topics
from cogbot.settings.nodes import PursuitSettings

_QUEUE = 200  # the wheels and an arm may share the topic
_ENCODER_PATIENCE = (0.75, 2.5)  # [s] without and with a publisher of joint states


def gaze_for(settings: PursuitSettings) -> tuple[type[Gaze], dict[str, Any]]:
    """The kind of `Gaze` that suits the head, and the options that describe the head to it."""
    if settings.head == "none":
        return BaseGaze, {"limits": base_limits(settings.max_turn_rate), "has_tilt": False}
    limits = Limits(settings.pan_limits, settings.tilt_limits, settings.head_speed)
    return Gaze, {"limits": limits, "has_tilt": "tilt" in settings.axes}


class HeadGoals:
    """Sends each goal to both kinds of controller."""

    def __init__(self, node: CogbotNode[PursuitSettings]) -> None:
        self.pulse = Pulse()
        self._node = node
        topic = topics.HEAD_COMMANDS if node.settings.axes else topics.SWIVEL_GOAL
        self._positions = node.create_publisher(Float64MultiArray, topic, 1)
        self._message = Float64MultiArray()
        self._trajectories = node.create_publisher(JointTrajectory, topics.HEAD_TRAJECTORY, 1)
        # A zero stamp means now. The next goal replaces this one before it ends, so motion is unbroken.
        self._point = JointTrajectoryPoint(
            time_from_start=Duration(nanosec=int(2e9 / node.settings.command_rate))
        )
        self._trajectory = JointTrajectory(joint_names=node.settings.each("joint"), points=[self._point])

    @property
    def heard(self) -> bool:
        return bool(self._positions.get_subscription_count() or self._takes_trajectories)

    @property
    def _takes_trajectories(self) -> bool:
        return bool(self._trajectory.joint_names and self._trajectories.get_subscription_count())

    def send(self, goal: tuple[float, float]) -> None:
        angles = array.array("d", goal[: len(self._trajectory.joint_names) or 1])
        self._message.data = angles[::-1] if self._node.settings.tilt_first else angles
        self._positions.publish(self._message)
        if self._takes_trajectories:
            self._point.positions = angles
            self._trajectories.publish(self._trajectory)
        self.pulse.beat()

    def problems(self) -> Iterator[Problem]:
        if not self.heard and self._trajectory.joint_names:  # the swivel speaks for itself
            yield ERROR, f"no head listens to {self._positions.topic_name} or {self._trajectories.topic_name}"


class BodySensors:
    """Carries encoders, odometry and the lens to a `Gaze`. All three are optional."""

    def __init__(self, node: CogbotNode[PursuitSettings], gaze: Gaze) -> None:
        self.poses = PoseHistory()  # by arrival on the node's clock, since the base's own may differ
        self.image_size: tuple[int, int] | None = None  # for the caller to keep up to date
        self._node, self._gaze = node, gaze
        self._joints = {name: Pulse() for name in node.settings.each("joint")}
        self._head_found_at = math.inf
        self._other_joints: set[str] = set()
        self._odometry = Pulse()
        self._lens_fields: object = None
        self._lens: Lens | None = None
        self._lens_trouble: str | None = None
        self._readings = Mailbox(node, JointState, topics.JOINT_STATES, self._on_joints, _QUEUE)
        self._readings_can_wait = False  # as the middleware tells when each arrived
        self._odometry_box = Mailbox(node, Odometry, topics.ODOM, self._on_odometry, _QUEUE)
        self._lenses = [Mailbox(node, CameraInfo, topics.CAMERA_INFO, self._on_camera_info, 1)]
        node.chores += [self._read_lens, self.read]

    def read(self) -> None:
        """Brings the `Gaze` up to date. Call it before each frame."""
        self._readings.empty()
        self._odometry_box.empty()

    def read_for_goal(self, tracking: bool) -> None:
        """Between frames, `tracking` needs only the base's turn. Encoders cost less read in a batch."""
        if not (tracking and self._readings_can_wait):
            self._readings.empty()
        if self._odometry.count:
            self._odometry_box.empty()

    def settled(self, head_listens: bool) -> bool:
        """Whether the head is found, and its encoders have been heard or will not be."""
        if not head_listens:
            self._head_found_at = math.inf
            return False
        self._head_found_at = min(self._head_found_at, time.monotonic())
        if all(pulse.count for pulse in self._joints.values()):
            return True
        advertised = bool(self._node.get_publishers_info_by_topic(topics.JOINT_STATES))
        return time.monotonic() - self._head_found_at > _ENCODER_PATIENCE[advertised]

    def problems(self) -> Iterator[Problem]:
        topic = self._node.resolve_topic_name(topics.JOINT_STATES)
        for name, pulse in self._joints.items():
            if pulse.count and pulse.silence > SILENT:
                yield ERROR, f"{topic} has stopped reporting {name}"
            elif not pulse.count and self._other_joints:
                others = ", ".join(sorted(self._other_joints))
                yield WARN, f"{topic} has no {name}, only {others}; set pan_joint and tilt_joint"
        if self._odometry.count and self._odometry.silence > SILENT:
            yield ERROR, f"{self._node.resolve_topic_name(topics.ODOM)} is silent"
        unused = f"{self._node.resolve_topic_name(topics.CAMERA_INFO)} is not used"
        if self._lens_trouble:
            yield WARN, f"{unused}: {self._lens_trouble}"
        elif self._lens is not None and self.image_size not in (None, self._lens.size):
            yield WARN, f"{unused}: it is for images of {self._lens.size[0]}x{self._lens.size[1]}"

    def readings(self) -> dict[str, object]:
        rates = {f"{name} [Hz]": pulse.rate() for name, pulse in self._joints.items()}
        return {**rates, "odometry [Hz]": self._odometry.rate()}

    def _read_lens(self) -> None:
        # Some drivers publish it once, latched. Asking the others for that would make them warn.
        unheard = self._lens_fields is None and len(self._lenses) == 1
        publishers = self._node.get_publishers_info_by_topic(topics.CAMERA_INFO) if unheard else []
        if any(one.qos_profile.durability == LATCHED.durability for one in publishers):
            self._lenses.append(
                Mailbox(self._node, CameraInfo, topics.CAMERA_INFO, self._on_camera_info, 1, latched=True)
            )
        for mailbox in self._lenses:
            mailbox.empty()

    def _on_joints(self, message: JointState) -> None:
        self._readings_can_wait = self._node.knows_arrival
        positions = dict(zip(message.name, message.position, strict=False))  # they may be left out
        angles = [positions.get(name, math.nan) for name in self._joints]
        for pulse, angle in zip(self._joints.values(), angles, strict=True):
            if math.isfinite(angle):
                pulse.beat()
        if not any(map(math.isfinite, angles)):
            self._other_joints.update(positions.keys() - self._joints.keys())
        elif now := self._node.arrival(to_seconds(message.header.stamp)):
            self._gaze.joints(to_seconds(message.header.stamp), (*angles, 0.0)[:2], now)

    def _on_odometry(self, message: Odometry) -> None:
        pose, now = to_pose(message), self._node.arrival(to_seconds(message.header.stamp))
        if pose is not None and now:
            self._odometry.beat()
            self._gaze.base(to_seconds(message.header.stamp), self.poses.add(now, pose).yaw, now)

    def _on_camera_info(self, info: CameraInfo) -> None:
        fields = bytes(info.k), bytes(info.d), info.width, info.height, info.distortion_model
        if fields == self._lens_fields:
            return
        self._lens_fields, self._lens_trouble = fields, None
        try:
            self._lens = lens_of(info)
        except InputError as error:
            self._lens, self._lens_trouble = None, str(error)
        if self._lens is not None:
            self._gaze.camera(self._lens)


def lens_of(info: CameraInfo) -> Lens | None:
    """None for a camera that says that it is not calibrated."""
    if not info.k[0]:
        return None
    if not (info.width and info.height):
        raise InputError("it gives no image size")
    size = info.width, info.height
    return Lens.from_camera_info(info.k, size, info.d, info.distortion_model or "plumb_bob")
