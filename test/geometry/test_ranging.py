import math

import numpy as np
import pytest

from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.poses import Pose, PoseHistory
from cogbot.geometry.ranging import Rangefinder
from cogbot.geometry.view import HeadView, bearings_of

LENS = Lens.pinhole(343.0, (320, 240))
BASE, CAMERA = Pose(1.0, 2.0, math.pi / 2), (0.1, 0.0, 0.4)
EYE = np.array([1.0, 2.1, 0.4])


def sight_of_ball(centre, mount):
    """The box round the image of a ball of 0.2 m, from points on its surface."""
    surface = np.random.default_rng(0).normal(size=(20000, 3))
    surface = centre + 0.1 * surface / np.linalg.norm(surface, axis=1, keepdims=True)
    view = HeadView(LENS, bearings_of(centre - EYE) + np.array([0.05, -0.03]), mount)
    pixels = view.pixel(bearings_of(surface - EYE))
    return Box(*pixels.min(axis=0), *np.ptp(pixels, axis=0)), view


@pytest.mark.parametrize("mount", [np.eye(2), -np.eye(2), np.array([[0.0, -1.0], [1.0, 0.0]])])
@pytest.mark.parametrize("target_height", [0.0, 0.2])
@pytest.mark.parametrize("centre", [(1.2, 2.8, 0.1), (-1.0, 5.0, 0.1)])
def test_a_ball_on_the_floor_is_placed_by_the_floor_or_by_its_size(centre, target_height, mount):
    box, view = sight_of_ball(np.array(centre), mount)

    placed = Rangefinder(CAMERA, target_height=target_height).locate(box, view, BASE)

    assert placed == pytest.approx(centre, abs=0.02)


def test_a_ball_in_the_air_needs_its_size_and_is_otherwise_not_guessed():
    box, view = sight_of_ball(np.array([1.0, 4.0, 1.0]), np.eye(2))

    assert Rangefinder(CAMERA).locate(box, view, BASE) is None
    assert Rangefinder(CAMERA, target_height=0.2).locate(box, view, BASE) == pytest.approx(
        [1, 4, 1], abs=0.02
    )


def test_a_pose_between_readings_is_interpolated_the_short_way_round_and_a_rewind_clears_the_past():
    poses = PoseHistory()
    poses.add(10.0, Pose(0.0, 0.0, 3.1))
    poses.add(10.1, Pose(1.0, 0.0, -3.1))

    assert poses.at(10.05) == pytest.approx((0.5, 0.0, math.pi))
    poses.add(1.0, Pose(7.0, 0.0, -3.1))
    assert poses.at(1.0).x == 7.0
