"""Hobby servos on a Pololu Maestro, by its compact protocol."""

import math
import struct
from collections.abc import Sequence

from cogbot.hardware.servos.bus import Bus
from cogbot.hardware.servos.line import BusError, Line
from cogbot.settings.hardware import ServoSettings

_SET_TARGET, _GET_POSITION = 0x84, 0x90
_UNITS = 4  # of a target, in a microsecond
_SERVO_PULSES = (256 * _UNITS, 4080 * _UNITS)  # a channel that reads below this is an input


class Maestro(Bus):
    """What it reads is the pulse that it sends. That shows that the board is there, and not the shaft."""

    has_encoders = False
    period = 0.004  # it takes the newest target for each pulse, by a clock of its own, so keep them fresh

    def __init__(self, line: Line, settings: ServoSettings) -> None:
        super().__init__(line, settings)
        self._channels: list[int] = settings.each("channel")
        self._centres = [_UNITS * (low + high) / 2 for low, high in settings.each("pulses")]
        self._scale = _UNITS * settings.pulse_per_radian

    def inspect(self) -> list[str]:
        port = self.settings.port
        if self.read() is None and self.read() is None:
            raise BusError(
                f"no Maestro answers on {port} with servo channels {self._channels}; use its command port, "
                "the first of its two, and set its serial mode to USB Dual Port, without CRC"
            )
        pairs = zip(self.settings.axes, self._channels, strict=True)
        return [f"{axis} is channel {channel} of the Maestro on {port}" for axis, channel in pairs]

    def read(self) -> list[float] | None:
        self.line.reset_input_buffer()
        self.line.write(bytes(byte for channel in self._channels for byte in (_GET_POSITION, channel)))
        reply = self.line.read(2 * len(self._channels))
        if len(reply) < 2 * len(self._channels):
            return None
        pulses = struct.unpack(f"<{len(self._channels)}H", reply)
        if not all(_SERVO_PULSES[0] <= pulse <= _SERVO_PULSES[1] for pulse in pulses if pulse):
            return None
        pairs = zip(pulses, self._centres, strict=True)
        return [(pulse - centre) / self._scale if pulse else math.nan for pulse, centre in pairs]

    def write(self, angles: Sequence[float]) -> None:
        commands = bytearray()
        for channel, centre, angle in zip(self._channels, self._centres, angles, strict=True):
            target = round(centre + angle * self._scale)
            commands += bytes((_SET_TARGET, channel, target & 0x7F, target >> 7))
        self.line.write(bytes(commands))

    def hold(self, angles: Sequence[float]) -> None:
        self.write(angles)
