"""Finds a thing by its motion alone, though it has the colour and texture of its background."""

import cv2
import numpy as np

from cogbot.vision.cortex import anatomy, v1
from cogbot.vision.cortex.blobs import CELL, SteadiedFinder, to_cells
from cogbot.vision.cortex.network import SIDES, Cortex, slide
from cogbot.vision.cortex.steady import Window
from cogbot.vision.patch import Singles

_FRAME_TIME = 30  # [ms] of the network's time
_MEMORY = 0.8  # share of MT's count that is kept from one frame to the next
_POOLING = 3.0  # [cells]
_AGREEMENT = 0.1  # of the spikes must be in one direction; a flash sends them in all
_THRESHOLD = 0.25  # [Hz], past that
_FLOOR, _ADAPT = 0.04, 60  # V1's input is divided by the first, plus the second times its median size
# What a component cell's spike adds to the motion rightwards, the motion down, and the total.
_VOTES = np.tile(np.vstack([anatomy.HEADINGS, np.ones(8)]).T / 8, (3, 1)).astype(np.float32)


class CortexFinder(SteadiedFinder):
    """Counts the spikes of MT's component cells, and sets each direction against its opposite.

    V1 is shown only what changes over its nine frames, as by the retina's transient cells. A still
    background then makes no spikes, and flicker and noise, which have no direction, cancel.
    """

    def __init__(self, seed: int = 0) -> None:
        super().__init__(v1.FRAMES)
        self._seed = seed
        self._cortex: Cortex | None = None
        self._motion = np.zeros((0, 0, 3), np.float32)  # [Hz], the recent _VOTES
        self._drift = np.zeros(2)  # [cells] by which the picture has slid, and the activity not yet

    def evidence(self, window: Window) -> Singles:
        greys = np.array([to_cells(grey.astype(np.float32)) for grey in window.greys]) / np.float32(255)
        size = greys.shape[2], greys.shape[1]
        if self._cortex is None or self._cortex.size != size:
            self._cortex = Cortex(size, ["component"], self._seed)
        if window.fresh:
            self._cortex.reset()
            self._motion = np.zeros((*greys.shape[1:], 3), np.float32)
        self._drift += window.slide / CELL
        right, down = self._drift.round().astype(int).tolist()
        self._drift -= right, down
        self._cortex.shift(right, down)
        slide(self._motion, right, down)

        changes = greys - greys.mean(axis=0)
        # The eye adapts to what changes everywhere: noise, and what is left of the head's turning.
        changes /= _FLOOR + _ADAPT * np.median(np.abs(changes[::2]))
        self._cortex.run({"v1_motion": v1.motion_rates(changes)}, _FRAME_TIME)
        rates = self._cortex.counts("component").astype(np.float32) * np.float32(1000 / _FRAME_TIME)
        self._motion += (1 - _MEMORY) * (rates @ _VOTES - self._motion)
        pooled = cv2.GaussianBlur(self._motion - np.median(self._motion, axis=(0, 1)), (0, 0), _POOLING)
        net = np.hypot(pooled[..., 0], pooled[..., 1]) - _AGREEMENT * np.maximum(0, pooled[..., 2])
        return np.asarray(net / _THRESHOLD, np.float32)


def warm_up() -> None:
    """Compiles every kernel, or loads it from the cache."""
    cortex = Cortex((SIDES[0],) * 2, ["component"])
    cortex.see(np.zeros((SIDES[0],) * 2, np.float32), 1)
    cortex.counts("component")
