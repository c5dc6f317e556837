"""A servo bus, behind the topics of a position controller."""

import math
import time
from collections.abc import Iterator

from sensor_msgs.msg import CameraInfo, JointState
from std_msgs.msg import Float64MultiArray

from cogbot.hardware.servos.head import ServoHead
from cogbot.nodes.inputs import Mailbox, listen
from cogbot.nodes.messages import to_header
from cogbot.nodes.node import ERROR, CogbotNode, Problem, Pulse
from cogbot.settings import topics
from cogbot.settings.hardware import ServoSettings


class ServosNode(CogbotNode[ServoSettings]):
    """It subscribes to goals only while the head can take them, which tells pursuit when to wait."""

    settings_class = ServoSettings
    traffic = "small"

    def __init__(self) -> None:
        super().__init__()
        self._head = ServoHead(self.settings, self.get_logger().warning)
        self._goals: Mailbox | None = None
        self._cycles = Pulse()
        self._simulator_runs = False
        if self.settings.robot == "sim":
            self._lens = listen(self, CameraInfo, topics.CAMERA_INFO, self._on_lens)

    def ready(self) -> bool:
        """An emulated bus answers only once the simulator has compiled, and so has drawn a frame."""
        return self.settings.robot != "sim" or self._simulator_runs

    def start(self) -> None:
        self.get_logger().info("; ".join(self._head.connect()))
        if self._head.has_encoders:
            self._joints = self.create_publisher(JointState, topics.JOINT_STATES, 50)
        self.every(self._head.period, self._cycle)

    def stop(self) -> None:
        self._head.close()

    def problems(self) -> Iterator[Problem]:
        if self._head.fault is not None:
            yield ERROR, self._head.fault

    def readings(self) -> dict[str, object]:
        rate, failed = self._cycles.rate(), self._head.failed_reads
        return {"port": self.settings.port, "cycles [Hz]": rate, "failed reads": failed}

    def _on_lens(self, _: CameraInfo) -> None:
        self._simulator_runs = True
        self.destroy_subscription(self._lens)

    def _cycle(self) -> None:
        if self._goals is not None:
            self._goals.empty()
        steady, now = time.monotonic(), self.now()
        reading = self._head.cycle(steady)
        self._cycles.beat()
        if reading is not None:
            header, names = to_header(now + reading.stamp - steady, ""), self.settings.each("joint")
            self._joints.publish(JointState(header=header, name=names, position=reading.angles))
        if self._head.ready and self._goals is None:
            self._goals = Mailbox(self, Float64MultiArray, topics.HEAD_COMMANDS, self._on_goal, 20)
        elif not self._head.ready and self._goals is not None:
            self._goals.close()
            self._goals = None

    def _on_goal(self, message: Float64MultiArray) -> None:
        goal = list(message.data[::-1] if self.settings.tilt_first else message.data)
        if len(goal) == self._head.joints and all(map(math.isfinite, goal)):
            self._head.aim(time.monotonic() - (self.now() - self.arrival()), goal)
        else:
            topic = self.resolve_topic_name(topics.HEAD_COMMANDS)
            self.complain(f"{topic} takes a finite number for {' and '.join(self.settings.axes)}")


NODE = ServosNode
