import math

import numpy as np
import pytest

from cogbot.bench.cortex import readout
from cogbot.errors import InputError
from cogbot.geometry.box import Box
from cogbot.sim import textures
from cogbot.sim.camouflage.films import CONDITIONS, film
from cogbot.vision.cortex.features import NAMES, Describer
from cogbot.vision.cortex.finder import CortexFinder

WALL = textures.clutter(1, 320, 700)[:240]


def first_find(shots):
    finder, truths = CortexFinder(), {}
    for shot in shots:
        truths[shot.stamp] = shot.truth
        if find := finder.update(shot.stamp, shot.image, shot.view):
            return find.box, truths[find.stamp]
    return None


@pytest.mark.parametrize("condition", ["clear", "dim", "rough", "blinking"])
def test_a_camouflaged_target_is_boxed_in_the_stamped_frame_while_the_head_turns(condition):
    box, truth = first_find(film(CONDITIONS[condition], 501, 0.9))

    assert box.overlap(truth) > 0.5


@pytest.mark.parametrize("condition", ["rough", "blinking", "bare wall"])
def test_a_turning_head_a_blinking_lamp_and_noise_are_not_targets(condition):
    assert first_find(film(CONDITIONS[condition], 502, 1.2, moving=False)) is None


@pytest.mark.parametrize("speed", [2, 9])
def test_a_thing_that_sets_off_from_rest_gets_its_whole_box(speed):
    finder, patch = CortexFinder(), textures.clutter(2, 40, 30)
    for frame in range(25):
        image = WALL.copy()
        image[100:140, 60 + speed * max(0, frame - 10) :][:, :40] = patch
        if find := finder.update(frame / 30, image):
            break

    assert find.box.overlap(Box(60 + speed * (30 * find.stamp - 10), 100, 40, 40)) > 0.5


def test_a_second_moving_thing_comes_with_the_first():
    finder, patch = CortexFinder(), textures.clutter(2, 40, 30)
    for frame in range(12):
        image = WALL.copy()
        image[40:80, 60 + 3 * frame :][:, :40] = image[160:200, 220 - 3 * frame :][:, :40] = patch
        find = finder.update(frame / 30, image)

    heights = sorted(box.centre[1] for box in (find.box, *find.others))
    assert heights == pytest.approx([60, 180], abs=8)


def test_odd_frames_and_stamps_find_nothing_and_break_nothing():
    finder = CortexFinder()
    frames = [WALL, WALL[..., 0], WALL[:16, :16], WALL[:3], np.zeros_like(WALL), WALL.transpose(1, 0, 2)]

    for image in frames:
        for stamp in (0, 0, math.nan, -1, *np.arange(8) / 30):
            assert finder.update(stamp, image) is None


@pytest.mark.parametrize("difference", readout.DIFFERENCES)
def test_a_law_gold_readout_learns_from_the_rates(difference):
    assert readout.accuracy(Describer().describe, difference, rewards=10, tests=10, seed=3) >= 0.9


def test_the_features_leave_out_the_heads_own_turning():
    shots = list(film(CONDITIONS["clear"], 503, 0.28, moving=False))
    images, box = [shot.image for shot in shots], shots[4].truth
    fast = [index for index, name in enumerate(NAMES) if "1.5 px" in name]

    steadied = Describer().describe(images, box, [shot.view for shot in shots])
    assert steadied[fast].max() < Describer().describe(images, box)[fast].max() / 2


def test_features_need_one_frame_or_nine():
    assert len(Describer().describe([WALL[..., 0]], (300, 230, 50, 50))) == len(NAMES)
    with pytest.raises(InputError, match="1 frame or 9"):
        Describer().describe([WALL] * 3, (10, 10, 20, 20))
