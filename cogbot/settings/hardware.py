"""The parameters of the nodes that stand in for a head's own controller."""

import glob
import math
import secrets
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass

from cogbot.errors import InputError
from cogbot.settings.arguments import BUSES, SIMULATORS, Arguments
from cogbot.settings.declaration import Value, setting
from cogbot.settings.nodes import DriverSettings, HeadSettings, PursuitSettings, SimulatorSettings

# A bracket from a kit often binds well short of a servo's own travel.
BUS_LIMITS = {"pan_limits": (-0.7853, 0.7853), "tilt_limits": (-0.5235, 0.5235)}
_FACTORY_BAUD = {"dynamixel": 57_600, "feetech": 1_000_000, "maestro": 115_200}  # USB ignores the last


def bus_of(values: Mapping[str, Value]) -> str | None:
    """The kind of servo bus that a run drives, real or emulated."""
    kind = values.get("sim_bus") if values["robot"] == "sim" else values["robot"]
    return str(kind) if kind in BUSES else None


def robot_defaults(values: Mapping[str, Value]) -> dict[str, Value]:
    """The defaults that go with a run's kind of head. Refuses choices that do not go together."""
    bus, robot, headless = bus_of(values), values["robot"], values.get("head") == "none"
    if values.get("port") and robot not in BUSES:
        raise InputError(f"port:={values['port']} needs robot:={', '.join(BUSES[:-1])} or {BUSES[-1]}")
    if values.get("sim_bus", "none") != "none" and (robot != "sim" or values.get("use_sim_time")):
        raise InputError("sim_bus needs robot:=sim in real time, without use_sim_time")
    if bus and headless:
        raise InputError(f"head:=none has no servos for the {bus} driver; a stock base is robot:=external")
    if bus and robot == "sim":
        return {**BUS_LIMITS, "port": f"{tempfile.gettempdir()}/cogbot-{bus}-{secrets.token_hex(4)}"}
    if headless and robot in SIMULATORS:
        return {"max_turn_rate": 2.5}  # the simulator's scenes are made for a quick head
    return {**BUS_LIMITS} if bus else {}


@dataclass(frozen=True)
class ServoSettings(HeadSettings):
    node = "servos"

    robot: str = Arguments.like("robot", default="dynamixel")
    sim_bus: str = SimulatorSettings.like("sim_bus")
    port: str = Arguments.like("port")
    pan_limits: tuple[float, float] = PursuitSettings.like(
        "pan_limits", default=BUS_LIMITS["pan_limits"], meaning="On a servo bus, 45° each way."
    )
    tilt_limits: tuple[float, float] = PursuitSettings.like(
        "tilt_limits", default=BUS_LIMITS["tilt_limits"], meaning="On a servo bus, 30° each way."
    )
    head_speed: float = PursuitSettings.like("head_speed")
    baud: int = setting(
        0, "0 is the factory's: 57600 for Dynamixel, 1000000 for Feetech.", within=(0, 12_000_000)
    )
    pan_id: int = setting(1, "Of a Dynamixel or Feetech servo.", within=(0, 252))
    tilt_id: int = setting(2, "Of a Dynamixel or Feetech servo.", within=(0, 252))
    pan_centre: int = setting(2048, "That servo's position when the head faces ahead.", within=(0, 4095))
    tilt_centre: int = setting(2048, "That servo's position when the head is level.", within=(0, 4095))
    pan_channel: int = setting(0, "Of a Maestro.", within=(0, 23))
    tilt_channel: int = setting(1, "Of a Maestro.", within=(0, 23))
    pan_pulses: tuple[float, float] = setting(
        (1000.0, 2000.0), "A Maestro's shortest and longest. Midway is zero.", unit="µs", within=(400, 2600)
    )
    tilt_pulses: tuple[float, float] = setting(
        (1000.0, 2000.0), "A Maestro's shortest and longest. Midway is zero.", unit="µs", within=(400, 2600)
    )
    pulse_per_radian: float = setting(
        636.6, "Of a hobby servo; the default is 90° for 1000 µs.", unit="µs/rad", within=(100, 3000)
    )

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return bus_of(values) is not None

    def __post_init__(self) -> None:
        if bus_of(vars(self)) is None:
            raise InputError(f"the servos node drives robot:={', '.join(BUSES)}; got {self.robot}")
        if not self.port:
            # Never a guess: the first serial device is as often a lidar or the wheels' board.
            found = glob.glob("/dev/serial/by-id/*") or glob.glob("/dev/tty[UA][SC][BM]*")
            known = f"this computer has {', '.join(sorted(found))}" if found else "none is plugged in"
            raise InputError(f"robot:={self.robot} needs port:=DEVICE, its serial adapter; {known}")
        for kind in ("id", "channel"):
            if len(set(self.each(kind))) < len(self.axes):
                raise InputError(f"pan_{kind} and tilt_{kind} are both {self.each(kind)[0]}")
        for kind in ("limits", "pulses"):
            for axis, (low, high) in zip(self.axes, self.each(kind), strict=True):
                if low >= high:
                    raise InputError(f"{axis}_{kind} is the lowest, then the highest; got {low:g},{high:g}")
        if self.bus == "maestro":
            self._check_pulses()

    @property
    def bus(self) -> str:
        return self.sim_bus if self.robot == "sim" else self.robot

    @property
    def baud_rate(self) -> int:
        return self.baud or _FACTORY_BAUD[self.bus]

    def _check_pulses(self) -> None:
        for axis, pulses, (low, high) in zip(
            self.axes, self.each("pulses"), self.each("limits"), strict=True
        ):
            reach = (pulses[1] - pulses[0]) / 2 / self.pulse_per_radian
            if not -reach - 1e-3 <= low <= 0 <= high <= reach + 1e-3:
                raise InputError(
                    f"{axis}_limits must hold 0 and lie within the {math.floor(1e3 * reach) / 1e3} rad "
                    f"each way that {axis}_pulses reach; got {low:g},{high:g}"
                )


@dataclass(frozen=True)
class SwivelSettings(DriverSettings):
    node = "swivel"

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return values.get("head") == "none"
