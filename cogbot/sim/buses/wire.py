"""The time that bytes take between a host and a device."""

import errno
import math
from collections import deque

from cogbot.sim.buses.device import Device

_BITS = 10  # in a byte, with its start and stop
_USB_BYTE = 1e-6  # [s]


class Wire:
    """Half duplex, behind an adapter that passes replies on every `latency` [s], as an FTDI chip does."""

    def __init__(self, device: Device, latency: float = 0.001) -> None:
        self.device = device
        self.powered = True  # the servos, which have a supply of their own
        self.replies: deque[tuple[float, bytes]] = deque()  # each with its arrival at the host
        self._latency = latency
        self._free_at = -math.inf

    def send(self, now: float, data: bytes, baud: int | None) -> None:
        """At another baud rate than the device's, it hears nothing that it understands."""
        device = self.device
        if not self.powered or device.baud not in (None, baud):
            return
        byte_time = _BITS / device.baud if device.baud else _USB_BYTE
        time = max(now, self._free_at)
        for byte in data:
            time += byte_time
            for reply in device.hear(time, byte):
                time += device.reply_delay + len(reply) * byte_time
                self.replies.append((math.ceil(time / self._latency) * self._latency, reply))
        self._free_at = time


class SteppedLine:
    """A serial port for a driver in lockstep. A read moves `now` on to when it would have returned."""

    def __init__(self, wire: Wire, patience: float = 0.06) -> None:
        self.wire, self.now, self.plugged = wire, -math.inf, True
        self._patience = patience
        self._baud = 0
        self._received = bytearray()

    def open(self, _port: str, baud: int) -> "SteppedLine":
        self._baud = baud
        self.reset_input_buffer()
        return self

    def close(self) -> None:
        self._baud = 0

    def write(self, data: bytes) -> int:
        self._check()
        self.wire.send(self.now, data, self._baud)
        return len(data)

    def read(self, size: int) -> bytes:
        self._check()
        deadline, replies = self.now + self._patience, self.wire.replies
        while len(self._received) < size and replies and replies[0][0] <= deadline:
            arrival, reply = replies.popleft()
            self.now = max(self.now, arrival)
            self._received += reply
        if len(self._received) < size:
            self.now = deadline
        data, self._received = bytes(self._received[:size]), self._received[size:]
        return data

    def reset_input_buffer(self) -> None:
        self._check()
        self._received.clear()
        while self.wire.replies and self.wire.replies[0][0] <= self.now:
            self.wire.replies.popleft()

    def _check(self) -> None:
        if not self.plugged:
            raise OSError(errno.EIO, "Input/output error")
