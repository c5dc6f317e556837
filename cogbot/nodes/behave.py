"""Carries frames and rewards to a `Behaviour`, and its decisions to pursuit and the base."""

import math
import time
from collections import deque
from collections.abc import Iterator

from geometry_msgs.msg import Vector3, Vector3Stamped
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Empty, Float32, Float32MultiArray, Header, MultiArrayDimension, String

from cogbot.behaviour.find_flee.base import Base
from cogbot.behaviour.find_flee.behaviour import Behaviour, Decision, warm_up
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.behaviour.find_flee.head import Head
from cogbot.behaviour.find_flee.store import LearningFile
from cogbot.behaviour.steering import BaseLimits, Steering
from cogbot.geometry.arrays import Image
from cogbot.geometry.ranging import Rangefinder
from cogbot.geometry.view import rays
from cogbot.nodes import glances
from cogbot.nodes.driver import BaseDriver
from cogbot.nodes.inputs import Frames, Listener, listen
from cogbot.nodes.messages import to_header, to_region, to_seconds
from cogbot.nodes.node import ERROR, LATCHED, CogbotNode, Problem
from cogbot.settings import topics
from cogbot.settings.graphs.behave import ACTION, MODULATORS, REWARD, BehaveSettings
from cogbot.vision.patch import size_of

_TICK = 0.05  # [s]
_BETWEEN_SAVES = 0.25  # [s], at least
_USUAL_DELAY = 0.1  # [s] from exposure to arrival, while pursuit has not measured it


class BehaveNode(CogbotNode[BehaveSettings]):
    """Decisions need only frames and rewards. Pursuit's glance at the same frame then places them."""

    settings_class = BehaveSettings

    def __init__(self) -> None:
        super().__init__()
        settings = self.settings
        self._action = "explore"
        self._actions = self.create_publisher(String, ACTION, LATCHED)
        self._actions.publish(String(data=self._action))
        self._modulators = self.create_publisher(Float32MultiArray, MODULATORS, 10)
        self._selections = self.create_publisher(RegionOfInterest, topics.SELECT, 1)
        self._releases = self.create_publisher(Empty, topics.RELEASE, 1)
        self._looks = self.create_publisher(Vector3Stamped, topics.LOOK, 1)
        self._file = LearningFile(self.state_folder(settings.state_dir, settings.robot))
        self._head = Head(settings.look_down)
        self._limits = BaseLimits(settings.max_speed, settings.braking, settings.max_turn_rate)
        rangefinder = Rangefinder(settings.camera_position, settings.camera_pitch, settings.target_height)
        self._base = Base(self._limits, rangefinder, settings.stand_off)
        self._frames: Frames | None = None
        self._glances: deque[glances.Glance] = deque(maxlen=8)
        self._decisions: deque[tuple[float, Decision, tuple[int, int]]] = deque(maxlen=8)
        self._saved_at = -math.inf

    def prepare(self) -> None:
        warm_up()
        Steering(self._limits).towards(0.0)
        self._load()

    def start(self) -> None:
        Listener(self, Float32, REWARD, self._on_reward, depth=100)
        listen(self, String, topics.GLANCE, self._on_glance)
        self._driver = BaseDriver(self, self.settings)
        self.every(_TICK, self._on_tick)

    def stop(self) -> None:
        if self.started:
            self._driver.stop()
            self._behaviour.wait(self.now() + 1)  # a reward that has only just come is not lost
            self._saved_at = -math.inf
            self._keep()

    def problems(self) -> Iterator[Problem]:
        yield from self._driver.problems()
        if self._file.trouble:
            yield ERROR, self._file.trouble

    def readings(self) -> dict[str, object]:
        behaviour = self._behaviour
        return {
            "action": self._action,
            "kinds known": len(behaviour.memory.kinds),
            "rewards learned from": behaviour.lessons,
            "rewards with nothing attended": behaviour.uncredited,
            "rewards ignored": behaviour.rewards.ignored,
            **behaviour.chooser.levels,
            **self._driver.readings(),
        }

    def _load(self) -> None:
        self._behaviour = Behaviour(self._file.load(), Chooser(lesions=self.settings.lesioned))
        self._saved_lessons = self._uncredited = self._ignored = 0

    def _keep(self) -> None:
        behaviour = self._behaviour
        if behaviour.lessons != self._saved_lessons and time.monotonic() - self._saved_at > _BETWEEN_SAVES:
            self._file.save(behaviour.memory.kinds)
            self._saved_lessons, self._saved_at = behaviour.lessons, time.monotonic()

    def _on_reward(self, message: Float32) -> None:
        self._behaviour.reward(self.arrival(), message.data)

    def _on_frame(self, header: Header, image: Image, arrived: float) -> None:
        if decision := self._behaviour.frame(arrived, image):
            self._announce()
            self._decisions.append((to_seconds(header.stamp), decision, size_of(image)))
            self._act()

    def _on_glance(self, message: String) -> None:
        # Not sooner: a video file starts with its first subscriber, which has to be pursuit.
        self._frames = self._frames or Frames(self, self._on_frame)
        self._glances.append(glances.from_message(message))
        self._act()

    def _act(self) -> None:
        """On the newest decision whose frame pursuit has seen too."""
        by_stamp = {glance.stamp: glance for glance in self._glances}
        paired = [each for each in self._decisions if each[0] in by_stamp]
        if not paired:
            return
        stamp, decision, size = paired[-1]
        while self._decisions.popleft() is not paired[-1]:
            pass
        now, glance = self.now(), by_stamp[stamp]
        order = self._head.order(now, decision, glance.sighting.box if glance.sighting else None)
        if order.release:
            self._releases.publish(Empty())
        if order.select:
            self._selections.publish(to_region(order.select, size))
        if order.look:
            x, y, z = rays(order.look).tolist()
            header = to_header(now, self.settings.base_frame)
            self._looks.publish(Vector3Stamped(header=header, vector=Vector3(x=x, y=y, z=z)))
        if decision.box:
            delay = _USUAL_DELAY if glance.exposure is None else glance.arrived - glance.exposure
            self._base.see(
                now, decision.action, decision.box, size, glance.view, self._driver.poses.at(now - delay)
            )

    def _on_tick(self) -> None:
        if self._file.changed_elsewhere:
            self._load()
        now, behaviour, pose = self.now(), self._behaviour, self._driver.pose
        behaviour.wait(now)
        if pose is not None:
            drive = self._base.drive(now, pose)
            driven = self._driver.send(*drive)
            behaviour.travelling = bool(driven and drive.speed) or abs(self._driver.speed) > 0.02
        self._announce()
        levels = behaviour.chooser.levels
        message = Float32MultiArray(data=list(levels.values()))
        message.layout.dim = [
            MultiArrayDimension(label=",".join(levels), size=len(levels), stride=len(levels))
        ]
        self._modulators.publish(message)
        if behaviour.uncredited > self._uncredited:
            self.complain("a reward came while nothing had attention, and taught nothing")
        if behaviour.rewards.ignored > self._ignored:
            self.complain("rewards were ignored: they were not finite, or came in a flood")
        self._uncredited, self._ignored = behaviour.uncredited, behaviour.rewards.ignored

    def _announce(self) -> None:
        self._keep()  # first, so that whatever the robot shows that it has learned is already on disk
        action = "flee" if self._base.escaping else self._behaviour.decision.action
        if action != self._action:
            self._action = action
            self._actions.publish(String(data=action))


NODE = BehaveNode
