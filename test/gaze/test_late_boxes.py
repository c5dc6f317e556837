import numpy as np
import pytest

from cogbot import Gaze
from cogbot.gaze.frames import RecentFrames

CAMERAS = [((160, 120), 10), ((640, 480), 30), ((640, 480), 120), ((1280, 720), 60), ((1920, 1080), 60)]


@pytest.mark.parametrize(("size", "rate"), CAMERAS)
@pytest.mark.parametrize("age", [0.1, 0.2, 0.5])
def test_an_offer_that_comes_late_is_taken_from_any_camera(size, rate, age):
    image = np.zeros((size[1], size[0], 3), np.uint8)
    image[40:70, 50:80] = np.random.default_rng(0).integers(0, 256, (30, 30, 3))
    gaze = Gaze(auto_target=True, own_finder=False)
    for frame in range(rate + 1):
        gaze.frame(frame / rate, image, frame / rate)
        gaze.command(frame / rate)

    gaze.offer(1 - age + 1 / rate, (50, 40, 30, 30))

    assert gaze.sighting.box.centre == pytest.approx((65, 55), abs=3)


@pytest.mark.parametrize(("size", "rate"), [*CAMERAS, ((3840, 2160), 30)])
def test_kept_frames_stay_within_their_memory_and_end_with_the_newest(size, rate):
    frames, image = RecentFrames(), np.zeros((size[1], size[0], 3), np.uint8)

    for index in range(2 * rate):
        newest = frames.add(index / rate, index / rate, image)

        assert frames.kept[-1] is newest
        assert sum(frame.picture.nbytes for frame in frames.kept) <= 128e6
