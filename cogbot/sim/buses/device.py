"""What sits at the far end of a serial line."""

import math
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import replace

from cogbot.sim.robot import Robot
from cogbot.sim.servos import Servos

_TICK = math.tau / 4096  # [rad]
_CENTRE = 2048  # [ticks]


class Device(ABC):
    """Turns the joints of `robot`. Times are on the robot's clock, and never go back."""

    baud: int | None  # None over plain USB, where the host's setting means nothing
    reply_delay = 0.0  # [s] before each reply

    def __init__(self, robot: Robot) -> None:
        self.heard = bytearray()  # since the last whole packet
        self.goals: deque[tuple[float, float, float]] = deque(maxlen=10_000)  # time, pan, tilt
        self._robot = robot
        # A twin of the robot's servos, as these have to be read between its steps and from another thread.
        self._shafts = Servos(
            replace(robot.head.servos, encoder_step=0.0), robot.scene.first_heading(), robot.now
        )
        self._goal = list(self._shafts.reading)
        self._shafts.advance(robot.now + 1e-6)  # loads the kernel, which would make the first reply late

    @abstractmethod
    def hear(self, time: float, byte: int) -> list[bytes]:
        """The replies to a packet that ends with this byte."""

    @abstractmethod
    def restart(self, time: float) -> None:
        """The power has been off."""

    def run_until(self, time: float) -> None:  # noqa: B027 - most do nothing between packets
        """Whatever it does without being spoken to."""

    def angle(self, time: float, joint: int) -> float:
        self._shafts.advance(time)
        return self._shafts.reading[joint]

    def turn(self, time: float, joint: int, angle: float) -> None:
        if angle != self._goal[joint]:
            self._goal[joint] = angle
            self.goals.append((time, self._goal[0], self._goal[1]))
            self._shafts.advance(time)
            self._shafts.command(time, self._goal)
            self._robot.point(time, self._goal)


class Chain(Device):
    """Servos 1 and 2, each a table of registers. Tests change `tables` to plant a fault."""

    factory: dict[tuple[int, int], int]  # by address and size
    torque: int  # its address; what lies below is EEPROM
    goal: tuple[int, int]
    position: tuple[int, int]

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self.tables = {1: bytearray(256), 2: bytearray(256)}
        self.offsets = {1: 0, 2: 0}  # [ticks] added to a position, as by a horn that is fitted askew
        self.alarms = {1: 0, 2: 0}  # the bits of each one's hardware errors
        self.eeprom_writes = 0
        for servo in self.tables:
            for register, value in self.factory.items():
                self.set(servo, register, value)

    @abstractmethod
    def encode(self, position: int) -> int:
        """As an unsigned register."""

    def get(self, servo: int, register: tuple[int, int]) -> int:
        address, size = register
        return int.from_bytes(self.tables[servo][address : address + size], "little")

    def set(self, servo: int, register: tuple[int, int], value: int) -> None:
        address, size = register
        self.tables[servo][address : address + size] = value.to_bytes(size, "little")

    def restart(self, time: float) -> None:
        self.heard.clear()
        for servo, table in self.tables.items():
            table[self.torque :] = bytes(len(table) - self.torque)
            self.turn(time, servo - 1, self.angle(time, servo - 1))

    def read(self, time: float, servo: int, address: int, size: int) -> bytes:
        ticks = _CENTRE + self.offsets[servo] + round(self.angle(time, servo - 1) / _TICK)
        self.set(servo, self.position, self.encode(ticks))
        return bytes(self.tables[servo][address : address + size])

    def write(self, time: float, servo: int, address: int, data: bytes) -> None:
        self.eeprom_writes += address < self.torque
        self.tables[servo][address : address + len(data)] = data
        if self.tables[servo][self.torque] and not self.alarms[servo]:
            offset = self.offsets[servo] % 4096
            self.turn(time, servo - 1, (self.get(servo, self.goal) - _CENTRE - offset) * _TICK)
