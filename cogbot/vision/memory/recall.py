"""Recall by the attractor network: looks become sparse patterns, and a partial one is completed."""

import numpy as np

from cogbot.vision.memory import wiring
from cogbot.vision.memory.attractor import SPARSENESS, Attractor, Protocol, overlaps
from cogbot.vision.memory.look import HALVES
from cogbot.vision.patch import Singles

_CELLS, _INPUTS = 1000, 100
# The cue comes at once, before the network falls into a memory of its own choice.
_PROTOCOL = Protocol(cue_on=0, cue_off=2, end=5)


class AttractorRecall:
    """Each cell reads one half of the box through fixed random weights. A hidden half corrupts the cue."""

    def __init__(self, features: int, seed: int) -> None:
        self._seed = seed
        random = np.random.default_rng(seed)
        self._links = wiring.ring(_CELLS, _INPUTS, 1.0, random)
        self._projection = random.standard_normal((features, _CELLS // HALVES), np.float32)

    def store(self, looks: Singles) -> None:
        """One typical look of each target, in place of those stored before."""
        # What the targets share would correlate their patterns, and merge them. One target keeps half.
        self._shared = looks.sum(axis=0) / (len(looks) + 1)
        self._patterns = np.array([self._code(look) for look in looks])
        self._network = Attractor(self._links, _INPUTS, self._patterns, self._seed)

    def settle(self, look: Singles) -> int:
        """The target that the network falls into. It does so for a stranger too."""
        counts = self._network.run(2.0 * self._code(look) - 1, _PROTOCOL)
        return int(overlaps(counts[-2:].sum(axis=0), self._patterns).argmax())

    def _code(self, look: Singles) -> np.ndarray:
        drives = (look - self._shared) @ self._projection
        return (drives > np.quantile(drives, 1 - SPARSENESS, axis=1, keepdims=True)).ravel()
