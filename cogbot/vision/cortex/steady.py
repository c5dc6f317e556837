"""Takes the camera's own turning out of the last few frames."""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import FixedView, HeadView, View
from cogbot.vision.background import overlay
from cogbot.vision.patch import Pixels, checked_image, size_of

_WIDTH = 256  # [px], at most, of the frames that are kept
_LONGEST_GAP = 0.5  # [s] between frames, after which it starts again


class Window(NamedTuple):
    """Frames laid over the middle one, so that the background stands still."""

    stamp: float  # of the middle frame
    greys: np.ndarray  # (frame, row, column), oldest first, at the middle frame's brightness
    slide: Floats  # [px] right and down, by which the background has moved since the last window
    fresh: bool  # no window led up to this one


class _Kept(NamedTuple):
    stamp: float
    grey: Pixels  # small, and through an ideal lens
    ideal_view: View
    view: View  # of the frame as it came
    to_previous: Floats  # a homography, for the background
    gain: float  # its brightness over the first frame's


class Steadier:
    """The views give the first guess at how frames overlap, and the background's corners correct it."""

    def __init__(self, frames: int) -> None:
        self._kept: deque[_Kept] = deque(maxlen=frames)
        self._frames = frames
        self._size = 0, 0
        self._shrink = 1.0
        self._straightening: tuple[Lens, np.ndarray] | None = None

    def add(self, stamp: float, image: Image, view: View | None = None) -> Window | None:
        """None until there are enough frames."""
        image = checked_image(image)
        size, kept = size_of(image), self._kept
        if size != self._size or (kept and not 0 < stamp - kept[-1].stamp < _LONGEST_GAP):
            kept.clear()
        self._size, self._shrink = size, max(size) / _WIDTH
        view = view or FixedView(size)
        grey, ideal_view = self._ideal(image, view)
        fresh = len(kept) < self._frames
        if kept:
            to_previous = overlay(grey, kept[-1].grey, ideal_view, kept[-1].ideal_view, self._shrink)
            gain = kept[-1].gain * _brightening(grey, kept[-1].grey, to_previous)
            kept.append(_Kept(stamp, grey, ideal_view, view, to_previous, gain))
        else:  # as if nothing had moved before, so that only the frames after the middle are waited for
            kept.extend([_Kept(stamp, grey, ideal_view, view, np.eye(3), 1.0)] * (self._frames // 2 + 1))
        return self._window(fresh) if len(kept) == self._frames else None

    def forget(self) -> None:
        self._kept.clear()

    def to_frame(self, box: Box) -> Box:
        """From the newest window's pixels to those of its middle frame, as that came."""
        middle = self._kept[len(self._kept) // 2]
        edges = self._shrink * (box[:2] + np.array([(0.5, 0), (0, 0.5), (1, 0.5), (0.5, 1)]) * box[2:])
        pixels = middle.view.pixel(middle.ideal_view.bearing(edges)).clip(0, self._size)
        return Box(*pixels.min(axis=0).tolist(), *np.ptp(pixels, axis=0).tolist())

    def _ideal(self, image: Image, view: View) -> tuple[Pixels, View]:
        small_size = [max(1, round(side / self._shrink)) for side in self._size]
        grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(grey, small_size, interpolation=cv2.INTER_AREA)
        if isinstance(view, HeadView) and view.lens.distortion.any():
            # Only through an ideal lens is a turn of the head a homography.
            ideal = Lens(view.lens.matrix, view.lens.size)
            if self._straightening is None or self._straightening[0] is not view.lens:
                self._straightening = view.lens, _straightening(view.lens, ideal, self._shrink, small_size)
            grey = cv2.remap(grey, self._straightening[1], None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
            view = HeadView(ideal, view.heading, view.mount)
        return grey, view

    def _window(self, fresh: bool) -> Window:
        middle = self._kept[len(self._kept) // 2]
        to_first = [np.eye(3)]
        for kept in list(self._kept)[1:]:
            to_first.append(to_first[-1] @ kept.to_previous)
        # What a frame did not cover keeps the middle frame's pixels, and so shows no motion.
        greys = np.array([middle.grey] * len(to_first))
        size, flags = size_of(middle.grey), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        from_middle = np.linalg.pinv(to_first) @ to_first[len(to_first) // 2]
        for kept, warp, grey in zip(self._kept, from_middle, greys, strict=True):
            matched = cv2.convertScaleAbs(kept.grey, alpha=middle.gain / kept.gain)
            cv2.warpPerspective(matched, warp, size, grey, flags, cv2.BORDER_TRANSPARENT)
        centre = np.array(size) / 2
        slide = centre - cv2.perspectiveTransform(centre[None, None], middle.to_previous)[0, 0]
        return Window(middle.stamp, greys, slide, fresh)


def _straightening(lens: Lens, ideal: Lens, shrink: float, size: list[int]) -> np.ndarray:
    """For each pixel of the small ideal picture, its place in the small real one."""
    step = 8  # [px] between those that the lens works out; the rest are interpolated
    pixels = np.dstack(np.meshgrid(*(step * (np.arange(side // step + 3) - 0.5) for side in size)))
    coarse = (lens.pixels(ideal.points(shrink * pixels)) / shrink - 0.5).astype(np.float32)
    return cv2.resize(coarse, None, fx=step, fy=step)[step:, step:][: size[1], : size[0]].copy()


def _brightening(now: np.ndarray, then: np.ndarray, to_then: Floats) -> float:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    laid = cv2.warpPerspective(then, to_then, size_of(now), now.copy(), flags, cv2.BORDER_TRANSPARENT)
    return (cv2.mean(now)[0] + 1) / (cv2.mean(laid)[0] + 1)
