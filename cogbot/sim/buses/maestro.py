"""A six-channel Maestro on USB, with hobby servos on its first two."""

import math
import struct

from cogbot.sim.buses.device import Device
from cogbot.sim.robot import Robot

_SET_TARGET, _GET_POSITION = 0x84, 0x90
_LENGTHS = {_SET_TARGET: 4, _GET_POSITION: 2}
_CHANNELS = 6
_PERIOD = 0.02  # [s] between pulses
_SHORTEST, _CENTRE, _LONGEST = 4 * 992, 4 * 1500, 4 * 2000  # [quarter-microseconds], as it leaves the factory
_TURN_PER_UNIT = math.radians(90) / 4000


class MaestroBoard(Device):
    baud = None
    reply_delay = 0.001  # a frame of USB

    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self.targets = [0] * _CHANNELS  # 0 is no pulse
        self._next_pulse = robot.now + 0.0037  # its own clock owes nothing to the host's

    def restart(self, time: float) -> None:
        self.run_until(time)
        self.heard.clear()
        self.targets = [0] * _CHANNELS

    def run_until(self, time: float) -> None:
        while self._next_pulse <= time:
            for joint, target in enumerate(self.targets[:2]):
                if target:
                    self.turn(self._next_pulse, joint, (target - _CENTRE) * _TURN_PER_UNIT)
            self._next_pulse += _PERIOD * 1.003

    def hear(self, time: float, byte: int) -> list[bytes]:
        if byte & 0x80:  # only a command has its top bit set
            self.heard.clear()
        self.heard.append(byte)
        if len(self.heard) != _LENGTHS.get(self.heard[0]):
            return []
        command, channel, *data = self.heard
        self.heard.clear()
        if channel >= _CHANNELS:
            return []
        if command == _GET_POSITION:
            return [struct.pack("<H", self.targets[channel])]
        self.run_until(time)
        target = data[0] + (data[1] << 7)
        self.targets[channel] = target and min(max(target, _SHORTEST), _LONGEST)
        return []
