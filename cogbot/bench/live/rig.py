"""A robot for `robot:=external` to drive, whose sensors can be cut and whose truth is at hand."""

import array
import contextlib
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import rclpy
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, RegionOfInterest
from std_msgs.msg import Header, String

from cogbot.bench.live.processes import Command
from cogbot.geometry.arrays import Image
from cogbot.nodes import images
from cogbot.nodes.inputs import listen
from cogbot.nodes.loop import Loop
from cogbot.nodes.messages import to_region, to_seconds
from cogbot.nodes.middleware import start_ros
from cogbot.nodes.node import LATCHED
from cogbot.nodes.plan import Process
from cogbot.nodes.simulator import SimulatorNode
from cogbot.settings import topics
from cogbot.settings.declaration import Value
from cogbot.settings.nodes import SimulatorSettings
from cogbot.sim.robot import Message
from cogbot.sim.spec import HeadSpec

_PATIENCE = 300.0  # [s]; a first run compiles, perhaps on a busy computer


class Rig(SimulatorNode[SimulatorSettings]):
    """The simulator's node, spun by its caller."""

    def __init__(self, head: HeadSpec | None) -> None:
        super().__init__()
        self.cut: set[type] = set()  # kinds of sensor message to hold back
        self.paused = False
        self.selects = False  # whether to choose the target by its true box, as the lockstep benchmark does
        self.frames_sent: dict[float, float] = {}  # by stamp, when `publish` was called
        self.modes: list[str] = []
        self._jpegs: Any = None
        self._loop = Loop(self)
        self.prepare()
        self.head = head or self.head
        self.start()
        self.robot.record = self.record
        self.selections = self.create_publisher(RegionOfInterest, topics.SELECT, 1)
        self.create_subscription(String, topics.MODE, lambda mode: self.modes.append(mode.data), LATCHED)

    @property
    def mode(self) -> str | None:
        return self.modes[-1] if self.modes else None

    def watch(self, kind: type, topic: str) -> list[tuple[float, Any]]:
        """A list that grows by (arrival, message)."""
        heard: list[tuple[float, Any]] = []
        listen(
            self,
            kind,
            topic,
            lambda one: heard.append((self.arrival(), one)),
            100,
            ReliabilityPolicy.RELIABLE,
        )
        return heard

    def until(self, condition: Callable[[], object], patience: float = _PATIENCE) -> bool:
        """Spins until `condition` holds. False if it did not in time."""
        deadline = time.monotonic() + patience
        while not condition():
            if time.monotonic() > deadline:
                return False
            self._loop.turn(0.05)
        return True

    def expect(self, condition: Callable[[], object], command: Command, failure: str) -> None:
        """Spins until `condition` holds. If it does not, or `command` ends, raises with what that printed."""
        if not self.until(lambda: condition() or command.ended) or command.ended:
            raise RuntimeError(f"{failure}\n{command.stdout}{command.stderr}")

    def compress(self) -> None:
        """From now on it sends JPEG frames alone, at the quality that image_transport defaults to."""
        self.destroy_publisher(self._images)
        self._jpegs = self.create_publisher(CompressedImage, topics.COMPRESSED, 1)

    def close(self) -> None:
        if self.terminal is not None:
            self.terminal.unplug()
        self._loop.close()
        self.destroy_node()

    def run_for(self, seconds: float) -> None:
        """By the robot's clock."""
        end = self.robot.now + seconds
        self.until(lambda: self.robot.now >= end, math.inf)

    def select_target(self) -> None:
        box = self.robot.box_in(self.frame) if self.frame else None
        if box is not None:
            self.selections.publish(to_region(box, self.head.camera.size))

    def start_scene(self) -> None:
        if self.selects:
            self.select_target()
        super().start_scene()

    def step(self) -> None:
        if not self.paused:
            super().step()

    def send(self, message: Message) -> None:
        if type(message) in self.cut:
            return
        super().send(message)

    def publish_image(self, image: Image, header: Header) -> None:
        if self._jpegs is None:
            publisher, message = self._images, images.to_message(image, header)
        else:
            jpeg = array.array("B", cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, 95))[1].tobytes())
            publisher, message = self._jpegs, CompressedImage(header=header, format="jpeg", data=jpeg)
        self.frames_sent[round(to_seconds(header.stamp), 5)] = self.now()
        publisher.publish(message)


@contextlib.contextmanager
def rig(
    head: HeadSpec | None = None,
    namespace: str = "",
    joints: str = "pan-tilt",
    camera_has_profile: bool = True,
    **parameters: Value,
) -> Iterator[Rig]:
    """Use it within `private_domain`. `joints` is the argument `head`.

    Without cogbot's Fast DDS profile, the camera has the settings of any other driver.
    """
    parameters["head"] = joints
    start_ros(
        [
            "--ros-args",
            *Process("simulator", namespace, {"scene": "pendulum", **parameters}, {}).ros_arguments,
        ],
        "sends frames" if camera_has_profile else "small",
    )
    try:
        node = Rig(head)
        yield node
        node.close()
    finally:
        rclpy.try_shutdown()
