"""The test's moves, in order."""

import math
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field

import numpy as np

from cogbot.gaze.acceptance import checks
from cogbot.gaze.acceptance.checks import AXES, SETTLING, Check
from cogbot.gaze.acceptance.landmark import Landmark
from cogbot.gaze.calibration import Calibration
from cogbot.gaze.clocks import StampClock
from cogbot.gaze.gaze import Gaze
from cogbot.gaze.limits import Limits
from cogbot.gaze.swivel import BaseGaze
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView

Moves = Generator[Floats | None, None, None]  # a goal for each call of `command`

_PATIENCE = 8.0  # [s] for the first frame, and for the head to listen
_LISTEN = 3.0  # [s]
_BLIND = 0.7  # [s] without a frame that ends the test
_FAULT_LASTS = 1.5  # [s] before a calibration counts as failed
_LONGEST_CALIBRATION = 30.0  # [s]
_STEP, _SWING, _LEAST_ROOM = map(math.radians, (5, 8, 4))
_DWELL = SETTLING + 0.35  # [s] after the loop's delay
_HOLD = 2.0  # [s]
_PERIOD = 2.4  # [s] of the virtual target's figure of eight
_PURSUIT = 4.5 * _PERIOD  # so that the stop comes at full speed
_SCORED = 2 * _PERIOD
_WATCHED = 1.0  # [s] after a stop should be over
_EASY_SPEED = 0.3  # [rad/s]
_NO_LANDMARK = "Face a lit, still and richly textured scene, 1 m away or more, and keep out of the view."


class _CannotGoOnError(Exception):
    """Its arguments are what was seen, and the fix."""


@dataclass
class Outcome:
    """Each trace has rows of time [s], the camera's pan and tilt, and the pan and tilt asked of it [rad]."""

    checks: list[Check] = field(default_factory=list)
    calibrations: list[Calibration] = field(default_factory=list)
    traces: dict[str, Floats] = field(default_factory=dict)
    stopped_at: float | None = None  # [s] into the pursuit's trace
    picture: Image | None = None  # a frame of the pursuit

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


