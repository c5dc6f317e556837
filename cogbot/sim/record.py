"""What happened in a run: simulated or real, lockstep or live."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box

MOST_SHOTS = 1800  # a minute at 30 Hz, in about 50 MB
_SHOT_WIDTH = 640  # [px] at most
_SHOT_PARTICLES = 200


class Trace:
    """Pairs of numbers against time."""

    def __init__(self, times: ArrayLike = (), values: ArrayLike = ()) -> None:
        self._rows = array("d", np.column_stack([times, np.reshape(values, (-1, 2))]).ravel())

    def add(self, time: float, pair: Iterable[float]) -> None:
        first, second = pair
        self._rows.extend((time, first, second))

    def __len__(self) -> int:
        return len(self._rows) // 3

    @property
    def times(self) -> Floats:
        return np.array(self._rows[::3])

    @property
    def values(self) -> Floats:
        return np.array(self._rows).reshape(-1, 3)[:, 1:]

    def at(self, times: ArrayLike) -> Floats:
        """Interpolated, and held at each end."""
        return np.stack([np.interp(np.asarray(times), self.times, column) for column in self.values.T], -1)


class Shot(NamedTuple):
    """A frame, with what the follower made of it in the pixels of `jpeg`."""

    time: float
    jpeg: bytes
    mode: str
    box: Box | None  # the estimate, as late as the frame itself
    particles: Floats
    prediction: Floats | None  # where the head is being sent


@dataclass
class Record:
    """Times are on the run's clock [s]. Whatever a run cannot know stays empty."""

    start: float | None = None  # when the target was chosen
    gaze: Trace = field(default_factory=Trace)  # [rad], the optical axis: the truth, or else the encoders
    target: Trace = field(default_factory=Trace)  # [rad], its true bearing
    estimates: Trace = field(default_factory=Trace)  # [rad], its bearing as seen, at each exposure
    headings: Trace = field(default_factory=Trace)  # [rad], the follower's own pose at those exposures
    commands: Trace = field(default_factory=Trace)  # [rad], joint goals
    base: Trace = field(default_factory=Trace)  # [m], x and y
    quarry: Trace = field(default_factory=Trace)  # [m], the target's x and y
    meetings: Trace = field(default_factory=Trace)  # [m], where the robot meant to meet it
    modes: list[tuple[float, str]] = field(default_factory=list)  # each change
    shots: list[Shot] = field(default_factory=list)

    def note_mode(self, time: float, mode: str) -> None:
        if not self.modes or self.modes[-1][1] != mode:
            self.modes.append((time, str(getattr(mode, "value", mode))))

    def note_sighting(self, gaze: Any) -> None:
        """What a `Gaze` has just seen. It stands in for the truth on a real robot."""
        if gaze.view is not None and gaze.sighting is not None and gaze.sighting.confidence >= 0.5:
            self.estimates.add(gaze.exposure, gaze.sighting.bearing)
            self.headings.add(gaze.exposure, gaze.view.heading)

    def note_shot(self, time: float, image: Image, gaze: Any) -> None:
        """Keeps the frame that a `Gaze` has just taken for the video, up to MOST_SHOTS of them."""
        if len(self.shots) >= MOST_SHOTS:
            return
        scale = min(1.0, _SHOT_WIDTH / image.shape[1])
        small = image if scale == 1 else cv2.resize(image, None, fx=scale, fy=scale)
        jpeg = cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 88))[1].tobytes()
        box, particles, prediction = None, np.zeros((0, 2)), None
        if gaze.sighting is not None:
            box = Box(*(scale * value for value in gaze.sighting.box))
        if gaze.sighting is not None and gaze.view is not None:
            stride = -(-len(gaze.sighting.particles) // _SHOT_PARTICLES)
            particles = scale * gaze.view.pixel(gaze.sighting.particles[::stride])
        if gaze.prediction is not None and gaze.view is not None:
            prediction = scale * gaze.view.pixel(gaze.prediction)
        self.shots.append(
            Shot(time, jpeg, str(getattr(gaze.mode, "value", gaze.mode)), box, particles, prediction)
        )
