import math

import cv2
import numpy as np
import pytest
import yaml

from cogbot.errors import InputError
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView

LENS = Lens.pinhole(343.0, (320, 240))


@pytest.mark.parametrize("pan", [-0.3, 0.0, 0.3])
def test_a_still_target_keeps_its_bearing_while_the_head_turns(pan):
    pixel = (160.0 + 343.0 * math.tan(pan), 120.0)  # turning left slides the world right

    assert HeadView(LENS, (pan, 0.0)).bearing(pixel) == pytest.approx([0.0, 0.0], abs=1e-9)


def test_an_upside_down_camera_shows_what_is_low_at_the_top():
    assert HeadView(LENS, (0, 0), -np.eye(2)).pixel((0, 0.1)) == pytest.approx(
        [160, 120 - 343 * math.tan(0.1)]
    )


def test_bearings_stay_beside_a_heading_that_has_passed_a_full_turn():
    view = HeadView(LENS, (7.0, 0.2))

    assert view.bearing(view.pixel((7.1, 0.3))) == pytest.approx([7.1, 0.3])


def test_what_is_behind_the_camera_is_outside_the_image():
    assert HeadView(LENS, (0, 0)).pixel((3.1, 0.0))[0] < -1000


@pytest.mark.parametrize("centre", [(159.5, 119.5), (160.0, 120.0)])
def test_both_ways_to_write_a_centred_lens_give_the_middle_of_the_image(centre):
    lens = Lens.from_camera_info([343, 0, centre[0], 0, 343, centre[1], 0, 0, 1], (320, 240))

    assert lens.pixels((0, 0)) == pytest.approx([160, 120])


@pytest.mark.parametrize("matrix", [[0] * 9, [math.nan] * 9, [1, 2], [900, 0, 640, 0, 900, 360, 0, 0, 1]])
def test_a_camera_matrix_that_cannot_be_right_is_refused(matrix):
    with pytest.raises(InputError, match="camera matrix"):
        Lens.from_camera_info(matrix, (320, 240))


@pytest.mark.parametrize("name", ["plumb_bob", "rational_polynomial", "equidistant"])
def test_a_real_lens_agrees_with_opencv_and_inverts_to_its_corners(real_data, name):
    info = yaml.safe_load((real_data / "cameras" / f"{name}.yaml").read_text())
    size = info["image_width"], info["image_height"]
    matrix = np.reshape(info["camera_matrix"]["data"], (3, 3)).astype(float)
    distortion = np.array(info["distortion_coefficients"]["data"], float)
    lens = Lens.from_camera_info(matrix, size, distortion, info["distortion_model"])
    ray, still = np.array([[[0.3, -0.2, 1.0]]]), np.zeros(3)
    if name == "equidistant":
        skew = matrix[0, 1] / matrix[0, 0]
        expected, _ = cv2.fisheye.projectPoints(ray, still, still, matrix, distortion, alpha=skew)
    else:
        expected, _ = cv2.projectPoints(ray, still, still, matrix, distortion)
    grid = np.stack(np.meshgrid(np.linspace(0, size[0], 9), np.linspace(0, size[1], 9)), axis=-1)

    assert lens.pixels(ray[0, 0, :2]) == pytest.approx(expected.ravel() + 0.5, abs=1e-6)
    assert lens.pixels(lens.points(grid)) == pytest.approx(grid, abs=0.01 * size[0])


@pytest.mark.parametrize("terms", [4, 5, 8, 12, 14, "fisheye"])
@pytest.mark.parametrize("seed", range(3))
def test_every_distortion_model_agrees_with_opencv_and_inverts(terms, seed):
    random, still = np.random.default_rng(seed), np.zeros(3)
    matrix = np.array([[400.0, 0, 317], [0, 410, 243], [0, 0, 1]])
    distortion = random.uniform(-0.03, 0.03, 4 if terms == "fisheye" else terms)
    rays = np.column_stack([random.uniform(-0.5, 0.5, (20, 2)), np.ones(20)])
    model, project = ("equidistant", cv2.fisheye) if terms == "fisheye" else ("rational_polynomial", cv2)
    expected, _ = project.projectPoints(rays[:, None], still, still, matrix, distortion)
    lens = Lens.from_camera_info(matrix, (640, 480), distortion, model)

    assert lens.pixels(rays[:, :2]) == pytest.approx(expected[:, 0] + 0.5, abs=1e-6)
    assert lens.points(expected[:, 0] + 0.5) == pytest.approx(rays[:, :2], abs=1e-7)
