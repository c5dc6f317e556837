"""Action: the goal that makes the predicted gaze match the predicted target."""

import math
from operator import mul

import numpy as np

from cogbot.gaze.joint import CAMERA, SHAFT, SPEED, Joint, Servo

# The forecast is read at these times [s] about the moment when a goal acts. A polynomial through them
# gives the target's generalised coordinates (angle, speed, acceleration), with corners rounded off.
PREVIEW = np.linspace(-0.08, 0.08, 9)
_TO_COORDINATES = (np.linalg.pinv(np.vander(PREVIEW, 5, increasing=True))[:3] * [[1], [1], [2]]).tolist()

_BANDWIDTH = 32.0  # [rad/s] at which smooth pursuit closes its error
_MOST_SPEEDUP = 1.6  # over the servo's own frequency; more would lean too hard on the model
_PURSUIT_DAMPING = 0.8
_SACCADE = math.radians(6)  # an error at which pursuit has become a saccade
_FIXATION = math.radians(0.12)  # a target that stays this close is still
_FIXATION_DRIFT = 0.4  # [s] in which the fixation point follows it
_REVERSAL = math.radians(0.2)  # a turn back by this much is real, and worth crossing the slack for
_CROSSING = 0.06  # [s]
_CLEARANCE = math.radians(0.3)  # kept from each limit, for the model's errors
_SAG_STEP = math.radians(0.5)
_MOST_SAG = math.radians(3)  # so that a blocked head does not wind the goal up


class Reflex:
    """Drives one joint.

    With the target at r and the joint predicted at x when the goal starts to act, the goal is

        r + (2z/w) r' + r''/w^2 + kp (r - x) + kd (r' - x')

    The first three terms invert the servo. The last two are the reflex on the prediction error. x comes
    from replaying the goals in flight, so the delay lies outside this loop and cannot make it ring.
    """

    def __init__(self, joint: Joint, limits: tuple[float, float], speed_limit: float) -> None:
        self._joint, self._limits, self.speed_limit = joint, limits, speed_limit
        self._fixation = math.inf
        self._direction = 0.0  # the side of the slack on which the shaft leads the camera
        self._farthest: float | None = None  # that the target has gone in that direction
        self._sag = 0.0  # [rad] by which the joint rests beyond its goal

    def feel(self, now: float, interval: float) -> None:
        """Learns the sag from the encoder, slowly enough not to ring."""
        _, misses = self._joint.misses(now - 0.05, now)
        if len(misses):
            surprise = math.fsum(misses.tolist()) / len(misses) - self._sag
            if abs(surprise) < _MOST_SAG:  # more is a push, or a servo that is still on its way
                self._sag += min(1.0, interval / 1.5) * min(_SAG_STEP, max(-_SAG_STEP, surprise))
            self._sag = min(_MOST_SAG, max(-_MOST_SAG, self._sag))

    def goal(self, now: float, path: list[float], hold: float) -> float:
        """`path` [rad] is at `PREVIEW`, about when this goal acts. It will stand for `hold` [s]."""
        servo = self._joint.servo
        state = self._joint.state_for_goal(now)
        clearance = min(_CLEARANCE, (self._limits[1] - self._limits[0]) / 4)
        lowest, highest = self._limits[0] + clearance, self._limits[1] - clearance
        path = [min(max(angle, lowest), highest) - self._sag for angle in path]
        angle, speed, acceleration = self._fixated(path, hold)
        # Crossing the slack takes time, so it starts just before the target turns back.
        soon = angle + _CROSSING * (speed + acceleration * _CROSSING / 2)
        angle += servo.slack / 2 * self._slack_side(soon, state[CAMERA])

        error, speed_error = angle - state[SHAFT], speed - state[SPEED]
        stiffness, drag = _gains(servo, abs(error), hold)
        angle, speed = angle + speed * hold / 2, speed + acceleration * hold / 2  # half-way through the hold
        goal = (
            angle
            + (2 * servo.damping * speed + acceleration / servo.natural_frequency) / servo.natural_frequency
        )
        goal += stiffness * error + drag * speed_error

        # Within these bounds the servo is at least critically damped, and so cannot swing past a limit.
        braking = _gains(servo, math.inf, hold)[1] * state[SPEED]
        goal = min(max(goal, lowest - min(0.0, braking)), highest - max(0.0, braking))  # NaN stays NaN
        return self.limited(goal, now)

    def limited(self, goal: float, now: float) -> float:
        """A finite goal within the joint's range, and within reach of the last one."""
        last = self._joint.goal
        reach = self.speed_limit * min(0.1, now - self._joint.sent.end)
        goal = min(last + reach, max(last - reach, goal)) if math.isfinite(goal) else last
        return float(min(self._limits[1], max(self._limits[0], goal)))

    def _fixated(self, path: list[float], hold: float) -> tuple[float, float, float]:
        """The path's coordinates; or a steady point, if its motion is only the tracker's noise."""
        angle, speed, acceleration = (sum(map(mul, weights, path)) for weights in _TO_COORDINATES)
        if max(max(path) - self._fixation, self._fixation - min(path)) < _FIXATION:
            self._fixation += min(1.0, hold / _FIXATION_DRIFT) * (angle - self._fixation)
            return self._fixation, 0.0, 0.0
        self._fixation = angle
        return angle, speed, acceleration

    def _slack_side(self, angle: float, camera: float) -> float:
        farthest = camera if self._farthest is None else self._farthest
        progress = angle - farthest
        if progress * self._direction > 0 or abs(progress) > _REVERSAL:
            self._direction, farthest = math.copysign(1.0, progress), angle
        self._farthest = farthest
        return self._direction


def _gains(servo: Servo, error: float, hold: float) -> tuple[float, float]:
    """kp and kd [s]. A saccade throws the goal at the target, and only brakes: it is critically damped."""
    own = servo.natural_frequency
    saccade = min(1.0, error / _SACCADE) ** 2
    frequency = max(own, min(_BANDWIDTH, _MOST_SPEEDUP * own))
    frequency += saccade * (own - frequency)
    damping = _PURSUIT_DAMPING + saccade * (1 - _PURSUIT_DAMPING)
    share = min(1.0, 0.7 / (frequency * hold)) ** 2  # goals that come seldom cannot steer so finely
    stiffness = (frequency / own) ** 2 - 1
    drag = max(0.0, 2 * (damping * frequency - servo.damping * own) / own**2)
    return share * stiffness, share * drag
