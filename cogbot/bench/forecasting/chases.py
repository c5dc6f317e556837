"""Seeded chases on the simulated base, with a sonar for the target's position."""

import math
from dataclasses import dataclass

import numpy as np

from cogbot.behaviour.intercept import Guidance, Interceptor
from cogbot.behaviour.steering import STOP, BaseLimits
from cogbot.sim import paths
from cogbot.sim.base import Base, BaseSpec
from cogbot.sim.sonar import Sonar, SonarSpec
from cogbot.sim.world import Path

KINDS = ("circling", "weaving", "straight", "bouncing")
BASE = BaseSpec()
LIMITS = BaseLimits(BASE.top_speed, BASE.acceleration, BASE.top_turn_rate, BASE.turn_acceleration)
CATCH = 0.1  # [m], the bat study's goal
DURATION = 15.0  # [s]
_COMMAND_PERIOD = 0.05  # [s]
_CHECKS = 5  # of the distance, in each command's period


@dataclass(frozen=True)
class Chase:
    seed: int
    kind: str
    path: Path
    yaw: float  # [rad] of the base, which starts at rest at the origin


def draw_chase(seed: int) -> Chase:
    """The target starts 2 to 5 m off. Those that keep to one area go up to twice as fast as the base."""
    uniform = np.random.default_rng([seed, 7]).uniform
    kind = KINDS[seed % len(KINDS)]
    start, side = (uniform(2.0, 5.0), 0.0), math.copysign(1.0, uniform(-1.0, 1.0))
    if kind == "circling":
        radius = uniform(0.5, 1.5)
        path = paths.circling(
            (start[0] + radius, 0.0), radius, side * uniform(0.5, 2.0), uniform(0.0, math.tau)
        )
    elif kind == "bouncing":
        reach = uniform(0.6, 1.5), uniform(0.6, 1.5)
        path = paths.bouncing((start[0] + reach[0], 0.0), reach, uniform(0.0, math.tau), uniform(0.5, 2.0))
    else:
        heading = side * uniform(0.5, math.pi)
        # As fast as still lets an all-knowing base make the catch, with a little to spare.
        fastest = 0.8 / math.sin(max(abs(heading), math.pi / 2)) if abs(heading) > math.pi / 2 else 0.55
        speed = uniform(0.3, min(fastest, 1.3))
        swing = uniform(0.3, 0.8) if kind == "weaving" else 0.0
        path = paths.weaving(start, heading, speed, swing, uniform(2.0, 4.0))
    return Chase(seed, kind, path, uniform(-1.0, 1.0))


def time_to_catch(chase: Chase, interceptor: Interceptor) -> float:
    """[s], or infinity for a miss."""
    base, sonar = Base(BASE, pose=(0.0, 0.0, chase.yaw)), Sonar(SonarSpec(), chase.path, chase.seed)
    for step in range(round(DURATION / _COMMAND_PERIOD * _CHECKS)):
        now = step * _COMMAND_PERIOD / _CHECKS
        odometry = base.advance(now)
        if math.dist((base.truth.x, base.truth.y), chase.path(now)) <= CATCH:
            return now
        if step % _CHECKS == 0:
            for echo in sonar.advance(now):
                interceptor.observe(echo.stamp, echo.position)
            interceptor.odometry(now, odometry[1:4], odometry[4:])
            base.command(now, *(interceptor.command(now) or STOP))
    return math.inf


def guidance(law: str) -> Guidance:
    """A catch is a touch, so there is no stand-off."""
    return Guidance(law, LIMITS, delay=BASE.dead_time, stand_off=0.0)
