"""Reward gathered in the arena, with a reversal half-way and a teacher who slips one time in ten."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.behaviour.find_flee.kinds import Lesson
from cogbot.behaviour.find_flee.looks import Look, describe
from cogbot.behaviour.find_flee.memory import Memory
from cogbot.bench.figure import Figure
from cogbot.bench.find_flee.game import Game
from cogbot.bench.find_flee.greedy import EpsilonGreedy
from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box
from cogbot.parallel import on_all_cores
from cogbot.settings.graphs.behave import LESIONS
from cogbot.sim import textures
from cogbot.sim.arena import BALLS, Arena, remark

Learner = Callable[..., Chooser]  # takes `seed`
Trial = Callable[[Chooser, int], int]  # takes the seed too, and returns the reward gathered

SLIPS = 0.1
_MEETINGS, _MEETING_SEEDS, _LESION_SEEDS = (60, 180), 40, 10
_PEER = "epsilon-greedy, tuned to epsilon {} and rate {}"
_GAME, _GAME_SEEDS = 120.0, 2  # [s], and how many
_GRID = list(itertools.product((0.0, 0.05), (0.3, 0.45, 0.7)))  # epsilon and learning rate


def run() -> Iterator[Figure]:
    """First meeting by meeting, as the luck of driving would drown a small difference; then in lockstep."""
    (short, long), lesioned = _MEETINGS, [functools.partial(Chooser, lesions=[area]) for area in LESIONS]
    peers = [functools.partial(EpsilonGreedy, *tuning) for tuning in _GRID]
    scores = {}
    for count in (short, long):
        scores[count] = _scores(functools.partial(meet, meetings=count), [Chooser, *peers], _MEETING_SEEDS)
        ours, *theirs = scores[count].mean(axis=1)
        peer_name = _PEER.format(*_GRID[np.argmax(theirs)])
        yield Figure(f"behave: reward in {count} meetings", "things", ours, max(theirs), peer_name)
    without = _scores(functools.partial(meet, meetings=short), lesioned, _LESION_SEEDS)
    yield from _lesions(f"{short} meetings", without, scores[short][0])

    best, name = scores[short][1:].mean(axis=1).argmax(), f"{_GAME:.0f} s of arena"
    games = _scores(play, [Chooser, peers[best]], _GAME_SEEDS)
    ours, peer = games.mean(axis=1)
    yield Figure(f"behave: reward in {name}", "things", ours, peer, _PEER.format(*_GRID[best]))
    yield from _lesions(name, _scores(play, lesioned, 1), games[0])


def _lesions(name: str, lesioned: Floats, intact: Floats) -> Iterator[Figure]:
    """Each row of `lesioned` beside the intact network on the same seeds."""
    for area, scores in zip(LESIONS, lesioned, strict=True):
        yield Figure(
            f"behave: {name}, no {area}", "things", scores.mean(), intact[: len(scores)].mean(), "intact"
        )


def _scores(trial: Trial, learners: Sequence[Learner], seeds: int) -> Floats:
    """(learners, seeds)"""
    cases = itertools.product([trial], learners, range(seeds))
    return np.fromiter(on_all_cores(_score, cases, "rewards"), float).reshape(len(learners), seeds)


def _score(trial: Trial, learner: Learner, seed: int) -> int:
    return trial(learner(seed=seed), seed)


def play(chooser: Chooser, seed: int) -> int:
    game = Game(Behaviour(chooser=chooser), Arena(seed, _GAME / 2, SLIPS), seed)
    game.play_until(_GAME)
    return game.arena.gathered


def meet(chooser: Chooser, seed: int, meetings: int) -> int:
    """One ball at a time. A good one is reached if it is found, and a bad one unless it is fled."""
    random, memory, gathered = np.random.default_rng(seed), Memory(chooser), 0
    for meeting in range(meetings):
        colour, worth = list(BALLS.values())[random.integers(len(BALLS))]
        worth *= 1 if meeting < meetings / 2 else -1
        look, slip = _look(colour, int(random.integers(4))), random.random() < SLIPS
        kind = memory.recognise(look)
        action, _ = chooser.choose(0.0, [(kind, (0.5, 0.5))])
        reached = action == "find" or (worth < 0 and action != "flee")
        gathered += worth * reached
        if reward := worth if reached else remark(worth, action):
            memory.learn(Lesson(look[None], -reward if slip else reward), b"", kind)
    return gathered


@functools.cache
def _look(colour: tuple[int, int, int], variant: int) -> Look:
    picture = textures.clutter(0, 128, 36, colour, 25) * (0.8 + 0.1 * variant)
    return describe(picture.clip(0, 255).astype(np.uint8), Box(0, 0, 128, 128))
