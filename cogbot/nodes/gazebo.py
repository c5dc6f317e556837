"""The simulator node's hold on Gazebo: its start, its pace and its end."""

import functools
import math
import sys
import time
from typing import Any

from cogbot.errors import InputError
from cogbot.nodes.node import CogbotNode
from cogbot.nodes.ros_gz import RosGzBridge, find_ros_gz_bridge
from cogbot.settings.nodes import SimulatorSettings
from cogbot.sim.base import BaseSpec
from cogbot.sim.gazebo.robot import GazeboRobot
from cogbot.sim.gazebo.server import GazeboError, Relay, find_gz
from cogbot.sim.robot import TICK
from cogbot.sim.sonar import SonarSpec
from cogbot.sim.spec import HeadSpec
from cogbot.sim.world import Room, Scene

_LEAST_REST = 0.5  # of a step's period, which the controllers get even when Gazebo is behind
_MOST_BEHIND = 3  # steps that are made up for


class Gazebo:
    """Through our own bridge it steps only when told, so a busy computer slows the world and not the loop."""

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
        self._node = node
        self.waits = program is None  # for each step, rather than running freely
        self._period = TICK / settings.real_time_factor
        self._due = self._earliest = -math.inf  # by the steady clock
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
        return self._earliest - time.monotonic()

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
        if self.waits and now > self.robot.now:
            self._due = max(self._due, began - _MOST_BEHIND * self._period) + self._period
            self._earliest = max(self._due, time.monotonic() + _LEAST_REST * self._period)
        return now

    def _fail(self, error: GazeboError) -> None:
        print(f"cogbot: {error}", file=sys.stderr)
        self._node.finish(1)
