"""Listens to a robot for a moment, and says what would stop cogbot from working. It moves nothing."""

import math
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from nav_msgs.msg import Odometry
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, JointState
from sensor_msgs.msg import Image as ImageMessage

from cogbot.errors import InputError
from cogbot.files.encodings import Decoder
from cogbot.gaze.scenery import Scenery, is_textured
from cogbot.geometry.arrays import Image
from cogbot.nodes.head import lens_of
from cogbot.nodes.inputs import Listener, Mailbox
from cogbot.nodes.loop import Loop
from cogbot.nodes.messages import to_seconds
from cogbot.nodes.middleware import DEEP_SOCKET, LARGE_FRAMES_PROFILE, PROFILE_VARIABLE
from cogbot.nodes.node import CogbotNode
from cogbot.settings import topics
from cogbot.settings.arguments import BUSES
from cogbot.settings.nodes import PursuitSettings

_LISTEN = 3.0  # [s]
_PATIENCE = 8.0  # [s] for a camera that is advertised to give its first frames
_SLOWEST_CAMERA = 9.0  # [Hz]
_WORST_LOSS = 0.1


@dataclass(frozen=True)
class DoctorSettings(PursuitSettings):
    node = "doctor"


class _Arrival(NamedTuple):
    stamp: float
    time: float
    number: int | None  # as its publisher counts, where the middleware tells it


Finding = tuple[str, str]  # "ok", "warn" or "FAIL", and the text


