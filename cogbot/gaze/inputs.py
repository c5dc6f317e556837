"""The time and the freshness of everything that `Gaze` is given."""

import math
import statistics
from collections import deque

from cogbot.errors import InputError, as_number
from cogbot.gaze.clocks import StampClock, Timeline
from cogbot.gaze.head import Body

_STALE = 0.4  # [s] of silence from a sensor
_STALE_FRAMES = 7  # or this many of a slow camera's intervals,
_LONGEST_SILENCE = 1.0  # [s], up to this
_BASE = 2  # after the two encoders


class Inputs:
    """Places each sample on the timeline. The camera, encoders and base may each have a clock."""

    def __init__(self, body: Body) -> None:
        self.timeline = Timeline()
        self.camera = StampClock()
        self.frame_interval = 1 / 30  # [s]
        self._frame_waits: deque[float] = deque(maxlen=61)
        self._arrival_known = True  # of the newest frame
        self.body = body
        self._clocks = [StampClock(prompt=True) for _ in range(3)]
        self._frame_heard = -math.inf
        self._ticked = False  # whether the time has been given since the last frame
        # What has no arrival time is taken to arrive with the next command.
        self._waiting: deque[tuple[int, float, float]] = deque(maxlen=4096)

    @property
    def dropped_readings(self) -> int:
        return sum(clock.dropped for clock in self._clocks)

    @property
    def frame_wait(self) -> float:
        """[s], the usual span from a frame's time to its arrival."""
        return statistics.median(self._frame_waits or [0.0])

    def stamp_offset(self, exposure_lead: float) -> float | None:
        """[s], a frame's stamp minus its exposure on the caller's clock; None if stamps are of no use."""
        if self.camera.by_arrival or self.camera.offset is None or self.timeline.shift is None:
            return None
        return exposure_lead + self.timeline.shift - self.camera.offset

    def tick(self, now: float) -> bool:
        """True if the caller's clock has rewound."""
        if not math.isfinite(now):
            raise InputError(f"the time is {now}; give it in seconds")
        before = self.timeline.shift
        if before is None:
            self.timeline.now = max(self.timeline.now, self.camera.time)
        rewound = self.timeline.advance(now)
        if rewound and before is not None and self.timeline.shift is not None:
            for clock in (self.camera, *self._clocks):
                clock.rewind(self.timeline.shift - before)
        while self._waiting:
            self._record(*self._waiting.popleft(), self.timeline.now)
        if not self._arrival_known:
            self._frame_arrived(self.timeline.now)
        self._ticked = True
        return rewound

    def frame(self, stamp: float, arrived: float | None) -> float | None:
        """The frame's time, or None to drop it."""
        placed = self._placed(arrived)
        estimate = self.timeline.now if placed is None and self._ticked else placed
        previous = self.camera.time
        time = self.camera.place(stamp, estimate, self.timeline.shift)
        self._ticked = False
        if time is not None:
            self._arrival_known, self._frame_heard = False, self.timeline.now
            if placed is not None:
                self._frame_arrived(placed)
            if time - previous < _LONGEST_SILENCE:
                self.frame_interval += 0.1 * (time - previous - self.frame_interval)
        return time

    def joints(self, stamp: float, angles: tuple[float, float], arrived: float | None) -> None:
        for index, angle in enumerate(angles):
            self._reading(index, stamp, angle, arrived)

    def base(self, stamp: float, yaw: float, arrived: float | None) -> None:
        self._reading(_BASE, stamp, yaw, arrived)

    @property
    def frames_began(self) -> bool:
        return self._frame_heard > -math.inf

    def frames_stale(self, patient: bool) -> bool:
        limit = min(_LONGEST_SILENCE, max(_STALE, _STALE_FRAMES * self.frame_interval))
        return self.timeline.now - self._frame_heard > (_LONGEST_SILENCE if patient else limit)

    def encoders_stale(self) -> bool:
        oldest = min(readings.end for readings in self.body.readings)
        return oldest < self.timeline.now - _STALE - self._clocks[0].wait

    def _frame_arrived(self, arrived: float) -> None:
        self._arrival_known, self._frame_heard = True, arrived
        self._frame_waits.append(arrived - self.camera.time)

    def _placed(self, arrived: float | None) -> float | None:
        if arrived is None or not math.isfinite(arrived := as_number("arrived", arrived)):
            return None
        placed = self.timeline.place(arrived)
        # Far from the last command, the clock has jumped, and the next command will show how.
        return placed if abs(placed - self.timeline.now) < _LONGEST_SILENCE else None

    def _reading(self, channel: int, stamp: float, angle: float, arrived: float | None) -> None:
        if not abs(angle) < 1e6:  # NaN stands for a joint that a message left out
            return
        placed = self._placed(arrived)
        if placed is None:
            self._waiting.append((channel, stamp, angle))
        else:
            self._record(channel, stamp, angle, placed)

    def _record(self, channel: int, stamp: float, angle: float, arrived: float) -> None:
        time = self._clocks[channel].place(stamp, arrived, self.timeline.shift)
        if time is None:
            return
        if channel == _BASE:
            self.body.record_yaw(time, angle)
        else:
            self.body.readings[channel].append(time, angle)
