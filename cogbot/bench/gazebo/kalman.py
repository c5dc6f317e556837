"""Kalman + lead, tuned for Gazebo's head and run on it."""

import contextlib
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from cogbot.geometry.arrays import Floats
from cogbot.geometry.view import bearings_of
from cogbot.sim import baselines, scenes, score
from cogbot.sim.camera import Frame
from cogbot.sim.gazebo.robot import GazeboRobot
from cogbot.sim.record import Record, Trace
from cogbot.sim.robot import TICK, Joints, Robot
from cogbot.sim.servos import Servos
from cogbot.sim.spec import REFERENCE, HeadSpec

_STEP, _SETTLING = 0.1, 0.6  # [rad] and [s]


def kalman_in_gazebo(scene: str, gz: Path) -> Record:
    """It is told the target's true bearing at each exposure, with noise, when that frame arrives."""
    end = score.BUILT_IN[1]
    with contextlib.closing(GazeboRobot(scenes.built_in(scene), REFERENCE, gz=gz)) as robot:
        while not robot.warm_up():
            pass
        trial = baselines.Trial(_planned_bearings(robot, end), 0.0, measured_head(robot))
        gains = baselines.tune(baselines.KALMAN, [trial], score.BUILT_IN)
        record = robot.record = Record()
        start = robot.start()
        kalman = baselines.Controller(baselines.KALMAN, gains, np.zeros(2), start)
        random = np.random.default_rng(0)
        while robot.scene_time < end:
            for message in robot.advance(robot.next_event):
                if isinstance(message, Frame) and message.stamp > start:
                    bearing = record.target.at(message.stamp) + baselines.NOISE * random.standard_normal(2)
                    kalman.see(message.stamp, bearing, record.gaze.at(message.stamp))
            robot.point(robot.now, kalman.goal(robot.now))
    return record


def measured_head(robot: Robot) -> HeadSpec:
    """The reference head, with the servo that best fits this robot's response to a step and back."""
    start, readings = robot.now, []
    for goal in (_STEP, 0.0):
        robot.point(robot.now, (goal, 0.0))
        until = robot.now + _SETTLING
        while robot.now < until:
            readings += [one for one in robot.advance(robot.next_event) if isinstance(one, Joints)]
    outward = [one for one in readings if one.stamp < start + _SETTLING]

    def head(numbers: Floats) -> HeadSpec:
        return REFERENCE.but(dead_time=numbers[0], natural_frequency=numbers[1], damping=numbers[2])

    def misses(numbers: Floats) -> list[float]:
        servos, missed = Servos(head(numbers).servos, (0.0, 0.0), start), []
        servos.command(start, (_STEP, 0.0))
        for reading in outward:
            servos.advance(reading.stamp)
            missed.append(servos.heading[0] - reading.position[0])
        return missed

    return head(least_squares(misses, (0.05, 25.0, 0.8), x_scale=(0.01, 5, 0.2), diff_step=1e-3).x)


def _planned_bearings(robot: Robot, end: float) -> Trace:
    times = np.arange(0, end + TICK, TICK)
    places = np.array([robot.scene.target(time) for time in times])
    return Trace(times, bearings_of(places))
