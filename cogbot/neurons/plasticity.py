"""Rules that change a synapse from the activity on its two sides."""

import math
from typing import TypeVar

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

Rates = TypeVar("Rates", float, NDArray[np.floating])

STRONGEST = 0.015  # a spike-timed synapse's largest conductance, over the leak's
POTENTIATION, DEPRESSION = 0.005, 0.00525  # for one close pair of spikes, over STRONGEST
TIMING_WINDOW = 20.0  # [ms]


@register_jitable
def hebb(rate: float, pre: Rates, post: float) -> Rates:
    """dw = rate post pre"""
    return rate * post * pre


@register_jitable
def slide_threshold(rate: float, threshold: float, post: float) -> float:
    """The next BCM threshold: a running mean of the squared output."""
    return threshold + rate * (post * post - threshold)


def bcm(rate: float, pre: Rates, post: float, threshold: float) -> Rates:
    """dw = rate post pre (post - threshold)"""
    return hebb(rate, pre, post * (post - threshold))


@compiled()
def stdp(weight: float, amplitude: float, partner_spikes: float) -> float:
    """The weight after a spike on one side. `partner_spikes` sums exp(-age / window) over the other's."""
    return min(STRONGEST, max(0.0, weight + STRONGEST * amplitude * partner_spikes))


@compiled(fastmath=True)
def stdp_cell(input_rate: float, duration: float, depression: float, seed: int) -> tuple[Floats, float]:
    """An integrate-and-fire cell with 1,000 spike-timed Poisson inputs at `input_rate` [Hz].

    Returns the weights over STRONGEST after `duration` [ms], and the rate [Hz] over the last tenth.
    """
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, apart from NumPy's)
    step, inputs = 0.25, 1000
    weights = np.full(inputs, STRONGEST)
    pre_traces, pre_times = np.zeros(inputs), np.zeros(inputs)  # each trace is as of its last spike
    voltage, excitation, inhibition, post_trace, late_spikes = -70.0, 0.0, 0.0, 0.0, 0
    synapse_decay, trace_decay = math.exp(-step / 5), math.exp(-step / TIMING_WINDOW)
    next_excitation = next_inhibition = 0.0
    for tick in range(int(duration / step)):
        now = tick * step
        while next_excitation <= now:
            source = int(inputs * np.random.random())  # noqa: NPY002
            excitation += weights[source]
            weights[source] = stdp(weights[source], -depression, post_trace)
            age = next_excitation - pre_times[source]
            pre_traces[source] = 1 + pre_traces[source] * math.exp(-age / TIMING_WINDOW)
            pre_times[source] = next_excitation
            next_excitation += np.random.exponential(1000 / (inputs * input_rate))  # noqa: NPY002
        while next_inhibition <= now:
            inhibition += 0.05
            next_inhibition += np.random.exponential(1000 / (200 * 10.0))  # noqa: NPY002
        voltage += step / 20 * (-70 - voltage - excitation * voltage - inhibition * (voltage + 70))
        excitation *= synapse_decay
        inhibition *= synapse_decay
        if voltage >= -54:
            voltage = -60.0
            post_trace += 1
            late_spikes += now > 0.9 * duration
            for source in range(inputs):
                trace = pre_traces[source] * math.exp((pre_times[source] - now) / TIMING_WINDOW)
                weights[source] = stdp(weights[source], POTENTIATION, trace)
        post_trace *= trace_decay
    return weights / STRONGEST, late_spikes / (duration / 10_000)
