"""The Law-Gold readout: fixed sensory cells, pooled by weights that learn from reward."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from cogbot.neurons.plasticity import hebb


class Readout:
    """y = w . x decides a choice C of +1 or -1, and E = sigmoid(slope |y|) predicts its reward r.

    w += rate C (r - E) x, and then the length of w is brought within `norms`. The slope is a running
    logistic fit of r on |y|.
    """

    def __init__(self, weights: NDArray[np.floating], norms: tuple[float, float], slope: float) -> None:
        self.weights = weights
        self.slope = slope
        self._norms = norms
        self._evidence = 100.0  # the fit's curvature
        self._limit_norm()

    def pool(self, responses: NDArray[np.floating]) -> float:
        return float(self.weights @ responses)

    def learn(self, responses: NDArray[np.floating], decision: float, rewarded: bool, rate: float) -> None:
        """`decision` is the pooled response, with any noise, whose sign made the choice."""
        expected = 1 / (1 + math.exp(-self.slope * abs(decision)))
        error = float(rewarded) - expected
        self.weights += hebb(rate, responses, error if decision > 0 else -error)
        self._limit_norm()
        self._evidence = 0.999 * self._evidence + decision**2 * expected * (1 - expected)
        self.slope = max(0.0, self.slope + error * abs(decision) / self._evidence)

    def _limit_norm(self) -> None:
        length = math.sqrt(self.weights @ self.weights)
        if length > 0:
            self.weights *= min(max(length, self._norms[0]), self._norms[1]) / length


def taught(sightings: NDArray[np.floating], labels: Iterable[bool]) -> Readout:
    """After one pass over rows of standardised features. It pools to above 0 for a true label.

    A person gives tens of rewards where a monkey had thousands, so the weights start at 0 and step far.
    """
    readout = Readout(np.zeros(sightings.shape[1]), norms=(0.0, 3.0), slope=1.0)
    for features, label in zip(sightings, labels, strict=True):
        decision = readout.pool(features)
        readout.learn(features, decision, (decision > 0) == label, rate=0.5 / (features @ features))
    return readout
