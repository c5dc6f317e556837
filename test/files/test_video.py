import struct
import zlib

import av
import cv2
import numpy as np
import pytest
from staged import backdrop

from cogbot.errors import InputError
from cogbot.files.clips import find_clips
from cogbot.files.video import VideoWriter, frame_rate, read_frames


def write(path, images, rate=25.0):
    with VideoWriter(path, rate) as writer:
        for image in images:
            writer.write(image)


def test_a_written_video_reads_back_with_its_times_and_colours(tmp_path):
    colours = [(200, 30, 60), (20, 180, 90), (50, 60, 240)]
    write(tmp_path / "a: b.mp4", [np.full((31, 45, 3), colour, np.uint8) for colour in colours])

    times, images = zip(*read_frames(tmp_path / "a: b.mp4"), strict=True)

    assert times == pytest.approx([0, 0.04, 0.08])
    assert np.array([image[9, 9] for image in images]) == pytest.approx(np.array(colours), abs=6)
    assert frame_rate(tmp_path / "a: b.mp4") == 25


def test_an_interrupted_video_leaves_no_file(tmp_path):
    def images():
        yield backdrop()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(tmp_path / "film.mp4", images())

    assert not list(tmp_path.iterdir())


def test_images_are_read_in_the_order_that_people_number_them(tmp_path):
    for number, name in enumerate(["f1.png", "F2.PNG", "f10.png"]):
        cv2.imencode(".png", np.full((4, 4), number, np.uint8))[1].tofile(tmp_path / name)
    (tmp_path / "._f1.png").write_bytes(b"left by macOS")
    (tmp_path / "notes.txt").write_text("not an image")

    assert [image[0, 0, 0] for _, image in read_frames(tmp_path)] == [0, 1, 2]


@pytest.mark.parametrize("options", [{}, {"movflags": "faststart"}])
@pytest.mark.parametrize("kept", [0.0, 0.3, 0.7])
def test_a_truncated_video_is_an_error_and_never_a_shorter_film(tmp_path, options, kept):
    path, random = tmp_path / "film.mp4", np.random.default_rng(0)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("mpeg4", 30)
        stream.codec_context.width = stream.codec_context.height = 64
        for image in random.integers(0, 256, (90, 64, 64, 3), np.uint8):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode())
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])

    with pytest.raises(InputError, match="cut short"):
        list(read_frames(path))


def test_a_video_past_the_highest_rate_is_refused(tmp_path):
    for rate in (5000, 6000):
        write(tmp_path / f"{rate}.mp4", [np.zeros((16, 16), np.uint8)] * 12, rate)

    assert len(list(read_frames(tmp_path / "5000.mp4"))) == 12
    with pytest.raises(InputError, match="6000 frames a second"):
        list(read_frames(tmp_path / "6000.mp4"))


def claiming(suffix, width, height):
    """A picture of 8x8 whose header says otherwise."""
    data = bytearray(cv2.imencode(suffix, np.zeros((8, 8, 3), np.uint8))[1])
    if suffix == ".png":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    else:
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, height, width)
    return data


@pytest.mark.parametrize("size", [(12289, 8), (13000, 13000), (30000, 30000)])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_picture_past_the_limit_is_refused_from_its_header(tmp_path, monkeypatch, suffix, size):
    (tmp_path / f"1{suffix}").write_bytes(claiming(suffix, *size))
    monkeypatch.delattr(cv2, "imdecode")

    for source in (tmp_path, tmp_path / f"1{suffix}"):
        with pytest.raises(InputError, match="12288 pixels"):
            next(read_frames(source))


def clip(folder, truth):
    (folder / "walk" / "img").mkdir(parents=True)
    cv2.imwrite(str(folder / "walk" / "img" / "1.png"), backdrop())
    (folder / "walk" / "groundtruth.txt").write_bytes(truth.encode())
    return find_clips(folder)[0]


@pytest.mark.parametrize(
    "truth",
    [
        "1.5,2,3,4\n0,0,0,0\n",
        "\ufeffX,Y,W,H\r\n1.5, 2, 3, 4\r\n\r\nNaN,NaN,NaN,NaN",
        "Walk, take 2\n1.5\t2\t3\t4\n0\t0\t0\t0\n",
        "1,5;2;3;4\n0;0;0;0\n;;;\n",
        "frame,Width,Height,x,y,note\n0,3,4,1.5,2,seen\n1,0,0,0,0,hidden\n",
    ],
)
def test_ground_truth_reads_the_same_however_it_was_saved(tmp_path, truth):
    np.testing.assert_array_equal(clip(tmp_path, truth).boxes, [[1.5, 2, 3, 4], [np.nan] * 4])


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        ("1,2,3,4\n1,2,3\n", "line 2"),
        ("n/a,2,3,4\n1,2,3,4\n", "line 1"),
        ("1,2,3,4\n,,,\n1,2,3,4\n", "line 2 is empty"),
        ("x1,y1,x2,y2\n1,2,3,4\n", "corners"),
        ("", "start"),
        ("0,0,0,0", "start"),
    ],
)
def test_unclear_ground_truth_is_refused(tmp_path, truth, cause):
    with pytest.raises(InputError, match=cause):
        clip(tmp_path, truth)
