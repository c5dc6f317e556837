"""The spiking V1, MT and V4."""

import math
import time
from collections.abc import Iterable

import numpy as np
from scipy.signal import find_peaks

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.geometry.arrays import Floats
from cogbot.vision.cortex import anatomy, stimuli, v1
from cogbot.vision.cortex.network import FRAME_TIME, Cortex
from cogbot.vision.patch import Singles

MODEL = "spiking vision"
_SIDE, _BORDER = 32, 5  # [px]
_SETTLING = 2  # frames whose spikes are not counted
_SPIKES_TO_DECIDE = 10  # a cell, on average over its pool
_RIGHT, _LEFT = 0, 4  # of anatomy.DIRECTIONS


def _prime(cortex: Cortex, film: Singles) -> Singles:
    """Starts a trial with the motion filters full. Returns the rest of the film."""
    cortex.reset()
    for picture in film[: v1.FRAMES - 1]:
        cortex.prime(picture)
    return film[v1.FRAMES - 1 :]


def _rates(cortex: Cortex, film: Singles, areas: Iterable[str], border: int = _BORDER) -> list[Floats]:
    """[Hz] of each area's cells, away from the edge."""
    counts = []
    for picture in _prime(cortex, film):
        cortex.see(picture)
        counts.append([cortex.counts(area)[border:-border, border:-border] for area in areas])
    return [np.mean(area[_SETTLING:], axis=0) * 1000 / FRAME_TIME for area in zip(*counts, strict=True)]


def _frames(counted: int) -> int:
    return v1.FRAMES - 1 + _SETTLING + counted


@experiment(MODEL)
def cortex_scale(run: Run) -> list[Check]:
    """The network has 138,240 neurons and about 30 million synapses at 32x32, where it runs in real time, and
    552,960 and about 120 million at 64x64."""
    random, checks = np.random.default_rng(run.seed), []
    for axes, side, neurons, synapses in zip(
        run.panels(2), (32, 64), (138_240, 552_960), (30, 120), strict=True
    ):
        cortex = Cortex((side, side), seed=run.seed)
        cortex.see(np.zeros((side, side), np.float32))  # which also compiles
        in_the_dark = sum(int(cortex.counts(area).sum()) for area in cortex.shapes)
        film = _prime(cortex, stimuli.dots(side, _frames(1 if run.quick else 8), 0.0, 1.0, random))
        began = time.process_time()
        for picture in film:
            cortex.see(picture)
        speed = len(film) * FRAME_TIME / 1000 / (time.process_time() - began)
        times, cells = cortex.spikes("mt")
        shown = (cells[:, 0] == side // 2) & (cells[:, 2] < len(anatomy.DIRECTIONS))
        axes.plot(times[shown], 45 * (cells[shown, 2] + cells[shown, 1] / side - 0.5), "k.", markersize=2)
        axes.set(title=f"{side}x{side}: one row of MT, dots at 0°", xlabel="time [ms]")
        axes.set(ylabel="preferred direction [°]", yticks=range(0, 360, 45))
        checks += [
            Check(f"{side}x{side}: neurons", cortex.neurons, neurons - 1, neurons + 1),
            Check(
                f"{side}x{side}: equivalent synapses [million]",
                cortex.synapses / 1e6,
                synapses / 2,
                synapses * 2,
            ),
            # Speed is the machine's as much as the model's, so it has no bound.
            Check(f"{side}x{side}: times real time, on one core", speed),
            Check(f"control: {side}x{side}: spikes in the dark", in_the_dark, below=1),
        ]
    return checks


def _race(cortex: Cortex, film: Singles, random: np.random.Generator) -> tuple[int, float]:
    """The pool that wins, and when [ms]. If neither has by the film's end, the one ahead does."""
    tallies = np.zeros((2, 1))
    for frame, picture in enumerate(_prime(cortex, film)):
        cortex.see(picture)
        times, cells = cortex.spikes("decision")
        pools = cells[:, 2] // anatomy.POOL
        spikes = [np.bincount(times[pools == pool], minlength=FRAME_TIME) for pool in (_RIGHT, _LEFT)]
        tallies = tallies[:, -1:] + np.cumsum(spikes, axis=1) / anatomy.POOL
        reached = tallies.max(axis=0) >= _SPIKES_TO_DECIDE
        step = int(reached.argmax()) if reached.any() else FRAME_TIME - 1
        elapsed = frame * FRAME_TIME + step + 1
        if reached.any():
            break
    lead = tallies[0, step] - tallies[1, step] or random.standard_normal()
    return _RIGHT if lead > 0 else _LEFT, elapsed


@experiment(MODEL)
def random_dots(run: Run) -> list[Check]:
    """As more of the dots move together, the race between two decision pools is won more often by the right
    one, and sooner."""
    random, cortex = np.random.default_rng(run.seed), Cortex(areas=["decision"], seed=run.seed)
    levels, trials = ((0, 5, 50), 24) if run.quick else ((0, 2.5, 5, 10, 20, 50), 80)
    correct, delay = {}, {}
    for level in levels:
        outcomes = []
        for truth in [_RIGHT, _LEFT] * (trials // 2):
            film = stimuli.dots(_SIDE, v1.FRAMES - 1 + 10, anatomy.DIRECTIONS[truth], level / 100, random)
            choice, elapsed = _race(cortex, film, random)
            outcomes.append((100 * (choice == truth), elapsed))
        correct[level], delay[level] = np.mean(outcomes, axis=0)
    accuracy, timing = run.panels(2)
    accuracy.plot(levels, list(correct.values()), "o-", label="model")
    accuracy.plot((3.2, 6.4, 12.8), (68, 77, 99), "s", label="monkeys")
    accuracy.set(xlabel="coherence [%]", ylabel="correct [%]")
    timing.plot(levels, list(delay.values()), "o-", label="model")
    timing.plot((0, 51), (828, 437), "s", label="monkeys")
    timing.set(xlabel="coherence [%]", ylabel="reaction time [ms]")
    return [
        Check("correct at 50% coherence [%]", correct[50], above=90),
        Check("correct at 5% coherence [%]", correct[5], above=50),
        Check("reaction time at 50%, over that at 5%", delay[50] / delay[5], below=1),
        Check("control: correct at 0% [%]", correct[0], 30, 70),
    ]


def _correlation(first: Floats, second: Floats) -> Floats:
    """Of each cell's two curves. A flat curve correlates with nothing."""
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    return (first * second).sum(axis=0) / np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0) + 1e-9)


