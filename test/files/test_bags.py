"""Bags that rosbags itself writes, as `ros2 bag record` would."""

import shutil

import cv2
import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from cogbot.cli import main
from cogbot.errors import InputError
from cogbot.files.video import read_frames

STORE = get_typestore(Stores.ROS2_JAZZY)
EPOCH = 1_800_000_000 * 10**9
PERIOD = 50_000_000


def picture(index):
    """A patterned square, 3 px further right in each frame."""
    image = np.full((120, 160, 3), (200, 90, 30), np.uint8)
    pattern = np.random.default_rng(0).integers(0, 255, (6, 6, 3), np.uint8)
    image[40:70, 20 + 3 * index : 50 + 3 * index] = cv2.resize(pattern, (30, 30))
    return image


def write_bag(path, topics=("/cam/image_raw",), storage=StoragePlugin.MCAP, stamp=lambda time: time):
    kinds = STORE.types
    with Writer(path, version=8, storage_plugin=storage) as writer:
        for topic in topics:
            compressed = topic.endswith("compressed")
            kind = "sensor_msgs/msg/" + ("CompressedImage" if compressed else "Image")
            connection = writer.add_connection(topic, kind, typestore=STORE)
            for index in range(12):
                time, image = EPOCH + index * PERIOD, picture(index)
                when = kinds["builtin_interfaces/msg/Time"](*divmod(stamp(time), 10**9))
                header = kinds["std_msgs/msg/Header"](when, "camera")
                if compressed:
                    message = kinds[kind](header, "png", cv2.imencode(".png", image)[1].ravel())
                else:
                    message = kinds[kind](header, 120, 160, "rgb8", 0, 480, image[..., ::-1].ravel())
                late = 7_000_000 * (index % 2)
                writer.write(connection, time + late, STORE.serialize_cdr(message, kind))
    return path


@pytest.mark.parametrize("storage", list(StoragePlugin))
@pytest.mark.parametrize("topic", ["/cam/image_raw", "/cam/image_raw/compressed"])
@pytest.mark.parametrize("given", ["folder", "file", "folder without metadata"])
def test_frames_come_out_as_they_went_in_timed_by_their_stamps(tmp_path, storage, topic, given):
    path = write_bag(tmp_path / "my.bag", [topic], storage)
    if given == "file":
        (path,) = (file for file in path.iterdir() if file.suffix != ".yaml")
    if given == "folder without metadata":
        (path / "metadata.yaml").unlink()

    times, images = zip(*read_frames(path), strict=True)

    assert times == pytest.approx(0.05 * np.arange(12))
    assert np.array_equal(images, [picture(index) for index in range(12)])


@pytest.mark.parametrize("stamp", [lambda _: 0, lambda time: time + 10**11 * (time > EPOCH + 5 * PERIOD)])
def test_arrival_stands_in_for_stamps_that_are_zero_or_jump(tmp_path, stamp):
    times = [time for time, _ in read_frames(write_bag(tmp_path / "bag", stamp=stamp))]

    assert times == pytest.approx(0.05 * np.arange(12), abs=0.008)


def test_one_camera_is_found_among_its_copies_and_two_need_a_choice(tmp_path):
    copies = "/cam/image_raw", "/cam/image_raw/compressed", "/cam/depth/image", "/target/image"
    assert len(list(read_frames(write_bag(tmp_path / "one", copies)))) == 12

    two = write_bag(tmp_path / "two", ["/left", "/right"])
    with pytest.raises(InputError, match=r"/left, /right.*--topic"):
        list(read_frames(two))
    assert len(list(read_frames(two, "right"))) == 12


@pytest.mark.parametrize("storage", list(StoragePlugin))
@pytest.mark.parametrize("kept", [0.0, 0.5])
def test_a_bag_that_is_cut_short_is_refused_and_leaves_no_track(tmp_path, storage, kept, capsys):
    path = write_bag(tmp_path / "bag", storage=storage)
    (file,) = (file for file in path.iterdir() if file.suffix != ".yaml")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])

    assert main(["track", str(path), "--box", "20,40,30,30", "--out", str(tmp_path / "out.csv")]) == 2

    assert capsys.readouterr().err.count("\n") == 1
    assert not (tmp_path / "out.csv").exists()


def test_track_follows_a_target_through_a_bag_and_never_overwrites_it(tmp_path):
    path, out = write_bag(tmp_path / "bag"), tmp_path / "out.csv"
    before = shutil.copytree(path, tmp_path / "copy")
    words = ["track", str(path), "--box", "20,40,30,30", "--out"]

    assert main([*words, str(out), "--render", str(tmp_path / "out.mp4")]) == 0
    assert main([*words, str(path / "metadata.yaml")]) == 2

    rows = np.loadtxt(out, delimiter=",", skiprows=1)
    assert rows[:, 2] + rows[:, 4] / 2 == pytest.approx(35 + 3 * np.arange(12), abs=1.5)
    assert (path / "metadata.yaml").read_text() == (before / "metadata.yaml").read_text()
