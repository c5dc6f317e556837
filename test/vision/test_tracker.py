import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from staged import EPOCH, backdrop, card, paste, swinging, times

from cogbot.bench.tracking import films, peers
from cogbot.bench.tracking.scores import Pass
from cogbot.errors import InputError
from cogbot.files.clips import find_clips
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import FixedView, HeadView, angle_between
from cogbot.sim import scenes
from cogbot.sim.render import Renderer
from cogbot.vision import Tracker

WALL, CARD = backdrop(), card()
LENS = Lens.pinhole(343.0, (320, 240))


def shot(box):
    return paste(WALL, CARD, box)


def tracked_for(duration, path=swinging, scene=shot):
    tracker = Tracker(scene(path(0)), path(0), EPOCH)
    for time in times(0, duration)[1:]:
        tracker.update(EPOCH + time, scene(path(time)))
    return tracker


def miss(sighting, box):
    return math.dist(sighting.box.centre, box.centre)


@pytest.mark.parametrize("margin", [1.0, 1.3])
@pytest.mark.parametrize("grey", [False, True])
def test_a_rigid_target_is_held_to_a_fraction_of_a_pixel(margin, grey):
    def seen(time):
        image = shot(swinging(time))
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if grey else image

    tracker = Tracker(seen(0), swinging(0, (40 * margin,) * 2), EPOCH)

    misses = [miss(tracker.update(EPOCH + time, seen(time)), swinging(time)) for time in times(0, 5)[1:]]

    assert np.sqrt(np.mean(np.square(misses[30:]))) < 0.15


def test_a_still_target_gives_a_still_box():
    random, box = np.random.default_rng(0), swinging(0)
    tracker = Tracker(shot(box), box)

    noisy = (cv2.add(shot(box), random.integers(0, 8, WALL.shape, np.uint8)) for _ in range(60))
    centres = [tracker.update(index / 30, image).box.centre for index, image in enumerate(noisy, 1)]

    assert np.abs(np.subtract(centres, box.centre)).max() < 0.1


@pytest.mark.parametrize("size", [(8, 8), (10, 60), (170, 120)])
def test_targets_of_any_size_are_followed(size):
    def path(time):
        return Box.around((130 + 40 * time, 120 - 15 * time), size)

    sighting = tracked_for(1.5, path).sighting

    assert sighting.seen
    assert sighting.box.overlap(path(44 / 30)) > 0.7


def test_the_box_follows_changes_of_scale_and_aspect():
    def path(time):
        return swinging(time, (36 + 14 * time, 36 + 5 * time))

    assert tracked_for(3, path).sighting.box.overlap(path(89 / 30)) > 0.9


def test_velocity_is_right_when_frames_come_irregularly():
    def path(time):
        return Box(40 + 90 * time, 150 - 45 * time, 40, 40)

    tracker = Tracker(shot(path(0)), path(0), EPOCH)

    for time in np.cumsum(np.random.default_rng(1).uniform(1 / 60, 1 / 10, 30)):
        sighting = tracker.update(EPOCH + time, shot(path(time)))

    assert sighting.velocity == pytest.approx((90, -45), abs=4)


def test_a_hidden_target_is_not_seen_and_coasts_as_its_belief_widens():
    def path(time):
        return Box(30 + 90 * time, 100, 40, 40)

    tracker = tracked_for(1, path)

    sightings = [tracker.update(EPOCH + time, WALL) for time in times(1, 1.3)]

    assert not any(each.seen for each in sightings)
    assert miss(sightings[-1], path(38 / 30)) < 8
    assert sightings[-1].spread > 3 * sightings[0].spread


def test_after_300_black_frames_the_target_is_found_across_the_image():
    tracker, box = tracked_for(1), Box(15, 180, 40, 40)

    dark = [tracker.update(EPOCH + time, np.zeros_like(WALL)) for time in times(1, 11)]
    back = [tracker.update(EPOCH + time, shot(box)) for time in times(11, 11.3)]

    assert all(np.isfinite(each.box).all() and not each.seen for each in dark)
    assert back[-1].seen
    assert miss(back[-1], box) < 0.5


@pytest.mark.parametrize("side", [28, 56])
def test_a_target_that_returns_at_another_distance_is_found(side):
    tracker, box = tracked_for(1), Box(30, 150, side, side)
    for time in times(1, 2.5):
        tracker.update(EPOCH + time, WALL)

    for time in times(2.5, 3):
        sighting = tracker.update(EPOCH + time, shot(box))

    assert sighting.seen
    assert sighting.box.overlap(box) > 0.7


