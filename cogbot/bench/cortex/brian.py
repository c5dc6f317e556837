"""The same network in Brian2's standalone C++ mode, with every synapse drawn at random and stored."""

import math
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from cogbot.neurons.izhikevich import CELLS, PEAK
from cogbot.vision.cortex.anatomy import AREAS, Link
from cogbot.vision.cortex.kernels import DECAY_TIMES, LOWEST_VOLTAGE, Integers
from cogbot.vision.cortex.network import FRAME_TIME, REST, Cortex
from cogbot.vision.patch import Singles

_KEPT = [math.exp(-1 / time) for time in DECAY_TIMES]
_HALF_STEP = f"""
unblocked = ((v + 80) / 60)**2
current = -(ampa + nmda * unblocked / (1 + unblocked)) * v - gaba_a * (v + 70) - gaba_b * (v + 90)
v += 0.5 * (0.04 * v**2 + 5 * v + 140 - u + current)
peaked = int(v >= {PEAK})
u += peaked * d + (1 - peaked) * 0.5 * a * (b * v - u)
v = peaked * c + (1 - peaked) * clip(v, {LOWEST_VOLTAGE}, {PEAK})
fired += peaked
"""
_STEP = f"""
ampa = ampa * {_KEPT[0]} + excitation
nmda = nmda * {_KEPT[1]} + slow * excitation
gaba_a = gaba_a * {_KEPT[2]} + inhibition
gaba_b = gaba_b * {_KEPT[3]} + slow * inhibition
excitation = 1e-12
inhibition = 1e-12
fired = 0
{_HALF_STEP}{_HALF_STEP}"""
_VARIABLES = "v u ampa nmda gaba_a gaba_b excitation inhibition fired a b c d slow"


def run(cortex: Cortex, film: Sequence[Mapping[str, Singles]], seed: int) -> tuple[float, dict[str, float]]:
    """Runs a copy of `cortex` on V1's rates for each frame, on one thread.

    Returns the CPU time [s] of the run alone, without building or loading, and each area's mean rate [Hz].
    """
    import brian2

    brian2.prefs.core.default_float_dtype = np.float32
    brian2.set_device("cpp_standalone", build_on_run=False)
    brian2.device.reinit()
    brian2.device.activate(build_on_run=False)
    brian2.defaultclock.dt = brian2.ms
    brian2.seed(seed)
    sources, source_count = _lay_out(cortex, poisson=True)
    sheets, cell_count = _lay_out(cortex, poisson=False)
    rates = np.array([np.concatenate([frame[name].ravel() for name in sources]) for frame in film])
    shown = brian2.TimedArray(rates * brian2.Hz, dt=FRAME_TIME * brian2.ms)
    v1 = brian2.PoissonGroup(source_count, "shown(t, i)", namespace={"shown": shown})
    cells = brian2.NeuronGroup(
        cell_count, " : 1\n".join([*_VARIABLES.split(), ""]), threshold="fired > 0", reset=""
    )
    cells.run_regularly(_STEP)
    constants = np.empty((cell_count, 5))
    for name, span in sheets.items():
        constants[span] = *CELLS[str(AREAS[name].cell)], AREAS[name].slow
    cells.a, cells.b, cells.c, cells.d, cells.slow = constants.T
    cells.v, cells.u = np.full(cell_count, REST), REST * constants[:, 1]
    monitors = [brian2.SpikeMonitor(group, record=False) for group in (v1, cells)]
    network = brian2.Network(v1, cells, *monitors)

    random, spans = np.random.default_rng(seed), sources | sheets
    for group, names, inhibits in ((v1, sources, False), (cells, sheets, False), (cells, sheets, True)):
        drawn = [
            (before + spans[link.source].start, after + spans[link.target].start, weights)
            for link in cortex.links
            if link.source in names and AREAS[link.source].inhibits == inhibits
            for before, after, weights in draw_synapses(link, cortex.size, random)
        ]
        before, after, weights = map(np.concatenate, zip(*drawn, strict=True))
        del drawn
        effect = f"{'inhibition' if inhibits else 'excitation'}_post += w"
        synapses = brian2.Synapses(group, cells, "w : 1", on_pre=effect)
        synapses.connect(i=before, j=after)
        synapses.w = weights
        network.add(synapses)

    # The first step sorts the synapses into queues, so the clock starts after it.
    network.run(0 * brian2.ms, namespace={})
    brian2.device.insert_code("main", "const std::clock_t began = std::clock();")
    network.run(len(film) * FRAME_TIME * brian2.ms, namespace={})
    spent = "double(std::clock() - began) / CLOCKS_PER_SEC"
    brian2.device.insert_code("main", f'std::ofstream("cpu_time.txt") << {spent};')
    with tempfile.TemporaryDirectory() as folder:
        brian2.device.build(directory=folder, with_output=False)
        cpu_time = float(Path(folder, "cpu_time.txt").read_text())
        counts = [np.array(monitor.count) for monitor in monitors]
    duration = len(film) * FRAME_TIME / 1000
    return cpu_time, {name: counts[name in sheets][span].mean() / duration for name, span in spans.items()}


def draw_synapses(
    link: Link, size: tuple[int, int], random: np.random.Generator
) -> Iterator[tuple[Integers, Integers, Singles]]:
    """Source cells, target cells and weights, a source pixel at a time."""
    (down, across), gains = link.offsets(size), link.source_gains(size)
    source_channels, target_channels = link.chance.shape
    for place, (row, column) in enumerate(np.ndindex(gains.shape)):
        squared = np.add.outer(down[row] ** 2, across[column] ** 2).ravel()
        reached = np.flatnonzero(np.isfinite(squared))
        chance, weight = (table.swapaxes(0, 1) for table in link.at(squared[reached]))
        joined = np.flatnonzero(random.random(chance.shape) < chance)
        sources = place * source_channels + np.arange(source_channels, dtype=np.int32)
        targets = (reached[:, None] * target_channels + np.arange(target_channels)).ravel().astype(np.int32)
        before, after = np.divmod(joined, len(targets))
        yield (
            sources[before],
            targets[after],
            (gains[row, column] * weight.ravel()[joined]).astype(np.float32),
        )


def _lay_out(cortex: Cortex, poisson: bool) -> tuple[dict[str, slice], int]:
    """Each area's place in one group of cells, and the group's size."""
    spans, count = {}, 0
    for name, shape in cortex.shapes.items():
        if (AREAS[name].cell is None) == poisson:
            spans[name] = slice(count, count + math.prod(shape))
            count = spans[name].stop
    return spans, count
