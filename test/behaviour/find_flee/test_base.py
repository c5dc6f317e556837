import math

import numpy as np
import pytest

from cogbot.behaviour.find_flee.base import Base
from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.steering import STOP, BaseLimits
from cogbot.bench.find_flee.game import Game
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.poses import Pose
from cogbot.geometry.ranging import Rangefinder
from cogbot.geometry.view import HeadView
from cogbot.sim import base as wheels
from cogbot.sim.arena import Arena

LENS, HEIGHT, DIAMETER = Lens.pinhole(343.0, (320, 240)), 0.4, 0.25


class Floor:
    """A base whose head centres on one ball, as far as its pan allows."""

    def __init__(self, camera_height=HEIGHT):
        self.base = Base(BaseLimits(), Rangefinder((0.0, 0.0, camera_height)), stand_off=0.6)
        self.wheels, self.now = wheels.Base(wheels.BaseSpec(acceleration=0.5)), 0.0

    def run(self, action, ball, duration):
        """Rows of x, y, yaw and speed."""
        rows = []
        for _ in range(round(duration / 0.05)):
            self.now += 0.05
            odometry = self.wheels.advance(self.now)
            pose = Pose(*odometry[1:4])
            distance, bearing = math.dist(ball, pose[:2]), math.atan2(ball[1] - pose.y, ball[0] - pose.x)
            if action and abs(math.remainder(bearing - pose.yaw, math.tau)) < 1.3:
                drop = HEIGHT - DIAMETER / 2
                side = LENS.focal_length * DIAMETER / math.hypot(distance, drop)
                view = HeadView(LENS, (bearing, math.atan2(drop, distance)))
                self.base.see(self.now, action, Box.around((160, 120), (side, side)), LENS.size, view, pose)
            self.wheels.command(self.now, *self.base.drive(self.now, pose))
            rows.append(odometry[1:5])
        return np.array(rows)


@pytest.mark.parametrize("camera_height", [HEIGHT, 0.0], ids=["ranged", "by size alone"])
@pytest.mark.parametrize("ball", [(2.0, 0.0), (1.0, -1.8)])
def test_it_stops_at_the_stand_off(ball, camera_height):
    path = Floor(camera_height).run("find", ball, 15)

    assert np.linalg.norm(path[:, :2] - ball, axis=1).min() == pytest.approx(0.6, abs=0.08)
    assert path[-1, 3] == 0


@pytest.mark.parametrize("ball", [(1.0, 0.0), (1.0, 0.3), (1.0, -0.3)])
def test_with_no_trail_it_turns_away_and_never_reverses(ball):
    path = Floor().run("flee", ball, 10)
    distances = np.linalg.norm(path[:, :2] - ball, axis=1)

    assert path[:, 3].min() == 0
    assert distances.min() == distances[0]
    assert distances[-1] > 1.5


@pytest.mark.parametrize("ball", [(2.0, 0.0), (1.2, 1.2)])
def test_it_reverses_only_over_ground_that_it_has_just_crossed(ball):
    floor = Floor()
    there = floor.run("find", ball, 7)
    back = floor.run("flee", ball, 14)
    reversed_over = back[back[:, 3] < 0, :2]

    assert math.dist(reversed_over[0], reversed_over[-1]) > 0.5
    assert np.linalg.norm(reversed_over[:, None] - there[:, :2], axis=2).min(axis=1).max() < 0.05


def test_an_old_trail_is_not_trusted():
    floor = Floor()
    floor.run("find", (2.0, 0.0), 30)

    assert floor.run("flee", (2.0, 0.0), 5)[:, 3].min() == 0


@pytest.mark.parametrize("action", ["find", "flee"])
def test_a_base_that_has_not_moved_stops_asking_when_the_thing_is_gone(action):
    base = Floor().base
    base.see(0.0, action, Box(150, 110, 20, 20), LENS.size, None, Pose())

    assert base.drive(0.1, Pose()) != STOP
    assert base.drive(0.5, Pose()) == STOP


def test_in_the_arena_it_learns_to_find_and_to_flee_within_a_minute():
    game, actions = Game(Behaviour(), Arena()), set()
    while game.robot.scene_time < 60 and not (game.arena.good_reached and "flee" in actions):
        game.play_until(game.robot.scene_time + 0.2)
        actions.add(game.action)

    assert actions == {"explore", "find", "flee"}
    assert game.arena.good_reached