def test_a_small_target_is_found_again_in_a_large_image():
    wall = backdrop((1280, 720))
    tracker = tracked_for(0.3, lambda time: swinging(time, (24, 24)), lambda box: paste(wall, CARD, box))
    box = Box(1100, 600, 24, 24)
    image = paste(wall, CARD, box)

    sightings = [tracker.update(EPOCH + time, image) for time in times(0.3, 0.8)]

    assert miss(sightings[-1], box) < 1


def test_a_hint_says_where_to_look_first():
    wall = backdrop((640, 480))
    tracker = tracked_for(0.5, scene=lambda box: paste(wall, CARD, box))
    box = Box(560, 400, 40, 40)

    tracker.hint(FixedView((640, 480)).bearing(box.centre))

    assert miss(tracker.update(EPOCH + 0.5, paste(wall, CARD, box)), box) < 1


@pytest.mark.parametrize("unchanged_rows", [0, 45])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_look_alike_that_turns_up_on_the_path_is_never_taken(seed, unchanged_rows):
    other = np.vstack([CARD[:unchanged_rows], card(seed)[unchanged_rows:]])
    tracker, box = tracked_for(2), Box(250, 20, 40, 40)
    for time in times(2, 2.5):
        tracker.update(EPOCH + time, WALL)

    alone = [tracker.update(EPOCH + time, paste(WALL, other, swinging(time))) for time in times(2.5, 4)]
    both = [tracker.update(EPOCH + time, paste(shot(box), other, swinging(time))) for time in times(4, 4.5)]

    assert not any(each.seen for each in alone)
    assert miss(both[-1], box) < 1


def test_a_twin_in_the_scenery_does_not_inherit_the_track():
    wall = paste(WALL, card(3), (20, 20, 40, 40))
    tracker = tracked_for(1.5, scene=lambda box: paste(wall, CARD, box))

    assert not any(tracker.update(EPOCH + time, wall).seen for time in times(1.5, 3))


def head_shot(room, time, heading, mount=None):
    view = HeadView(LENS, heading) if mount is None else HeadView(LENS, heading, mount)
    eye = np.zeros(3)
    return Renderer(LENS).render(room.pictures(time, eye), eye, view.optical_to_world), view


def test_a_still_target_keeps_its_bearing_while_the_head_turns():
    room = scenes.before_head(lambda _: (0.5, -0.4))
    image, view = head_shot(room, 0, (0.5, -0.4))
    tracker = Tracker(image, Box.around((160, 120), (42, 42)), 0.0, view)

    for time in times(0, 1.5)[1:]:
        heading = 0.5 + 0.3 * math.sin(12 * time), -0.4 + 0.2 * math.sin(7 * time)
        sighting = tracker.update(time, *head_shot(room, time, heading))

        assert math.degrees(angle_between(sighting.bearing, (0.5, -0.4))) < 0.06
        assert math.hypot(*sighting.velocity) < 12


def test_a_jump_of_20_degrees_is_followed_within_three_frames():
    room = scenes.before_head(lambda time: (0.35 * (time > 0.99), 0.0))
    image, view = head_shot(room, 0, (0, 0))
    tracker = Tracker(image, Box.around((160, 120), (42, 42)), 0.0, view)

    for time in times(0, 1.1)[1:]:
        sighting = tracker.update(time, *head_shot(room, time, (0, 0)))

    assert sighting.bearing == pytest.approx((0.35, 0), abs=0.002)
    assert math.hypot(*sighting.velocity) < 20


@pytest.mark.parametrize("mount", [np.eye(2), -np.eye(2), np.array([[0.0, 1], [1, 0]])])
def test_a_rebased_track_goes_on_in_the_new_bearings(mount):
    tracker, view = tracked_for(1), HeadView(LENS, (4.0, 0.3), mount)
    before = tracker.sighting

    tracker.rebase(FixedView((320, 240)), view)

    assert tracker.sighting.box == pytest.approx(before.box, abs=0.01)
    assert tracker.sighting.velocity == pytest.approx(before.velocity, abs=0.5)
    sighting = tracker.update(EPOCH + 1, shot(swinging(1)), view)
    assert sighting.bearing == pytest.approx(view.bearing(swinging(1).centre), abs=0.001)


@pytest.mark.parametrize("late", [0.1, 1.5])
def test_a_late_detection_that_agrees_does_not_drag_the_track_back(late):
    tracker = tracked_for(2)

    tracker.correct(EPOCH + 2 - late, swinging(2 - late))

    assert miss(tracker.update(EPOCH + 2, shot(swinging(2))), swinging(2)) < 0.5


