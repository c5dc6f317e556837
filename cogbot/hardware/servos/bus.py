"""What every kind of servo bus offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from cogbot.hardware.servos.line import Line
from cogbot.settings.hardware import ServoSettings


class Bus(ABC):
    """Angles [rad] come one a joint, pan first. Anything may raise `BusError` or one of `PORT_ERRORS`."""

    has_encoders: bool
    period = 0.01  # [s] between cycles, unless the line is slower
    read_lag = 0.0  # [s] from the start of `write` until the servos hear the `read` that follows it

    def __init__(self, line: Line, settings: ServoSettings) -> None:
        self.line, self.settings = line, settings

    @abstractmethod
    def inspect(self) -> list[str]:
        """Checks that each joint can be driven, and says what it is. It changes nothing."""

    @abstractmethod
    def read(self) -> list[float] | None:
        """None if the read failed. NaN stands for a hobby servo that gets no pulses."""

    @abstractmethod
    def write(self, angles: Sequence[float]) -> None: ...

    @abstractmethod
    def hold(self, angles: Sequence[float]) -> None:
        """Powers the servos, with `angles` as their goals."""
