"""The serial port."""

import errno
import os
import termios
from typing import Protocol

import serial

from cogbot.errors import InputError

PORT_ERRORS = (OSError, termios.error)  # pyserial lets the second through when a device vanishes
_PATIENCE = 0.06  # [s] for a reply, which an FTDI adapter may hold for 16 ms
_MOST_NOISE = 128  # [bytes] that are searched for a reply


class BusError(InputError):
    """The servos cannot be used as they are. The message says what to do."""


class Line(Protocol):
    """The part of `serial.Serial` that the buses use."""

    def read(self, size: int, /) -> bytes: ...

    def write(self, data: bytes, /) -> int | None: ...

    def reset_input_buffer(self) -> None: ...

    def close(self) -> None: ...


def open_line(port: str, baud: int) -> Line:
    try:
        return serial.Serial(port, baud, timeout=_PATIENCE, write_timeout=4 * _PATIENCE, exclusive=True)
    except (*PORT_ERRORS, ValueError) as error:
        busy = "another program is using it"
        causes = {
            errno.ENOENT: "there is no such device; check the USB cable, and see /dev/serial/by-id",
            errno.EACCES: "permission denied; run `sudo usermod -aG dialout $USER`, and log in again",
            errno.EAGAIN: busy,
            errno.EBUSY: busy,
        }
        code = getattr(error, "errno", None)
        cause = causes.get(code, os.strerror(code)) if code else f"it is no serial port for {baud} baud"
        raise BusError(f"cannot open {port}: {cause}") from error


class SdkPort:
    """What both vendors' packet handlers call a port.

    Their own `PortHandler` polls for replies, which takes a whole core, times them by the wall clock, and
    lets a second program share the bus. This one sleeps on the line.
    """

    def __init__(self, line: Line) -> None:
        self.is_using = False
        self._line = line
        self._allowance = 0  # [bytes] that may still be read for this reply

    def clearPort(self) -> None:
        self._line.reset_input_buffer()

    def writePort(self, packet: list[int]) -> int | None:
        return self._line.write(bytes(packet))

    def setPacketTimeout(self, length: int) -> None:
        self._allowance = length + _MOST_NOISE

    def readPort(self, length: int) -> bytes:
        if length <= 0 or self._allowance <= 0:
            return b""
        data = self._line.read(length)
        self._allowance = self._allowance - length if len(data) == length else 0
        return data

    def isPacketTimeout(self) -> bool:
        return self._allowance <= 0
