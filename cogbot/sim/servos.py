"""The motion of a pan-tilt head."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats
from cogbot.sim.spec import ServoSpec

MOTOR, SPEED, SHAFT, GOAL = range(4)  # the rows of a servo state; its columns are pan and tilt
_LONGEST_STEP = 0.001  # [s]


@compiled()
def move(state: Floats, duration: float, dynamics: tuple[float, float, float, float]) -> None:
    """Advances a servo state by the midpoint rule."""
    frequency, damping, top_speed, backlash = dynamics
    steps = max(1, math.ceil(duration / _LONGEST_STEP))
    step, stiffness, friction = duration / steps, frequency * frequency, 2 * damping * frequency
    for axis in range(2):
        motor, speed = state[MOTOR, axis], state[SPEED, axis]
        shaft, goal = state[SHAFT, axis], state[GOAL, axis]
        for _ in range(steps):
            midway = speed + step / 2 * (stiffness * (goal - motor) - friction * speed)
            midway = min(max(midway, -top_speed), top_speed)
            speed += step * (stiffness * (goal - motor - step / 2 * speed) - friction * midway)
            speed = min(max(speed, -top_speed), top_speed)
            motor += step * midway
            shaft = min(max(shaft, motor - backlash / 2), motor + backlash / 2)
        state[MOTOR, axis], state[SPEED, axis], state[SHAFT, axis] = motor, speed, shaft


def dynamics_of(spec: ServoSpec) -> tuple[float, float, float, float]:
    top_speed = 0.0 if spec.stuck else spec.top_speed
    return float(spec.natural_frequency), float(spec.damping), float(top_speed), float(spec.backlash)


def at_rest(heading: Sequence[float] | Floats) -> Floats:
    return np.array([heading, (0.0, 0.0), heading, heading], float)


class Servos:
    """Goals and readings are in joint order and sign, however the head is wired; `heading` is the truth."""

    def __init__(self, spec: ServoSpec, heading: Sequence[float], now: float) -> None:
        self._spec = spec
        self._dynamics = dynamics_of(spec)
        self._state = at_rest(heading)
        self._now = now
        self._goals: deque[tuple[float, float, float]] = deque()

    def command(self, now: float, goal: Sequence[float] | Floats) -> None:
        pan, tilt = goal[::-1] if self._spec.swapped else goal
        if math.isfinite(pan) and math.isfinite(tilt):
            pan_sign, tilt_sign = self._spec.signs
            self._goals.append((now + self._spec.dead_time, pan * pan_sign, tilt * tilt_sign))

    def advance(self, now: float) -> None:
        while self._goals and self._goals[0][0] <= now:
            due, pan, tilt = self._goals.popleft()
            self._move_to(due)
            self._state[GOAL] = pan, tilt
        self._move_to(now)

    def _move_to(self, now: float) -> None:
        if now > self._now:
            move(self._state, now - self._now, self._dynamics)
            self._now = now

    @property
    def heading(self) -> list[float]:
        return self._state[SHAFT].tolist()

    @property
    def velocity(self) -> list[float]:
        return self._state[SPEED].tolist()

    @property
    def reading(self) -> tuple[float, float]:
        (pan, tilt), step = self._state[MOTOR].tolist(), self._spec.encoder_step
        if step:
            pan, tilt = round(pan / step) * step, round(tilt / step) * step
        pan, tilt = pan * self._spec.signs[0], tilt * self._spec.signs[1]
        return (tilt, pan) if self._spec.swapped else (pan, tilt)
