"""A linear map from features to future displacements, learned online.

It is ridge regression with forgetting: forecast = b' P z, where P inverts the sum of z z', and b sums z y. An
outcome y is known only a horizon later. Until then the forecast stands in for it, which lets every horizon
share one P.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cogbot.forecast.blend import Blend
from cogbot.forecast.cues import CUES, Cues
from cogbot.forecast.kernels import (
    AXES,
    State,
    exact_helper,
    floats,
    in_whole_vectors,
    kernel,
    layout,
    zeroed,
)
from cogbot.forecast.trail import HORIZON_AT_KNOT, KNOT_COUNT, KNOTS, PENDING, Trail
from cogbot.geometry.arrays import Floats

_MEMORY = 2500.0  # [steps]
_RIDGE_INTERVAL = 4  # [steps]
_PRIOR = 2.5
_MOST_FEATURES = 72
# The denominators of Lagrange's cubic through each four knots in a row.
_FOURS = np.lib.stride_tricks.sliding_window_view(KNOTS, 4)
_LAGRANGE = (_FOURS[:, :, None] - _FOURS[:, None, :] + np.eye(4)).prod(axis=2)
_READOUT = layout(
    width=int,  # the features, filled up with zeros to whole vectors
    groups=int,  # sets of weights
    ridge=float,
    is_sound=bool,
    first_step=int,  # that it learns from
    features=floats(AXES, _MOST_FEATURES),
    base=floats(AXES, KNOT_COUNT),  # the moves that it learns to correct
    latest=floats(AXES, KNOT_COUNT),
    gains=floats(_MOST_FEATURES),
    inverses=floats(AXES, _MOST_FEATURES, _MOST_FEATURES),
    sums=floats(AXES, KNOT_COUNT, _MOST_FEATURES),
    past_units=floats(PENDING),
)


class Design(NamedTuple):
    """A readout of the cues and `extra` features. The axes share one set of weights, unless `separate`."""

    ridge: float
    separate: bool = False
    extra: int = 0


@exact_helper  # reordering would let P lose its symmetry
def _subtract_outer(matrix: Floats, vector: Floats, width: int, weight: float, factor: float) -> None:
    for i in range(width):
        left = vector[i]
        for j in range(width):
            matrix[i, j] = (matrix[i, j] - left * vector[j] * weight) * factor


@kernel
def _learn(state: State, trails: State, all_cues: State, past: Floats) -> None:
    """`past` has each step's moves for the knots, then the features that they were made from."""
    trail, cues = trails[0], all_cues[0]
    start = KNOT_COUNT
    for member in range(len(state)):
        readout = state[member]
        sums, width = readout.sums, readout.width
        if cues.steps == 1 or not readout.is_sound:
            for group in range(readout.groups):
                for i in range(width):
                    for j in range(width):
                        readout.inverses[group, i, j] = (i == j) / readout.ridge
                    for knot in range(KNOT_COUNT):
                        sums[group, knot, i] = 0.0
            readout.first_step, readout.is_sound = trail.newest, True
        for row in range(trail.due):
            knot, slot = trail.due_knots[row], trail.due_steps[row] % PENDING
            if trail.due_steps[row] >= readout.first_step:
                # As much has been forgotten of the stand-in.
                weight = (1.0 - KNOTS[knot] / _MEMORY) / readout.past_units[slot]
                for axis in range(trail.axes):
                    miss = weight * (trail.moves[row, axis] - past[slot, axis, start - KNOT_COUNT + knot])
                    features, totals = past[slot, axis, start:], sums[axis * (readout.groups > 1), knot]
                    for i in range(width):
                        totals[i] += miss * features[i]
        start += width + KNOT_COUNT


