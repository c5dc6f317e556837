"""A fixed, random, sparse recurrent network: state <- keep state + gain tanh(W state + drive)."""

import math

import numpy as np

from cogbot.forecast.kernels import kernel
from cogbot.geometry.arrays import Floats


@kernel
def _advance(
    sources: np.ndarray,
    weights: Floats,
    totals: Floats,
    keep: float,
    gain: float,
    state: Floats,
    drive: Floats,
) -> None:
    for unit in range(len(state)):
        total = drive[unit]
        for link in range(sources.shape[1]):
            total += weights[unit, link] * state[sources[unit, link]]
        totals[unit] = total
    for unit in range(len(state)):
        state[unit] = keep * state[unit] + gain * (
            1.0 - 2.0 / (1.0 + math.exp(2.0 * totals[unit]))
        )  # tanh, quicker


class Reservoir:
    """Each unit hears `links` others, through uniform weights scaled to `spectral_radius`."""

    def __init__(self, units: int, links: int, spectral_radius: float, random: np.random.Generator) -> None:
        self._sources = np.argsort(random.random((units, units)))[:, :links].astype(np.uint32)
        self._weights = random.uniform(-1.0, 1.0, (units, links))
        dense = np.zeros((units, units))
        np.put_along_axis(dense, self._sources, self._weights, axis=1)
        self._weights *= spectral_radius / np.abs(np.linalg.eigvals(dense)).max()

    def advance(self, state: Floats, drive: Floats, keep: float, gain: float) -> None:
        """One step, in place. A leaky unit has gain = 1 - keep."""
        _advance(self._sources, self._weights, np.empty(len(state)), keep, gain, state, drive)