class DoctorNode(CogbotNode[DoctorSettings]):
    settings_class = DoctorSettings

    def __init__(self) -> None:
        super().__init__()
        self._arrivals: dict[str, list[_Arrival]] = {topics.IMAGE: [], topics.COMPRESSED: []}
        self._frames: dict[str, Any] = {}
        self._positions: dict[str, float] = {}
        self._info: CameraInfo | None = None
        self._infos = self._odometry = 0
        Listener(self, ImageMessage, topics.IMAGE, lambda frame: self._on_frame(topics.IMAGE, frame), 10)
        Listener(
            self, CompressedImage, topics.COMPRESSED, lambda one: self._on_frame(topics.COMPRESSED, one), 10
        )
        self.chores += [
            Mailbox(self, CameraInfo, topics.CAMERA_INFO, self._on_info, 50).empty,
            Mailbox(self, JointState, topics.JOINT_STATES, self._on_joints, 200).empty,
            Mailbox(self, Odometry, topics.ODOM, self._on_odometry, 50).empty,
        ]

    def examine(self) -> Iterator[Finding]:
        began, loop = time.monotonic(), Loop(self)
        while (spent := time.monotonic() - began) < _LISTEN or (spent < _PATIENCE and self._awaits_frames()):
            loop.turn(0.1)
        if not self.now():
            yield "FAIL", "use_sim_time is true, and nothing has come on /clock"
        elif not self.on_sim_time and self.count_publishers("/clock"):
            yield "warn", "something publishes /clock; if the robot is simulated, add use_sim_time:=true"
        yield from self._camera()
        if self.settings.axes and self.settings.robot not in BUSES:  # a bus is examined directly
            yield from self._head()
        yield from self._base()

    def _awaits_frames(self) -> bool:
        advertised = any(map(self.get_publishers_info_by_topic, self._arrivals))
        return advertised and max(map(len, self._arrivals.values())) < 20

    def _on_frame(self, topic: str, message: Any) -> None:
        number = self.message_info.get("publication_sequence_number")
        self._arrivals[topic].append(_Arrival(to_seconds(message.header.stamp), self.arrival(), number))
        self._frames[topic] = message

    def _on_info(self, message: CameraInfo) -> None:
        self._info, self._infos = message, self._infos + 1

    def _on_joints(self, message: JointState) -> None:
        self._positions.update(zip(message.name, message.position, strict=False))

    def _on_odometry(self, _: Odometry) -> None:
        self._odometry += 1

    def _elsewhere(self, topic: str, *kinds: str) -> str:
        """A hint at other topics of that type."""
        names = self.get_topic_names_and_types()
        ours = {self.resolve_topic_name(name) for name in topics.PURSUIT}
        others = [name for name, types in names if set(types) & set(kinds) and name not in ours]
        return (
            f" There is {', '.join(others[:4])}: try {topic}:={others[0]}, or namespace:=." if others else ""
        )

    def _camera(self) -> Iterator[Finding]:
        topic = topics.IMAGE if self._arrivals[topics.IMAGE] or not self._frames else topics.COMPRESSED
        name, arrivals = self.resolve_topic_name(topic), self._arrivals[topic]
        publishers = self.get_publishers_info_by_topic(topic)
        profile = f"{PROFILE_VARIABLE}={LARGE_FRAMES_PROFILE}"
        cure = (
            f"Run `sysctl net.core.rmem_max={DEEP_SOCKET}` as root, start the camera's driver with "
            f"{profile}, or publish only {topics.COMPRESSED}."
        )
        if not publishers and not arrivals:
            hint = self._elsewhere(topics.IMAGE, "sensor_msgs/msg/Image")
            yield "FAIL", f"nothing publishes {name}.{hint or ' Start a camera driver, or give camera:=0.'}"
            return
        if len(arrivals) < 3:
            lossy = any(one.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for one in publishers)
            cause = f"Large best-effort frames get lost. {cure}" if lossy else "Check the camera's driver."
            yield "FAIL", f"{name} is advertised, but {len(arrivals)} frames came. {cause}"
            return
        first, last = arrivals[0], arrivals[-1]
        numbered = last.number is not None and first.number is not None and len(publishers) == 1
        sent = (last.number or 0) - (first.number or 0) + 1 if numbered else self._infos - 10
        if len(arrivals) < (1 - _WORST_LOSS) * sent:
            yield "FAIL", f"{name} loses {1 - len(arrivals) / sent:.0%} of its frames. {cure}"
        try:
            image = Decoder().decode(self._frames[topic])
        except InputError as error:
            yield "FAIL", f"{name}: {error}"
            return
        size, rate = (image.shape[1], image.shape[0]), (len(arrivals) - 1) / max(last.time - first.time, 1e-3)
        slow = "; cogbot is tested from 10 Hz up. More light shortens the exposure." * (
            rate < _SLOWEST_CAMERA
        )
        yield "warn" if slow else "ok", f"{name}: {size[0]}x{size[1]} at {rate:.1f} Hz{slow}"
        if not _has_texture(image):
            yield "FAIL", "the view is blank, so the head cannot be measured; face a lit, textured scene"
        yield _stamps(arrivals)
        yield self._lens(size)

    def _lens(self, size: tuple[int, int]) -> Finding:
        name, instead = self.resolve_topic_name(topics.CAMERA_INFO), "the field of view will be measured"
        try:
            lens = self._info and lens_of(self._info)
        except InputError as error:
            return "warn", f"{name}: {error}; {instead}"
        if lens is None:
            return "ok", f"no lens calibration on {name}; {instead}"
        if lens.size != size:
            return "warn", f"{name} is for images of {lens.size[0]}x{lens.size[1]}; {instead}"
        return "ok", f"{name}: a view of {math.degrees(lens.field_of_view):.1f} degrees"

    def _head(self) -> Iterator[Finding]:
        settings, name = self.settings, self.resolve_topic_name(topics.JOINT_STATES)
        limits = dict(zip(settings.each("joint"), settings.each("limits"), strict=True))
        if not self._positions:
            yield "warn", f"no encoders on {name}; cogbot will do without, and first send the head to zero"
        for joint, (low, high) in limits.items() if self._positions else ():
            angle = self._positions.get(joint)
            if angle is None:
                others = ", ".join(sorted(self._positions))
                yield "FAIL", f"{name} has no {joint}, only {others}; set pan_joint and tilt_joint"
            elif not low - 0.05 <= angle <= high + 0.05:
                yield (
                    "FAIL",
                    f"{joint} reads {angle:.2f} rad, outside {low:.2f} to {high:.2f}; check its zero",
                )
            else:
                yield "ok", f"{joint} reads {angle:.2f} rad"
        outputs = topics.HEAD_COMMANDS, topics.HEAD_TRAJECTORY
        heard = [self.resolve_topic_name(one) for one in outputs if self.get_subscriptions_info_by_topic(one)]
        if heard:
            yield "ok", f"a head listens to {' and '.join(heard)}"
        else:
            hint = self._elsewhere(topics.HEAD_COMMANDS, "std_msgs/msg/Float64MultiArray")
            hint += self._elsewhere(topics.HEAD_TRAJECTORY, "trajectory_msgs/msg/JointTrajectory")
            names = " or ".join(map(self.resolve_topic_name, outputs))
            yield "FAIL", f"no head listens to {names}.{hint or ' Start its position controller.'}"

    def _base(self) -> Iterator[Finding]:
        kinds = {one.topic_type for one in self.get_subscriptions_info_by_topic(topics.CMD_VEL)}
        velocities, odometry = map(self.resolve_topic_name, (topics.CMD_VEL, topics.ODOM))
        if not self.settings.axes and not (kinds and self._odometry):
            yield "FAIL", f"head:=none needs a base that listens to {velocities} and reports on {odometry}"
            return
        if len(kinds) > 1:
            yield "warn", f"{velocities} has subscribers of both types; set enable_stamped_cmd_vel"
        if kinds and not self._odometry:
            yield "warn", f"a base listens to {velocities}, but will not be driven while {odometry} is silent"
        elif kinds:
            yield "ok", f"a base listens to {velocities} ({min(kinds)}), and reports on {odometry}"


def _has_texture(image: Image) -> bool:
    scenery = Scenery((image.shape[1], image.shape[0]), width=320, columns=14)
    scenery.flow(image)
    return is_textured(scenery.flow(image))


def _stamps(arrivals: list[_Arrival]) -> Finding:
    odd = sum(later.stamp <= earlier.stamp for earlier, later in pairwise(arrivals))
    if odd > len(arrivals) / 2:
        return "warn", "the frames' stamps do not advance; their arrival times will serve, with more jitter"
    if odd:
        return (
            "warn",
            f"{odd} of {len(arrivals)} stamps are zero, repeated or out of order; those frames are dropped",
        )
    age = statistics.median(one.time - one.stamp for one in arrivals)
    if not -0.01 < age < 0.5:
        return (
            "warn",
            f"the frames' stamps are {-age:+.3f} s from this clock; the offset is measured at each start",
        )
    return "ok", f"frames arrive {1e3 * age:.0f} ms after their stamps"
