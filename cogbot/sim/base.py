"""A wheeled base."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

_LONGEST_STEP = 0.01  # [s]


@dataclass(frozen=True)
class BaseSpec:
    top_speed: float = 1.0  # [m/s]
    acceleration: float = 2.0  # [m/s^2]
    top_turn_rate: float = 3.0  # [rad/s]
    turn_acceleration: float = 12.0  # [rad/s^2]
    dead_time: float = 0.05  # [s]
    head_height: float = 0.4  # [m] from the floor to the head's axes
    slip: float = 0.0  # odometry overstates every distance and turn by this share


class Odometry(NamedTuple):
    stamp: float
    x: float  # [m]
    y: float
    yaw: float  # [rad], which goes on past a full turn
    speed: float  # [m/s]
    turn_rate: float  # [rad/s]


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _rolled(pose: Odometry, stamp: float, speed: float, turn_rate: float) -> Odometry:
    step = stamp - pose.stamp
    distance, turn = step * (pose.speed + speed) / 2, step * (pose.turn_rate + turn_rate) / 2
    x = pose.x + distance * math.cos(pose.yaw + turn / 2)
    y = pose.y + distance * math.sin(pose.yaw + turn / 2)
    return Odometry(stamp, x, y, pose.yaw + turn, speed, turn_rate)


class Base:
    """A differential drive. Like many real ones, it keeps its last command for ever."""

    def __init__(
        self, spec: BaseSpec, now: float = 0.0, pose: tuple[float, float, float] = (0, 0, 0)
    ) -> None:
        self.spec = spec
        self.truth = self.odometry = Odometry(now, *pose, 0.0, 0.0)
        self._wanted = 0.0, 0.0
        self._commands: deque[tuple[float, float, float]] = deque()

    def command(self, now: float, speed: float, turn_rate: float) -> None:
        if math.isfinite(speed) and math.isfinite(turn_rate):
            wanted = _within(speed, self.spec.top_speed), _within(turn_rate, self.spec.top_turn_rate)
            self._commands.append((now + self.spec.dead_time, *wanted))

    def advance(self, now: float) -> Odometry:
        while self._commands and self._commands[0][0] <= now:
            due, speed, turn_rate = self._commands.popleft()
            self._move_to(due)
            self._wanted = speed, turn_rate
        self._move_to(now)
        return self.odometry

    def _move_to(self, now: float) -> None:
        spec, scale = self.spec, 1 + self.spec.slip
        while self.truth.stamp < now:
            before, _, _, _, speed, turn_rate = self.truth
            stamp = min(now, before + _LONGEST_STEP)
            speed += _within(self._wanted[0] - speed, spec.acceleration * (stamp - before))
            turn_rate += _within(self._wanted[1] - turn_rate, spec.turn_acceleration * (stamp - before))
            self.truth = _rolled(self.truth, stamp, speed, turn_rate)
            self.odometry = (
                _rolled(self.odometry, stamp, speed * scale, turn_rate * scale) if spec.slip else self.truth
            )
