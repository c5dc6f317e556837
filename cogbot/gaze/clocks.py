"""Putting other machines' stamps on one timeline that never goes back."""

import math
import statistics
from collections import deque
from itertools import pairwise

_JUMP = 0.35  # [s]; a stamp this far from its usual place is on a new clock
_RESTART_GAP = 0.5  # [s] of silence, after which a driver may have come back with a new offset
_RESTART_JUMP = 0.025  # [s]; the same as _JUMP, just after such a silence
_LONGEST_UNCHECKED = 1.0  # [s] that a stamp may leap ahead with no arrival time to bear it out
_PROOF = 4  # odd stamps in a row that show a change of clock, and not a straggler
_DRIFT = 2e-4  # [s/s]
_SHARED_CLOCK = (-0.005, 0.03)  # [s] from stamp to arrival, when both are read from one clock


class Timeline:
    """The caller's clock, less its rewinds, counted from about the first reading."""

    def __init__(self) -> None:
        self.now = 0.0
        self.shift: float | None = None  # timeline minus the caller's clock

    def advance(self, reading: float) -> bool:
        """True if the caller's clock has rewound."""
        rewound = self.shift is not None and reading + self.shift < self.now - 0.05
        if self.shift is None or rewound:
            self.shift = self.now - reading
        self.now = max(self.now, reading + self.shift)
        return rewound

    def place(self, reading: float) -> float:
        if self.shift is None:
            self.advance(reading)
        return reading + (self.shift or 0.0)


class StampClock:
    """Turns one sensor's stamps into times on the timeline, up to a constant.

    Good stamps are kept, as they jitter less than arrivals do. When the sensor's clock jumps, it is tied
    to the arrivals again so that the constant stays what it was. When it stands still, arrivals stand in.
    """

    def __init__(self, prompt: bool = False) -> None:
        """A `prompt` sensor's samples arrive at once, at best; so its constant is known to be about zero."""
        self._prompt = prompt
        self.dropped = 0
        self.by_arrival = False
        self.offset: float | None = None  # [s], time minus stamp
        self.time = -math.inf  # of the newest sample
        self.wait = 0.0  # [s], the usual span from a sample's time to its arrival
        self._arrived = -math.inf
        self._waits: deque[float] = deque(maxlen=31)  # arrival minus time
        self._odd: deque[tuple[float, float]] = deque(maxlen=_PROOF)  # stamp, arrival
        self._after_silence = False

    def place(self, stamp: float, arrived: float | None, shift: float | None) -> float | None:
        """The sample's time, or None to drop it. `shift` is the timeline's; `arrived` is on it, if known."""
        if self.offset is None and math.isfinite(stamp):
            self.offset = (arrived or 0.0) - stamp
        time = stamp + (self.offset or 0.0)
        if arrived is not None:
            time = self._checked(stamp, time, arrived)
            if self._prompt and not self.by_arrival and math.isfinite(time):
                time = self._follow_quickest(stamp, arrived, shift)
        elif time > max(0.0, self.time) + _LONGEST_UNCHECKED:
            time = math.nan
        if not self.time < time < math.inf:
            self.dropped += 1
            return None
        if arrived is not None:
            self._waits.append(arrived - time)
            self.wait = statistics.median(self._waits)
        self.time = time
        return time

    def rewind(self, span: float) -> None:
        """The sensor's clock went back by `span` along with the caller's."""
        if self.offset is not None:
            self.offset += span
        self._odd.clear()

    def _follow_quickest(self, stamp: float, arrived: float, shift: float | None) -> float:
        """Ties the offset to the quickest arrival, and lets it rise as fast as two clocks can drift."""
        assert self.offset is not None
        drift = _DRIFT * min(1.0, max(0.0, stamp + self.offset - self.time))
        offset = min(self.offset + drift, arrived - stamp)
        if shift is not None and _SHARED_CLOCK[0] <= offset - shift <= _SHARED_CLOCK[1]:
            offset = shift
        self.time += min(0.0, offset - self.offset)
        self.offset = offset
        return stamp + offset

    def _checked(self, stamp: float, time: float, arrived: float) -> float:
        if self._waits and arrived - self._arrived > _RESTART_GAP:
            self._after_silence = True
        self._arrived = arrived
        wait = self.wait
        tolerance = _RESTART_JUMP if self._after_silence else _JUMP
        follows_on = not self._waits and time - self.time < _LONGEST_UNCHECKED  # samples that had no arrival
        in_place = abs(arrived - time - wait) < tolerance or follows_on
        if time > self.time and in_place and not self.by_arrival:
            self._odd.clear()
            self._after_silence = False
            return time
        self._odd.append((stamp, arrived))
        if len(self._odd) < _PROOF:
            return math.nan
        self.by_arrival = not all(0 < later[0] - earlier[0] < 1 for earlier, later in pairwise(self._odd))
        if self.by_arrival:
            return arrived - wait
        self.offset = statistics.median(arrival - stamped for stamped, arrival in self._odd) - wait
        self._odd.clear()
        self._after_silence = False
        return stamp + self.offset
