"""The whole robot in the arena, in lockstep: Gaze, behaviour, head and base."""

from cogbot.behaviour.find_flee.base import Base
from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.find_flee.head import Head
from cogbot.behaviour.steering import BaseLimits
from cogbot.gaze import Gaze
from cogbot.geometry.poses import Pose
from cogbot.geometry.ranging import Rangefinder
from cogbot.settings.graphs.behave import GRAPH, BehaveSettings
from cogbot.sim.arena import Arena
from cogbot.sim.base import BaseSpec
from cogbot.sim.camera import Frame
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE


class Game:
    """The reference head at 15 frames a second, which is as many as the behaviour examines."""

    def __init__(self, behaviour: Behaviour, arena: Arena, seed: int = 0) -> None:
        settings = BehaveSettings.parse(GRAPH.simulated_defaults)
        self.behaviour, self.arena = behaviour, arena
        self.robot = Robot(arena.scene, REFERENCE.but(rate=15.0), BaseSpec(), seed=seed)
        self.action = "explore"
        self._gaze = Gaze(self.robot.camera_matrix)
        self._head = Head(settings.look_down)
        limits = BaseLimits(settings.max_speed, settings.braking, settings.max_turn_rate)
        self._base = Base(limits, Rangefinder(settings.camera_position), settings.stand_off)
        self._loop = Lockstep(self._gaze, self.robot)
        self._loop.calibrate()
        self.robot.start()

    def play_until(self, scene_time: float) -> None:
        while self.robot.scene_time < scene_time:
            before = self._loop.frame
            self._loop.step()
            if self._loop.frame is not before and self._loop.frame:
                self._on_frame(self._loop.frame)

    def _on_frame(self, frame: Frame) -> None:
        assert self.robot.wheels is not None
        now, gaze, pose = self.robot.now, self._gaze, Pose(*self.robot.wheels.odometry[1:4])
        for reward in self.arena.watch(self.robot, frame, self.action):
            self.behaviour.reward(now, reward)
        decision = self.behaviour.frame(now, frame.image)
        if decision is None:
            return
        order = self._head.order(now, decision, gaze.sighting.box if gaze.sighting else None)
        if order.release:
            gaze.release()
        if order.select:
            gaze.select(order.select)
        if order.look:
            gaze.look(order.look)
        if decision.box:
            self._base.see(now, decision.action, decision.box, self.robot.head.camera.size, gaze.view, pose)
        drive = self._base.drive(now, pose)
        self.robot.drive(now, *drive)
        self.behaviour.travelling = abs(self.robot.wheels.odometry.speed) > 0.01 or bool(drive.speed)
        self.action = "flee" if self._base.escaping else decision.action