def test_detections_trim_the_box_to_the_detectors_idea_of_it():
    def detected(time):
        return Box(swinging(time).x + 4, swinging(time).y, 44, 50)

    tracker = tracked_for(0.5)

    for time in times(0.5, 1.5):
        sighting = tracker.update(EPOCH + time, shot(swinging(time)))
        tracker.correct(EPOCH + time - 0.2, detected(time - 0.2))

    assert sighting.box.overlap(detected(time)) > 0.95


def test_a_late_detection_of_something_else_takes_the_track_to_where_that_is_now():
    def other(time):
        return Box(20 + 100 * time, 190, 36, 36)

    def scene(time):
        return paste(shot(swinging(time)), card(5, (200, 90, 40)), other(time))

    tracker = tracked_for(1)

    tracker.correct(EPOCH + 0.5, other(0.5), image=scene(0.5))
    for time in times(1, 1.2):
        sighting = tracker.update(EPOCH + time, scene(time))

    assert miss(sighting, other(time)) < 1


def test_a_change_of_image_size_scales_the_box():
    tracker = tracked_for(0.5)

    sighting = tracker.update(EPOCH + 0.5, cv2.resize(shot(swinging(0.5)), (640, 480)))

    assert sighting.box.overlap(Box(*np.multiply(swinging(0.5), 2))) > 0.9


def test_a_box_half_outside_the_image_is_followed_as_it_comes_in():
    def path(time):
        return Box(-25 + 60 * time, 100, 50, 50)

    assert tracked_for(2, path).sighting.box.overlap(path(59 / 30)) > 0.6


SIDES = st.sampled_from([0, 0.01, 1, 3, 30, 400])
IMAGES = st.sampled_from(
    [WALL, WALL[..., 0], WALL[::-2, ::3], WALL[:1, :1], WALL[:2], np.full((90, 90, 1), 200, np.uint8)]
)


@settings(max_examples=40)
@given(
    IMAGES, st.floats(0, 0.99), SIDES, SIDES, st.lists(st.tuples(st.floats(-1e9, 1e9), IMAGES), max_size=4)
)
def test_odd_boxes_images_and_stamps_give_a_bounded_result(first, place, w, h, frames):
    box = Box.around(place * np.array(first.shape[1::-1]), (w, h))
    try:
        tracker = Tracker(first, box)
    except InputError:
        assert max(w, h) > 4 * max(first.shape)
        return

    for stamp, image in frames:
        sighting = tracker.update(stamp, image)

        assert np.isfinite([*sighting.box, *sighting.velocity, *sighting.bearing, sighting.spread]).all()
        assert 0 <= sighting.confidence <= 1
        assert min(sighting.box[2:]) > 0


@pytest.mark.parametrize(
    ("image", "box", "stamp", "cause"),
    [
        (WALL, (400, 10, 20, 20), 0, "outside"),
        (WALL, (10, 10, -5, 20), 0, "negative"),
        (WALL, (10, 10, 20, 20), math.nan, "stamp"),
        (WALL.astype(float), (10, 10, 20, 20), 0, "uint8"),
        (None, (10, 10, 20, 20), 0, "uint8"),
        (WALL[..., :2], (10, 10, 20, 20), 0, "BGR"),
    ],
)
def test_bad_input_is_refused_with_its_cause(image, box, stamp, cause):
    with pytest.raises(InputError, match=cause):
        Tracker(image, box, stamp)


def test_a_run_repeats_exactly_even_if_the_caller_reuses_its_image():
    buffer = np.empty_like(WALL)

    def reused(box):
        buffer[:] = shot(box)
        return buffer

    assert (tracked_for(1).sighting.particles == tracked_for(1, scene=reused).sighting.particles).all()


@pytest.mark.parametrize("name", ["Deer", "Jogging1"])
def test_real_targets_are_kept_through_blur_and_occlusion(real_data, name):
    (clip,) = find_clips(real_data / "footage" / name)

    assert Pass.of(peers.cogbot, films.recorded(clip)).success > 0.62


def test_a_rigid_target_that_has_since_changed_in_plain_sight_is_regained():
    def faded(time):
        share = min(1.0, (time - 1.5) / 1.5)
        return paste(WALL, cv2.addWeighted(CARD, 1 - share, card(4), share, 0), swinging(1.5))

    tracker, box = tracked_for(1.5), Box(20, 170, 40, 40)
    for time in times(1.5, 5):
        tracker.update(EPOCH + time, faded(time))
    for time in times(5, 5.5):
        tracker.update(EPOCH + time, WALL)

    for time in times(5.5, 6):
        sighting = tracker.update(EPOCH + time, paste(WALL, card(4), box))

    assert sighting.seen
    assert miss(sighting, box) < 2
