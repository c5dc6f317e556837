"""The robot and its worlds in the real Gazebo, without ROS."""

import contextlib
import math

import numpy as np
import pytest

from cogbot.bench.gazebo.kalman import measured_head
from cogbot.sim import scenes, textures
from cogbot.sim.base import BaseSpec
from cogbot.sim.camera import Frame
from cogbot.sim.gazebo.robot import GazeboRobot
from cogbot.sim.gazebo.server import find_gz
from cogbot.sim.record import Record
from cogbot.sim.spec import REFERENCE
from cogbot.sim.world import Thing

pytestmark = pytest.mark.gazebo


@contextlib.contextmanager
def running(scene, base=None, head=REFERENCE):
    with contextlib.closing(GazeboRobot(scene, head, base, gz=find_gz())) as robot:
        while not robot.warm_up():
            pass
        robot.record = Record()
        yield robot


def frames_for(robot, seconds):
    end, frames = robot.now + seconds, []
    while robot.now < end:
        frames += [one for one in robot.advance(robot.next_event) if isinstance(one, Frame)]
    return frames


def magenta_pixels(frame):
    blue, green, red = frame.image.astype(int).transpose(2, 0, 1)
    return np.argwhere((green < 30) & (np.minimum(red, blue) > 80))[:, ::-1] + 0.5


def magenta_ball(path):
    return scenes.on_floor([Thing(textures.ball((255, 0, 255), contrast=0), (0.3, 0.3), path)])


def test_the_head_is_close_to_the_reference_head():
    with running(scenes.built_in("still")) as robot:
        servos = measured_head(robot).servos

    assert servos.dead_time == pytest.approx(0.05, abs=0.01)
    assert (servos.natural_frequency, servos.damping) == pytest.approx((25, 0.8), rel=0.15)


def test_the_truth_agrees_with_the_pictures_and_the_odometry_while_everything_moves():
    scene = magenta_ball(lambda time: (3.0, 0.6 * time))
    with running(scene, BaseSpec(), REFERENCE.but(size=(400, 300))) as robot:
        robot.start()
        robot.point(robot.now, (0.1, 0.15))
        robot.drive(robot.now, 0.4, 0.2)
        frames = frames_for(robot, 2.0)
        misses = [math.dist(magenta_pixels(one).mean(axis=0), robot.box_in(one).centre) for one in frames]

        assert len(frames) == pytest.approx(60, abs=4)
        assert max(misses) < 2
        assert robot.wheels.truth.x > 0.6
        assert robot.wheels.odometry[1:4] == pytest.approx(robot.wheels.truth[1:4], abs=0.02)
        assert robot.record.quarry.values[-1] == pytest.approx((3.0, 1.2), abs=0.04)


def test_a_thing_that_is_moved_elsewhere_is_not_seen_on_its_way():
    place = [3.0, 1.0]
    with running(magenta_ball(lambda _: tuple(place)), BaseSpec()) as robot:
        frames_for(robot, 0.3)
        place[1] = -1.0
        columns = np.concatenate([magenta_pixels(frame)[:, 0] for frame in frames_for(robot, 1.5)])

    assert (columns > 240).any()
    assert not ((columns > 100) & (columns < 220)).any()


def test_two_gazebos_never_meet_and_leave_nothing_behind(monkeypatch):
    monkeypatch.setenv("GZ_PARTITION", "shared")
    with running(scenes.built_in("still")) as first, running(scenes.built_in("still")) as second:
        for robot in (first, second):
            robot.start()
        first.point(first.now, (0.5, 0.0))
        for robot in (first, second):
            frames_for(robot, 0.6)

    assert first.record.gaze.values[-1, 0] == pytest.approx(0.5, abs=0.02)
    assert abs(second.record.gaze.values[:, 0]).max() < 1e-3
    assert not first.server.folder.exists()
