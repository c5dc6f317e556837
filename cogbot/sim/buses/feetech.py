"""Two STS3215 servos, by Feetech's protocol."""

from cogbot.sim.buses.device import Chain

_HEADER = b"\xff\xff"
_BROADCAST = 0xFE
_PING, _READ, _WRITE, _SYNC_READ, _SYNC_WRITE = 0x01, 0x02, 0x03, 0x82, 0x83


def _checksum(data: bytes) -> int:
    return ~sum(data) & 0xFF


class FeetechChain(Chain):
    baud = 1_000_000
    reply_delay = 500e-6
    factory = {(3, 2): 777, (11, 2): 4095}  # noqa: RUF012 - never changed
    torque, goal, position = 40, (42, 2), (56, 2)

    def encode(self, position: int) -> int:
        return abs(position) | (position < 0) << 15

    def hear(self, time: float, byte: int) -> list[bytes]:
        heard = self.heard
        heard.append(byte)
        while not _HEADER.startswith(heard[:2]) or heard[2:3] == b"\xff":
            del heard[0]
        if len(heard) < 6 or len(heard) < 4 + heard[3]:
            return []
        packet = bytes(heard)
        heard.clear()
        servo, instruction, data = packet[2], packet[4], packet[5:-1]
        if _checksum(packet[2:-1]) != packet[-1]:
            return []
        if servo == _BROADCAST:
            return self._to_all(time, instruction, data)
        if servo not in self.tables or instruction not in (_PING, _READ, _WRITE):
            return []
        if instruction == _WRITE:
            self.write(time, servo, data[0], data[1:])
        return [self._status(servo, self.read(time, servo, *data) if instruction == _READ else b"")]

    def _to_all(self, time: float, instruction: int, data: bytes) -> list[bytes]:
        if instruction == _SYNC_READ:
            present = (servo for servo in data[2:] if servo in self.tables)
            return [self._status(servo, self.read(time, servo, data[0], data[1])) for servo in present]
        if instruction == _SYNC_WRITE:
            for start in range(2, len(data), 1 + data[1]):
                if data[start] in self.tables:
                    self.write(time, data[start], data[0], data[start + 1 : start + 1 + data[1]])
        return []

    def _status(self, servo: int, data: bytes) -> bytes:
        body = bytes((servo, len(data) + 2, self.alarms[servo])) + data
        return _HEADER + body + bytes((_checksum(body),))
