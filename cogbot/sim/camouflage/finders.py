"""The plain ways to find a moving thing, which the cortex is measured against.

Differencing and flow share the cortex's steadied frames and its choice of blob. Like its threshold, theirs
rise with the picture's noise, and are about 1.5 times the most that they gave on still films of other seeds.
"""

from collections.abc import Callable

import cv2
import numpy as np

from cogbot.geometry.arrays import Image
from cogbot.geometry.view import View
from cogbot.vision.cortex.blobs import Find, SteadiedFinder, to_cells
from cogbot.vision.cortex.finder import CortexFinder
from cogbot.vision.cortex.steady import Window
from cogbot.vision.motion import MotionFinder
from cogbot.vision.patch import Singles


class Differencing(SteadiedFinder):
    """Three-frame differencing, four frames apart."""

    def __init__(self) -> None:
        super().__init__(frames=9)

    def evidence(self, window: Window) -> Singles:
        before, middle, after = (_blurred(grey.astype(np.float32)) for grey in window.greys[::4])
        change = _blurred(to_cells(np.minimum(np.abs(middle - before), np.abs(middle - after))))
        return change / (4.5 * (0.1 + np.median(change)))


class Flow(SteadiedFinder):
    """OpenCV's DIS optical flow at its most accurate preset, over two frames, less its median."""

    def __init__(self) -> None:
        super().__init__(frames=5)
        self._dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)

    def evidence(self, window: Window) -> Singles:
        flow = to_cells(self._dis.calc(window.greys[2], window.greys[4], None))  # type: ignore[call-overload]
        speed = np.linalg.norm(_blurred(flow) - np.median(flow, axis=(0, 1)), axis=2)
        return speed / (4.3 * (0.1 + np.median(speed)))


def _blurred(values: Singles) -> Singles:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), 1.5), np.float32)


class InsideGaze:
    """`MotionFinder`, whose boxes belong to the newest frame."""

    def __init__(self) -> None:
        self._finder = MotionFinder()

    def update(self, stamp: float, image: Image, view: View | None = None) -> Find | None:
        box = self._finder.update(stamp, image, view)
        return None if box is None else Find(stamp, box)


Finder = SteadiedFinder | InsideGaze
FINDERS: dict[str, Callable[[], Finder]] = {
    "cortex": CortexFinder,
    "frame differencing": Differencing,
    "DIS optical flow": Flow,
    "MotionFinder": InsideGaze,
}
