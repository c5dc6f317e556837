"""Servos with an ID, an encoder and a table of registers."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cogbot.hardware.servos.bus import Bus
from cogbot.hardware.servos.line import BusError, Line
from cogbot.settings.hardware import ServoSettings

TURN = 4096  # [ticks]
_TICK = math.tau / TURN  # [rad]
_CLEAR_OF_WRAP = 64  # [ticks]; an overshoot past 4095 or 0 would read as the other end of the turn


class Register(NamedTuple):
    address: int
    size: int  # [bytes]


class Table(NamedTuple):
    """A family's registers. Only `torque` and `goal` are written, and neither is in EEPROM."""

    model: Register
    mode: Register
    lowest: Register
    highest: Register
    torque: Register
    goal: Register
    position: Register
    position_mode: int
    models: Mapping[int, str]


def alarm_causes(bits: int, causes_by_bit: dict[int, str]) -> str:
    return ", ".join(cause for bit, cause in causes_by_bit.items() if bits >> bit & 1) or "hardware"


class SmartBus(Bus):
    has_encoders = True
    table: Table

    def __init__(self, line: Line, settings: ServoSettings) -> None:
        super().__init__(line, settings)
        self.ids: list[int] = settings.each("id")
        self.centres: list[int] = settings.each("centre")

    @abstractmethod
    def get(self, servo: int, register: Register) -> int | None:
        """None if no sound reply comes."""

    @abstractmethod
    def put(self, servo: int, register: Register, value: int) -> bool:
        """Whether the servo took it."""

    @abstractmethod
    def positions(self) -> list[int] | None:
        """One sync read [ticks]."""

    @abstractmethod
    def send_goals(self, goals: Sequence[int]) -> None:
        """One sync write [ticks]."""

    def inspect(self) -> list[str]:
        joints = zip(self.settings.axes, self.ids, self.centres, self.settings.each("limits"), strict=True)
        return [self._inspect(*joint) for joint in joints]

    def read(self) -> list[float] | None:
        ticks = self.positions()
        if ticks is None:
            return None
        return [(tick - centre) * _TICK for tick, centre in zip(ticks, self.centres, strict=True)]

    def write(self, angles: Sequence[float]) -> None:
        self.send_goals(self._ticks(angles))

    def hold(self, angles: Sequence[float]) -> None:
        # The goal comes first, or the servo would leap to whichever one it had.
        for servo, goal in zip(self.ids, self._ticks(angles), strict=True):
            if not (self.put(servo, self.table.goal, goal) and self.put(servo, self.table.torque, 1)):
                raise BusError(f"{self.name(servo)} does not take a goal and torque; switch it off and on")

    def name(self, servo: int) -> str:
        return f"servo {servo} on {self.settings.port}"

    def _ticks(self, angles: Sequence[float]) -> list[int]:
        return [centre + round(angle / _TICK) for angle, centre in zip(angles, self.centres, strict=True)]

    def _inspect(self, axis: str, servo: int, centre: int, limits: tuple[float, float]) -> str:
        table, name = self.table, self.name(servo)

        def ask(register: Register) -> int:
            for _ in range(5):
                if (value := self.get(servo, register)) is not None:
                    return value
            raise BusError(
                f"{name} does not answer at {self.settings.baud_rate} baud; check its power and cable, "
                f"baud and {axis}_id. New servos all have ID 1, so give each its own"
            )

        model = ask(table.model)
        if model not in table.models:
            raise BusError(
                f"{name} has model number {model}, whose registers cogbot does not know; "
                "docs/hardware.md lists the servos that it drives"
            )
        if (mode := ask(table.mode)) != table.position_mode:
            raise BusError(
                f"{name} is in operating mode {mode}; set mode {table.position_mode}, position control, "
                "with its maker's tool"
            )
        lowest = max(ask(table.lowest), _CLEAR_OF_WRAP)
        highest = min(ask(table.highest) or TURN, TURN - 1 - _CLEAR_OF_WRAP)  # 0 means no limit
        low, high = (centre + round(limit / _TICK) for limit in limits)
        if low < lowest or high > highest:
            raise BusError(
                f"{axis}_limits take {name} from {low} to {high}, and it is safe only from {lowest} to "
                f"{highest}; narrow them, or refit the horn so that {axis}_centre is near {TURN // 2}"
            )
        return f"{axis} is {name}, model {table.models[model]}"
