"""Any message gives an image that the models take, or an `InputError`."""

import contextlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogbot.errors import InputError
from cogbot.files.encodings import Decoder
from cogbot.vision.patch import checked_image

LAYOUTS = {"mono": [0], "bgr": [0, 1, 2], "rgb": [2, 1, 0], "bgra": [0, 1, 2, 0], "rgba": [2, 1, 0, 0]}
OTHERS = ["bayer_rggb8", "bayer_gbrg16", "8UC1", "8UC4", "yuyv", "uyvy", "nv12", "nv21", "32FC1", ""]
ENCODINGS = st.sampled_from([*(name + bits for name in LAYOUTS for bits in ("8", "16")), *OTHERS])
SIDES = st.integers(2, 9)
FIELDS = st.one_of(SIDES, SIDES, st.integers(0, 2**32 - 1))
NOISE = np.random.default_rng(0).integers(0, 256, 4096, np.uint8)


@settings(max_examples=400)
@given(ENCODINGS, FIELDS, FIELDS, st.integers(0, 80), st.integers(0, 800), st.booleans())
def test_any_raw_message_is_an_image_of_its_size_or_is_refused(encoding, width, height, step, length, big):
    fields = {"width": width, "height": height, "step": step, "is_bigendian": big}

    with contextlib.suppress(InputError):
        image = Decoder().decode(SimpleNamespace(encoding=encoding, data=NOISE[:length].tobytes(), **fields))

        assert (image.dtype, image.shape[:2]) == (np.uint8, (height, width))
        assert image.shape[2:] in ((), (3,))


@settings(max_examples=200)
@given(st.sampled_from(list(LAYOUTS)), st.sampled_from(["u1", "<u2", ">u2"]), SIDES, SIDES, st.integers(0, 5))
def test_a_picture_comes_back_whatever_its_layout_and_padding(layout, kind, width, height, padding):
    picture = NOISE[: height * width * 3].reshape(height, width, 3).copy()
    picture[0, 0] = 255  # which shows how many bits the sensor fills
    bits = 8 * np.dtype(kind).itemsize
    levels = picture[..., LAYOUTS[layout]].astype(int)
    samples = np.ascontiguousarray(levels if bits == 8 else 256 * levels + 99, kind)
    rows = np.pad(samples.reshape(height, -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=77)
    fields = {"width": width, "height": height, "step": rows.shape[1], "is_bigendian": kind == ">u2"}

    image = Decoder().decode(SimpleNamespace(encoding=f"{layout}{bits}", data=rows.tobytes(), **fields))

    np.testing.assert_array_equal(image, picture[..., 0] if layout == "mono" else picture)


@settings(max_examples=400)
@given(
    st.sampled_from([".jpg", ".png", ".tiff", ".bmp", ".webp", ".ppm"]),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=3),
    st.none() | st.integers(0, 400),
)
def test_a_damaged_compressed_frame_is_an_image_or_is_refused(suffix, changes, kept):
    data = cv2.imencode(suffix, NOISE[:144].reshape(6, 8, 3))[1].ravel()
    for place, byte in changes:
        data[place % len(data)] = byte

    try:
        image = Decoder().decode(SimpleNamespace(format=suffix, data=data[:kept].tobytes()))
    except InputError:
        assert changes or kept is not None
    else:
        checked_image(image)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (
            SimpleNamespace(format="tiff", data=cv2.imencode(".tiff", np.ones((4, 4), np.float32))[1]),
            "float32",
        ),
        (SimpleNamespace(encoding="mono8", width=12289, height=1, step=0, data=bytes(12289)), "12288"),
    ],
)
def test_depth_and_a_frame_past_the_limit_are_refused(message, cause):
    with pytest.raises(InputError, match=cause):
        Decoder().decode(message)
