"""From frames and rewards to what the robot attends to, and what it does about it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from cogbot import vision
from cogbot.behaviour.find_flee.attention import Attention
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.behaviour.find_flee.credit import Credit, Rewards
from cogbot.behaviour.find_flee.kinds import Kind, Lesson
from cogbot.behaviour.find_flee.memory import Memory
from cogbot.behaviour.find_flee.things import Spotter, Thing, working_frame
from cogbot.errors import InputError
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.neurons.carl import Action
from cogbot.vision.patch import checked_image, size_of

SHORTEST_INTERVAL = 0.045  # [s] between the frames that are examined
_BLIND = 1.0  # [s] without a frame, after which nothing is in view


class Decision(NamedTuple):
    action: Action = "explore"
    box: Box | None = None  # [px], of the attended thing, if the newest frame shows it
    thing: Thing | None = None  # the same object for as long as attention stays on it


class Behaviour:
    """Give it every frame and every reward, with their times of arrival on one clock.

    `kinds` is what was learned earlier, and `chooser` may be a lesioned one.
    """

    def __init__(self, kinds: Iterable[Kind] = (), chooser: Chooser | None = None) -> None:
        self.chooser = chooser or Chooser()
        self.memory = Memory(self.chooser, kinds)
        self.travelling = False  # set this while the base drives
        self.lessons = self.uncredited = 0  # rewards that were learned from, and that nothing had earned
        self.rewards = Rewards()
        self._credit = Credit()
        self._start()

    def _start(self) -> None:
        self.decision = Decision()
        self._attention = Attention(self.chooser.verdict)
        self._spotter: Spotter | None = None
        self._stamp = -math.inf

    def reward(self, stamp: float, value: float) -> None:
        """Above 0 is good and below 0 bad. It is learned from in a `frame` or `wait` soon after."""
        _check_time(stamp)
        self.rewards.add(stamp, value)

    def wait(self, now: float) -> None:
        """Lets time pass without a frame."""
        _check_time(now)
        self.chooser.now = now
        if now < self._stamp:  # the clock was rewound
            self.rewards, self._credit = Rewards(), Credit()
        for stamp, sign in self.rewards.due(now):
            self._learn(stamp, sign)
        if not 0 <= now - self._stamp < _BLIND:
            self._start()
            self.chooser.choose(now, [])

    def frame(self, stamp: float, image: Image) -> Decision | None:
        """None means that the frame came too soon after the last to be worth examining."""
        self.wait(stamp)
        if stamp - self._stamp < SHORTEST_INTERVAL:
            return None
        working = working_frame(checked_image(image))
        if self._spotter is None or self._spotter.image.shape != working.shape:
            self._spotter = Spotter(self.memory, stamp, working)
        self._stamp = stamp
        things = self._spotter.update(stamp, working, self._attention.thing, self.travelling)
        admitted = self._attention.admit(stamp, things, self._spotter.camera_fixed)
        width, height = size_of(working)
        stimuli = [
            (each.kind, (each.box.centre[0] / width, each.box.centre[1] / height)) for each in admitted
        ]
        action, index = self.chooser.choose(stamp, stimuli)
        thing, box = admitted[index] if admitted else None, None
        self._attention.settle(stamp, thing)
        if thing:
            self._credit.note(stamp, thing, self._attention.captured, working)
        if thing and thing.seen == stamp:
            box = Box(*(np.tile(np.divide(size_of(image), (width, height)), 2) * thing.box).tolist())
        self.decision = Decision(action, box, thing)
        return self.decision

    def _learn(self, stamp: float, sign: int) -> None:
        episode = self._credit.assign(stamp, sign)
        if episode is None:
            self.uncredited += 1
            return
        thing, scale = episode.thing, 64 / max(episode.picture.shape)
        size = [max(1, round(scale * side)) for side in size_of(episode.picture)]
        portrait = cv2.imencode(".png", cv2.resize(episode.picture, size, interpolation=cv2.INTER_AREA))[1]
        thing.kind = self.memory.learn(Lesson(episode.typical_looks(), sign), portrait.tobytes(), thing.kind)
        if thing.arrived is not None and self._spotter:
            self._spotter.note_backdrop(thing.kind)
        if thing is self._attention.thing:
            self._attention.hold(stamp)
        self.lessons += 1


def _check_time(stamp: float) -> None:
    if not math.isfinite(stamp):
        raise InputError(f"a stamp is a finite number of seconds; got {stamp}")


def warm_up() -> None:
    """Compiles every kernel, or loads it from the cache, so that no live frame waits."""
    vision.warm_up()
    behaviour, image = Behaviour(), np.full((120, 160, 3), 128, np.uint8)
    image[40:70, 60:90] = 0, 0, 255
    for step in range(5):
        behaviour.frame(0.1 * step, image)
        if step == 2:
            behaviour.reward(0.1 * step, 1.0)
