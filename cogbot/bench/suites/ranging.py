"""How well the camera places a ball on the floor, from the tracker's own boxes, in lockstep."""

import math
from collections.abc import Iterator

import numpy as np

from cogbot import Gaze
from cogbot.bench.figure import Data, Figure
from cogbot.geometry.poses import Pose
from cogbot.geometry.ranging import Rangefinder
from cogbot.sim import paths, scenes, textures
from cogbot.sim.base import BaseSpec
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot
from cogbot.sim.world import Thing

_DISTANCES = (1.0, 2.0, 4.0)  # [m] to the middle of the ball's circle
_CAMERA = (0.0, 0.0, BaseSpec().head_height)
_PEER = "its bearing, at its mean range"
_WAYS = {
    "floor": Rangefinder(_CAMERA),
    "known size": Rangefinder(_CAMERA, target_height=scenes.BALL_DIAMETER),
    "floor, pitch 1 deg wrong": Rangefinder(_CAMERA, camera_pitch=math.radians(1)),
}


def run(data: Data) -> Iterator[Figure]:
    for distance in _DISTANCES:
        missed = misses(distance)
        for way in _WAYS:
            yield Figure(f"range at {distance:g} m by {way}", "m", missed[way], missed[_PEER], _PEER)


def misses(distance: float, seconds: float = 8.0) -> dict[str, float]:
    """[m] RMS, of `target/seen`, for a ball that circles at 30% of its distance."""
    path = paths.circling((distance, 0.0), 0.3 * distance, 0.25 * distance, 0.0)
    ball = Thing(textures.ball(), (scenes.BALL_DIAMETER,) * 2, path)
    robot = Robot(scenes.on_floor([ball]), base=BaseSpec())
    gaze = Gaze(robot.camera_matrix)
    loop = Lockstep(gaze, robot)
    loop.calibrate()
    loop.select()
    ways = _WAYS | {_PEER: Rangefinder((0.0, 0.0, 0.0), assumed_range=distance)}
    squares: dict[str, list[float]] = {way: [] for way in ways}
    for time in np.arange(0.1, seconds, 0.1):
        record = loop.run_until(float(time))
        if gaze.sighting is None or gaze.view is None or gaze.exposure is None or gaze.mode != "tracking":
            continue
        for way, rangefinder in ways.items():
            place = rangefinder.locate(gaze.sighting.box, gaze.view, Pose())
            squares[way].append(
                math.inf if place is None else math.dist(place[:2], record.quarry.at(gaze.exposure)) ** 2
            )
    return {way: math.sqrt(np.mean(values)) for way, values in squares.items()}
