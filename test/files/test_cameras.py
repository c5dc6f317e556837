import cv2
import numpy as np
import pytest

from cogbot.errors import InputError
from cogbot.geometry.lens import Lens

MATRIX = np.array([[438.75, 0, 305.5], [0, 437.25, 243.75], [0, 0, 1]])
DISTORTION = np.array([-0.36, 0.11, 1e-5, 0, 0])
ROS = """\
image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [438.75,   0.  , 305.5 ,
           0.  , 437.25, 243.75,
           0.  ,   0.  ,   1.  ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.36, 0.11, 1e-05, 0.0, 0.0]
"""


def by_opencv(distortion=DISTORTION, **more):
    storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    fields = {"image_width": 640, "image_height": 480, "camera_matrix": MATRIX, **more}
    for name, value in {**fields, "distortion_coefficients": distortion[:, None]}.items():
        storage.write(name, value)
    return "%YAML:1.0\n" + storage.releaseAndGetString().partition("\n")[2]  # as OpenCV 4 begins it


def load(folder, text):
    (folder / "camera.yaml").write_bytes(text.encode())
    return Lens.load(folder / "camera.yaml")


@pytest.mark.parametrize("text", [ROS, "\ufeff" + ROS.replace("\n", "\r\n"), by_opencv()], ids=range(3))
def test_a_lens_is_the_same_whoever_saved_it(tmp_path, text):
    ray = np.array([[0.3, -0.2, 1.0]])
    pixel = cv2.projectPoints(ray, np.zeros(3), np.zeros(3), MATRIX, DISTORTION)[0].ravel()

    assert load(tmp_path, text).pixels(ray[0, :2]) == pytest.approx(pixel + 0.5)


def test_opencvs_fisheye_flag_chooses_the_model(tmp_path):
    assert load(tmp_path, by_opencv(DISTORTION[:4], fisheye_model=1)).model == "equidistant"
    assert load(tmp_path, by_opencv(DISTORTION[:4], fisheye_model=0)).model == "plumb_bob"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no camera_matrix"),
        (ROS.replace("image_width", "width"), "no image_width"),
        (ROS.replace("438.75", "438,75"), "10 numbers"),
        (ROS.replace("0.11", "n/a"), "other than numbers"),
        (ROS.replace("640", "1920"), "not for a 1920x480"),
        (ROS.replace("438.75", "3.6").replace("437.25", "3.6"), "give pixels"),
        (ROS.replace("-0.36", "-360"), "no real lens"),
        (ROS.replace("640", "0"), "0x480"),
        (ROS.replace("plumb_bob", "omni"), "omni"),
        (ROS[:-9], "not YAML"),
        (by_opencv(DISTORTION[:4]), "plumb_bob or equidistant"),
    ],
    ids=lambda value: value[:24],
)
def test_an_unclear_file_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"camera\.yaml.*{cause}"):
        load(tmp_path, text)


@pytest.mark.parametrize("model", ["plumb_bob", "rational_polynomial", "equidistant"])
def test_real_cameras_files_load(real_data, model):
    assert Lens.load(real_data / "cameras" / f"{model}.yaml").model == model
