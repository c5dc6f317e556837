"""Films of a camouflaged disc, under conditions that fool one finder or another."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import HeadView
from cogbot.sim import scenes, textures
from cogbot.sim.camera import Frame
from cogbot.sim.record import Trace
from cogbot.sim.render import SOLID, Picture, Texture
from cogbot.sim.robot import TICK, Joints, Robot
from cogbot.sim.spec import REFERENCE, HeadSpec
from cogbot.sim.world import Room, Thing


class Condition(NamedTuple):
    head: HeadSpec
    contrast: float  # [grey levels], RMS, of the wall
    lamp: bool = False  # one blinks in view
    bare: bool = False  # the wall is blank from a little above the middle
    plain: bool = False  # the target is an orange ball, and twice as fast


CONDITIONS = {
    "clear": Condition(REFERENCE, 38),
    "dim": Condition(REFERENCE.but(noise=4.0, exposure_swing=0.15), 10),
    "rough": Condition(
        REFERENCE.but(
            noise=2.0, shutter=0.015, backlash=math.radians(1), offset=(0.04, 0.0, 0.03), stamp_offset=0.01,
            dropped=0.05, view=math.radians(65), distortion=(-0.2, 0.04, 0.0, 0.0),
        ),
        38,
    ),
    "blinking": Condition(REFERENCE.but(noise=2.0), 38, lamp=True),
    "bare wall": Condition(REFERENCE.but(noise=3.0), 38, bare=True),
    "10 Hz": Condition(REFERENCE.but(rate=10.0), 38),
    "no camouflage": Condition(REFERENCE, 38, plain=True),
}  # fmt: skip
_WALL = 1024  # [px] across a quarter turn
_SWEEP = math.radians(10)  # to either side
_RUN_UP = 0.5  # [s] for which the head turns before the first frame


class Labelled(NamedTuple):
    """A frame, with the true box of the disc."""

    time: float  # [s] from the first exposure
    stamp: float
    image: Image
    view: HeadView  # from the encoders and the stamp, errors and all
    truth: Box | None


class _Lamp(Thing):
    """About 3 degrees across, and blinking at 1-4 Hz."""

    def __init__(self, random: np.random.Generator) -> None:
        place = (2.5, *random.uniform(-0.6, 0.6, 2))
        self._faces = [textures.ball((level,) * 3, contrast=0) for level in (70, 230)]
        self._rate = random.uniform(1, 4)
        super().__init__(self._faces[0], (0.13, 0.13), lambda _: place)

    def picture(self, time: float, eye: Floats) -> Picture:
        self.texture = self._faces[int(2 * self._rate * time) % 2]
        return super().picture(time, eye)


def film(condition: Condition, seed: int, duration: float, moving: bool = True) -> Iterator[Labelled]:
    """A disc of 5-12 degrees crosses the view's middle at 3-40 degrees a second, or rests there.

    The head sweeps to and fro, at up to 15-60 degrees a second.
    """
    random = np.random.default_rng([seed, 8])
    room = _room(condition, random, moving)
    if condition.lamp:
        room.things.append(_Lamp(random))
    robot = Robot(room, condition.head, seed=seed)
    pace, phase = math.radians(random.uniform(15, 60)) / _SWEEP, random.uniform(0, math.tau)
    lens = condition.head.camera.lens
    began, angles, first = robot.now, Trace(), None
    for tick in range(1, round((_RUN_UP + duration + 1) / TICK)):
        now = began + tick * TICK
        turn = pace * (now - began) + phase
        robot.point(robot.now, (_SWEEP * math.sin(turn), 0.3 * _SWEEP * math.sin(0.7 * turn)))
        if first is None and now > began + _RUN_UP:
            first = robot.start()
        for message in robot.advance(now):
            if isinstance(message, Joints):
                angles.add(*message)
            elif isinstance(message, Frame) and first is not None and robot.exposure_of(message) >= first:
                time = robot.exposure_of(message) - first
                if time > duration:
                    return
                view = HeadView(lens, angles.at(message.stamp))
                yield Labelled(time, message.stamp, message.image, view, robot.box_in(message))


def _room(condition: Condition, random: np.random.Generator, moving: bool) -> Room:
    wall = textures.clutter(int(random.integers(2**31)), _WALL, 2500, contrast=condition.contrast)
    half_width = math.tan(math.radians(random.uniform(5, 12)) / 2)  # at unit distance
    speed, heading = moving * math.radians(3 * (40 / 3) ** random.random()), random.uniform(0, math.tau)
    velocity = (1 + condition.plain) * speed * np.array([math.cos(heading), math.sin(heading)])
    middle = np.radians(random.uniform(-5, 5, 2))
    side = round(_WALL * half_width)
    left, top = random.integers(_WALL - side, size=2)
    patch = scenes.before_head(lambda time: (middle + velocity * (time - 0.4)).tolist()).things[0]
    if not condition.plain:
        patch.texture = Texture(wall[top : top + side, left : left + side], textures.disc(side))
    patch.size = (2 * half_width * scenes.TARGET_DISTANCE,) * 2
    if condition.bare:
        wall[: round(0.47 * _WALL)] = 150
    return Room([patch], Texture(wall, edge=SOLID))
