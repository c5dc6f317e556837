"""The spiking cortex: its cost beside Brian2's, and its finder beside three plain ones."""

import importlib
import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from tqdm import tqdm

from cogbot.bench.cortex import readout, speed
from cogbot.bench.figure import TARGET, Data, Figure, leave_out
from cogbot.sim.camouflage import films
from cogbot.sim.camouflage.finders import FINDERS
from cogbot.sim.camouflage.scores import Score, search, watch
from cogbot.vision.cortex import anatomy
from cogbot.vision.cortex.features import Describer
from cogbot.vision.cortex.finder import warm_up

_STILL_FILM = 2.2  # [s]


def run(data: Data) -> Iterator[Figure]:
    warm_up()
    yield from costs()
    yield from finding()
    yield from learning()
    yield from brian()


def costs() -> Iterator[Figure]:
    small, large = speed.cost(32), speed.cost(64)
    yield Figure("cortex: 32x32 on one core", "x real time", 1 / small, 2, TARGET)
    yield Figure("cortex: 32x32, peak memory", "MB", speed.peak_memory(32), 300, TARGET)
    yield Figure("cortex: 32x32 with both MTs", "x real time", 1 / speed.cost(32, anatomy.AREAS), 2, TARGET)
    yield Figure("cortex: cost at 64x64 over 32x32", "ratio", large / small, 4.5, TARGET)
    yield Figure("cortex: 64x64, motion path", "x real time", 1 / speed.cost(64, ["decision"]), 1, TARGET)


def finding(count: int = 7, still_films: int = 4, first_seed: int = 500) -> Iterator[Figure]:
    """`count` targets and `still_films` scenes without one, in each condition."""

    def found_lately(score: Score) -> float:
        return 100 * statistics.fmean(map(math.isfinite, score.delays[-count:]))

    every: dict[str, Score] = defaultdict(Score)
    for index, (name, condition) in enumerate(films.CONDITIONS.items()):
        seeds = range(first_seed + 1000 * index, first_seed + 1000 * index + count)
        for seed in tqdm(seeds, name, leave=False, disable=None):
            # What is found in a later frame would reach the robot after more than a second.
            search(films.film(condition, seed, 1 - condition.head.delivery.delay), FINDERS, every)
        for seed in tqdm(seeds[:still_films], f"{name}, still", leave=False, disable=None):
            watch(films.film(condition, seed, _STILL_FILM, moving=False), FINDERS, every)
        yield from _beside(f"found in 1 s, {name}", "%", every, found_lately)
    minutes = len(films.CONDITIONS) * still_films * _STILL_FILM / 60
    yield from _beside("found in 1 s, in all", "%", every, lambda score: score.found)
    yield from _beside("false finds in still scenes", "a minute", every, lambda s: s.false_finds / minutes)
    yield from _beside("median time to find", "s", every, lambda s: min(1.0, statistics.median(s.delays)))
    yield from _beside(
        "overlap with the true box", "IoU", every, lambda s: statistics.fmean(s.overlaps or [0])
    )
    yield from _beside("CPU time a frame", "ms", every, lambda score: 1000 * score.cpu / score.frames)


def learning() -> Iterator[Figure]:
    describe = Describer().describe
    for difference in readout.DIFFERENCES:
        right = 100 * readout.accuracy(describe, difference)
        yield Figure(f"cortex: told apart by {difference}, 20 rewards", "%", right, 50, "chance")


def brian(side: int = 32) -> Iterator[Figure]:
    try:
        importlib.import_module("brian2")
    except (ImportError, AttributeError) as error:  # the second is how Brian2 2.9 fails on NumPy 2.4
        leave_out("Brian2", error)
        return
    ours, theirs, rates = speed.beside_brian(side)
    peer = "Brian2, C++ standalone"
    yield Figure(f"cortex: {side}x{side}, CPU time a simulated second", "s", ours, theirs, peer)
    for area, (our_rate, their_rate) in rates.items():
        yield Figure(f"cortex: mean rate of {area}", "Hz", our_rate, their_rate, peer)


def _beside(
    name: str, unit: str, scores: Mapping[str, Score], measure: Callable[[Score], float]
) -> Iterator[Figure]:
    for peer in FINDERS:
        if peer != "cortex":
            yield Figure(f"cortex: {name}", unit, measure(scores["cortex"]), measure(scores[peer]), peer)
