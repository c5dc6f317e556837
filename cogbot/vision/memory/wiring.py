"""A ring of cells, wired from local to random, and the measures of a small world."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Links = NDArray[Any]  # bool, (to, from)


def ring(cells: int, inputs: int, randomness: float, random: np.random.Generator) -> Links:
    """Cells a distance d apart are linked with chance (1 - p) exp(-d^2 / 2 sigma^2) + p k / N.

    p is `randomness`, and sigma = k / sqrt(2 pi) gives each cell about k = `inputs` links at any p.
    """
    index = np.arange(cells)
    distance = np.minimum(index, cells - index)
    chance = (1 - randomness) * np.exp(-math.pi * (distance / inputs) ** 2) + randomness * inputs / cells
    chance[0] = 0
    return random.random((cells, cells)) < chance[index[:, None] - index]


def clustering(links: Links) -> float:
    """The mean share of a cell's pairs of neighbours that are linked themselves."""
    weights = links.astype(np.float32)
    degrees = weights.sum(axis=1)
    return float(np.mean(((weights @ weights) * weights).sum(axis=1) / (degrees * (degrees - 1))))


def path_length(links: Links) -> float:
    """The mean number of links on the shortest path between two cells; infinite if some have none."""
    weights, reached = links.astype(np.float32), np.eye(len(links), dtype=bool)
    total = 0
    while apart := np.count_nonzero(~reached):
        total += int(apart)
        reached |= reached.astype(np.float32) @ weights > 0
        if np.count_nonzero(~reached) == apart:
            return math.inf
    return total / (len(links) * (len(links) - 1))
