"""Two XL430-W250 servos, by Dynamixel protocol 2."""

import struct

from cogbot.sim.buses.device import Chain

_HEADER = b"\xff\xff\xfd\x00"
_BROADCAST = 0xFE
_PING, _READ, _WRITE, _STATUS, _SYNC_READ, _SYNC_WRITE = 0x01, 0x02, 0x03, 0x55, 0x82, 0x83
_BAD_INSTRUCTION, _BAD_CRC, _OVER_LIMIT, _NO_ACCESS, _ALERT = 2, 3, 6, 7, 0x80
_HIGHEST, _LOWEST, _HARDWARE_ERROR = (48, 4), (52, 4), (70, 1)


def _crc_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ 0x8005 * (crc >> 15)) & 0xFFFF
    return crc


_CRC_TABLE = [_crc_of_byte(byte) for byte in range(256)]


def _crc(data: bytes) -> bytes:
    crc = 0
    for byte in data:
        crc = (crc << 8 ^ _CRC_TABLE[crc >> 8 ^ byte]) & 0xFFFF
    return struct.pack("<H", crc)


class DynamixelChain(Chain):
    baud = 57_600
    reply_delay = 500e-6
    factory = {(0, 2): 1060, (6, 1): 45, (11, 1): 3, _HIGHEST: 4095}  # noqa: RUF012 - never changed
    torque, goal, position = 64, (116, 4), (132, 4)

    def encode(self, position: int) -> int:
        return position % 2**32

    def hear(self, time: float, byte: int) -> list[bytes]:
        heard = self.heard
        heard.append(byte)
        while not _HEADER.startswith(heard[:4]):
            del heard[0]
        if len(heard) < 10 or len(heard) < 7 + heard[5] + 256 * heard[6]:
            return []
        packet, servo = bytes(heard), heard[4]
        heard.clear()
        if _crc(packet[:-2]) != packet[-2:]:
            return [self._status(servo, _BAD_CRC)] if servo in self.tables else []
        body = packet[7:-2].replace(b"\xff\xff\xfd\xfd", b"\xff\xff\xfd")
        if servo == _BROADCAST:
            return self._to_all(time, body[0], body[1:])
        return [self._to_one(time, servo, body[0], body[1:])] if servo in self.tables else []

    def _to_one(self, time: float, servo: int, instruction: int, data: bytes) -> bytes:
        if instruction == _PING:
            return self._status(servo, 0, self.read(time, servo, 0, 2) + self.read(time, servo, 6, 1))
        if instruction == _READ:
            self.set(servo, _HARDWARE_ERROR, self.alarms[servo])
            return self._status(servo, 0, self.read(time, servo, *struct.unpack("<HH", data)))
        if instruction == _WRITE:
            return self._status(servo, self._store(time, servo, data[0] + 256 * data[1], data[2:]))
        return self._status(servo, _BAD_INSTRUCTION)

    def _to_all(self, time: float, instruction: int, data: bytes) -> list[bytes]:
        replies = []
        if instruction == _SYNC_READ:
            for servo in data[4:]:
                if servo not in self.tables:
                    break  # each waits for the one before it
                replies.append(self._to_one(time, servo, _READ, data[:4]))
        elif instruction == _SYNC_WRITE:
            address, size = struct.unpack_from("<HH", data)
            for start in range(4, len(data), 1 + size):
                if data[start] in self.tables:
                    self._store(time, data[start], address, data[start + 1 : start + 1 + size])
        return replies

    def _store(self, time: float, servo: int, address: int, data: bytes) -> int:
        if address < self.torque and self.tables[servo][self.torque]:
            return _NO_ACCESS
        value = int.from_bytes(data, "little", signed=True)
        if address == self.goal[0] and not self.get(servo, _LOWEST) <= value <= self.get(servo, _HIGHEST):
            return _OVER_LIMIT
        self.write(time, servo, address, data)
        return 0

    def _status(self, servo: int, error: int, data: bytes = b"") -> bytes:
        body = bytes((_STATUS, error | _ALERT * bool(self.alarms[servo]))) + data
        body = body.replace(b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
        packet = _HEADER + struct.pack("<BH", servo, len(body) + 2) + body
        return packet + _crc(packet)
