"""A fixed camera, before which things are shown and rewarded."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cogbot.behaviour.find_flee.behaviour import Behaviour, Decision
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.sim import textures

SIZE = (320, 240)  # [px]


@dataclass
class Prop:
    picture: Image
    box: Box  # [px], whole numbers
    round: bool = False


def cluttered(seed: int) -> Image:
    return textures.clutter(seed, SIZE[0], 300)[: SIZE[1]]


def hue(degrees: float) -> Image:
    """A picture of one strong colour."""
    colour = np.array([[(degrees % 360 / 2, 215, 215)]], np.uint8)
    return np.asarray(cv2.cvtColor(colour, cv2.COLOR_HSV2BGR), np.uint8)


class Stage:
    def __init__(self, behaviour: Behaviour, background: Image, seed: int = 0, rate: float = 10.0) -> None:
        self.behaviour, self.background = behaviour, background
        self.random = np.random.default_rng(seed)
        self.rate = rate  # [Hz]
        self.now = 0.0  # [s]
        self.light = np.ones(3)
        self._noise = self.random.integers(0, 7, (5, *background.shape), np.uint8)

    def place(self, picture: Image) -> Prop:
        """At a random size and place. A single pixel becomes a disc."""
        height, width = picture.shape[:2]
        scale = self.random.uniform(50, 90) / max(width, height)
        w, h = round(scale * width), round(scale * height)
        x, y = (int(self.random.integers(8, side - own - 8)) for side, own in zip(SIZE, (w, h), strict=True))
        return Prop(picture, Box(x, y, w, h), round=width == 1)

    def show(self, props: Sequence[Prop], duration: float) -> list[tuple[float, Decision]]:
        """Each decision, with the time since the first frame of the showing."""
        scene = self.background.copy()
        for prop in props:
            x, y, w, h = map(int, prop.box)
            rows, columns = np.ogrid[-1 : 1 : h * 1j, -1 : 1 : w * 1j]
            covered = (np.hypot(rows, columns) <= (1 if prop.round else 2))[..., None]
            picture = prop.picture
            if picture.shape[:2] != (1, 1):  # which broadcasts, and which OpenCV 4.5.4 cannot resize
                picture = np.asarray(cv2.resize(picture, (w, h), interpolation=cv2.INTER_AREA), np.uint8)
            np.copyto(scene[y : y + h, x : x + w], picture, where=covered)
        lit = cv2.transform(scene, np.diag(self.light))
        frames = [np.asarray(cv2.add(lit, noise), np.uint8) for noise in self._noise]
        decisions = []
        for index in range(round(duration * self.rate)):
            self.now += 1 / self.rate
            if decision := self.behaviour.frame(self.now, frames[round(self.now * self.rate) % len(frames)]):
                decisions.append((index / self.rate, decision))
        return decisions

    def meet(self, picture: Image, rewards: Sequence[float] = ()) -> list[tuple[float, Decision]]:
        """Under a new light, shows the empty stage and then the thing. Returns what came before a reward."""
        self.light = self.random.uniform(0.65, 1.2) * self.random.uniform(0.94, 1.06, 3)
        self.show([], 0.4)
        prop = self.place(picture)
        decisions = self.show([prop], 0.5 + 0.3 * bool(rewards))
        for reward in rewards:
            self.behaviour.reward(self.now, reward)
            self.show([prop], 0.1)
        return decisions

    def response(self, picture: Image) -> str:
        """The one action other than explore that a meeting draws, if it lasts; "mixed" otherwise."""
        actions = [decision.action for _, decision in self.meet(picture)]
        return actions[-1] if set(actions) <= {"explore", actions[-1]} else "mixed"
