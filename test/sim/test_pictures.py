import math

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cogbot.errors import InputError
from cogbot.sim import scenes, textures
from cogbot.sim.base import BaseSpec
from cogbot.sim.camera import Frame
from cogbot.sim.record import Record
from cogbot.sim.render import SOLID, Texture
from cogbot.sim.robot import Robot
from cogbot.sim.screen import Footage, Screen
from cogbot.sim.spec import REFERENCE
from cogbot.sim.world import Room, Thing

BLACK = Texture(np.zeros((2, 2), np.uint8), edge=SOLID)
FOCAL_LENGTH = 160 / math.tan(math.radians(25))


def newest_frame(robot, seconds=1.0):
    return [message for message in robot.advance(robot.now + seconds) if isinstance(message, Frame)][-1]


def centroid(image):
    moments = cv2.moments(image[..., 0].astype(np.float32))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5


def spot_at(path):
    return Room([Thing(textures.ball((250, 250, 250), contrast=0), (0.08, 0.08), path)], BLACK)


@pytest.mark.parametrize("distortion", [(), (-0.3, 0.1, 0.002, -0.001, 0.0)])
@pytest.mark.parametrize("roll", [0.0, 0.3, math.pi])
@pytest.mark.parametrize("offset", [(0.0, 0.0, 0.0), (0.05, 0.02, 0.04)])
def test_a_spot_is_drawn_where_opencv_projects_it(distortion, roll, offset):
    place, goal = np.array([2.0, 0.9, -0.1]), (0.25, 0.15)
    robot = Robot(spot_at(lambda _: place), REFERENCE.but(distortion=distortion, roll=roll, offset=offset))
    robot.point(robot.now, goal)

    frame = newest_frame(robot)

    in_head = Rotation.from_euler("ZY", goal).inv().apply(place) - offset
    forward, left, up = Rotation.from_euler("x", roll).inv().apply(in_head)
    ray, still = np.array([[-left, -up, forward]]), np.zeros(3)
    expected = (
        cv2.projectPoints(ray, still, still, robot.camera_matrix, np.array(distortion))[0].ravel() + 0.5
    )
    assert centroid(frame.image) == pytest.approx(expected, abs=0.1)
    assert robot.box_in(frame).centre == pytest.approx(expected, abs=0.1)


def test_a_target_that_creeps_moves_by_fractions_of_a_pixel():
    robot = Robot(spot_at(lambda time: (2.0, -2.0 * 3.0 * time / FOCAL_LENGTH, 0.0)))  # 0.1 px a frame
    robot.start()

    frames = [message for message in robot.advance(robot.now + 0.6) if isinstance(message, Frame)]

    assert np.diff([centroid(frame.image)[0] for frame in frames]) == pytest.approx(0.1, abs=0.04)


def test_a_mirrored_camera_shows_the_same_picture_flipped():
    plain, mirrored = (
        newest_frame(Robot(scenes.built_in("occluder"), REFERENCE.but(mirrored=flag))).image
        for flag in (False, True)
    )

    assert np.abs(plain[:, ::-1].astype(int) - mirrored).mean() < 1


def test_what_is_behind_the_camera_is_not_drawn():
    assert newest_frame(Robot(spot_at(lambda _: (-2.0, 0.0, 0.0)))).image.max() == 0


@pytest.mark.parametrize("goal", [(0.0, 0.0), (0.8, -0.6), (2.4, 0.7), (-1.6, 1.5)])
def test_the_room_has_no_gaps_wherever_a_wide_camera_looks(goal):
    robot = Robot(Room([], BLACK), REFERENCE.but(view=math.radians(110)))
    robot.point(robot.now, goal)

    assert newest_frame(robot, 1.5).image.max() == 0


def test_motion_blur_smears_a_spot_about_its_place_at_mid_exposure():
    sharp, blurred = (
        Robot(spot_at(lambda time: (2.0, time - 0.4, 0.0)), REFERENCE.but(shutter=shutter))
        for shutter in (0, 0.03)
    )
    sharp.start()
    blurred.start()

    sharp, blurred = newest_frame(sharp, 0.5).image, newest_frame(blurred, 0.5).image

    assert centroid(blurred) == pytest.approx(centroid(sharp), abs=0.05)
    assert np.count_nonzero(blurred[120, :, 0]) >= np.count_nonzero(sharp[120, :, 0]) + 3


