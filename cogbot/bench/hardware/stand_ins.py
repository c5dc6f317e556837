"""Followers for `Lockstep` that reach the simulated robot through a servo bus, or through its wheels."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from cogbot.gaze.swivel import Swivel
from cogbot.geometry.arrays import Image
from cogbot.hardware.servos.head import Reading, ServoHead
from cogbot.settings.hardware import ServoSettings
from cogbot.sim.buses import DEVICES
from cogbot.sim.buses.wire import SteppedLine, Wire
from cogbot.sim.robot import Robot


class _Between:
    """Stands where a node would, between `gaze` and the robot. `gaze` may be anything with its methods."""

    def __init__(self, gaze: Any, robot: Robot) -> None:
        self.gaze, self.robot = gaze, robot
        self.blind = False  # the camera is unplugged

    @property
    def mode(self) -> str:
        return self.gaze.mode

    def select(self, box: Sequence[float]) -> None:
        self.gaze.select(box)

    def frame(self, stamp: float, image: Image, arrived: float) -> None:
        if not self.blind:
            self.gaze.frame(stamp, image, arrived)

    def joints(self, stamp: float, position: tuple[float, float]) -> None:
        """The simulator's own readings go nowhere."""

    def base(self, stamp: float, yaw: float) -> None:
        self.gaze.base(stamp, yaw)


class ThroughBus(_Between):
    """The real driver and the vendor's SDK, on an emulated bus whose bytes take their true time."""

    def __init__(self, gaze: Any, robot: Robot, kind: str, latency: float = 0.001, **settings: Any) -> None:
        super().__init__(gaze, robot)
        self.device = DEVICES[kind](robot)
        self.line = SteppedLine(Wire(self.device, latency))
        self.warnings: list[tuple[float, str]] = []
        self.head = ServoHead(
            ServoSettings(robot=kind, port="/dev/emulated", **settings),
            lambda text: self.warnings.append((self.line.now, text)),
            self.line.open,
        )
        self._readings: deque[tuple[float, Reading]] = deque()
        self._next_cycle = self.line.now = (
            robot.now + self.head.period / 2
        )  # out of step with the goals, as on average
        self._was_ready = False

    @property
    def mode(self) -> str:
        return self.gaze.mode if self._was_ready else "calibrating"

    def command(self, now: float) -> None:
        while (start := max(self._next_cycle, self.line.now)) <= now:
            self._next_cycle += self.head.period * (
                1 + math.floor((start - self._next_cycle) / self.head.period)
            )
            self.line.now = start
            if reading := self.head.cycle(start):
                self._readings.append((self.line.now, reading))
        self.device.run_until(now)
        while self._readings and self._readings[0][0] <= now:
            arrived, (stamp, angles) = self._readings.popleft()
            self.gaze.joints(stamp, (*angles, 0.0)[:2], arrived)
        self.gaze.enabled = self.head.ready
        self._was_ready |= self.head.ready
        if (goal := self.gaze.command(now)) is not None:
            self.head.aim(now, goal[: self.head.joints])


class ThroughBase(_Between):
    """Goals become turn rates."""

    def __init__(self, gaze: Any, robot: Robot, max_turn_rate: float) -> None:
        super().__init__(gaze, robot)
        self.swivel = Swivel(max_turn_rate)

    def base(self, stamp: float, yaw: float) -> None:
        self.gaze.base(stamp, math.remainder(yaw, math.tau))
        self.swivel.odometry(stamp, math.remainder(yaw, math.tau))

    def command(self, now: float) -> None:
        goal = self.gaze.command(now)
        self.robot.drive(now, 0.0, self.swivel.turn_rate(now, goal and goal[0]))
