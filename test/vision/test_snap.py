import math

import numpy as np
import pytest

from cogbot.geometry.box import Box
from cogbot.sim import scenes
from cogbot.sim.camera import Frame
from cogbot.sim.robot import Robot
from cogbot.vision.snap import snapped


@pytest.mark.parametrize("change", [(-4, -2, -7, 3), (0, 0, 16, 0), (5, 4, 2, -6)])
def test_a_box_that_is_short_smeared_or_shifted_is_fitted_to_the_ball_alike_each_time(change):
    robot = Robot(scenes.built_in("still", seed=4))
    frame = next(one for one in robot.advance(robot.now + 0.2) if isinstance(one, Frame))
    true = robot.box_in(frame)
    rough = Box(*np.add(true, change))

    fitted = snapped(frame.image, rough)

    assert math.dist(fitted.centre, true.centre) < 1
    assert snapped(frame.image, rough) == fitted


@pytest.mark.parametrize(
    "rough", [Box(40, 40, 40, 40), Box(-30, -30, 32, 32), Box(5, 5, 0, 0), Box(0, 0, 128, 128)]
)
def test_a_box_on_nothing_distinct_is_left_as_it_is(rough):
    grain = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)

    for image in (np.full_like(grain, 90), grain[..., 0]):
        assert snapped(image, rough) == rough