@pytest.mark.parametrize("size", [(64, 48), (65, 49), (333, 245), (100, 75)])
def test_an_image_of_any_size_is_drawn_to_its_last_row_and_column(size):
    ball = Thing(textures.ball((250, 250, 250), contrast=0), (0.5, 0.5), lambda _: (2, 0, 0))

    image = newest_frame(Robot(Room([ball], BLACK), REFERENCE.but(size=size))).image

    rows, columns = np.nonzero(image[..., 0] > 125)
    assert image.shape == (size[1], size[0], 3)
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(np.divide(size, 2), abs=0.1)
    assert not image[-1].any()
    assert not image[:, -1].any()


def test_the_nearer_thing_hides_the_farther_except_where_its_mask_is_clear():
    mask = np.full((64, 64), 255, np.uint8)
    mask[:, 32:] = 0
    near = Thing(Texture(np.full((64, 64, 3), (0, 200, 0), np.uint8), mask), (0.2, 0.2), lambda _: (1, 0, 0))
    far = Thing(Texture(np.full((128, 128, 3), (0, 0, 200), np.uint8)), (0.4, 0.4), lambda _: (2, 0, 0))

    image = newest_frame(Robot(Room([near, far], BLACK))).image

    assert image[120, 150].tolist() == [0, 200, 0]
    assert image[120, 170].tolist() == [0, 0, 200]


def test_a_thing_on_the_floor_stands_where_perspective_puts_it_and_follows_the_light():
    room = scenes.on_floor(
        [Thing(Texture(np.full((128, 128, 3), 200, np.uint8)), (0.3, 0.5), lambda _: (2, 0), upright=True)]
    )
    room.lighting = lambda _: (0.5, 1.0, 0.25)
    robot = Robot(room, base=BaseSpec(head_height=0.4))

    frame = newest_frame(robot)

    box = robot.box_in(frame)
    assert (box.y + box.h, box.w) == pytest.approx((120 + FOCAL_LENGTH * 0.2, FOCAL_LENGTH * 0.15))
    assert frame.image[150, 160].tolist() == [100, 200, 50]


def test_noise_exposure_a_cover_and_a_clock_each_leave_their_mark():
    def frames(**fault):
        robot = Robot(scenes.built_in("blank"), REFERENCE.but(**fault))
        robot.start()
        return np.array(
            [each.image for each in robot.advance(robot.now + 2) if isinstance(each, Frame)], np.int16
        )

    assert np.ptp(frames()) == 0
    assert np.diff(frames(noise=4.0)[:9], axis=0).std() == pytest.approx(4 * math.sqrt(2), rel=0.05)
    assert np.ptp(frames(exposure_swing=0.3)) == pytest.approx(0.6 * 170, abs=2)
    assert np.flatnonzero(frames(covered=(0.49, 0.99))[:, 0, 0, 0] < 10).tolist() == list(range(15, 30))
    changed = np.ptp(frames(burnt_in_clock=True), axis=0)
    assert changed[:30].any()
    assert not changed[30:].any()


def test_a_screen_is_eighty_degrees_wide_and_shows_its_newest_picture():
    screen = Screen(np.zeros((480, 640), np.uint8))
    robot = Robot(screen, REFERENCE.but(view=math.radians(100)))
    screen.show(np.full((480, 640), 255, np.uint8))

    lit = np.count_nonzero(newest_frame(robot).image[120, :, 0] == 255)

    assert lit == pytest.approx(320 * math.tan(math.radians(40)) / math.tan(math.radians(50)), abs=1)


def film(count, read):
    """A square that moves right, with times rounded to a millisecond as some containers keep them."""
    for index in range(count):
        image = np.zeros((360, 640), np.uint8)
        image[170:180, 300 + index : 310 + index] = 255
        read.append(index)
        yield round(index / 30, 3), image


@pytest.mark.parametrize("rate", [None, 30.0])
def test_footage_waits_then_streams_in_step_with_its_boxes_and_rests_on_its_last_frame(rate):
    read = []
    robot = Robot(Footage(film(120, read), [(300 + index, 170, 10, 10) for index in range(120)], rate))

    assert centroid(newest_frame(robot).image) == pytest.approx([160, 120], abs=0.1)
    assert len(read) == 2
    robot.start()
    frame = newest_frame(robot, 3.5)
    assert centroid(frame.image) == pytest.approx(robot.box_in(frame).centre, abs=0.1)
    assert newest_frame(robot).image.max() == 255
    assert robot.scene.duration == pytest.approx(119 / 30, rel=0.011)


def test_footage_with_a_first_box_alone_claims_no_truth():
    robot = Robot(Footage(film(30, []), [(300, 100, 10, 10)]))
    robot.record = Record()
    robot.advance(robot.now + 0.5)
    robot.start()
    robot.advance(robot.now + 0.5)

    assert not robot.record.has_truth


def test_footage_with_no_frames_is_refused():
    with pytest.raises(InputError, match="no frames"):
        Footage([])
