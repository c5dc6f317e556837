"""The inner loops: Poisson sources, the delivery of spikes, and conductance-based Izhikevich cells.

Indices are unsigned where it matters, since a check for a negative index stops a loop being vectorised.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.neurons.izhikevich import Cell, advance
from cogbot.vision.patch import Singles

Integers = NDArray[np.int32]

DECAY_TIMES = (5.0, 150.0, 6.0, 150.0)  # [ms], of AMPA, NMDA, GABAa and GABAb
LOWEST_VOLTAGE = -90.0  # [mV]
BLOCK = 64  # a stencil's length is a multiple of this, so that adding one leaves no scalar remainder
BITS = 10  # a spike is its cell's row, column and channel, in this many bits each
_FIELD = 2**BITS - 1
_AMPA_KEPT, _NMDA_KEPT, _GABA_A_KEPT, _GABA_B_KEPT = (np.float32(math.exp(-1 / time)) for time in DECAY_TIMES)
_HALF_STEP, _LOWEST = np.array([0.5, LOWEST_VOLTAGE], np.float32)
_TRICKLE = np.float32(1e-12)  # keeps conductances above the denormal numbers, which are slow


class Spikes(NamedTuple):
    """An area's spikes, by millisecond and then by row."""

    cells: Integers
    starts: Integers  # where each millisecond's begin, and the last one's end


class Cells(NamedTuple):
    """An area's cells, in flat arrays."""

    kind: Cell
    slow: np.float32  # 1 if they have NMDA and GABAb, else 0
    state: tuple[Singles, ...]  # voltage, recovery, and the four conductances
    gains: Singles  # each cell's own, on excitation and on inhibition
    noise: Singles  # longer than the area; each millisecond reads it from another place
    drives: Singles  # scratch: (excitation or inhibition, row, columns x channels) in this millisecond
    codes: Integers  # each cell as a spike


class Projection(NamedTuple):
    """A link's mean, chance x weight, as a stencil along a row and then a blur across rows."""

    stencils: Singles  # (kind, source channel, target columns x channels)
    silent: NDArray[np.bool_]  # source channels that reach nothing
    kinds: Integers  # of stencil, for each source column
    places: Integers  # where each source column's stencil starts in `line`
    gains: Singles  # (source row, source column)
    line: Singles  # scratch: the sum from one source row
    first_rows: Integers  # the first target row that each source row reaches
    row_weights: Singles  # (source row, target rows from that one); 0 past the last
    inhibits: int


@compiled(fastmath=True, error_model="numpy", nogil=True)
def draw(rates: Singles, waits: Singles, cells: Integers, steps: Integers, spikes: Spikes) -> int:
    """Lays all cells' expected counts end to end, and walks along them in unit exponential `waits`.

    That takes one random number a spike. Returns how many there were, or -1 if the waits ran out.
    """
    duration = len(spikes.starts) - 1
    spikes.starts[:] = 0
    count, ahead = 0, waits[0]
    for row in range(rates.shape[0]):
        for column in range(rates.shape[1]):
            for channel in range(rates.shape[2]):
                expected = rates[row, column, channel] * np.float32(duration / 1000)
                while ahead < expected:
                    step = min(duration - 1, int(ahead / expected * duration))
                    cells[uint64(count)], steps[uint64(count)] = (
                        (row << BITS | column) << BITS | channel,
                        step,
                    )
                    spikes.starts[uint64(step)] += 1
                    count += 1
                    if count == len(waits):
                        return -1
                    ahead += waits[uint64(count)]
                ahead -= expected
    for step in range(duration):
        spikes.starts[step + 1] += spikes.starts[step]
    for spike in range(count - 1, -1, -1):
        spikes.starts[uint64(steps[spike])] -= 1
        spikes.cells[uint64(spikes.starts[uint64(steps[spike])])] = cells[spike]
    return count


