"""A fixed camera on a base: cogbot, and a PID on the turn rate."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.optimize import differential_evolution, minimize

from cogbot.bench.hardware.stand_ins import ThroughBase
from cogbot.gaze.swivel import BaseGaze, base_limits
from cogbot.geometry.arrays import Floats
from cogbot.sim import lockstep, scenes, score
from cogbot.sim.base import Base, BaseSpec
from cogbot.sim.baselines import NOISE
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE

Bearing = Callable[[float], float]  # [rad], of time
BASE = BaseSpec(head_height=0.0)
MAX_TURN_RATE = 1.0  # [rad/s], as by default
PATHS: dict[str, Bearing] = {
    "sine": lambda time: math.radians(20) * math.sin(math.tau * time / 3),
    "two sines": lambda time: 0.3 * math.sin(math.tau * time / 4) + 0.08 * math.sin(3 * math.tau * time / 4),
}
_GAINS = ((0.0, 12.0), (0.0, 30.0), (0.0, 1.5))  # P [1/s], I [1/s^2] and D


def on_base(path: Bearing, base: BaseSpec = BASE) -> ThroughBase:
    robot = Robot(scenes.before_head(lambda time: (path(time), 0.0)), base=base)
    gaze = BaseGaze(robot.camera_matrix, base_limits(MAX_TURN_RATE), has_tilt=False)
    return ThroughBase(gaze, robot, MAX_TURN_RATE)


def cogbot_error(path: Bearing, base: BaseSpec = BASE) -> float:
    follower = on_base(path, base)
    return score.error(lockstep.run(follower, follower.robot), score.BUILT_IN)


def pid_error(path: Bearing) -> float:
    """[rad] RMS, with gains tuned for this path. It gets the true bearing, as the heads' baselines do."""
    period, (first, last) = 1 / REFERENCE.delivery.rate, score.BUILT_IN
    times = np.arange(0.0, last, period).tolist()
    bearings = [path(time) for time in times]
    noises = np.random.default_rng(0).normal(0, NOISE, len(times)).tolist()

    def cost(gains: Floats) -> float:
        proportional, integral_gain, derivative = gains.tolist()
        base, in_flight = Base(BASE), deque([0.0] * round(REFERENCE.delivery.delay / period))
        errors, integral, previous = [], 0.0, 0.0
        for time, bearing, noise in zip(times, bearings, noises, strict=True):
            errors.append(bearing - base.advance(time).yaw)
            in_flight.append(errors[-1] + noise)
            error = in_flight.popleft()
            rate = proportional * error + integral_gain * integral + derivative * (error - previous) / period
            integral += period * error * (abs(rate) < MAX_TURN_RATE or rate * error < 0)  # no wind-up
            previous = error
            base.command(time, 0.0, min(max(rate, -MAX_TURN_RATE), MAX_TURN_RATE))
        return score.rms(np.array(errors[round(first / period) :]))

    rough = differential_evolution(cost, _GAINS, popsize=6, maxiter=12, tol=0, seed=0, polish=False)
    return float(minimize(cost, rough.x, method="Nelder-Mead", bounds=_GAINS, options={"maxfev": 100}).fun)
