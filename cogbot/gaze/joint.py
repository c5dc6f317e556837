"""One joint: the goals sent to it, replayed through a model of its servo, and its encoder."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats
from cogbot.geometry.history import History

SHAFT, SPEED, CAMERA = range(3)  # the columns of a state; the camera trails the shaft by the gears' slack
State = tuple[float, float, float]
_SMOOTHING = np.linspace(-0.016, 0.016, 5)  # [s]; averages away some of an encoder's steps
_MEAN = np.full(len(_SMOOTHING), 1 / len(_SMOOTHING))


@dataclass(frozen=True)
class Servo:
    """After a dead time, x'' = w^2 (goal - x) - 2 z w x', and then gears with slack."""

    dead_time: float = 0.0  # [s]
    natural_frequency: float = 20.0  # w [rad/s]
    damping: float = 0.8  # z
    slack: float = 0.0  # [rad], from one side of the backlash to the other
    top_speed: float = 20.0  # [rad/s]

    def __post_init__(self) -> None:
        if not (
            0 <= self.dead_time < 2
            and 1 <= self.natural_frequency <= 1000
            and 0 < self.damping < 10
            and 0 <= self.slack < 0.2
            and 0 < self.top_speed < math.inf
        ):
            raise ValueError(f"no real servo is like {self}")

    @cached_property
    def dynamics(self) -> tuple[float, float, float, float]:
        """As the kernels take them."""
        return float(self.natural_frequency), float(self.damping), float(self.slack), float(self.top_speed)


@dataclass(frozen=True)
class Encoder:
    """Which of the two readings shows a joint, and how."""

    index: int
    sign: float
    sees_slack: bool  # it sits on the camera's side of the gears


@compiled()
def _advance(state: State, goal: float, span: float, servo: tuple[float, float, float, float]) -> State:
    """After `goal` has stood for `span` [s]."""
    frequency, damping, slack, top_speed = servo
    shaft, speed, camera = state
    left = min(span, 5.0)  # any servo has come to rest by then
    while left > 0:
        step = min(left, 0.002)
        # The trapezoid rule, which is stable however stiff the servo.
        drag = step * frequency * (damping + step * frequency / 4)
        next_speed = (speed * (1 - drag) + step * frequency * frequency * (goal - shaft)) / (1 + drag)
        next_speed = min(top_speed, max(-top_speed, next_speed))
        shaft += step * (speed + next_speed) / 2
        speed = next_speed
        camera = min(shaft + slack / 2, max(shaft - slack / 2, camera))
        left -= step
    return shaft, speed, camera


@compiled()
def _replay(
    sent: Floats,
    goals: Floats,
    state: State,
    times: Floats,
    servo: tuple[float, float, float, float],
) -> Floats:
    """The states at rising `times`, with no dead time, from `state` at `sent[0]`."""
    states = np.empty((len(times), 3))
    time, active = sent[0], 0
    for row, until in enumerate(times):
        while time < until:
            while active + 1 < len(sent) and sent[active + 1] <= time:
                active += 1
            end = min(until, sent[active + 1]) if active + 1 < len(sent) else until
            state = _advance(state, goals[active], end - time, servo)
            time = end
        states[row, SHAFT], states[row, SPEED], states[row, CAMERA] = state
    return states


class Joint:
    """Knows where the joint was, and where the goals in flight will take it.

    Methods that take a `servo` answer for that one, replayed from `since`; that is how servos are fitted.
    """

    def __init__(self) -> None:
        self.servo = Servo()
        self.sent = History(4, 4096)  # each goal, and the state in which it finds the joint
        self._encoder: Encoder | None = None
        self._readings: History | None = None

    @property
    def goal(self) -> float:
        return self.sent.newest[0]

    def read_from(self, encoder: Encoder | None, readings: list[History]) -> None:
        self._encoder = encoder
        self._readings = None if encoder is None else readings[encoder.index]

    def rest_at(self, time: float, angle: float) -> None:
        self.sent.clear()
        self.sent.append(time, (angle, angle, 0.0, angle))

    def state_for_goal(self, now: float) -> State:
        """The state in which a goal sent now will find the joint, one dead time later."""
        goal, shaft, speed, camera = self.sent.newest
        return _advance((shaft, speed, camera), goal, float(now - self.sent.end), self.servo.dynamics)

    def send(self, now: float, goal: float) -> None:
        self.sent.append(now, (goal, *self.state_for_goal(now)))

    def adopt(self, servo: Servo, since: float) -> None:
        recent = self.sent.around(since, math.inf)
        self.servo = servo
        self.sent.columns[1:, recent] = self._states(self.sent.times[recent], servo, since).T

    def angles(self, times: Floats, servo: Servo | None = None, since: float = math.inf) -> Floats:
        """The camera's angle at rising `times`: the model's, corrected by the encoder."""
        servo = servo or self.servo
        angles = self._states(times - servo.dead_time, servo, since)[:, CAMERA]
        read_at, misses = self.misses(times[0] + _SMOOTHING[0], times[-1] + _SMOOTHING[-1], servo, since)
        if len(misses):
            angles += np.interp(times[:, None] + _SMOOTHING, read_at, misses) @ _MEAN
        return angles

    def misses(
        self, start: float, end: float, servo: Servo | None = None, since: float = math.inf
    ) -> tuple[Floats, Floats]:
        """The times of the readings round a span, and by how much each is ahead of the model."""
        if self._encoder is None or not self._readings:
            return np.zeros(0), np.zeros(0)
        servo = servo or self.servo
        span = self._readings.around(start, end)
        times, read = self._readings.times[span], self._readings.columns[0, span]
        states = self._states(times - servo.dead_time, servo, since)
        return times, self._encoder.sign * read - states[:, CAMERA if self._encoder.sees_slack else SHAFT]

    def _states(self, times: Floats, servo: Servo, since: float) -> Floats:
        span = self.sent.around(min(since, times[0]), times[-1])
        columns = self.sent.columns
        shaft, speed, camera = columns[1:, span.start].tolist()
        return _replay(self.sent.times[span], columns[0, span], (shaft, speed, camera), times, servo.dynamics)
