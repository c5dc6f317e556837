"""The built-in scenes."""

import math

import numpy as np

from cogbot.errors import unknown
from cogbot.sim import paths, textures
from cogbot.sim.render import SOLID, Texture
from cogbot.sim.world import Path, Room, Thing

TARGET_DISTANCE = 2.0  # [m] from the head
TARGET_ANGLE = math.radians(7)  # across
BALL_DIAMETER = 0.2  # [m], of the target on a floor
FLOOR_REACH = 40.0  # [m] to the walls

# Each scene's usual period [s] and swing [degrees].
HEAD_SCENES = {
    "pendulum": (2.0, 20.0),
    "eight": (3.0, 20.0),
    "half-sine": (2.0, 15.0),
    "bounce": (1.2, 15.0),
    "wander": (math.inf, 10.0),
    "occluder": (4.0, 20.0),
    "look-alike": (4.0, 20.0),
    "still": (math.inf, 0.0),
    "jump": (math.inf, 20.0),
    "stop": (2.0, 20.0),
    "change": (2.0, 20.0),
    "blank": (math.inf, 0.0),
}
FLOOR_SCENES = {
    "circling": paths.circling((4.0, 0.0), 1.2, 1.3, math.pi),
    "weaving": paths.weaving((2.5, 0.0), 1.2, 0.4, 0.6, 3.0),
    "straight": paths.straight((2.5, 0.0), 1.9, 0.7),
    "bouncing": paths.bouncing((3.0, 0.0), (1.2, 1.6), 1.0, 1.2),
}
SCENES = (*HEAD_SCENES, *FLOOR_SCENES)


def built_in(name: str, period: float | None = None, swing: float | None = None, seed: int = 0) -> Room:
    """`swing` [rad] is to either side; for the wander it is the RMS, and for the jump its size.

    The seed picks the textures and the wander. Floor scenes need a robot with a base.
    """
    if name in FLOOR_SCENES:
        return on_floor([Thing(textures.ball(seed=seed), (BALL_DIAMETER,) * 2, FLOOR_SCENES[name])], seed)
    if name not in HEAD_SCENES:
        raise unknown("scene", name, SCENES)
    if name == "blank":
        return Room([], Texture(np.full((2, 2), 170, np.uint8), edge=SOLID))
    period = HEAD_SCENES[name][0] if period is None else period
    swing = math.radians(HEAD_SCENES[name][1]) if swing is None else swing
    room = before_head(_bearings(name, period, swing, seed), seed)
    if name == "occluder":
        post = Texture(np.tile(textures.clutter(seed, 64, 30, (90, 70, 50), 25), (6, 1, 1)))
        place = _at_distance(lambda _: (swing / 2, 0.0), 1.5)
        room.things.append(Thing(post, (0.26, 1.56), place, upright=True))
    if name == "look-alike":
        crossing = _at_distance(
            lambda time: (swing * math.cos(math.tau * time / (1.37 * period)), TARGET_ANGLE / 4), 2.05
        )
        room.things.append(Thing(textures.ball(seed=seed + 1), room.things[0].size, crossing))
    return room


def before_head(bearings: Path, seed: int = 0) -> Room:
    """A patterned ball that follows `bearings`, over clutter."""
    diameter = 2 * TARGET_DISTANCE * math.tan(TARGET_ANGLE / 2)
    target = Thing(textures.ball(seed=seed), (diameter, diameter), _at_distance(bearings, TARGET_DISTANCE))
    return Room([target], textures.wall(seed))


def on_floor(things: list[Thing], seed: int = 0) -> Room:
    """A wide carpet before distant clutter."""
    return Room(things, textures.wall(seed), FLOOR_REACH, textures.carpet(seed))


def _bearings(name: str, period: float, swing: float, seed: int) -> Path:
    if name == "wander":
        return paths.wander(swing, seed)
    if name in ("still", "jump"):
        return paths.jump(swing)
    if name == "stop":
        return paths.stopping(paths.pendulum(period, swing))
    if name == "change":
        return paths.changing(paths.pendulum(period, swing), paths.eight(1.55 * period, 0.75 * swing))
    shapes = {"eight": paths.eight, "half-sine": paths.half_sine, "bounce": paths.bounce}
    return shapes.get(name, paths.pendulum)(period, swing)


def _at_distance(bearings: Path, distance: float) -> Path:
    def path(time: float) -> tuple[float, float, float]:
        pan, tilt = bearings(time)
        level = distance * math.cos(tilt)
        return level * math.cos(pan), level * math.sin(pan), -distance * math.sin(tilt)

    return path
