"""Reaching Gazebo through ros_gz_bridge."""

import functools
import os
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64

from cogbot.nodes.inputs import listen
from cogbot.nodes.messages import to_seconds
from cogbot.nodes.node import CogbotNode
from cogbot.nodes.velocity import to_twist
from cogbot.sim.gazebo.server import Reading, Server

# Each kind of channel: its ROS type, and the rest of a `parameter_bridge` argument. [ is from Gazebo.
_KINDS: dict[str, tuple[Any, str]] = {
    "image": (Image, "sensor_msgs/msg/Image[gz.msgs.Image"),
    "joints": (JointState, "sensor_msgs/msg/JointState[gz.msgs.Model"),
    "odometry": (Odometry, "nav_msgs/msg/Odometry[gz.msgs.Odometry"),
    "angle": (Float64, "std_msgs/msg/Float64]gz.msgs.Double"),
    "velocity": (Twist, "geometry_msgs/msg/Twist]gz.msgs.Twist"),
}
_HIDDEN = "_gazebo"  # ROS leaves names that begin so out of its lists
_NAP = 0.001  # [s]


def find_ros_gz_bridge(gz: Path) -> Path | None:
    """It speaks only to the release that it was built for, which is the one that ROS puts on PATH."""
    on_path = shutil.which("gz")
    if on_path is None or not gz.samefile(on_path):
        return None
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    programs = (Path(prefix, "lib", "ros_gz_bridge", "parameter_bridge") for prefix in prefixes)
    return next((program for program in programs if program.is_file()), None)


class RosGzBridge:
    """A `Link` through ros_gz_bridge, on hidden topics that only this node uses. Gazebo runs freely."""

    def __init__(
        self, node: CogbotNode[Any], program: Path, server: Server, world: Path, channels: Mapping[str, str]
    ) -> None:
        self._readings: list[Reading] = []
        self._publishers = {}
        prefix = node.resolve_topic_name(_HIDDEN)
        for topic, kind in channels.items():
            if kind in ("angle", "velocity"):
                self._publishers[topic] = node.create_publisher(_KINDS[kind][0], prefix + topic, 1)
            else:
                take = functools.partial(self._take, topic)
                listen(node, _KINDS[kind][0], prefix + topic, take, 10, ReliabilityPolicy.RELIABLE)
        server.start([str(server.gz), "sim", "-s", "-r", "--headless-rendering", str(world)])
        words = [str(program), *(f"{topic}@{_KINDS[kind][1]}" for topic, kind in channels.items())]
        rules = [f"__ns:={node.get_namespace()}", *(f"{topic}:={prefix}{topic}" for topic in channels)]
        words += ["--ros-args", *(word for rule in rules for word in ("-r", rule))]
        server.spawn("ros_gz_bridge", words, os.environ)

    def step(self) -> None:
        pass

    def receive(self, patience: float) -> list[Reading]:
        if not self._readings:
            time.sleep(min(patience, _NAP))  # they come only once the node's loop has its turn again
        readings, self._readings = self._readings, []
        return readings

    def send(self, topic: str, values: Sequence[float]) -> None:
        if len(values) == 1:
            message = Float64(data=float(values[0]))
        else:
            message = to_twist(values[0], values[3])
            message.linear.y, message.linear.z = float(values[1]), float(values[2])
        self._publishers[topic].publish(message)

    def _take(self, topic: str, message: Any) -> None:
        values: object
        if isinstance(message, Image):
            values = message.width, message.height, message.data
        elif isinstance(message, JointState):
            values = dict(zip(message.name, message.position, strict=True))
        else:
            at, turn, twist = message.pose.pose.position, message.pose.pose.orientation, message.twist.twist
            values = at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, twist.linear.x, twist.angular.z
        self._readings.append((topic, to_seconds(message.header.stamp), values))
