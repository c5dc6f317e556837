"""Anishchenko and Treves's autoassociative memory of integrate-and-fire cells. Units are ms and mV."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats
from cogbot.vision.memory.wiring import Links
from cogbot.vision.patch import Singles

SPARSENESS = 0.2  # the share of ones in a pattern
WINDOW = 50  # over which spikes are counted

_F = np.float32  # a bare constant would widen the kernel's arithmetic to double precision
_STEP = 0.5
_THRESHOLD = 16.0  # above rest
_MEMBRANE, _REFRACTORY = 5.0, 3.0
_DECAY, _RISE, _INHIBITION_DECAY = 30.0, 4.0, 4.0
_BIAS = 20.0
_EXCITATION, _INHIBITION = 500.0, 1500.0  # [mV ms]
_CUE = 40.0
_NOISE_SAMPLES = 1 << 16


class Protocol(NamedTuple):
    """In windows."""

    cue_on: int
    cue_off: int
    end: int


PUBLISHED = Protocol(3, 6, 20)


class Attractor:
    """Stores binary patterns (count, cells) by a covariance rule, on equal excitatory weights.

        J_ij = link_ij max(0, 1 + mean over patterns of (e_i / a - 1) (e_j / a - 1)) / k
        tau_m dV_i/dt = -V_i + I0 + ge (A_i - B_i) / (tau_1 - tau_2) - gi h / tau_inh + cue_i

    A spike of cell j adds J_ij to the decaying A_i and B_i, and 1 / N to the global inhibition h.
    """

    def __init__(self, links: Links, inputs: int, patterns: NDArray[Any], seed: int = 0) -> None:
        self._random = np.random.default_rng(seed)
        sources, targets = np.nonzero(links.T)
        excess = patterns / SPARSENESS - 1
        covariance = sum(row[sources] * row[targets] for row in excess) / max(1, len(patterns))
        self._weights = (np.maximum(np.ones(len(sources)) + covariance, 0) / inputs).astype(_F)
        self._targets = targets.astype(np.uint32)
        self._first = np.searchsorted(sources, np.arange(len(links) + 1))
        # Each step reads a run of these from a random place: fresh draws would cost more than the cells do.
        self._noise = self._random.normal(0, math.sqrt(2 * _STEP / _MEMBRANE), _NOISE_SAMPLES).astype(_F)

    def run(self, cue: Floats, protocol: Protocol = PUBLISHED) -> Singles:
        """Spike counts, (windows, cells). `cue` is 1 for a pattern's ones, -1 for its zeros, 0 if unknown."""
        cells = len(cue)
        state = np.zeros((4, cells), _F)
        state[0] = self._random.uniform(0, _THRESHOLD, cells)
        drives = np.full((protocol.end, cells), _BIAS, _F)
        drives[protocol.cue_on : protocol.cue_off] += _CUE * cue
        places = self._random.integers(_NOISE_SAMPLES - cells, size=(protocol.end, round(WINDOW / _STEP)))
        counts = np.zeros_like(drives)
        _simulate(self._first, self._targets, self._weights, drives, self._noise, places, state, counts)
        return counts


def overlaps(counts: Singles, patterns: NDArray[Any]) -> Floats:
    """The correlation of spike counts (..., cells) with each pattern. Uniform firing scores 0."""

    def unit(rows: NDArray[Any]) -> Floats:
        centred = rows - rows.mean(axis=-1, keepdims=True)
        return centred / (np.linalg.norm(centred, axis=-1, keepdims=True) + 1e-9)

    return unit(counts) @ unit(patterns).T


@compiled(fastmath=True, nogil=True)
def _simulate(
    first: np.ndarray,
    targets: np.ndarray,
    weights: Singles,
    drives: Singles,
    noise: Singles,
    places: np.ndarray,
    state: Singles,
    counts: Singles,
) -> None:
    """Euler steps. The synapses of cell j are `first[j]` to `first[j + 1]`."""
    voltage, slow, fast, resting = state[0], state[1], state[2], state[3]
    cells, inhibition = len(voltage), 0.0
    for window in range(len(places)):
        drive = drives[window]
        for place in places[window]:
            kicks, damping = noise[place:], _F(_INHIBITION * inhibition / _INHIBITION_DECAY)
            for i in range(cells):
                current = drive[i] - damping + _F(_EXCITATION / (_DECAY - _RISE)) * (slow[i] - fast[i])
                moved = voltage[i] + _F(_STEP / _MEMBRANE) * (current - voltage[i]) + kicks[i]
                voltage[i] = moved if resting[i] <= 0 else _F(0)
                resting[i] -= _F(_STEP)
                # The floor keeps a silent synapse out of the denormal numbers, which are slow.
                slow[i] = max(slow[i] * _F(1 - _STEP / _DECAY), _F(1e-20))
                fast[i] = max(fast[i] * _F(1 - _STEP / _RISE), _F(1e-20))
            inhibition *= 1 - _STEP / _INHIBITION_DECAY
            for j in range(cells):
                if voltage[j] >= _THRESHOLD:
                    voltage[j], resting[j] = 0, _REFRACTORY
                    counts[window, j] += 1
                    inhibition += 1 / cells
                    for synapse in range(first[j], first[j + 1]):
                        slow[targets[synapse]] += weights[synapse]
                        fast[targets[synapse]] += weights[synapse]
