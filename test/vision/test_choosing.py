import math

import cv2
import numpy as np
import pytest
from staged import backdrop, card, paste, swinging, times

from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView
from cogbot.sim import scenes
from cogbot.sim.render import Renderer
from cogbot.vision import Tracker, box_at
from cogbot.vision.motion import MotionFinder

LENS = Lens.pinhole(343.0, (320, 240))


def first_found(frames):
    finder = MotionFinder()
    return next(((time, box) for time, *frame in frames if (box := finder.update(time, *frame))), None)


def turning_head(room, error=0.0, clock=False):
    """`error` [rad] is how wrong the views are."""
    renderer, eye = Renderer(LENS), np.zeros(3)
    for time in times(0, 1.5):
        heading = np.array([0.25 * math.sin(3 * time), 0.1 * math.sin(2 * time)])
        image = renderer.render(room.pictures(time, eye), eye, HeadView(LENS, heading).optical_to_world)
        if clock:
            cv2.rectangle(image, (6, 6), (150, 30), (0, 0, 0), cv2.FILLED)
            cv2.putText(image, f"12:00:{time:05.2f}", (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3, 2)
        yield time, image, HeadView(LENS, heading + error * math.sin(20 * time))


@pytest.mark.parametrize("speed", [15, 60, 300])
@pytest.mark.parametrize(
    "wall", [backdrop(), np.full((240, 320, 3), 150, np.uint8)], ids=["clutter", "blank"]
)
def test_the_moving_thing_is_boxed_tightly(wall, speed):
    def path(time):
        return Box(20 + speed * time, 90, 40, 50)

    time, box = first_found((time, paste(wall, card(), path(time))) for time in times(0, 1.5))

    assert box.overlap(path(time)) > 0.6


@pytest.mark.parametrize("clock", [False, True])
def test_the_mover_is_found_while_the_head_turns(clock):
    def path(time):
        return 0.1 - 0.2 * time, 0.05

    frames = list(turning_head(scenes.before_head(path), clock=clock))
    time, box = first_found(frames)

    assert math.dist(box.centre, frames[round(30 * time)][2].pixel(path(time))) < 6


@pytest.mark.parametrize(("error", "clock"), [(0.0, False), (0.02, False), (0.0, True), (0.02, True)])
def test_a_still_world_has_no_mover_whatever_the_head_does(error, clock):
    assert first_found(turning_head(scenes.built_in("still"), error, clock)) is None


def test_a_camera_that_pans_unannounced_finds_the_mover_and_not_the_background():
    wall = backdrop((640, 480))

    def frame(time):
        left = round(150 * time)
        return time, paste(wall[100:340, left : left + 320].copy(), card(), swinging(time))

    time, box = first_found(map(frame, times(0, 1.5)))

    assert box.overlap(swinging(time)) > 0.5


def test_flicker_and_noise_are_not_motion():
    random, wall = np.random.default_rng(0), backdrop()
    lit = (
        (time, wall * (0.8 + 0.2 * math.sin(9 * time)) + random.normal(0, 5, wall.shape))
        for time in times(0, 1)
    )

    assert first_found((time, image.clip(0, 255).astype(np.uint8)) for time, image in lit) is None


@pytest.mark.parametrize("box", [Box(100, 80, 40, 40), Box(200, 60, 30, 70), Box(4, 190, 60, 44)])
def test_a_point_selects_the_thing_there(box):
    image = paste(backdrop(), card(), box)
    point = box.x + 0.4 * box.w, box.y + 0.6 * box.h

    assert box_at(image, point).overlap(box) > 0.6
    assert Tracker(image, (*point, 0, 0)).sighting.box.overlap(box) > 0.6
