"""Anishchenko and Treves: memories and bumps of activity on a ring of spiking cells."""

import math
from typing import NamedTuple

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.geometry.arrays import Floats
from cogbot.vision.memory import wiring
from cogbot.vision.memory.attractor import PUBLISHED, SPARSENESS, WINDOW, Attractor, overlaps

MODEL = "associative-memory"
_CELLS, _INPUTS, _PATTERNS = 1000, 50, 5
_SCORED = 4  # windows, at a run's end


class _Trial(NamedTuple):
    counts: Floats  # (windows, cells)
    patterns: Floats  # the cued one first

    @property
    def final(self) -> Floats:
        return self.counts[-_SCORED:].sum(axis=0)

    @property
    def retrieved(self) -> bool:
        final = overlaps(self.final, self.patterns)
        return bool(final.argmax() == 0 and final[0] > 0.5)

    @property
    def moment(self) -> complex:
        """Its size is the bumpiness, and its angle the bump's place on the ring."""
        return complex(self.final @ np.exp(2j * np.pi * np.arange(_CELLS) / _CELLS) / self.final.sum())


def _trials(
    random: np.random.Generator,
    networks: int,
    randomness: float,
    corruption: float | None,
    inputs: int = _INPUTS,
    stored: bool = True,
) -> list[_Trial]:
    """Cues each pattern of each network in turn. A corrupted bit is drawn again, not flipped."""
    trials = []
    for _ in range(networks):
        patterns = random.permuted(np.tile(np.arange(_CELLS) < SPARSENESS * _CELLS, (_PATTERNS, 1)), axis=1)
        links = wiring.ring(_CELLS, inputs, randomness, random)
        network = Attractor(links, inputs, patterns if stored else patterns[:0], int(random.integers(2**32)))
        for index, pattern in enumerate(patterns):
            cue = np.zeros(_CELLS)
            if corruption is not None:
                redrawn = random.random(_CELLS) < corruption
                cue = 2.0 * np.where(redrawn, random.random(_CELLS) < SPARSENESS, pattern) - 1
            trials.append(_Trial(network.run(cue), np.roll(patterns, -index, axis=0)))
    return trials


def _retrieval(trials: list[_Trial]) -> float:
    return float(np.mean([trial.retrieved for trial in trials]))


def _bumpiness(trials: list[_Trial]) -> float:
    return float(np.mean([abs(trial.moment) for trial in trials]))


@experiment(MODEL)
def small_world(run: Run) -> list[Check]:
    """As the wiring turns random, paths shorten long before the clustering falls, and the clustering follows
    its formula."""
    random = np.random.default_rng(run.seed)
    randomness = np.array(
        [0, 0.01, 0.4, 1] if run.quick else [0, 0.01, 0.001, 0.003, 0.03, 0.1, 0.2, 0.4, 0.7, 1]
    )
    measures = np.zeros((len(randomness), 1 if run.quick else 3, 2))
    for row, graph in np.ndindex(measures.shape[:2]):
        links = wiring.ring(_CELLS, _INPUTS, randomness[row], random)
        measures[row, graph] = wiring.clustering(links), wiring.path_length(links)
    clustering, length = measures.mean(axis=1).T
    density = _INPUTS / _CELLS
    formula = (1 / math.sqrt(3) - density) * (1 - randomness) ** 3 + density

    axes, order = run.panels(1), randomness.argsort()[1:]
    axes.plot(randomness[order], clustering[order] / clustering[0], "s", label="clustering C")
    axes.plot(randomness[order], formula[order] / clustering[0], "C0", label="its formula")
    axes.plot(randomness[order], length[order] / length[0], "o-", label="path length L")
    axes.set(xscale="log", xlabel="randomness p", ylabel="share of the value at p = 0", ylim=(0, 1.05))
    return [
        Check("C's largest miss of the formula", np.abs(clustering - formula).max(), below=0.02),
        Check("C at p = 0.01, over p = 0", clustering[1] / clustering[0], above=0.9),
        Check("L at p = 0.01, over p = 0", length[1] / length[0], below=0.6),
        Check("control: C at p = 1, over p = 0", clustering[-1] / clustering[0], below=0.15),
    ]


@experiment(MODEL)
def activity_bumps(run: Run) -> list[Check]:
    """With local wiring and no cue, a bump of activity forms, with or without stored patterns. It widens
    with the number of links."""
    random, networks = np.random.default_rng(run.seed), 2 if run.quick else 4
    cases = {
        "p = 0, no patterns": _trials(random, networks, 0, None, stored=False),
        "p = 0, no patterns, k = 100": _trials(random, networks, 0, None, inputs=100, stored=False),
        "p = 0, five patterns": _trials(random, networks, 0, None),
        "p = 1, five patterns": _trials(random, networks, 1, None),
    }
    for axes, (title, trials) in zip(run.panels(4), cases.items(), strict=True):
        extent = (0, WINDOW * PUBLISHED.end, 0, _CELLS)
        axes.imshow(trials[0].counts.T, "Greys", aspect="auto", origin="lower", extent=extent)
        axes.set(title=title, xlabel="time [ms]", ylabel="cell on the ring")
    plain, wide, stored, scattered = cases.values()

    def width(trials: list[_Trial]) -> float:
        """[cells]: how many, firing equally, would give the same sparseness."""
        return float(np.median([trial.final.sum() ** 2 / (trial.final**2).sum() for trial in trials]))

    return [
        Check("bumpiness without patterns", _bumpiness(plain), above=0.5),
        Check("bumpiness with patterns", _bumpiness(stored), above=0.5),
        Check("width at k = 100, over k = 50", width(wide) / width(plain), above=1),
        Check("control: bumpiness at p = 1", _bumpiness(scattered), below=0.15),
    ]


