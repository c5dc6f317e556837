"""A `Gaze` on a simulated head, with a wire between them that a test can tamper with."""

import math

import numpy as np

from cogbot import Gaze
from cogbot.sim import scenes, score
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE


class Wire:
    def __init__(self, gaze):
        self.gaze = gaze
        self.cut = set()  # of "frames", "joints" and "goals"
        self.camera_clock = self.joint_clock = self.own_clock = 0.0  # [s] added to each
        self.tells_arrival = True
        self.alter_image = self.alter_angles = lambda value: value
        self.goals = []  # (time, pan, tilt)

    @property
    def mode(self):
        return self.gaze.mode

    def frame(self, stamp, image, arrived):
        if "frames" not in self.cut:
            arrival = arrived + self.own_clock if self.tells_arrival else None
            self.gaze.frame(stamp + self.camera_clock, self.alter_image(image), arrival)

    def joints(self, stamp, angles):
        if "joints" not in self.cut:
            self.gaze.joints(stamp + self.joint_clock, self.alter_angles(angles))

    def base(self, stamp, yaw):
        self.gaze.base(stamp + self.joint_clock, yaw)

    def select(self, box):
        self.gaze.select(box)

    def command(self, now):
        goal = self.gaze.command(now + self.own_clock)
        if goal is not None:
            self.goals.append((now, *goal))
        return None if "goals" in self.cut else goal


class Rig(Lockstep):
    def __init__(self, scene="pendulum", gaze=None, base=None, **faults):
        scene = scenes.built_in(scene) if isinstance(scene, str) else scene
        robot = Robot(scene, REFERENCE.but(**faults), base)
        self.gaze = gaze or Gaze(robot.camera_matrix)
        self.wire = Wire(self.gaze)
        super().__init__(self.wire, robot)

    def wait(self, duration):
        """Returns the modes that it went through."""
        end, modes = self.robot.now + duration, [self.gaze.mode]
        while self.robot.now < end:
            self.step()
            if self.gaze.mode != modes[-1]:
                modes.append(self.gaze.mode)
        return modes

    def pursue(self, duration):
        self.calibrate()
        self.select()
        self.robot.start()
        self.wait(duration)
        return self

    def error(self, last=2.0):
        """[deg] RMS, over the last seconds."""
        return math.degrees(score.error(self.record, (self.robot.scene_time - last, math.inf)))

    def goals(self, since=-math.inf):
        """(goals, 2) [deg]"""
        return np.degrees([goal for time, *goal in self.wire.goals if time > since]).reshape(-1, 2)

    @property
    def poses(self):
        """(samples, 2) [deg], where the camera truly pointed."""
        return np.degrees(self.record.gaze.values)