def _pattern_and_component_scores(gratings: Floats, plaids: Floats) -> tuple[Floats, Floats]:
    """Fisher's Z of each prediction's partial correlation with the (direction, cell) curves on plaids."""
    lobes = np.roll(gratings, len(gratings) // 6, axis=0) + np.roll(gratings, -len(gratings) // 6, axis=0)
    pattern, component = _correlation(plaids, gratings), _correlation(plaids, lobes)
    between = _correlation(gratings, lobes)

    def score(own: Floats, other: Floats) -> Floats:
        partial = (own - other * between) / np.sqrt((1 - other**2) * (1 - between**2))
        return np.arctanh(partial.clip(-0.9999, 0.9999)) * math.sqrt(len(gratings) - 3)

    return score(pattern, component), score(component, pattern)


def _lobes(curve: Floats) -> int:
    """Peaks round the circle that stand a tenth of the highest above the dips beside them."""
    from_lowest = np.roll(curve, -curve.argmin())
    return len(find_peaks(np.append(from_lowest, curve.min()), prominence=0.1 * curve.max())[0])


@experiment(MODEL)
def mt_plaids(run: Run) -> list[Check]:
    """On a plaid, a component cell answers to each of the two gratings, and a pattern cell to the direction
    of the whole. On a grating both have one lobe."""
    areas, angles = ("component", "pattern"), np.arange(24) * math.tau / 24
    cortex, frames = Cortex(areas=areas, seed=run.seed), _frames(4 if run.quick else 15)
    eight = len(anatomy.DIRECTIONS)  # the component cells for 1.5 pixels a frame come first

    def response(film: Singles) -> list[Floats]:
        return [area[..., :eight].reshape(-1, eight) for area in _rates(cortex, film, areas)]

    # (stimulus, direction, area, place, preferred direction)
    shows = stimuli.grating, stimuli.plaid
    rates = np.array([[response(show(_SIDE, frames, angle)) for angle in angles] for show in shows])
    *tunings, scatter = run.panels(3)
    checks = []
    for index, (area, axes) in enumerate(zip(areas, tunings, strict=True)):
        pattern, component = _pattern_and_component_scores(*rates[:, :, index].reshape(2, len(angles), -1))
        own, other = (component, pattern) if area == "component" else (pattern, component)
        means = rates[:, :, index].mean(axis=2)
        # Every cell's curve, turned so that its preferred direction is in the middle.
        grating, plaid = np.mean(
            [np.roll(means[..., cell], 12 - 3 * cell, 1) for cell in range(eight)], axis=0
        )
        axes.plot(np.degrees(angles) - 180, grating, label="grating")
        axes.plot(np.degrees(angles) - 180, plaid, label="plaid")
        axes.set(title=f"{area} cells", xlabel="direction from the preferred [°]", ylabel="rate [Hz]")
        scatter.plot(component[::7], pattern[::7], ".", markersize=3, label=f"{area} cells")
        lobes = 2 if area == "component" else 1
        checks += [
            Check(
                f"{area} cells classed as such [%]",
                100 * np.mean(own > np.maximum(other, 0) + 1.28),
                above=80,
            ),
            Check(f"{area} cells' lobes on plaids", _lobes(plaid), lobes - 1, lobes + 1),
            Check(f"control: {area} cells' lobes on gratings", _lobes(grating), 0, 2),
        ]
    scatter.axline((0, 0), slope=1, color="grey")
    scatter.set(xlabel="component Z", ylabel="pattern Z")
    return checks


@experiment(MODEL)
def v4_hue(run: Run) -> list[Check]:
    """Each of the six groups of colour cells prefers its own hue, and none answers to grey."""
    cortex, angles = Cortex(areas=["hue"], seed=run.seed), np.arange(0, 360, 15)

    def response(picture: Singles) -> Floats:
        return _rates(cortex, np.array([picture] * _frames(2 if run.quick else 10)), ["hue"])[0].mean(
            axis=(0, 1)
        )

    curves = np.array([response(stimuli.hue(_SIDE, angle)) for angle in angles.tolist()]).T
    grey = response(np.full((_SIDE, _SIDE, 3), 0.5, np.float32))
    axes, checks = run.panels(1), []
    for index, (name, curve) in enumerate(zip(anatomy.HUES, curves, strict=True)):
        axes.plot(angles, curve, color=name if name != "yellow" else "gold")
        # The fourth root makes the tops flat, so the peak is the middle of the top tenth.
        top = np.radians(angles[curve > 0.9 * curve.max()] - 60 * index)
        own, opposite = curve[4 * index], curve[4 * index - 12]
        checks += [
            Check(
                f"{name}: peak from its hue [deg]",
                round(abs(np.angle(np.exp(1j * top).sum(), deg=True)), 1),
                below=30,
            ),
            Check(f"{name}: opposite hue over its own", opposite / own, below=1 / 3),
        ]
    axes.set(xlabel="hue [°]", ylabel="rate [Hz]", xticks=range(0, 360, 60))
    return [*checks, Check("control: highest rate on grey [Hz]", grey.max(), below=1)]


@experiment(MODEL)
def v4_orientation(run: Run) -> list[Check]:
    """Each of the four groups of orientation cells prefers its own orientation."""
    cortex, frames = Cortex(areas=["orientation"], seed=run.seed), _frames(2 if run.quick else 10)

    def response(normal: float, amplitude: float = 0.15) -> Floats:
        film = stimuli.grating(_SIDE, frames, normal, drift=0.03, amplitude=amplitude)
        return _rates(cortex, film, ["orientation"], anatomy.EDGE)[0].mean(axis=(0, 1))

    angles = np.arange(16) * math.pi / 16
    curves = np.array([response(angle) for angle in angles]).T
    axes, checks = run.panels(1), []
    for index, curve in enumerate(curves):
        axes.plot(np.degrees(angles), curve, label=f"{45 * index}°")
        own, others = curve[4 * index], np.delete(curve[::4], index)
        checks += [
            Check(f"{45 * index} deg: best other orientation over its own", others.max() / own, below=1),
            Check(f"{45 * index} deg: orthogonal over its own", curve[4 * index - 8] / own, below=0.5),
        ]
    axes.set(xlabel="the grating's normal [°]", ylabel="rate [Hz]", xticks=range(0, 180, 45))
    return [*checks, Check("control: highest rate on a blank field [Hz]", response(0, 0).max(), below=1)]