class Acceptance:
    """Fed and asked just as a `Gaze` is, until it has an `outcome`. `new_gaze` makes one for this head."""

    def __init__(self, new_gaze: Callable[[], Gaze], limits: Limits, has_tilt: bool = True) -> None:
        self.enabled = True  # whether the head takes goals
        self.mode = "waiting for the camera and the head"  # the present stage
        self.outcome: Outcome | None = None
        self._new_gaze, self._limits, self._axes = new_gaze, limits, AXES[: 1 + has_tilt]
        self._found = Outcome()
        self._moves = self._script()
        self._gaze: Gaze | None = None
        self._turns_base = isinstance(new_gaze(), BaseGaze)
        self._lens: Lens | None = None
        self._landmark: Landmark | None = None
        self._image: Image | None = None
        self._clock = StampClock()
        self._now = self._elapsed = self._blind = 0.0  # the last two leave out this program's own stalls
        self._arrivals: list[float] = []
        self._readings = 0
        self._goal = np.zeros(2)
        self._rows: list[tuple[float, ...]] = []
        self._swings = np.zeros(2)  # of the virtual target
        self._pursued_from: float | None = None

    def camera(self, lens: Lens) -> None:
        self._lens = lens

    def joints(self, stamp: float, angles: Iterable[float], arrived: float | None = None) -> None:
        angles = tuple(angles)
        self._readings += math.isfinite(angles[0])
        if self._gaze is not None:
            self._gaze.joints(stamp, angles, arrived)

    def base(self, stamp: float, yaw: float, arrived: float | None = None) -> None:
        self._readings += self._turns_base
        if self._gaze is not None:
            self._gaze.base(stamp, yaw, arrived)

    def frame(self, stamp: float, image: Image, arrived: float) -> None:
        self._image, self._blind = image, 0.0
        self._arrivals.append(arrived)
        time = self._clock.place(stamp, arrived, None)
        if self._landmark is None:
            if self._gaze is not None:
                self._gaze.frame(stamp, image, arrived)
            return
        heading = self._landmark.heading(image)
        if heading is None or time is None:
            return
        target = np.zeros(2)
        if self._gaze is not None:
            first = self._pursued_from is None
            self._pursued_from = time if self._pursued_from is None else self._pursued_from
            target = self._swings * np.sin(
                math.tau / _PERIOD * (time - self._pursued_from) * np.array([1, 2])
            )
            drawn, box = self._landmark.with_target(image, target - heading)
            self._gaze.frame(stamp, drawn, arrived)
            if first:
                self._gaze.select(box)
            if self._gaze.enabled:
                self._found.picture = drawn
        self._rows.append((arrived, *heading, *target))

    def command(self, now: float) -> tuple[float, float] | None:
        step = min(max(now - self._now, 0.0), 0.05)
        self._now, self._elapsed, self._blind = now, self._elapsed + step, self._blind + step
        goal = next(self._moves, None)
        if goal is None:
            return None
        self._goal = goal
        return float(goal[0]), float(goal[1])

    def _script(self) -> Moves:
        try:
            yield from self._listen()
            first = yield from self._calibrate("the first calibration")
            home = self._goal
            yield from self._step_and_hold(first, home)
            second = yield from self._calibrate("the second calibration")
            self._found.checks += checks.calibrations(first, second)
            yield from self._pursue_and_stop(second, home)
            self.mode = "returning"
            yield from self._go(home, _EASY_SPEED, np.abs(home - self._goal).max() / _EASY_SPEED + _DWELL)
        except _CannotGoOnError as error:
            self._found.checks.append(Check(self.mode, error.args[0], "to finish", False, error.args[1]))
        self._gaze = self._landmark = None
        self.outcome = self._found

    def _ticks(self, seconds: float) -> Generator[float, None, None]:
        """The time since the last one. The head is never moved blind."""
        before, end = self._elapsed, self._elapsed + seconds
        while self._elapsed < end:
            if self._blind > _BLIND:
                raise _CannotGoOnError("the frames stopped", "Check the camera's cable and its driver.")
            if not self.enabled:
                raise _CannotGoOnError("the head dropped out", "Check the servos' supply, cables and driver.")
            step, before = self._elapsed - before, self._elapsed
            yield step

    def _go(self, goal: Floats, speed: float, seconds: float) -> Moves:
        for step in self._ticks(seconds):
            yield self._goal + np.clip(goal - self._goal, -speed * step, speed * step)

    def _listen(self) -> Moves:
        while not (self._arrivals and self.enabled):
            if self._elapsed > _PATIENCE:
                missing = "no head takes goals" if self._arrivals else "no frames came"
                raise _CannotGoOnError(missing, "Run `cogbot doctor` with the same arguments.")
            yield None
        self.mode, self._arrivals, self._readings, began = "the rates", [], 0, self._now
        for _ in self._ticks(_LISTEN):
            yield None
        self._found.checks += checks.rates(self._arrivals, self._readings, self._now - began)

    def _calibrate(self, stage: str) -> Generator[Floats | None, None, Calibration]:
        gaze = self._new_gaze()
        self.mode, self._gaze, self._landmark, faulty = stage, gaze, None, 0.0
        if self._lens is not None:
            gaze.camera(self._lens)
        for step in self._ticks(_LONGEST_CALIBRATION):
            goal = gaze.command(self._now)
            yield None if goal is None else np.array(goal)
            if gaze.calibration is not None:
                self._found.calibrations.append(gaze.calibration)
                return gaze.calibration
            faulty = faulty + step if gaze.fault else 0.0
            if faulty > _FAULT_LASTS:
                break
        cause = gaze.fault or "the wiggle was cut short again and again; lighten the computer's load"
        raise _CannotGoOnError("failed", f"{cause[0].upper()}{cause[1:]}.")

    def _take_bearings(self, calibration: Calibration, home: Floats, most: float) -> tuple[Floats, Floats]:
        """Picks a landmark. Returns how far each joint may move, and the map from joints to heading."""
        assert self._image is not None
        fits = self._lens is not None and self._lens.size == calibration.image_size
        lens = self._lens if self._lens is not None and fits else calibration.lens()
        mounting = calibration.mounting(lens)
        room = np.abs(np.array([self._limits.pan, self._limits.tilt]) - home[:, None]).min(axis=1)
        if room[: len(self._axes)].min() < _LEAST_ROOM:
            raise _CannotGoOnError("no room to move", "Start with the head nearer the middle of its limits.")
        self._landmark = Landmark(self._image, HeadView(lens, (0.0, 0.0), mounting.image_to_upright))
        self._rows, self._arrivals = [], []
        reach = np.minimum(0.7 * room, min(most, 0.2 * min(lens.size) / lens.focal_length))
        return reach * [1, len(self._axes) > 1], mounting.joints_to_heading

    def _trace(self, name: str, began: float) -> Floats:
        times = [began, *(row[0] for row in self._rows), self._now]
        if len(self._rows) < 0.7 * len(self._arrivals) or np.diff(times).max() > _BLIND:
            raise _CannotGoOnError("the scenery was lost", _NO_LANDMARK)
        self._found.traces[name] = np.array(self._rows) - (began, 0, 0, 0, 0)
        return self._found.traces[name]

    def _step_and_hold(self, calibration: Calibration, home: Floats) -> Moves:
        self.mode, self._gaze, delay = "steps and holding", None, calibration.total_delay
        yield from self._go(home, _EASY_SPEED, delay)
        reach, to_heading = self._take_bearings(calibration, home, _STEP)
        offsets, starts = np.outer((0, 1, 0, -1, 0), reach), []
        for offset, dwell in zip(offsets, (_BLIND, *[_DWELL] * 4), strict=True):
            starts.append(self._now)
            yield from self._go(home + offset, self._limits.speed, delay + dwell)
        starts.append(self._now)
        yield from self._go(home, _EASY_SPEED, _HOLD)

        trace, goals = self._trace("steps", starts[0]), offsets @ to_heading.T
        shown = np.array(starts) - starts[0] + delay  # when a frame first shows each goal at work
        shown[0] = 0.0
        trace[:, 3:] = goals[np.searchsorted(shown[1:-1], trace[:, 0])]
        for index, axis in enumerate(self._axes):
            self._found.checks += checks.steps(axis, trace[:, 0], trace[:, 1 + index], goals[:, index], shown)
        self._found.checks.append(checks.holding(trace[trace[:, 0] > shown[-1], 1:3]))

    def _pursue_and_stop(self, calibration: Calibration, home: Floats) -> Moves:
        gaze, self.mode, began = self._gaze, "the pursuit", self._now
        assert gaze is not None
        reach, to_heading = self._take_bearings(calibration, home, _SWING)
        self._swings = np.abs(to_heading @ reach) * (1.0, 0.5)
        for _ in self._ticks(_PURSUIT):
            goal = gaze.command(self._now)
            yield None if goal is None else np.array(goal)
        self.mode, gaze.enabled, stopped = "the stop", False, self._now - began
        for _ in self._ticks(calibration.total_delay + SETTLING + _WATCHED):
            goal = gaze.command(self._now)
            yield None if goal is None else np.array(goal)

        self._found.stopped_at, trace = stopped, self._trace("pursuit", began)
        scored = trace[(trace[:, 0] > stopped - _SCORED) & (trace[:, 0] <= stopped)]
        self._found.checks.append(checks.pursuit(scored[:, 3:], scored[:, 1:3]))
        self._found.checks.append(checks.stopping(trace[trace[:, 0] > self._now - began - _WATCHED, 1:3]))
        self._gaze = self._landmark = None
