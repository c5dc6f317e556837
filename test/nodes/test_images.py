import array

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from cogbot.errors import InputError
from cogbot.files.encodings import Decoder
from cogbot.nodes.images import to_message

WIDTH, HEIGHT = 12, 8
Y, U, V = 81, 90, 240  # of pure red, in BT.601


def tiled(*rows):
    """Repeats a pattern of bytes over an image with one byte a pixel."""
    pattern = np.array(rows, np.uint8)
    return np.tile(pattern, (HEIGHT // len(pattern), WIDTH // pattern.shape[1]))


def repeated(values, times):
    return np.tile(np.array(values, np.uint8), (HEIGHT, times))


def planar(*chroma):
    return np.vstack([tiled([Y]), tiled(chroma)[: HEIGHT // 2]])


RED = {
    "rgb8": repeated([255, 0, 0], WIDTH),
    "bgr8": repeated([0, 0, 255], WIDTH),
    "8UC3": repeated([0, 0, 255], WIDTH),
    "rgba8": repeated([255, 0, 0, 255], WIDTH),
    "bgra8": repeated([0, 0, 255, 255], WIDTH),
    "yuyv": repeated([Y, U, Y, V], WIDTH // 2),
    "yuv422_yuy2": repeated([Y, U, Y, V], WIDTH // 2),
    "uyvy": repeated([U, Y, V, Y], WIDTH // 2),
    "yuv422": repeated([U, Y, V, Y], WIDTH // 2),
    "nv12": planar(U, V),
    "nv21": planar(V, U),
    "bayer_rggb8": tiled([255, 0], [0, 0]),
    "bayer_grbg8": tiled([0, 255], [0, 0]),
    "bayer_gbrg8": tiled([0, 0], [255, 0]),
    "bayer_bggr8": tiled([0, 0], [0, 255]),
    "bayer_rggb16": (tiled([255, 0], [0, 0]).astype("<u2") * 257).view(np.uint8),
}


def message(encoding, rows, padding=0, **fields):
    padded = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    fields = {"width": WIDTH, "height": HEIGHT, "step": padded.shape[1], **fields}
    return Image(encoding=encoding, data=array.array("B", padded.tobytes()), **fields)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", RED)
def test_red_is_red_in_every_encoding(encoding, padding):
    image = Decoder().decode(message(encoding, RED[encoding], padding))

    assert image.shape == (HEIGHT, WIDTH, 3)
    assert np.abs(image - np.array([0, 0, 255])).max() <= 2


@pytest.mark.parametrize("encoding", ["mono8", "8UC1"])
def test_grey_stays_grey(encoding):
    assert (Decoder().decode(message(encoding, tiled([10, 200]), 3)) == tiled([10, 200])).all()


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("bits", [10, 12, 16])
def test_deep_grey_fills_a_byte_and_does_not_brighten_when_the_scene_darkens(bits, order):
    def frame(levels):
        rows = (tiled(levels).astype(int) << (bits - 8)).astype(f"{order}u2").view(np.uint8)
        return message("mono16", rows, 1, is_bigendian=int(order == ">"))

    decoder = Decoder()

    assert (decoder.decode(frame([10, 200])) == tiled([10, 200])).all()
    assert (decoder.decode(frame([1, 20])) == tiled([1, 20])).all()


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_compressed_red_is_red(suffix):
    data = cv2.imencode(suffix, RED["bgr8"].reshape(HEIGHT, WIDTH, 3))[1].tobytes()

    image = Decoder().decode(
        CompressedImage(format="rgb8; jpeg compressed bgr8", data=array.array("B", data))
    )

    assert np.abs(image - np.array([0, 0, 255])).max() <= 2


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (message("32FC1", RED["rgba8"]), "32FC1"),
        (message("rgb8", RED["rgb8"][:-1]), "bytes"),
        (message("nv12", tiled([Y])), "bytes"),
        (message("rgb8", RED["rgb8"], step=WIDTH), "step 12"),
        (message("rgb8", RED["rgb8"], width=0), "0x8"),
        (message("nv12", planar(U, V), width=WIDTH - 1), "cannot be nv12"),
        (CompressedImage(format="h264", data=[1, 2, 3]), "h264"),
        (CompressedImage(format="jpeg"), "not a JPEG, PNG"),
    ],
)
def test_a_frame_that_cannot_be_read_is_named(frame, cause):
    with pytest.raises(InputError, match=cause):
        Decoder().decode(frame)


@pytest.mark.parametrize("shape", [(8, 12), (8, 12, 3)])
def test_a_published_crop_reads_back_the_same(shape):
    crop = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[1:, 2:]

    assert (Decoder().decode(to_message(crop, Header())) == crop).all()
