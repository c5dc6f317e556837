"""Frames with the truth about their target, from clips or from the simulator."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cogbot.files.clips import Clip
from cogbot.files.video import read_frames
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.sim import scenes, textures
from cogbot.sim.camera import Frame
from cogbot.sim.render import Texture
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE, HeadSpec
from cogbot.sim.world import Room, Thing

CAMERA = REFERENCE.but(size=(640, 480), view=math.radians(70), delay=0.0, noise=2.0)
_DURATION = 7.0  # [s]


class Shot(NamedTuple):
    time: float  # [s]
    image: Image
    box: Box | None  # None where the truth is unknown
    cover: float = 0.0  # the share of the target that cannot be seen
    decoy: Box | None = None  # a look-alike


Film = Callable[[], Iterator[Shot]]  # each call plays it from the start


def recorded(clip: Clip) -> Iterator[Shot]:
    for (time, image), box in zip(read_frames(clip.video), clip.boxes, strict=False):
        yield Shot(time, image, Box(*box.tolist()) if np.isfinite(box).all() else None)


def filmed(
    room: Room, head: HeadSpec = CAMERA, decoy: Thing | None = None, duration: float = _DURATION
) -> Iterator[Shot]:
    """Through a camera that stands still."""
    robot = Robot(room, head)
    start = robot.start()
    while robot.scene_time < duration:
        for frame in robot.advance(robot.next_event):
            if isinstance(frame, Frame):
                other = robot.box_in(frame, decoy) if decoy else None
                yield Shot(robot.exposure_of(frame) - start, frame.image, robot.box_in(frame), decoy=other)


def approach(seed: int, head: HeadSpec = CAMERA, duration: float = _DURATION) -> Iterator[Shot]:
    """A card comes to half its distance and goes away again, under changing light."""

    def path(time: float) -> tuple[float, float, float]:
        return 1.9 + 0.7 * math.cos(time), 0.4 * math.sin(1.7 * time), 0.15 * math.sin(2.3 * time)

    card = Texture(textures.clutter(seed, 128, 60, (150, 120, 100), 50))
    room = Room([Thing(card, (0.2, 0.3), path)], textures.wall(seed))
    room.lighting = lambda time: (1 - 0.4 * math.sin(0.6 * time) ** 2,) * 3
    return filmed(room, head, duration=duration)


def swap(seed: int) -> Iterator[Shot]:
    """A ball goes behind a board. One with other markings comes out in its stead, and later the first."""

    def path(places: list[float], height: float) -> Callable[[float], tuple[float, float, float]]:
        times = [0.0, 1.8, 2.0, 3.4, 4.2, 5.0, _DURATION]
        return lambda time: (2.0, float(np.interp(time, times, places)), height * max(0.0, time - 2.5))

    target = Thing(textures.ball(seed=seed), (0.24, 0.24), path([1, 0, 0, 0, 0, 0.6, 0.9], 0.0))
    decoy = Thing(textures.ball(seed=seed + 100), target.size, path([0, 0, 0, -0.8, -0.9, -0.6, -0.5], 0.05))
    wood = Texture(textures.clutter(seed, 128, 60, (60, 90, 120), 25))
    board = Thing(wood, (0.4, 0.6), lambda _: (1.8, 0.0, 0.0))
    return filmed(Room([target, decoy, board], textures.wall(seed)), decoy=decoy)


def _scene(name: str, seed: int, **camera: float) -> Iterator[Shot]:
    return filmed(scenes.built_in(name, seed=seed), CAMERA.but(**camera))


BUILT_IN: dict[str, Film] = {
    "approach": partial(approach, 1),
    "blurred eight": partial(_scene, "eight", 2, shutter=0.02),
    "bounce": partial(_scene, "bounce", 3),
    "look-alike": partial(_scene, "look-alike", 4),
    "wander": partial(_scene, "wander", 5, exposure_swing=0.3),
}
