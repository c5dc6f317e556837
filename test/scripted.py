"""A follower that is told the truth, for tests of the simulator and the report."""

from types import SimpleNamespace

import numpy as np

from cogbot.geometry.view import HeadView
from cogbot.sim.record import Trace


class Oracle:
    """Calibrates for half a second, and then points `lead` ahead of the scene's true path."""

    def __init__(self, robot, lead=0.12):
        self.robot, self.lead = robot, lead
        self.mode, self.calls, self.selected = "calibrating", [], None
        self.sighting = self.view = self.prediction = self.exposure = None
        self._born, self._poses = robot.now, Trace()

    def _bearing(self, scene_time):
        x, y, z = self.robot.scene.target(max(0.0, scene_time))
        return np.array([np.arctan2(y, x), np.arctan2(-z, np.hypot(x, y))])

    def joints(self, stamp, position):
        self._poses.add(stamp, position)

    def base(self, stamp, yaw):
        self.calls.append(("base", stamp))

    def frame(self, stamp, image, arrived):
        self.calls.append(("frame", arrived))
        if self.selected:
            self.exposure, self.view = stamp, HeadView(self.robot.lens, self._poses.at(stamp))
            bearing = self._bearing(self.robot.scene_time - (arrived - stamp))
            particles = bearing + np.random.default_rng(0).normal(0, 0.01, (400, 2))
            box = self.selected.around(self.view.pixel(bearing), self.selected[2:])
            self.sighting = SimpleNamespace(bearing=bearing, box=box, particles=particles, seen=True)

    def select(self, box):
        self.selected, self.mode = box, "tracking"

    def command(self, now):
        self.calls.append(("command", now))
        if self.selected is None:
            self.mode = "calibrating" if now < self._born + 0.5 else "idle"
            return None
        self.prediction = self._bearing(self.robot.scene_time + self.lead)
        return self.prediction
