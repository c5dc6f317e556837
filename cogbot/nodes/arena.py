"""The simulated robot among good, bad and neutral things, with a teacher."""

import math

from std_msgs.msg import Float32, String

from cogbot.nodes.node import LATCHED
from cogbot.nodes.simulator import SimulatorNode
from cogbot.settings.graphs.behave import ACTION, GRAPH, REWARD, ArenaSettings
from cogbot.sim.arena import Arena
from cogbot.sim.base import BaseSpec
from cogbot.sim.camera import Frame
from cogbot.sim.record import Trace
from cogbot.sim.world import Scene


class ArenaNode(SimulatorNode[ArenaSettings]):
    """In any other scene there is no teacher, and the rewards are the user's."""

    settings_class = ArenaSettings
    _arena: Arena | None = None
    _action = "explore"

    def build_scene(self) -> tuple[Scene, BaseSpec | None]:
        if self.settings.camera or self.settings.scene != GRAPH.scene:
            return super().build_scene()
        self._arena = Arena(self.settings.seed, self.settings.reversal or math.inf)
        return self._arena.scene, BaseSpec()

    def start(self) -> None:
        super().start()
        self._rewards = self.create_publisher(Float32, REWARD, 10)
        self.create_subscription(String, ACTION, self._on_action, LATCHED)

    def stop(self) -> None:
        if self._arena and self.started:  # no one ball is the target, so none is scored as that
            self.record.target, self.record.quarry = Trace(), Trace()
        super().stop()
        if self._arena and self.started:
            print(f"Reached {self._arena.good_reached} good things, and {self._arena.bad_reached} bad.")

    def _on_action(self, message: String) -> None:
        self._action = message.data

    def send_frame(self, frame: Frame) -> None:
        super().send_frame(frame)
        if self._arena and self.scene_started:
            for reward in self._arena.watch(self.robot, frame, self._action):
                if self.settings.teacher:
                    self.get_logger().info(f"teacher: {'good' if reward > 0 else 'bad'}")
                    self._rewards.publish(Float32(data=reward))


NODE = ArenaNode
