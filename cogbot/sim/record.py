"""What happened in a run: simulated or real, lockstep or live."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box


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
    """A frame, with what the follower made of it, in its pixels."""

    time: float
    image: Image
    mode: str
    box: Box | None  # the estimate, as late as the frame itself
    particles: Floats
    prediction: Floats | None  # where the head is being sent

    @classmethod
    def of(cls, time: float, image: Image, gaze: Any) -> "Shot":
        """Of a `Gaze` that has just taken `image`."""
        box, particles, prediction = None, np.zeros((0, 2)), None
        if gaze.sighting is not None:
            box = gaze.sighting.box
        if gaze.sighting is not None and gaze.view is not None:
            particles = gaze.view.pixel(gaze.sighting.particles)
        if gaze.prediction is not None and gaze.view is not None:
            prediction = gaze.view.pixel(gaze.prediction)
        return cls(time, image, gaze.mode, box, particles, prediction)


@dataclass
class Record:
    """Times are on the run's clock [s]. Whatever a run cannot know stays empty."""

    start: float | None = None  # when the target was chosen
    gaze: Trace = field(default_factory=Trace)  # [rad], the optical axis's true bearing
    target: Trace = field(default_factory=Trace)  # [rad], its true bearing
    estimates: Trace = field(default_factory=Trace)  # [rad], its bearing as seen, at each exposure
    headings: Trace = field(default_factory=Trace)  # [rad], the follower's own pose at those exposures
    commands: Trace = field(default_factory=Trace)  # [rad], joint goals
    base: Trace = field(default_factory=Trace)  # [m], x and y
    quarry: Trace = field(default_factory=Trace)  # [m], the target's x and y
    meetings: Trace = field(default_factory=Trace)  # [m], where the robot meant to meet it
    modes: list[tuple[float, str]] = field(default_factory=list)  # each change

    @property
    def has_truth(self) -> bool:
        """Whether the target's true bearing is known once it moves. A film may have a first box alone."""
        return self.start is not None and bool(np.any(self.target.times > self.start + 0.02))

    @property
    def pursuit(self) -> tuple[Trace, Trace]:
        """The gaze and the target: the true ones, or else as the robot saw them."""
        return (self.gaze, self.target) if self.has_truth else (self.headings, self.estimates)

    def note_mode(self, time: float, mode: str) -> None:
        if not self.modes or self.modes[-1][1] != mode:
            self.modes.append((time, mode))

    def note_sighting(self, gaze: Any) -> None:
        """What a `Gaze` has just seen. It stands in for the truth on a real robot."""
        if gaze.view is not None and gaze.sighting is not None and gaze.sighting.seen:
            self.estimates.add(gaze.exposure, gaze.sighting.bearing)
            self.headings.add(gaze.exposure, gaze.view.heading)