@compiled(fastmath=True, error_model="numpy", nogil=True)
def _deliver(projection: Projection, cells: Integers, drive: Singles) -> None:
    stencils, silent, kinds, places, gains, line, first_rows, row_weights, _ = projection
    length, width = uint64(stencils.shape[2] // BLOCK * BLOCK), drive.shape[1]
    spike = 0
    while spike < len(cells):
        row = cells[spike] >> 2 * BITS
        low, high = len(line), 0
        while spike < len(cells) and cells[uint64(spike)] >> 2 * BITS == row:
            column, channel = (
                uint64(cells[uint64(spike)] >> BITS & _FIELD),
                uint64(cells[uint64(spike)] & _FIELD),
            )
            spike += 1
            if silent[channel]:
                continue
            kind, place, gain = uint64(kinds[column]), places[column], gains[uint64(row), column]
            for i in range(length):
                line[uint64(place) + i] += gain * stencils[kind, channel, i]
            low, high = min(low, place), max(high, place + stencils.shape[2])
        if high == 0:
            continue
        start = low // BLOCK * BLOCK
        count = uint64(min(width, high) - start)
        for tap in range(row_weights.shape[1]):
            weight, target = row_weights[row, tap], uint64(first_rows[row] + tap)
            if weight > 0:
                for i in range(count):
                    drive[target, uint64(start) + i] += weight * line[uint64(start) + i]
        for i in range(uint64(high - low)):
            line[uint64(low) + i] = 0


@compiled(fastmath=True, error_model="numpy", inline="always")
def _current(voltage: Any, ampa: Any, nmda: Any, gaba_a: Any, gaba_b: Any) -> Any:
    unblocked = ((voltage + np.float32(80)) * np.float32(1 / 60)) ** 2
    excitation = (ampa + nmda * unblocked / (np.float32(1) + unblocked)) * voltage
    return -excitation - gaba_a * (voltage + np.float32(70)) - gaba_b * (voltage + np.float32(90))


@compiled(fastmath=True, error_model="numpy", nogil=True)
def _integrate(
    sheet: Cells, excitation: Singles, inhibition: Singles, noise: Singles, fired: NDArray[np.uint8]
) -> None:
    """One millisecond, in two halves."""
    cell, slow, excitation_gains, inhibition_gains = sheet.kind, sheet.slow, sheet.gains[0], sheet.gains[1]
    voltages, recoveries, ampas, nmdas, gaba_as, gaba_bs = sheet.state
    for i in range(len(voltages)):
        voltage, recovery = voltages[i], recoveries[i]
        ampa, nmda, gaba_a, gaba_b = ampas[i], nmdas[i], gaba_as[i], gaba_bs[i]
        current = _current(voltage, ampa, nmda, gaba_a, gaba_b)
        voltage, recovery, early = advance(cell, voltage, recovery, current, _HALF_STEP)
        voltage = max(voltage, _LOWEST)
        current = _current(voltage, ampa, nmda, gaba_a, gaba_b)
        voltage, recovery, late = advance(cell, voltage, recovery, current, _HALF_STEP)
        voltages[i], recoveries[i], fired[i] = max(voltage, _LOWEST), recovery, early | late
        # This millisecond's spikes act in the next.
        excited = excitation[i] * excitation_gains[i] + np.sqrt(excitation[i]) * noise[i] + _TRICKLE
        inhibited = inhibition[i] * inhibition_gains[i] + _TRICKLE
        ampas[i], nmdas[i] = ampa * _AMPA_KEPT + excited, nmda * _NMDA_KEPT + slow * excited
        gaba_as[i], gaba_bs[i] = gaba_a * _GABA_A_KEPT + inhibited, gaba_b * _GABA_B_KEPT + slow * inhibited
        excitation[i] = inhibition[i] = 0


@compiled(error_model="numpy", nogil=True)
def run(
    sheet: Cells,
    inputs: tuple[tuple[Projection, Spikes], tuple[Projection, Spikes]],
    noise_starts: Integers,
    spikes: Spikes,
    step: int,
) -> int:
    """Runs an area on from `step`, until the end or until `spikes` might overflow. Returns the next step."""
    codes, drives = sheet.codes, sheet.drives
    fired = np.zeros((len(codes) + 7) // 8 * 8, np.uint8)
    eights = fired.view(np.uint64)
    excitation, inhibition = drives[0].reshape(-1), drives[1].reshape(-1)
    count, cells = spikes.starts[step], spikes.cells
    while step < len(spikes.starts) - 1 and count + len(fired) < len(cells):
        for projection, arriving in inputs:
            due = arriving.cells[arriving.starts[step] : arriving.starts[step + 1]]
            _deliver(projection, due, drives[projection.inhibits])
        _integrate(sheet, excitation, inhibition, sheet.noise[noise_starts[step] :], fired)
        for eight in range(len(eights)):
            flags = eights[eight]
            while flags:
                lowest = flags & (~flags + uint64(1))
                flags ^= lowest
                # The product's top byte is the number of the byte that is set.
                byte = lowest * uint64(0x0001020304050607) >> uint64(56)
                cells[uint64(count)] = codes[uint64(8 * eight) + byte]
                count += 1
        step += 1
        spikes.starts[step] = count
    return step


@compiled(nogil=True)
def tally(spikes: Spikes, counts: Integers) -> None:
    for cell in spikes.cells[: spikes.starts[-1]]:
        counts[uint64(cell >> 2 * BITS), uint64(cell >> BITS & _FIELD), uint64(cell & _FIELD)] += 1
