"""Heads with one fault each, for the acceptance test to find."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cogbot.bench.hardware.stand_ins import ThroughBus
from cogbot.gaze import Gaze, Limits
from cogbot.gaze.acceptance import Acceptance, Outcome
from cogbot.geometry.arrays import Floats
from cogbot.settings.hardware import BUS_LIMITS
from cogbot.sim import scenes
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE

LIMITS = Limits(BUS_LIMITS["pan_limits"], BUS_LIMITS["tilt_limits"])


class _Trembling(Robot):
    def point(self, now: float, goal: Sequence[float] | Floats) -> None:
        super().point(now, (goal[0], goal[1] + math.radians(0.3) * math.sin(13 * now)))


class _Creeping(Robot):
    """Its controller keeps the last velocity when goals cease, as a base does."""

    _last = (-math.inf, 0.0, 0.0, 0.0)  # time, pan, tilt, and pan's rate

    def point(self, now: float, goal: Sequence[float] | Floats) -> None:
        if now > self._last[0]:
            self._last = now, goal[0], goal[1], (goal[0] - self._last[1]) / (now - self._last[0])
        super().point(now, goal)

    def advance(self, now: float) -> Any:
        time, pan, tilt, rate = self._last
        if rate and now > time + 0.1:
            super().point(now, (pan + 0.1 * rate * (now - time), tilt))
        return super().advance(now)


class Fault(NamedTuple):
    robot: Callable[[], Robot]
    advice: str  # words that the report's fixes have to hold


def head(kind: type[Robot] = Robot, scene: str = "still", **changes: Any) -> Callable[[], Robot]:
    return lambda: kind(scenes.built_in(scene), REFERENCE.but(**changes))


FAULTS = {
    "no power": Fault(head(stuck=True), "power and torque"),
    "blank wall": Fault(head(scene="blank"), "no texture"),
    "slow camera": Fault(head(rate=7.0), "more light"),
    "late camera": Fault(head(delay=0.5), "camera's pipeline"),
    "loose gears": Fault(head(backlash=math.radians(2.2)), "worn gears"),
    "ringing servos": Fault(head(damping=0.2), "rings"),
    "sluggish servos": Fault(head(natural_frequency=3.5, damping=1.0), "acceleration profile"),
    "trembling servo": Fault(head(_Trembling), "trembles"),
    "no stop": Fault(head(_Creeping), "moves on after"),
}


def accept(robot: Robot, bus: str | None = None) -> Outcome:
    test = Acceptance(lambda: Gaze(limits=LIMITS), LIMITS)
    if robot.lens is not None:
        test.camera(robot.lens)
    follower: Any = test if bus is None else ThroughBus(test, robot, bus)
    loop = Lockstep(follower, robot)
    while test.outcome is None:
        loop.step()
    return test.outcome


def is_found(fault: Fault) -> bool:
    return any(fault.advice in check.fix for check in accept(fault.robot()).checks if not check.passed)
