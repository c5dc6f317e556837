"""The simulator node's hold on Gazebo: its start, its pace and its end."""

import functools
import math
import sys
import time
from typing import Any

from std_msgs.msg import String

from cogbot.errors import InputError
from cogbot.nodes.inputs import listen
from cogbot.nodes.node import CogbotNode
from cogbot.nodes.ros_gz import RosGzBridge, find_ros_gz_bridge
from cogbot.settings import topics
from cogbot.settings.nodes import SimulatorSettings
from cogbot.sim.base import BaseSpec
from cogbot.sim.gazebo.robot import GazeboRobot
from cogbot.sim.gazebo.server import GazeboError, Relay, find_gz
from cogbot.sim.robot import TICK
from cogbot.sim.sonar import SonarSpec
from cogbot.sim.spec import HeadSpec
from cogbot.sim.world import Room, Scene

_TURN = 3.0  # [s] that the world waits for pursuit to take a frame; a calibration's fit is the longest
_POLL = 0.002  # [s]
_LEAST_REST = 0.5  # of a step's period, which the controllers get even when Gazebo is behind
_MOST_BEHIND = 3  # steps that are made up for


class Gazebo:
    """Through our own bridge it takes a step only once pursuit has had the last frame, so a busy computer
    slows the world and adds no delay to the loop.
    """

    def __init__(
        self,
        node: CogbotNode[Any],
        scene: Scene,
        head: HeadSpec,
        base: BaseSpec | None,
        sonar: SonarSpec | None,
    ) -> None:
        settings: SimulatorSettings = node.settings
        if not isinstance(scene, Room):
            raise InputError(f"Gazebo takes a built-in scene; scene:={settings.scene} needs robot:=sim")
        gz = find_gz(settings.gz)
        program = find_ros_gz_bridge(gz)
        self.robot = GazeboRobot(
            scene,
            head,
            base,
            sonar,
            gz=gz,
            seed=settings.seed,
            real_time_factor=settings.real_time_factor,
            bridge=functools.partial(RosGzBridge, node, program) if program else Relay,
        )
        self._node, self._waits = node, program is None
        self._period = TICK / settings.real_time_factor
        self._due = self._earliest = self._awaited_until = -math.inf  # by the steady clock
        self._pursuit_answers = False
        if self._waits:
            listen(node, String, topics.GLANCE, self._on_glance)
        address = " ".join(f"{name}={value}" for name, value in self.robot.server.address.items())
        through = "ros_gz_bridge" if program else "cogbot's own bridge"
        node.get_logger().info(f"starting Gazebo, through {through}; for its window: {address} {gz} sim -g")

    def warm_up(self) -> bool:
        try:
            return self.robot.warm_up()
        except GazeboError as error:
            self._fail(error)
            return False

    @property
    def rest(self) -> float:
        """[s] until `step` is worth calling."""
        now = time.monotonic()
        return max(self._earliest - now, _POLL if now < self._awaited_until else 0.0)

    def step(self) -> float:
        """Gazebo's time, after a step if one is due."""
        if self.rest > 0:
            return self.robot.now
        began = time.monotonic()
        try:
            now = self.robot.wait()
        except GazeboError as error:
            self._fail(error)
            return self.robot.now
        if self._waits and now > self.robot.now:
            self._due = max(self._due, began - _MOST_BEHIND * self._period) + self._period
            self._earliest = max(self._due, time.monotonic() + _LEAST_REST * self._period)
        return now

    def await_pursuit(self) -> None:
        """Call it with each frame. A pursuit that has not answered the last one is not waited for."""
        if self._pursuit_answers:
            self._awaited_until, self._pursuit_answers = time.monotonic() + _TURN, False

    def _on_glance(self, _: String) -> None:
        self._awaited_until, self._pursuit_answers = -math.inf, True

    def _fail(self, error: GazeboError) -> None:
        print(f"cogbot: {error}", file=sys.stderr)
        self._node.finish(1)
