"""Driving a differential base to a point, within its limits. Poses are (x, y, yaw) on the floor [m, rad]."""

import math
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

import numpy as np

from cogbot.compiling import compiled
from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats

_HEADING_GAIN = 8.0  # [1/s]
_BRAKING_SHARE = 0.7  # of the deceleration that is planned on; the rest absorbs errors
_STEP = 0.04  # [s] of a rehearsed drive


@dataclass(frozen=True)
class BaseLimits:
    """The defaults are gentle enough for a first run on a real robot."""

    speed: float = 0.2  # [m/s]
    acceleration: float = 0.5  # [m/s^2]
    turn_rate: float = 1.0  # [rad/s]
    turn_acceleration: float = 3.0  # [rad/s^2]

    def __post_init__(self) -> None:
        for field in fields(self):
            if not 0 < getattr(self, field.name) < math.inf:
                raise InputError(
                    f"the base's {field.name} limit is {getattr(self, field.name)}; give one above 0"
                )


class Drive(NamedTuple):
    speed: float  # [m/s]
    turn_rate: float  # [rad/s], to the left


STOP = Drive(0.0, 0.0)
_Limits = tuple[float, ...]  # the fields of BaseLimits
BaseState = tuple[float, float, float, float, float]  # x, y, yaw, speed, turn rate


@compiled()
def _steer(limits: _Limits, error: float, distance: float) -> tuple[float, float]:
    top_speed, _, top_turn_rate, turn_acceleration = limits
    error = (error + math.pi) % (2 * math.pi) - math.pi
    stoppable = math.sqrt(2 * _BRAKING_SHARE * turn_acceleration * abs(error))
    turn_rate = min(top_turn_rate, stoppable, _HEADING_GAIN * abs(error))
    # Any faster, and the point would lie inside the turning circle, for the base to orbit.
    cornering = _BRAKING_SHARE * top_turn_rate * distance / (2 * abs(math.sin(error)) + 1e-9)
    speed = min(top_speed * min(max(2 * math.cos(error), 0.0), 1.0), cornering)
    return speed, math.copysign(turn_rate, error)


@compiled()
def _roll(limits: _Limits, state: BaseState, drive: tuple[float, float], duration: float) -> BaseState:
    x, y, yaw, speed, turn_rate = state
    steps = math.ceil(duration / _STEP)
    for _ in range(steps):
        step = duration / steps
        speeding = min(max(drive[0] - speed, -limits[1] * step), limits[1] * step)
        swerving = min(max(drive[1] - turn_rate, -limits[3] * step), limits[3] * step)
        distance, turn = step * (speed + speeding / 2), step * (turn_rate + swerving / 2)
        x, y = x + distance * math.cos(yaw + turn / 2), y + distance * math.sin(yaw + turn / 2)
        yaw, speed, turn_rate = yaw + turn, speed + speeding, turn_rate + swerving
    return x, y, yaw, speed, turn_rate


@compiled()
def _rehearse(limits: _Limits, start: BaseState, points: Floats, reach: float) -> Floats:
    top_speed, acceleration = limits[0], limits[1]
    times = np.empty(len(points))
    for i in range(len(points)):
        state, time = start, 0.0
        while True:
            ahead, aside = points[i, 0] - state[0], points[i, 1] - state[1]
            distance = math.hypot(ahead, aside)
            error = (math.atan2(aside, ahead) - state[2] + math.pi) % (2 * math.pi) - math.pi
            left = distance - reach
            if left <= abs(state[3]) * _STEP:
                time += max(left, 0.0) / max(abs(state[3]), 1e-9)
                break
            if abs(error) < 0.1 or not time < 60.0:  # the rest is straight
                speed = min(state[3], top_speed)
                arrival = min(math.sqrt(speed**2 + 2 * acceleration * left), top_speed)
                run_up = (arrival**2 - speed**2) / (2 * acceleration)
                time += (arrival - speed) / acceleration + (left - run_up) / top_speed
                break
            state = _roll(limits, state, _steer(limits, error, distance), _STEP)
            time += _STEP
        times[i] = time
    return times


class Steering:
    def __init__(self, limits: BaseLimits) -> None:
        self.limits = limits
        self._limits = tuple(map(float, astuple(limits)))

    def towards(self, bearing: float, distance: float = 1e9) -> Drive:
        """The quickest way to a point at `bearing` [rad] left of the heading. It does not brake for it."""
        return Drive(*_steer(self._limits, float(bearing), float(distance)))

    def stoppable_speed(self, distance: float, delay: float = 0.0) -> float:
        """The highest speed from which the base stops within `distance`, braking after `delay`."""
        braking = _BRAKING_SHARE * self.limits.acceleration
        return math.sqrt((braking * delay) ** 2 + 2 * braking * max(distance, 0.0)) - braking * delay

    def roll(self, state: BaseState, drive: Drive, duration: float) -> BaseState:
        """Where the base is after obeying `drive` for `duration`."""
        return _roll(self._limits, state, (float(drive.speed), float(drive.turn_rate)), float(duration))

    def times_to(self, state: BaseState, points: Floats, reach: float) -> Floats:
        """How long `towards` takes to bring the base within `reach` of each point."""
        return _rehearse(self._limits, state, np.ascontiguousarray(points[:, :2]), float(reach))
