"""A head on a servo bus, kept safe through its start, its faults and the loss of its port."""

import contextlib
import importlib
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cogbot.errors import InputError
from cogbot.geometry.history import History
from cogbot.hardware.servos.bus import Bus
from cogbot.hardware.servos.line import PORT_ERRORS, BusError, Line, open_line
from cogbot.settings.hardware import ServoSettings

_BEHIND = 0.01  # [s] by which the bus trails the goals, which is the usual time between two
_MOST_FAILURES = 4  # reads in a row
_RETRY = 0.25  # [s] between tries to open the port again
_NEARLY_INSIDE = math.radians(3)
_WARNING = 2.0  # [s] from saying that hobby servos will jump to their first pulse
_HOMING_SPEED = 0.6  # [rad/s]
_HOMING_SETTLES = 0.8  # [s]
_LONGEST_STRIDE = 0.05  # [s] of motion in one goal, however late the cycle
_SDKS = {"dynamixel": "dynamixel-sdk", "feetech": "ftservo-python-sdk", "maestro": "pyserial"}


class Reading(NamedTuple):
    stamp: float
    angles: list[float]  # [rad], pan first


def bus_class(kind: str) -> type[Bus]:
    try:
        return getattr(importlib.import_module(f"{__package__}.{kind}"), kind.title())
    except ImportError as error:
        clash = "; feetech-servo-sdk has the same module name, so remove that first" * (kind == "feetech")
        raise InputError(f"robot:={kind} needs `pip install {_SDKS[kind]}`{clash}") from error


def stray_joint(settings: ServoSettings, angles: Sequence[float]) -> str | None:
    """What to do about a joint that stands outside its limits, where its zero may be wrong."""
    for axis, angle, (low, high) in zip(settings.axes, angles, settings.each("limits"), strict=True):
        if not low - _NEARLY_INSIDE <= angle <= high + _NEARLY_INSIDE:
            return (
                f"the {axis} servo on {settings.port} stands outside {axis}_limits; turn the head towards "
                f"the middle by hand, with the power off if it resists, or set {axis}_centre"
            )
    return None


class ServoHead:
    """Call `cycle` every `period`, and `aim` while it is `ready`. Only `connect` raises a `BusError`.

    It never switches torque or pulses off, as that would drop the camera.
    """

    def __init__(
        self,
        settings: ServoSettings,
        warn: Callable[[str], object],
        opener: Callable[[str, int], Line] = open_line,
    ) -> None:
        self.fault: str | None = None
        self.failed_reads = 0
        self.joints = len(settings.axes)
        self._settings, self._warn, self._opener = settings, warn, opener
        self._bus_class = bus_class(settings.bus)
        self._bus: Bus | None = None
        self._holding = False
        self._failures = 0
        self._sent = [0.0] * self.joints
        self._goals = History(self.joints, 16)
        self._goals.append(0.0, self._sent)
        self._sent_at = self._retry_at = -math.inf
        self._first_pulse_at: float | None = None
        # Without encoders, pursuit takes the head to start at zero.
        self._homing_until = None if self._bus_class.has_encoders else math.inf

    @property
    def has_encoders(self) -> bool:
        return self._bus_class.has_encoders

    @property
    def period(self) -> float:
        return self._bus_class.period

    @property
    def ready(self) -> bool:
        return self._holding and self._homing_until is None

    def connect(self) -> list[str]:
        """Opens the port, and says what is on it. Nothing moves."""
        bus = self._bus_class(self._opener(self._settings.port, self._settings.baud_rate), self._settings)
        self._bus, self._failures = bus, 0
        try:
            return bus.inspect()
        except PORT_ERRORS as error:
            raise BusError(self._gone) from error

    def close(self) -> None:
        if self._bus is not None:
            with contextlib.suppress(*PORT_ERRORS):
                self._bus.line.close()
        self._bus, self._holding = None, False

    def aim(self, now: float, goal: Sequence[float]) -> None:
        if self.ready and all(map(math.isfinite, goal)):
            limits = self._settings.each("limits")
            if now - self._goals.times[-1] > 3 * _BEHIND:  # or the path would start before the pause
                self._goals.append(now - _BEHIND, self._goals.columns[:, -1])
            self._goals.append(now, np.clip(goal, *np.transpose(limits)))

    def cycle(self, now: float) -> Reading | None:
        """One write and one read. `now` is on a steady clock."""
        try:
            if self._bus is None and now >= self._retry_at:
                self.connect()
            elif self._bus is not None:
                return self._exchange(self._bus, now)
        except (BusError, *PORT_ERRORS) as error:
            self.fault = str(error) if isinstance(error, BusError) else self._gone
            self._retry_at = now + _RETRY
            self.close()
        return None

    @property
    def _gone(self) -> str:
        return f"{self._settings.port} has gone away; check the USB cable"

    def _exchange(self, bus: Bus, now: float) -> Reading | None:
        # A servo that missed a read may have restarted, and a goal would then make it leap.
        writes = self._holding and not self._failures
        if writes:
            bus.write(self._stride(now))
        angles = bus.read()
        if angles is None or (self._holding and any(map(math.isnan, angles))):
            self.failed_reads += 1
            self._failures += 1
            if self._failures >= _MOST_FAILURES:
                raise BusError(f"the servos on {self._settings.port} do not answer; check power and cables")
            return None
        if self._failures > 1:  # long enough for a servo to have lost its power, and so its torque
            self._holding = False
        self._failures = 0
        if not self._holding:
            self._take_hold(bus, now, angles)
        return Reading(now + bus.read_lag * writes, angles) if bus.has_encoders else None

    def _take_hold(self, bus: Bus, now: float, angles: list[float]) -> None:
        if bus.has_encoders:
            self.fault = stray_joint(self._settings, angles)
            if self.fault is not None:
                return
        elif not np.array_equal(angles, bus.read() or [], equal_nan=True):
            return  # a reply has no checksum, and the servo would leap to whatever noise made of it
        elif any(map(math.isnan, angles)):
            if self._first_pulse_at is None and self._sent_at == -math.inf:
                self._first_pulse_at = now + _WARNING
                self._warn(f"keep clear: in {_WARNING:g} s the servos will jump to their centres")
            if now < (self._first_pulse_at or now):
                return
            # At the start that is the centre. After a reset of the board, it is where the servo was left.
            angles = [last if math.isnan(one) else one for one, last in zip(angles, self._sent, strict=True)]
        bus.hold(angles)
        self._holding, self.fault, self._sent, self._sent_at = True, None, angles, now
        if self._homing_until is None:
            self._goals.clear()
            self._goals.append(now, angles)

    def _stride(self, now: float) -> list[float]:
        """The next goals to send, within reach of the last."""
        speed = self._settings.head_speed if self._homing_until is None else _HOMING_SPEED
        reach = speed * min(now - self._sent_at, _LONGEST_STRIDE)
        # The bus keeps its own time. Goals as they last came would reach the servos after a varying delay.
        goals = [float(np.interp(now - _BEHIND, self._goals.times, column)) for column in self._goals.columns]
        pairs = zip(goals, self._sent, strict=True)
        self._sent, self._sent_at = [min(max(goal, last - reach), last + reach) for goal, last in pairs], now
        if self._homing_until is not None and self._sent == goals:
            self._homing_until = min(self._homing_until, now + _HOMING_SETTLES)
            if now >= self._homing_until:
                self._homing_until = None
        return self._sent
