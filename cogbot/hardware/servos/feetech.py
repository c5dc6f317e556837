"""Feetech STS servos."""

from collections.abc import Sequence

from scservo_sdk import COMM_SUCCESS, GroupSyncRead, sms_sts

from cogbot.hardware.servos.line import BusError, Line, SdkPort
from cogbot.hardware.servos.smart import Register, SmartBus, Table, alarm_causes
from cogbot.settings.hardware import ServoSettings

_SIGN_BIT = 15
_ALARMS = {0: "input voltage", 1: "encoder", 2: "overheating", 3: "overcurrent", 5: "overload"}  # by bit


class Feetech(SmartBus):
    table = Table(
        model=Register(3, 2),
        mode=Register(33, 1),
        lowest=Register(9, 2),
        highest=Register(11, 2),
        torque=Register(40, 1),
        goal=Register(42, 2),
        position=Register(56, 2),
        position_mode=0,
        models={777: "STS3215", 2057: "STS3235", 2825: "STS3250", 11272: "SM8512BL"},
    )

    def __init__(self, line: Line, settings: ServoSettings) -> None:
        super().__init__(line, settings)
        self.read_lag = 10 * (16 + 4 * len(self.ids)) / settings.baud_rate
        self._packets = sms_sts(SdkPort(line))
        self._reader = GroupSyncRead(self._packets, *self.table.position)
        for servo in self.ids:
            self._reader.addParam(servo)

    def get(self, servo: int, register: Register) -> int | None:
        data, result, _ = self._packets.readTxRx(servo, *register)
        return (
            int.from_bytes(data, "little") if result == COMM_SUCCESS and len(data) == register.size else None
        )

    def put(self, servo: int, register: Register, value: int) -> bool:
        data = list(value.to_bytes(register.size, "little"))
        return self._packets.writeTxRx(servo, *register, data) == (COMM_SUCCESS, 0)

    def positions(self) -> list[int] | None:
        # The result speaks only for the last servo, and old data stays available after a timeout.
        if self._reader.txRxPacket() != COMM_SUCCESS or not self._reader.last_result:
            return None
        for servo in self.ids:
            if bits := self._reader.isAvailable(servo, *self.table.position)[1]:
                causes = alarm_causes(bits, _ALARMS)
                raise BusError(f"{self.name(servo)} reports an error: {causes}; remove the cause")
        words = (self._reader.getData(servo, *self.table.position) for servo in self.ids)
        return [self._packets.scs_tohost(word, _SIGN_BIT) for word in words]

    def send_goals(self, goals: Sequence[int]) -> None:
        pairs = zip(self.ids, goals, strict=True)
        data = [byte for servo, goal in pairs for byte in (servo, *goal.to_bytes(2, "little"))]
        self._packets.syncWriteTxOnly(*self.table.goal, data, len(data))
