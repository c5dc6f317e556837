"""The peer: an epsilon-greedy learner, in the network's place and with all of the same perception."""

from collections.abc import Sequence

import numpy as np

from cogbot.behaviour.find_flee.choice import Chooser, Stimulus
from cogbot.behaviour.find_flee.kinds import Kind
from cogbot.geometry.arrays import Floats
from cogbot.neurons.carl import Action
from cogbot.neurons.reinforcement import td_error

_ACTIONS: tuple[Action, ...] = ("find", "flee", "explore")


class EpsilonGreedy(Chooser):
    """Each kind's one weight is a running mean of its rewards. It finds above 0, and flees below."""

    def __init__(self, epsilon: float, rate: float, seed: int = 0) -> None:
        self._epsilon, self._rate, self._random = epsilon, rate, np.random.default_rng(seed)
        self._met: list[Kind | None] = []
        self._whim: Action | None = None

    def naive_weights(self) -> Floats:
        return np.zeros(1)

    def teach(self, kind: Kind, sign: int) -> None:
        kind.weights += self._rate * td_error(float(sign), 0.0, float(kind.weights[0]))

    def verdict(self, kind: Kind | None) -> Action:
        return "explore" if kind is None or not kind.weights[0] else _ACTIONS[int(kind.weights[0] < 0)]

    def choose(self, stamp: float, stimuli: Sequence[Stimulus]) -> tuple[Action, int]:
        kinds = [kind for kind, _ in stimuli]
        if kinds != self._met:
            whim = _ACTIONS[self._random.integers(len(_ACTIONS))]
            self._met, self._whim = kinds, whim if kinds and self._random.random() < self._epsilon else None
        if self._whim:
            return self._whim, 0
        verdicts = [self.verdict(kind) for kind in kinds]
        return next(
            ((each, index) for index, each in enumerate(verdicts) if each != "explore"), ("explore", 0)
        )
