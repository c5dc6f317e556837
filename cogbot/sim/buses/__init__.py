"""Servo buses as their manuals describe them, byte by byte, with the simulated head behind them.

They share no code with the drivers or the vendors' SDKs. Where a manual allows a hazard, such as a leap to a
stale goal when torque comes on, they have it.
"""

from cogbot.sim.buses.device import Device
from cogbot.sim.buses.dynamixel import DynamixelChain
from cogbot.sim.buses.feetech import FeetechChain
from cogbot.sim.buses.maestro import MaestroBoard

DEVICES: dict[str, type[Device]] = {
    "dynamixel": DynamixelChain,
    "feetech": FeetechChain,
    "maestro": MaestroBoard,
}
