"""The largest input that cogbot takes. docs/reference.md states these numbers."""

from cogbot.errors import InputError

LONGEST_SIDE = 12288  # [px]; 8K video has 7680, and a photograph of 108 megapixels 12000
SIDES = f"each side may be 1 to {LONGEST_SIDE} pixels"
FASTEST_FRAMES = 5000  # [Hz], in a video; the tracker takes stamps under 0.1 ms apart for a stopped clock
LONGEST_HORIZON = 1e12  # [s], which leaves room for tracks that are timed in smaller units


def check_image_size(width: int, height: int) -> None:
    if not (0 < width <= LONGEST_SIDE and 0 < height <= LONGEST_SIDE):
        raise InputError(f"the image is {width}x{height}; {SIDES}")
