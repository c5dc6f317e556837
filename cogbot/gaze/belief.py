"""Perception: where the target was in each frame, and where it will be."""

import math
from collections import deque
from collections.abc import Collection, Sequence

import numpy as np

from cogbot.forecast import Forecaster
from cogbot.gaze.frames import Frame
from cogbot.gaze.head import Head
from cogbot.gaze.search import COASTING, SEARCHING
from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box
from cogbot.geometry.view import FixedView, View
from cogbot.vision import Sighting, Tracker

_STILL_TIME = 0.4  # [s] within the sum of these two is a standstill:
_STILL_ANGLE, _STILL_PIXELS = math.radians(0.1), 0.4
_LEAST_COAST = 0.15  # [s]; a blurred frame or two is no reason to turn back
_HORIZONS = (0.0, 0.25, 0.5, 1.0, 2.0)  # [s]
_CATCH_UP = 30  # frames at most, when the target is given in an old one


class Belief:
    """About one target. The tracker works in the past of the frames; the forecaster spans the delay.

    Until the head is measured, the target is followed in the image alone.
    """

    def __init__(
        self,
        box: Box,
        frames: Sequence[Frame],
        size: tuple[int, int],
        head: Head | None,
        members: Collection[str],
    ) -> None:
        """`box` is in the first of `frames`, which run up to the newest."""
        self._size, self._head, self._members = size, head, members
        self._standing_at: Floats | None
        self._credible_for: float | None
        self._start_forecasting()
        self._centres: deque[tuple[float, tuple[float, float]]] = deque(maxlen=600)  # frame time, pixel
        self.seen_at = frames[0].time  # the exposure in which it was last seen
        first = frames[0]
        self._view = self._view_of(first)
        self._tracker = Tracker(first.picture, box, first.time, self._view)
        self._note(first, self._tracker.sighting)
        stride = -(-len(frames) // _CATCH_UP)
        for frame in reversed(frames[:0:-stride]):
            self.see(frame, self._view_of(frame))

    @property
    def sighting(self) -> Sighting:
        return self._tracker.sighting

    @property
    def unseen(self) -> float:
        """[s] of frames since the target was last in one."""
        return self._frame_exposure - self.seen_at

    @property
    def mode(self) -> str:
        if self.sighting.seen:
            return "tracking"
        if self.unseen <= COASTING:
            return "coasting"
        return "searching" if self.unseen <= SEARCHING else "idle"

    def forget_motion(self) -> None:
        self._centres.clear()
        self._start_forecasting()
        if self._head is not None:
            self._observe(min(self.seen_at, self._frame_exposure), self.sighting.bearing)

    def see(self, frame: Frame, view: View | None) -> None:
        self._view = view or FixedView(self._size)
        self._note(frame, self._tracker.update(frame.time, frame.picture, self._view))

    def correct(self, frame: Frame, box: Box) -> None:
        self._tracker.correct(frame.time, box, self._view_of(frame), frame.image)

    def hint(self, bearing: Floats) -> None:
        self._tracker.hint(bearing)

    def rebase(self, head: Head | None, newest: Frame) -> None:
        """Carries the target over to another calibration, and forecasts anew from where it was seen."""
        if self._head is not None and head is not None and head.exposure_lead != self._head.exposure_lead:
            while len(self._centres) > 1 and self._centres[0][0] < newest.time - _STILL_TIME:
                self._centres.popleft()  # these may be from before the delay changed
        self._head = head
        old_view, self._view = self._view, self._view_of(newest)
        self._tracker.rebase(old_view, self._view)
        self._start_forecasting()
        if head is not None:
            self._frame_exposure = newest.time - head.exposure_lead
            known_since = head.body.joints[0].sent.times[0] + head.exposure_lead
            recent = [
                (time, centre) for time, centre in self._centres if time > max(known_since, newest.time - 3)
            ]
            for time, centre in recent:
                self._observe(time - head.exposure_lead, head.view(time).bearing(centre))
            if not recent:
                self._observe(min(self.seen_at, self._frame_exposure), self.sighting.bearing)

    def path(self, times: Floats) -> Floats:
        """(times, 2) bearings in the world.

        An unseen target is expected to go on for a while, no more. Once the forecast could miss it by more
        than the view, the best guess is where it was last seen.
        """
        if self._standing_at is not None:
            return np.tile(self._standing_at, (len(times), 1))
        lead = max(0.0, min(times.tolist()) - self._frame_exposure)
        if self.unseen > _LEAST_COAST and self.unseen + lead > self._credible():
            return np.tile(self._bearings[-1][1:], (len(times), 1))
        return self._forecaster.path(np.minimum(times - self.seen_at, lead + COASTING))

    def _credible(self) -> float:
        """[s], as far ahead as the target would still be in view, were the head to follow the forecast."""
        if self._credible_for is None:
            assert self._head is not None
            half_view = math.atan(min(self._size) / 2 / self._head.lens.focal_length)
            sigmas = np.maximum.accumulate([self._forecaster.predict(each).sigma for each in _HORIZONS])
            self._credible_for = float(np.interp(half_view, sigmas, _HORIZONS))
        return self._credible_for

    def _view_of(self, frame: Frame) -> View:
        return FixedView(self._size) if self._head is None else self._head.view(frame.time)

    def _note(self, frame: Frame, sighting: Sighting) -> None:
        lead = 0.0 if self._head is None else self._head.exposure_lead
        self._frame_exposure = frame.time - lead
        if sighting.seen:
            self._centres.append((frame.time, sighting.box.centre))
            if self._head is not None:
                self._observe(self._frame_exposure, sighting.bearing)

    def _observe(self, exposure: float, bearing: Floats) -> None:
        if self._bearings and exposure <= self.seen_at:
            return  # the delay has just been found to be longer
        self._forecaster.observe(exposure, bearing)
        self.seen_at, self._credible_for = exposure, None
        self._bearings.append((exposure, *bearing))
        while len(self._bearings) > 4 and self._bearings[1][0] < exposure - _STILL_TIME:
            self._bearings.popleft()
        self._standing_at = self._standstill()

    def _standstill(self) -> Floats | None:
        """Where the target stands, if it does and no rhythm says that it is about to move.

        For a while after a sudden stop the forecaster stays jumpy, and would magnify the tracker's noise.
        """
        assert self._head is not None
        first, last = self._bearings[0], self._bearings[-1]
        band = _STILL_ANGLE + _STILL_PIXELS / self._head.lens.focal_length
        if last[0] - first[0] < _STILL_TIME or math.dist(first[1:], last[1:]) > band:
            return None
        bearings = np.array(self._bearings)[:, 1:]
        if np.ptp(bearings, axis=0).max() > band:
            return None
        rhythm = self._forecaster.shares(self._head.calibration.total_delay).get("periodic", 0.0)
        return bearings.mean(axis=0) if rhythm < 0.5 else None

    def _start_forecasting(self) -> None:
        self._forecaster = Forecaster(members=self._members)
        self._bearings: deque[tuple[float, ...]] = deque()  # exposure, pan, tilt
        self._standing_at = None
        self._credible_for = None
