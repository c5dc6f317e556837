"""The Hodgkin-Huxley squid axon.

dV/dt = I - 120 m^3 h (V - E_Na) - 36 n^4 (V - E_K) - 0.3 (V - E_leak), and each gate x follows
dx/dt = opening(V) (1 - x) - closing(V) x.
"""

import math
from typing import NamedTuple

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

STEP = 0.01  # [ms]
REST = -65.0  # [mV]


class Reversals(NamedTuple):
    """[mV]"""

    sodium: float = 50.0
    potassium: float = -77.0
    leak: float = -54.4


class Trace(NamedTuple):
    """One value a step."""

    voltage: Floats  # [mV]
    sodium: Floats  # [mS/cm^2]
    potassium: Floats  # [mS/cm^2]

    @property
    def spike_times(self) -> Floats:
        """[ms]"""
        return STEP * np.flatnonzero((self.voltage[:-1] < 0) & (self.voltage[1:] >= 0)).astype(float)


SQUID = Reversals()


def inject(current: float, duration: float, reversals: Reversals = SQUID) -> Trace:
    """A steady `current` [uA/cm^2] for `duration` [ms], from rest."""
    return Trace(*_integrate(REST, float(current), False, round(duration / STEP), reversals))


def clamp(voltage: float, duration: float) -> Trace:
    """The membrane stepped from rest to `voltage` [mV], and held for `duration` [ms]."""
    return Trace(*_integrate(float(voltage), 0.0, True, round(duration / STEP), SQUID))


@compiled()
def _ramp(excess: float) -> float:
    return 1.0 if excess == 0 else -excess / math.expm1(-excess)


@compiled()
def _gate_rates(voltage: float, gate: int) -> tuple[float, float]:
    """[1/ms], opening and closing, of m, h or n."""
    if gate == 0:
        return _ramp((voltage + 40) / 10), 4 * math.exp(-(voltage + 65) / 18)
    if gate == 1:
        return 0.07 * math.exp(-(voltage + 65) / 20), 1 / (1 + math.exp(-(voltage + 35) / 10))
    return 0.1 * _ramp((voltage + 55) / 10), 0.125 * math.exp(-(voltage + 65) / 80)


@compiled()
def _integrate(voltage: float, current: float, clamped: bool, steps: int, reversals: Reversals) -> Floats:
    gates, trace = np.empty(3), np.empty((3, steps))
    for gate in range(3):
        opening, closing = _gate_rates(REST, gate)
        gates[gate] = opening / (opening + closing)
    for step in range(steps):
        sodium, potassium = 120 * gates[0] ** 3 * gates[1], 36 * gates[2] ** 4
        trace[0, step], trace[1, step], trace[2, step] = voltage, sodium, potassium
        for gate in range(3):
            opening, closing = _gate_rates(voltage, gate)
            gates[gate] += STEP * (opening * (1 - gates[gate]) - closing * gates[gate])
        if not clamped:
            voltage += STEP * (
                current
                - sodium * (voltage - reversals.sodium)
                - potassium * (voltage - reversals.potassium)
                - 0.3 * (voltage - reversals.leak)
            )
    return trace