@kernel
def _forecast(
    state: State, trails: State, all_cues: State, past: Floats, out: Floats, doubts: Floats, first: int
) -> None:
    trail, cues = trails[0], all_cues[0]
    slot, start = trail.newest % PENDING, 0
    for member in range(len(state)):
        readout = state[member]
        width, gains = readout.width, readout.gains
        readout.past_units[slot] = cues.unit
        for axis in range(trail.axes):
            group = axis * (readout.groups > 1)
            features, inverse, sums = readout.features[axis], readout.inverses[group], readout.sums[group]
            moves, kept = past[slot, axis, start:], past[slot, axis, start + KNOT_COUNT :]
            for i in range(CUES):
                features[i] = cues.values[axis, i]
            keep = 1.0 - (group == axis) / _MEMORY
            fastest = 3.0 * (1.0 + abs(features[0]))  # or one wild stand-in would breed wilder ones
            novelty = 0.0
            for i in range(width):
                total = 0.0
                for j in range(width):
                    total += inverse[i, j] * features[j]
                gains[i], kept[i] = total, features[i]
                novelty += total * features[i]
            # Features unlike any before give wild forecasts, long before the errors show it.
            doubts[axis, first + member] = novelty
            readout.is_sound &= 0.0 <= novelty < math.inf  # rounding can break P
            for knot in range(KNOT_COUNT):
                total = 0.0
                for i in range(width):
                    total += sums[knot, i] * gains[i]
                total = min(max(total, -fastest * KNOTS[knot]), fastest * KNOTS[knot])
                for i in range(width):
                    sums[knot, i] = keep * sums[knot, i] + total * features[i]
                move = moves[knot] = readout.base[axis, knot] + cues.unit * total
                readout.latest[axis, knot] = trail.position[axis] + move
                if HORIZON_AT_KNOT[knot] >= 0:
                    out[HORIZON_AT_KNOT[knot], axis, first + member] = trail.position[axis] + move
            _subtract_outer(inverse, gains, width, 1.0 / (keep + novelty), 1.0 / keep)
            # Forgetting wears the ridge away, and P would then blow up on a still target. Restore it a
            # feature at a time.
            if group == axis and cues.steps % _RIDGE_INTERVAL == 0:
                index = cues.steps // _RIDGE_INTERVAL % width
                for i in range(width):
                    gains[i] = inverse[index, i]
                worn = readout.ridge * width * _RIDGE_INTERVAL / _MEMORY
                _subtract_outer(inverse, gains, width, 1.0 / (gains[index] + 1.0 / worn), 1.0)
        start += width + KNOT_COUNT


@kernel
def _interpolate(state: State, delay: float, horizons: Floats, out: Floats, first: int) -> None:
    """A cubic through the four nearest knots. Beyond the last there is no forecast."""
    for row in range(len(horizons)):
        horizon, k = horizons[row] + delay, 0
        while k < KNOT_COUNT - 4 and KNOTS[k + 2] < horizon:
            k += 1
        a, b, c, d = (
            horizon - KNOTS[k],
            horizon - KNOTS[k + 1],
            horizon - KNOTS[k + 2],
            horizon - KNOTS[k + 3],
        )
        weights = b * c * d, a * c * d, a * b * d, a * b * c
        for member in range(len(state)):
            for axis in range(out.shape[1]):
                total = 0.0 if d <= 0.0 else math.nan
                for i in range(4):
                    total += weights[i] / _LAGRANGE[k, i] * state[member].latest[axis, k + i]
                out[row, axis, first + member] = total


class Readouts:
    """The learning members, which are rivals in `blend` from its column `first` on.

    Before each step, one with extra features fills those in `state`, after the cues, and its `base`.
    """

    def __init__(self, designs: Sequence[Design], trail: Trail, cues: Cues, blend: Blend, first: int) -> None:
        widths = [in_whole_vectors(CUES + design.extra) for design in designs]
        self.state = state = zeroed(_READOUT, len(designs))
        state["width"] = widths
        state["groups"] = [trail.axes if design.separate else 1 for design in designs]
        state["ridge"] = [design.ridge for design in designs]
        past = np.empty((PENDING, trail.axes, sum(widths) + len(widths) * KNOT_COUNT), np.float32)
        self._learning = state, trail.state, cues.state, past
        self._forecasting = *self._learning, blend.forecasts, blend.doubts, first
        self._first = first
        blend.priors[:, first : first + len(designs)] = _PRIOR

    def step(self) -> None:
        _learn(*self._learning)
        _forecast(*self._forecasting)

    def path(self, delay: float, horizons: Floats, out: Floats) -> None:
        """`horizons` count from `delay` ticks after the last step."""
        _interpolate(self.state, delay, horizons, out, self._first)