@experiment(MODEL)
def memory_retrieval(run: Run) -> list[Check]:
    """With random wiring, a cue that is 75% corrupted raises its pattern's overlap, which outlasts the
    cue."""
    random = np.random.default_rng(run.seed)
    scattered, local = (_trials(random, 4 if run.quick else 12, randomness, 0.75) for randomness in (1, 0))
    times = WINDOW * (np.arange(PUBLISHED.end) + 0.5)
    for axes, trials, title in zip(run.panels(2), (scattered, local), ("p = 1", "p = 0"), strict=True):
        courses = overlaps(trials[0].counts, trials[0].patterns)
        axes.axvspan(WINDOW * PUBLISHED.cue_on, WINDOW * PUBLISHED.cue_off, color="0.9", label="cue")
        axes.plot(times, courses[:, 0], "C3", label="cued pattern")
        axes.plot(times, courses[:, 1:], "0.5", linewidth=0.8)[0].set_label("the others")
        axes.set(title=f"{title}, the first run", xlabel="time [ms]", ylabel="overlap", ylim=(-0.3, 1))
    return [
        Check("runs that retrieve", _retrieval(scattered), above=0.8),
        Check("control: at p = 0", _retrieval(local), below=0.2),
    ]


@experiment(MODEL)
def corrupted_cue(run: Run) -> list[Check]:
    """Retrieval fades gradually as the cue is corrupted, and still occurs at 90% corruption."""
    random = np.random.default_rng(run.seed)
    corruptions = (0, 0.9, 1) if run.quick else (0, 0.25, 0.5, 0.75, 0.8, 0.85, 0.9, 0.95, 1)
    shares = {q: _retrieval(_trials(random, 12 if q > 0.5 else 4, 1, q)) for q in corruptions}
    axes = run.panels(1)
    axes.plot(list(shares), list(shares.values()), "o-")
    axes.axhline(1 / _PATTERNS, color="0.5", linestyle=":", label="chance")
    axes.set(xlabel="share of the cue corrupted", ylabel="runs that retrieve", ylim=(0, 1.05))
    return [
        Check("runs that retrieve, clean cue", shares[0], above=0.9),
        Check("runs that retrieve, 90% corrupted", shares[0.9], 0.4, shares[0]),
        Check("control: wholly corrupted", shares[1], below=0.35),  # chance, and three standard errors
    ]


def _halfway(randomness: Floats, values: Floats) -> float:
    """Where the values first cross the middle of their range."""
    sides = values - (values.min() + values.max()) / 2
    crossings = np.flatnonzero(sides[:-1] * sides[1:] <= 0)
    if not len(crossings) or sides[crossings[0]] == sides[crossings[0] + 1]:
        return math.nan
    i = crossings[0]
    return float(randomness[i] + (randomness[i + 1] - randomness[i]) * sides[i] / (sides[i] - sides[i + 1]))


@experiment(MODEL)
def retrieval_vs_bumps(run: Run) -> list[Check]:
    """Retrieval needs random wiring and bumps need local wiring. One gives way to the other near p = 0.5,
    far above where the graph becomes a small world, at either number of links. More links help retrieval."""
    random, randomness = np.random.default_rng(run.seed), np.linspace(0, 1, 6 if run.quick else 11)
    checks, overall = [], []
    for axes, inputs in zip(run.panels(2), (50, 100), strict=True):
        sweep = [_trials(random, 3 if run.quick else 8, p, 0.75, inputs) for p in randomness]
        curves = {"retrieval": list(map(_retrieval, sweep)), "bumpiness": list(map(_bumpiness, sweep))}
        for name, curve in curves.items():
            axes.plot(randomness, curve, "o-", label=name)
            halfway = _halfway(randomness, np.array(curve))
            checks.append(Check(f"k = {inputs}: p at half {name}", halfway, 0.25, 0.65))
        axes.set(title=f"k = {inputs}", xlabel="randomness p", ylim=(0, 1.05))
        checks.append(Check(f"control: k = {inputs}, retrieval at p = 0", curves["retrieval"][0], below=0.2))
        overall.append(np.mean(curves["retrieval"]))
    return [Check("retrieval at k = 100, over k = 50", float(overall[1] / overall[0]), above=1), *checks]
