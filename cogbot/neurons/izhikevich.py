"""Izhikevich's spiking cell: dv/dt = 0.04 v^2 + 5 v + 140 - u + I, and du/dt = a (b v - u)."""

from typing import NamedTuple

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

PEAK = 30.0  # [mV]
STEP = 0.1  # [ms]
# In single precision, so that a loop over float32 cells is not widened and stays vectorised.
_SQUARE, _LINEAR, _CONSTANT, _PEAK = np.array([0.04, 5, 140, PEAK], np.float32)


class Cell(NamedTuple):
    recovery_rate: float  # a [1/ms]
    recovery_coupling: float  # b
    reset: float  # c [mV]
    recovery_jump: float  # d


CELLS = {
    "regular": Cell(0.02, 0.2, -65.0, 8.0),
    "fast": Cell(0.1, 0.2, -65.0, 2.0),
    "bursting": Cell(0.02, 0.2, -55.0, 4.0),
    "chattering": Cell(0.02, 0.2, -50.0, 2.0),
}


@compiled()
def advance(
    cell: Cell, voltage: float, recovery: float, current: float, step: float
) -> tuple[float, float, bool]:
    """The voltage and recovery after `step` [ms], and whether the cell spiked."""
    voltage += step * ((_SQUARE * voltage + _LINEAR) * voltage + _CONSTANT - recovery + current)
    if voltage >= _PEAK:
        return cell.reset, recovery + cell.recovery_jump, True
    return (
        voltage,
        recovery + step * cell.recovery_rate * (cell.recovery_coupling * voltage - recovery),
        False,
    )


@compiled()
def inject(cell: Cell, current: float, duration: float) -> Floats:
    """The voltage at each step of a steady current, from -65 mV. A spike shows as exactly PEAK."""
    voltage, recovery = -65.0, -65.0 * cell.recovery_coupling
    trace = np.empty(round(duration / STEP))
    for step in range(len(trace)):
        voltage, recovery, spiked = advance(cell, voltage, recovery, current, STEP)
        trace[step] = PEAK if spiked else voltage
    return trace
