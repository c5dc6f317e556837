"""The 7,200 MT cells of the Law-Gold model, and the observer that learns to read them."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from cogbot.compiling import compiled
from cogbot.neurons.law_gold import Readout

Singles = NDArray[np.float32]

PREFERRED = np.arange(-170.0, 181.0, 10.0)  # [deg]
RANKS = 200  # cells to a direction, from the least sensitive to the most
COHERENCES = (0.0, 0.032, 0.064, 0.128, 0.256, 0.512, 0.999)
_NORM = math.sqrt(0.02)  # of the weights; the published learning rates are tied to it
_SHARED_RANKS = 20  # noise is shared between cells this close in rank
_NORMALS = ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)  # by 16 random bits: 5 times quicker


def degrees_apart(first: NDArray[np.floating], second: NDArray[np.floating] | float) -> NDArray[np.floating]:
    return np.abs((first - second + 180) % 360 - 180)


class DirectionCells:
    """Spike counts to moving dots, with mean T (k0 + c (kn + (kp - kn) f)) for a Gaussian tuning f.

    Two cells' noise correlates at 0.5 S D: S falls in a straight line with their distance in rank, and D
    exponentially with their distance in direction. A moving sum over ranks has exactly the correlation S,
    so the 7,200 x 7,200 matrix is never needed.
    """

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        baseline, preferred = random.gamma(3, 20 / 3, RANKS), random.gamma(2, 40 / 2, RANKS)  # [Hz]
        null, fano = -baseline * random.uniform(0, 0.5, RANKS), random.uniform(1, 2, RANKS)
        order = np.argsort((preferred - null) / np.sqrt(fano * baseline))
        self._cells = np.array([baseline, preferred, null, fano], np.float32)[:, order].copy()
        spectrum, modes = np.linalg.eigh(np.exp(-degrees_apart(PREFERRED[:, None], PREFERRED) / 30))
        self._direction_root = (modes * np.sqrt(spectrum.clip(0))).T.astype(np.float32)

    def respond(self, direction: float, coherence: float, duration: float) -> Singles:
        """RANKS x PREFERRED counts, flattened, to dots that move in `direction` [deg] for `duration` [s]."""
        shared_count = (RANKS + _SHARED_RANKS - 1) * len(PREFERRED)
        words = self._random.bit_generator.random_raw((shared_count + RANKS * len(PREFERRED)) // 4)
        white = _NORMALS.take(np.asarray(words).view(np.uint16))
        shared = white[:shared_count].reshape(-1, len(PREFERRED)) @ self._direction_root
        counts = white[shared_count:]
        tuning = np.exp(-(degrees_apart(PREFERRED, direction) ** 2) / (2 * 40**2)).astype(np.float32)
        _count(self._cells, tuning, np.float32(coherence), np.float32(duration), shared, counts)
        return counts


@compiled(fastmath=True)
def _count(
    cells: Singles,
    tuning: Singles,
    coherence: np.float32,
    duration: np.float32,
    shared: Singles,
    counts: Singles,
) -> None:
    """`counts` comes in as each cell's own white noise."""
    zero, own_share, sum_share = np.float32(0), np.float32(0.5**0.5), np.float32((0.5 / _SHARED_RANKS) ** 0.5)
    width = len(tuning)
    moving_sum = np.zeros(width, np.float32)
    for row in range(_SHARED_RANKS - 1):
        for column in range(width):
            moving_sum[column] += shared[row, column]
    for rank in range(RANKS):
        baseline, preferred, null, fano = cells[0, rank], cells[1, rank], cells[2, rank], cells[3, rank]
        row_counts = counts[rank * width : (rank + 1) * width]
        for column in range(width):
            total = moving_sum[column] + shared[rank + _SHARED_RANKS - 1, column]
            moving_sum[column] = total - shared[rank, column]
            mean = duration * (baseline + coherence * (null + (preferred - null) * tuning[column]))
            noise = own_share * row_counts[column] + sum_share * total
            row_counts[column] = max(zero, mean + np.sqrt(fano * mean) * noise)


class Observer:
    """Judges which of two directions the dots move in, and learns from being right or wrong."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.cells = DirectionCells(self.random)
        weights = self.random.standard_normal(RANKS * len(PREFERRED)).astype(np.float32)
        self.readout = Readout(weights, norms=(_NORM, _NORM), slope=0.1)

    def decide(self, pooled: float) -> float:
        """The pooled response with decision noise. Above 0 chooses the first direction."""
        return pooled + decision_noise(pooled) * self.random.standard_normal()

    def practise(self, directions: tuple[float, float], rate: float) -> None:
        """One trial, at a random coherence and duration."""
        side = int(self.random.random() < 0.5)
        coherence = COHERENCES[int(self.random.random() * len(COHERENCES))]
        duration = min(1.4, 0.1 + self.random.exponential(0.5))
        counts = self.cells.respond(directions[side], coherence, duration)
        decision = self.decide(self.readout.pool(counts))
        self.readout.learn(counts, decision, (decision > 0) == (side == 0), rate)


def decision_noise(pooled: float) -> float:
    """Its standard deviation."""
    return 5 + math.sqrt(2 * abs(pooled))
