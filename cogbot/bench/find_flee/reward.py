"""Reward gathered in the arena, with a reversal half-way and a teacher who slips one time in ten."""

import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np
from tqdm import tqdm

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.behaviour.find_flee.kinds import Lesson
from cogbot.behaviour.find_flee.looks import Look, describe
from cogbot.behaviour.find_flee.memory import Memory
from cogbot.bench.figure import Figure
from cogbot.bench.find_flee.game import Game
from cogbot.bench.find_flee.greedy import EpsilonGreedy
from cogbot.geometry.box import Box
from cogbot.settings.graphs.behave import LESIONS
from cogbot.sim import textures
from cogbot.sim.arena import BALLS, Arena, remark

SLIPS = 0.1
_MEETINGS, _MEETING_SEEDS, _LESION_SEEDS = (60, 180), 40, 10
_PEER = "epsilon-greedy, tuned to epsilon {} and rate {}"
_GAME, _GAME_SEEDS = 120.0, 2  # [s], and how many
_GRID = list(itertools.product((0.0, 0.05), (0.3, 0.45, 0.7)))  # epsilon and learning rate


def run() -> Iterator[Figure]:
    """First meeting by meeting, as the luck of driving would drown a small difference; then in lockstep."""
    short, long = (functools.partial(meet, meetings=count) for count in _MEETINGS)
    tunings = []
    for count, trial in zip(_MEETINGS, (short, long), strict=True):
        means = {
            each: _mean(functools.partial(EpsilonGreedy, *each), trial, _MEETING_SEEDS) for each in _GRID
        }
        tunings.append(max(means, key=means.__getitem__))
        ours, name = _mean(Chooser, trial, _MEETING_SEEDS), f"behave: reward in {count} meetings"
        yield Figure(name, "things", ours, means[tunings[-1]], _PEER.format(*tunings[-1]))
    yield from _lesions(
        f"{_MEETINGS[0]} meetings", short, _LESION_SEEDS, _mean(Chooser, short, _LESION_SEEDS)
    )

    games = [play(Chooser(seed), seed) for seed in tqdm(range(_GAME_SEEDS), disable=None, leave=False)]
    name, ours = f"{_GAME:.0f} s of arena", float(np.mean(games))
    peer = _mean(functools.partial(EpsilonGreedy, *tunings[0]), play, _GAME_SEEDS)
    yield Figure(f"behave: reward in {name}", "things", ours, peer, _PEER.format(*tunings[0]))
    yield from _lesions(name, play, 1, games[0])


def _lesions(name: str, trial: Callable[[Chooser, int], int], seeds: int, intact: float) -> Iterator[Figure]:
    for area in LESIONS:
        lesioned = _mean(functools.partial(Chooser, lesions=[area]), trial, seeds)
        yield Figure(f"behave: {name}, no {area}", "things", lesioned, intact, "intact")


def _mean(make: Callable[..., Chooser], trial: Callable[[Chooser, int], int], seeds: int) -> float:
    return float(
        np.mean([trial(make(seed=seed), seed) for seed in tqdm(range(seeds), disable=None, leave=False)])
    )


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
