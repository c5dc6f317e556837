"""Plain discs before clutter, each time at a new size, in a new place and under a new light."""

from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.bench.figure import TARGET, Figure
from cogbot.bench.find_flee.stage import Stage, cluttered, hue

SEEDS = 20
_PUBLISHED = 10  # rewards that the published robot had for each colour


def run() -> Iterator[Figure]:
    stages = [Stage(Behaviour(), cluttered(seed), seed) for seed in range(SEEDS)]
    hues = [
        (first := stage.random.uniform(0, 360), first + stage.random.uniform(90, 150)) for stage in stages
    ]
    published = "the published robot, as reported"
    yield Figure(
        "behave: rewards each, for 90% right", "rewards", _needed(stages, hues), _PUBLISHED, published
    )
    for stage, (good, bad) in zip(stages, hues, strict=True):  # so that the reversal has more to undo
        _teach(stage, good, bad, times=2)

    ignored = [
        stage.response(hue(stage.random.uniform(bad + 40, good + 320))) == "explore"
        for stage, (good, bad) in zip(tqdm(stages, "strangers", disable=None, leave=False), hues, strict=True)
        for _ in range(5)
    ]
    yield Figure("behave: new colours neither found nor fled", "%", 100 * np.mean(ignored), 95, TARGET)

    delays = [_delays(stage, *pair) for stage, pair in zip(stages, hues, strict=True)]
    capture, flight = 1e3 * np.max(delays, axis=0)
    yield Figure("behave: newcomer to attention, worst", "ms", capture, 1000, TARGET)
    yield Figure("behave: threat to flee during a find, worst", "ms", flight, 300, TARGET)

    swapped = [(bad, good) for good, bad in hues]
    yield Figure("behave: rewards each, to reverse", "rewards", _needed(stages, swapped), 5, TARGET)


def _teach(stage: Stage, good: float, bad: float, times: int = 1) -> None:
    for _ in range(times):
        stage.meet(hue(good), [1.0])
        stage.meet(hue(bad), [-1.0])


def _needed(stages: list[Stage], hues: list[tuple[float, float]]) -> int:
    """The fewest rewards for each of the two things, after which 90% of fresh meetings go right."""
    for count in range(1, _PUBLISHED + 1):
        right = []
        for stage, (good, bad) in zip(tqdm(stages, "teaching", disable=None, leave=False), hues, strict=True):
            _teach(stage, good, bad)
            right += [stage.response(hue(good)) == "find", stage.response(hue(bad)) == "flee"]
        if np.mean(right) >= 0.9:
            return count
    return _PUBLISHED + 1


def _delays(stage: Stage, good: float, bad: float) -> tuple[float, float]:
    """[s] at 30 frames a second: from a stranger's first frame to attention, and from a threat's to flee."""
    slow, stage.rate = stage.rate, 30.0
    stage.show([], 0.4)
    stranger = stage.place(hue(bad + 100))
    seen = stage.show([stranger], 1.2)
    capture = min(
        (time for time, each in seen if each.box and each.box.overlap(stranger.box) > 0.5), default=9
    )
    prize = stage.place(hue(good))
    stage.show([], 0.4)
    stage.show([prize], 0.5 + stage.random.uniform(0, 0.1))
    threat = next(
        prop for prop in iter(lambda: stage.place(hue(bad)), None) if not prop.box.overlap(prize.box)
    )
    flight = min(
        (time for time, each in stage.show([prize, threat], 0.5) if each.action == "flee"), default=9
    )
    stage.rate = slow
    return capture, flight
