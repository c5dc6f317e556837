"""Plain discs before clutter, each time at a new size, in a new place and under a new light."""

import functools
from collections.abc import Callable, Iterator

import numpy as np

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.bench.figure import Figure
from cogbot.bench.find_flee.greedy import EpsilonGreedy
from cogbot.bench.find_flee.stage import Stage, cluttered, hue
from cogbot.parallel import on_all_cores

SEEDS = 20
_MOST_REWARDS = 10  # for each colour, as the published robot had
_PEER = "epsilon-greedy, with the same perception"
_ROWS = {
    "rewards each, for 90% right": "rewards",
    "new colours neither found nor fled": "%",
    "newcomer to attention, worst": "ms",
    "threat to flee during a find, worst": "ms",
    "rewards each, to reverse": "rewards",
}


def run() -> Iterator[Figure]:
    # No teacher slips here, so the peer is at its best with no exploring and a high rate.
    learners = Chooser, functools.partial(EpsilonGreedy, epsilon=0.0, rate=0.7)
    ours, theirs = on_all_cores(_figures, zip(learners), "colours")
    for (name, unit), cogbot, peer in zip(_ROWS.items(), ours, theirs, strict=True):
        yield Figure(f"behave: {name}", unit, cogbot, peer, _PEER)


def _figures(learner: Callable[[], Chooser]) -> list[float]:
    """One for each of _ROWS."""
    stages = [Stage(Behaviour(chooser=learner()), cluttered(seed), seed) for seed in range(SEEDS)]
    hues = [
        (first := stage.random.uniform(0, 360), first + stage.random.uniform(90, 150)) for stage in stages
    ]
    to_learn = _needed(stages, hues)
    for stage, (good, bad) in zip(stages, hues, strict=True):  # so that the reversal has more to undo
        _teach(stage, good, bad, times=2)
    ignored = [
        stage.response(hue(stage.random.uniform(bad + 40, good + 320))) == "explore"
        for stage, (good, bad) in zip(stages, hues, strict=True)
        for _ in range(5)
    ]
    delays = np.max([_delays(stage, *pair) for stage, pair in zip(stages, hues, strict=True)], axis=0)
    to_reverse = _needed(stages, [(bad, good) for good, bad in hues])
    return [to_learn, 100 * float(np.mean(ignored)), *(1e3 * delays), to_reverse]


def _teach(stage: Stage, good: float, bad: float, times: int = 1) -> None:
    for _ in range(times):
        stage.meet(hue(good), [1.0])
        stage.meet(hue(bad), [-1.0])


def _needed(stages: list[Stage], hues: list[tuple[float, float]]) -> int:
    """The fewest rewards for each of the two things, after which 90% of fresh meetings go right."""
    for count in range(1, _MOST_REWARDS + 1):
        right = []
        for stage, (good, bad) in zip(stages, hues, strict=True):
            _teach(stage, good, bad)
            right += [stage.response(hue(good)) == "find", stage.response(hue(bad)) == "flee"]
        if np.mean(right) >= 0.9:
            return count
    return _MOST_REWARDS + 1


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
