"""What the suites that close the loop have in common."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from cogbot import Gaze
from cogbot.bench.figure import Figure
from cogbot.sim import baselines, lockstep, score
from cogbot.sim.record import Record
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE, HeadSpec
from cogbot.sim.world import Scene


def follow(
    scene: Scene, head: HeadSpec = REFERENCE, duration: float = score.BUILT_IN[1], **options: Any
) -> Record:
    """A new `Gaze`, which is told only the camera matrix, and that only if the camera has one."""
    robot = Robot(scene, head)
    return lockstep.run(Gaze(robot.camera_matrix, **options), robot, duration)


def kalman_on(record: Record, window: score.Window, head: HeadSpec = REFERENCE) -> Record:
    """Kalman + lead on the same path, tuned for it within `window`."""
    return baselines.follow_truth(record, head, window, [baselines.KALMAN])[baselines.KALMAN]


def in_degrees(name: str, cogbot: float, peer: float, peer_name: str, unit: str = "deg") -> Figure:
    return Figure(name, unit, math.degrees(cogbot), math.degrees(peer), peer_name)


def geometric_mean(values: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(np.maximum(list(values), 1e-12)))))
