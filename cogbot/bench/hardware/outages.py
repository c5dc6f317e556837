"""The camera or the serial port goes away in mid-pursuit."""

import math
from typing import NamedTuple

import numpy as np

from cogbot.bench.hardware.faulty import LIMITS
from cogbot.bench.hardware.stand_ins import ThroughBus
from cogbot.gaze import Gaze
from cogbot.sim import scenes, score
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot

OUTAGE = 3.0  # [s]
_WATCHED = 4.0  # [s] after the return
_ON_TARGET = math.radians(5)  # the ball is 7 degrees across
_STAYS = 0.7  # [s]
_HALTS_WITHIN = 0.8  # [s]


class Recovery(NamedTuple):
    fault: str
    travel: float  # [rad] of the head, from its halt until the return
    leap: float  # [rad], the longest step between two goals at the servos
    delay: float  # [s] from the return until the head is on the target, and stays; infinite if it is not


def through(bus: str, scene: str = "pendulum") -> ThroughBus:
    robot = Robot(scenes.built_in(scene))
    return ThroughBus(Gaze(robot.camera_matrix, LIMITS), robot, bus)


def recovery(bus: str, part: str, start: float) -> Recovery:
    """`part`, "camera" or "port", is unplugged `start` [s] into the pendulum scene."""
    follower = through(bus)
    loop = Lockstep(follower, follower.robot)
    loop.calibrate()
    loop.select()
    loop.run_until(start)
    follower.blind, follower.line.plugged = part == "camera", part != "port"
    if part == "port" and not follower.head.has_encoders:
        follower.device.restart(follower.line.now)  # a Maestro draws its own power from USB
    back = start + OUTAGE
    loop.run_until(back)
    fault = follower.head.fault or follower.gaze.fault or ""
    follower.blind, follower.line.plugged = False, True
    record = loop.run_until(back + _WATCHED)

    assert record.start is not None
    halted = record.gaze.at(record.start + np.arange(start + _HALTS_WITHIN, back, 0.01))
    times, errors = score.errors(record, (back, math.inf))
    ends = np.array([times[0], *times[errors > _ON_TARGET], times[-1]])
    on_target = ends[:-1][np.diff(ends) > _STAYS]
    return Recovery(
        fault,
        float(np.ptp(halted, axis=0).max()),
        float(np.abs(np.diff(np.array(follower.device.goals)[:, 1:], axis=0)).max()),
        float(on_target[0] - times[0]) if len(on_target) else math.inf,
    )
