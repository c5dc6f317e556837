"""The small moves by which the head is measured, and the record of what they did to the image."""

import math

import numpy as np

from cogbot.gaze.calibration import Calibration
from cogbot.gaze.inputs import Inputs
from cogbot.gaze.measurement import LONGEST_DELAY, Measurement, Recording, confirm, measure
from cogbot.gaze.scenery import Scenery, is_textured
from cogbot.geometry.arrays import Floats, Image

AMPLITUDE = math.radians(2)  # leaves a ringing servo room to overshoot within 5 degrees
_MOVE = 0.12  # [s] from one level to the next
# For each joint, (start [s], level). Sizes differ, to tell slack from gain; times differ, so that no
# other delay fits and slow cameras catch every phase of a move. Both joints are home from 1.4 to 1.9 s.
_MOVES = np.array(
    [
        [
            (0.0, 0.7),
            (0.31, -1),
            (0.74, 1),
            (1.17, 0),
            (1.9, -1),
            (2.23, 0.1),
            (2.56, 1),
            (2.98, -0.9),
            (3.45, 0),
        ],
        [
            (0.0, -0.7),
            (0.48, 1),
            (0.92, -0.8),
            (1.28, 0),
            (2.04, 1),
            (2.41, -1),
            (2.77, -0.1),
            (3.13, 1),
            (3.52, 0),
        ],
    ]
)
_STEPS = np.diff(_MOVES[..., 1], prepend=0.0)
_SLACK_TAKEN_UP = 0.3  # [s]
_CHECK = 1.9  # [s]; a saved calibration that holds ends the wiggle here
_END = 3.52 + _MOVE + LONGEST_DELAY


class Wiggle:
    """One attempt to measure the head about `home`, which is where it ends."""

    def __init__(self, image_size: tuple[int, int], saved: Calibration | None) -> None:
        self.textured = False  # whether the newest frame can show the head's motion
        self.start: float | None = None
        self._image_size = image_size
        self._saved = saved
        self._scenery = Scenery(image_size, width=320, columns=14)
        self._times: list[float] = []
        self._flows: list[Floats] = []

    def frame(self, time: float, image: Image) -> None:
        if self._times and time - self._times[-1] < 0.012:
            return  # a fast camera adds only cost
        flow = self._scenery.flow(image)
        self.textured = is_textured(flow)
        if self.start is None:
            self._times, self._flows = [], []
        self._times.append(time)
        self._flows.append(flow)

    def offset(self, now: float) -> Floats:
        """[rad], of the goal from home. The first call starts the wiggle."""
        if self.start is None:
            self.start = now
        progress = np.clip((now - self.start - _MOVES[..., 0]) / _MOVE, 0.0, 1.0)
        return AMPLITUDE * (_STEPS * (1 - np.cos(math.pi * progress)) / 2).sum(axis=1).round(12)

    def result(self, now: float, inputs: Inputs) -> Measurement | None:
        """None until there is one. Raises CalibrationError."""
        if self.start is None:
            return None
        if self._saved is not None and now >= self.start + _CHECK:
            saved, self._saved = self._saved, None
            return confirm(inputs.body, self._recording(self.start, inputs), saved)
        return measure(inputs.body, self._recording(self.start, inputs)) if now >= self.start + _END else None

    def _recording(self, start: float, inputs: Inputs) -> Recording:
        return Recording(
            image_size=self._image_size,
            places=self._scenery.pixels - np.array(self._image_size) / 2,
            frame_times=np.array(self._times),
            flows=np.array(self._flows)[1:],
            scale=self._scenery.scale,
            wait=inputs.frame_wait,
            start=start + _SLACK_TAKEN_UP,
            end=inputs.timeline.now,
        )
