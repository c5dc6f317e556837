"""A fixed camera on a wheeled base, which turns in place of a pan joint."""

import math
from collections.abc import Iterable

import numpy as np

from cogbot.gaze.gaze import Gaze
from cogbot.gaze.limits import Limits
from cogbot.geometry.history import History

_ENDLESS = (-1e5, 1e5)  # [rad]
_FREQUENCY, _DAMPING = 12.0, 0.9  # [rad/s]; gentle enough for a small robot's wheels
_CORRECTION = 3.0  # [1/s], on the heading that the base has failed to keep
_LEASH = math.radians(15)  # the most that a blocked base may owe
_LAGS = np.arange(0.0, 0.45, 0.01)  # [s], from sending a turn rate to hearing of the turn
_SPAN = 0.15  # [s] over which turns are compared
_MEMORY = 0.05  # [rad^2 s] of turning, after which older evidence fades
_PAUSE = 0.2  # [s]
_RESET = 0.5  # [rad] between two readings, beyond what the base can turn
_AFTER_RESET = 0.5  # [s] of standing still


def base_limits(max_turn_rate: float) -> Limits:
    return Limits(pan=_ENDLESS, speed=max_turn_rate)


class BaseGaze(Gaze):
    """Its pan is the base's heading in the odometry frame. Give it `base_limits` and `has_tilt=False`."""

    _heading: float | None = None  # past a full turn
    _heard = -math.inf
    _still_until = -math.inf
    _had_target = False

    def joints(self, stamp: float, angles: Iterable[float], arrived: float | None = None) -> None:
        """There are none."""

    def base(self, stamp: float, yaw: float, arrived: float | None = None) -> None:
        if not math.isfinite(yaw):
            return
        turn = 0.0 if self._heading is None else math.remainder(yaw - self._heading, math.tau)
        if abs(turn) > _RESET + self._limits.speed * abs(stamp - self._heard):
            # The odometry was reset. To turn back by as much would be a lurch, away from the target.
            self._still_until = math.inf
            self.release()
        self._heading, self._heard = yaw if self._heading is None else self._heading + turn, stamp
        super().joints(stamp, (self._heading, 0.0), arrived)

    def look(self, bearing: Iterable[float]) -> None:
        super().look(np.add(list(bearing), (self._heading or 0.0, 0.0)))

    def command(self, now: float) -> tuple[float, float] | None:
        if self._had_target and self.mode == "idle" and self.sighting is not None:
            self.look((0.0, 0.0))  # a head would go back to where it began, which may be many turns ago
        self._had_target = self.mode == "searching"
        self._still_until = min(self._still_until, now + _AFTER_RESET)
        enabled = self.enabled
        # Without odometry the heading is unknown, and Gaze would take it for zero.
        self.enabled = enabled and self._heading is not None and now >= self._still_until
        try:
            return super().command(now)
        finally:
            self.enabled = enabled


class Swivel:
    """Makes a base behave as a position servo: headings to reach in, turn rates out.

    An ideal servo runs in software, and its speed is the turn rate. The base then follows it after a plain
    delay, which is just what `Gaze` can measure and predict across. Feedback on the heading itself would put
    that delay inside a loop, so it acts only on the difference from where the ideal servo was one lag ago.
    That lag, and the share of each turn that the base delivers, are fitted as it goes.
    """

    def __init__(self, max_turn_rate: float) -> None:
        self._most = max_turn_rate
        self._headings = History(1, 256)
        self._sent = History(2, 512)  # the ideal servo's angle, and the integral of the turn rate
        self._angle = self._speed = self._turned = self._rate = 0.0
        # For each lag: asked x asked, asked x done. The prior is a base that does as it is told.
        self._moments = np.full((2, len(_LAGS)), 1e-5)
        self._moments[1] *= 1 - 1e-3 * np.abs(_LAGS - 0.08)

    @property
    def lag(self) -> float:
        """[s]"""
        return float(_LAGS[self._best])

    @property
    def gain(self) -> float:
        asked, done = self._moments[:, self._best]
        return min(max(done / asked, 0.7), 1.4)

    def odometry(self, arrived: float, yaw: float) -> None:
        if self._headings and arrived < self._headings.times[-1] - _PAUSE:  # simulated time has rewound
            self._headings.clear()
            self._sent.clear()
        before, heading = (self._headings.times[-1], self._heading) if self._headings else (arrived, yaw)
        turn = math.remainder(yaw - heading, math.tau)
        if abs(turn) > _RESET + self._most * (arrived - before):
            self._headings.clear()
            self._sent.clear()
        self._headings.append(arrived, heading + turn)
        if self._sent and arrived - self._sent.times[-1] < _PAUSE and arrived - self._sent.times[0] > _SPAN:
            self._learn(arrived, min(arrived - before, _SPAN))

    def turn_rate(self, now: float, goal: float | None) -> float:
        """[rad/s] to send now. `goal` [rad] is a heading in the odometry frame; None stops the base."""
        if goal is None or not self._headings or not math.isfinite(goal):
            self._sent.clear()
            return 0.0
        step = now - self._sent.times[-1] if self._sent else math.inf
        if not 0 <= step < _PAUSE:
            self._sent.clear()
            self._angle, self._speed, self._rate, step = self._heading, 0.0, 0.0, 0.0
        self._turned += step * self._rate
        self._angle += step * self._speed
        self._sent.append(now, (self._angle, self._turned))
        # By the implicit Euler rule, which is stable however late the call.
        pull = step * _FREQUENCY**2 * math.remainder(goal - self._angle, math.tau)
        speed = (self._speed + pull) / (1 + step * _FREQUENCY * (2 * _DAMPING + step * _FREQUENCY))
        self._speed = min(max(speed, -self._most), self._most)

        due = np.interp(self._headings.times[-1] - self.lag, self._sent.times, self._sent.columns[0])
        owed = min(max(float(due) - self._heading, -_LEASH), _LEASH)
        self._rate = min(max((self._speed + _CORRECTION * owed) / self.gain, -self._most), self._most)
        return self._rate

    @property
    def _heading(self) -> float:
        return float(self._headings.columns[0, -1])

    @property
    def _best(self) -> int:
        asked, done = self._moments
        return int(np.argmax(done * np.abs(done) / asked))

    def _learn(self, now: float, interval: float) -> None:
        times, turned = self._sent.times, self._sent.columns[1]
        asked = np.interp(now - _LAGS, times, turned) - np.interp(now - _LAGS - _SPAN, times, turned)
        done = self._heading - np.interp(now - _SPAN, self._headings.times, self._headings.columns[0])
        self._moments *= math.exp(-interval * float(np.mean(asked**2)) / _MEMORY)
        self._moments += interval * asked * [asked, np.full_like(asked, done)]
