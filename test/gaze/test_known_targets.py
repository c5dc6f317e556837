"""The memory in the closed loop, on the tracker's and the motion finder's own boxes."""

import math

import numpy as np
import pytest

from cogbot.gaze import Gaze
from cogbot.sim import scenes, textures
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot
from cogbot.sim.world import Thing
from cogbot.vision.memory import Namer, TargetMemory


def names_while_following(room, seconds, memory):
    robot = Robot(room)
    gaze, namer, names = Gaze(robot.camera_matrix), Namer(memory), []
    loop = Lockstep(gaze, robot)
    loop.calibrate()
    loop.select()
    for frame in range(30 * seconds):
        loop.run_until(frame / 30)
        names.append(namer.follow(loop.frame.stamp, loop.frame.image, gaze.sighting))
    return names


def test_a_target_keeps_its_name_each_time_it_passes_behind_a_post():
    memory = TargetMemory()

    names = names_while_following(scenes.built_in("occluder"), 12, memory)

    assert memory.names == ["target-1"]
    assert names[-200:].count("target-1") > 180


@pytest.mark.parametrize("remembers", [False, True])
def test_a_known_target_is_chosen_before_a_larger_stranger(remembers):
    memory = TargetMemory()
    names_while_following(scenes.built_in("pendulum"), 3, memory)
    room = scenes.before_head(lambda time: (0.2, 0.15 * math.sin(4 * time)))
    known = room.things[0]
    stranger = textures.ball((200, 90, 40), seed=5)
    room.things.append(Thing(stranger, (0.35, 0.35), lambda time: np.multiply(known.path(time), (1, -1, 1))))
    robot = Robot(room)
    gaze = Gaze(robot.camera_matrix, auto_target=True)
    if remembers:
        gaze.prefer = lambda image, box: memory.recognise(image, box) is not None
    loop = Lockstep(gaze, robot)
    loop.calibrate()
    loop.run_until(1.5)

    assert (gaze.sighting.box.overlap(robot.box_in(loop.frame)) > 0.3) == remembers
