"""A position sensor with irregular echoes, like a hunting bat's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cogbot.geometry.arrays import Floats


@dataclass(frozen=True)
class SonarSpec:
    rates: tuple[float, float] = (12.0, 15.6)  # [Hz]; the rate is drawn anew at each echo
    noise: float = 0.01  # [m] RMS on each axis
    delay: float = 0.05  # [s] from the echo to its arrival
    missed: float = 0.0  # share of echoes


class Echo(NamedTuple):
    stamp: float
    position: Floats  # [m], in the world
    arrived: float


class Sonar:
    """Hears whatever is at `path(time)`, in as many dimensions as that gives."""

    def __init__(
        self, spec: SonarSpec, path: Callable[[float], Sequence[float]], seed: int = 0, now: float = 0.0
    ) -> None:
        self._spec = spec
        self._path = path
        self._random = np.random.default_rng([seed, 2])
        self._stamp = now

    @property
    def next_arrival(self) -> float:
        return self._stamp + self._spec.delay

    def advance(self, now: float) -> list[Echo]:
        """The echoes that have arrived since the last call."""
        echoes = []
        while self.next_arrival <= now:
            if self._random.random() >= self._spec.missed:
                truth = self._path(self._stamp)
                heard = truth + self._spec.noise * self._random.standard_normal(len(truth))
                echoes.append(Echo(self._stamp, heard, self.next_arrival))
            self._stamp += 1 / self._random.uniform(*self._spec.rates)
        return echoes
