"""Dynamixel X servos, by protocol 2."""

from collections.abc import Sequence

from dynamixel_sdk import COMM_SUCCESS, GroupSyncRead, PacketHandler

from cogbot.hardware.servos.line import BusError, Line, SdkPort
from cogbot.hardware.servos.smart import TURN, Register, SmartBus, Table, alarm_causes
from cogbot.settings.hardware import ServoSettings

# Those whose registers, in the SDK's own tables, are as below. MX servos count with firmware 2.0.
_MODELS = {
    30: "MX-28", 311: "MX-64", 321: "MX-106", 1000: "XH430-W350", 1001: "XD430-T350",
    1010: "XH430-W210", 1011: "XD430-T210", 1020: "XM430-W350", 1030: "XM430-W210", 1040: "XH430-V350",
    1050: "XH430-V210", 1060: "XL430-W250", 1070: "XC430-W150", 1080: "XC430-W240", 1090: "2XL430-W250",
    1100: "XH540-W270", 1101: "XD540-T270", 1110: "XH540-W150", 1111: "XD540-T150", 1120: "XM540-W270",
    1130: "XM540-W150", 1140: "XH540-V270", 1150: "XH540-V150", 1160: "2XC430-W250", 1170: "XW540-T260",
    1180: "XW540-T140", 1190: "XL330-M077", 1200: "XL330-M288", 1210: "XC330-T181", 1220: "XC330-T288",
    1230: "XC330-M181", 1240: "XC330-M288", 1270: "XW430-T333", 1310: "XW540-H260",
}  # fmt: skip
_ALERT = 0x80  # in a reply's error byte; the rest is the number of an error in the request
_HARDWARE_ERROR = Register(70, 1)
_ALARMS = {0: "input voltage", 2: "overheating", 3: "encoder", 4: "electrical shock", 5: "overload"}  # by bit


class Dynamixel(SmartBus):
    table = Table(
        model=Register(0, 2),
        mode=Register(11, 1),
        lowest=Register(52, 4),
        highest=Register(48, 4),
        torque=Register(64, 1),
        goal=Register(116, 4),
        position=Register(132, 4),
        position_mode=3,
        models=_MODELS,
    )

    def __init__(self, line: Line, settings: ServoSettings) -> None:
        super().__init__(line, settings)
        self.read_lag = 10 * (28 + 6 * len(self.ids)) / settings.baud_rate
        self._port, self._packets = SdkPort(line), PacketHandler(2.0)
        self._reader = GroupSyncRead(self._port, self._packets, *self.table.position)
        for servo in self.ids:
            self._reader.addParam(servo)

    def get(self, servo: int, register: Register) -> int | None:
        data, result, error = self._packets.readTxRx(self._port, servo, *register)
        return _number(data, register, result, error)

    def put(self, servo: int, register: Register, value: int) -> bool:
        data = list(value.to_bytes(register.size, "little"))
        return self._packets.writeTxRx(self._port, servo, *register, data) == (COMM_SUCCESS, 0)

    def positions(self) -> list[int] | None:
        if self._reader.txPacket() != COMM_SUCCESS:
            return None
        # The group's own `rxPacket` would drop each servo's error byte.
        replies = [self._packets.readRx(self._port, servo, self.table.position.size) for servo in self.ids]
        ticks = []
        for servo, centre, (data, result, error) in zip(self.ids, self.centres, replies, strict=True):
            tick = _number(data, self.table.position, result, error)
            if tick is None:
                return None
            if error & _ALERT:
                raise BusError(self._alarm(servo))
            # With its torque off a servo counts whole turns, and drops them when the torque comes on.
            ticks.append(centre + (tick - centre + TURN // 2) % TURN - TURN // 2)
        return ticks

    def send_goals(self, goals: Sequence[int]) -> None:
        pairs = zip(self.ids, goals, strict=True)
        data = [byte for servo, goal in pairs for byte in (servo, *goal.to_bytes(4, "little"))]
        self._packets.syncWriteTxOnly(self._port, *self.table.goal, data, len(data))

    def _alarm(self, servo: int) -> str:
        bits = self.get(servo, _HARDWARE_ERROR) or 0
        causes = alarm_causes(bits, _ALARMS)
        return f"{self.name(servo)} reports an error: {causes}; remove the cause, and switch it off and on"


def _number(data: list[int], register: Register, result: int, error: int) -> int | None:
    if result != COMM_SUCCESS or error & ~_ALERT or len(data) != register.size:
        return None
    return int.from_bytes(data, "little", signed=register.size == 4)
