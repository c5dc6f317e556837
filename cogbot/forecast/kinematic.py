"""A bank of Kalman filters, from one that holds still to ones that follow acceleration."""

import math

import numpy as np

from cogbot.compiling import compiled
from cogbot.forecast.blend import Blend, Temper
from cogbot.forecast.motions import DYNAMICS, FIRST_COVARIANCES, NOISES, PRIORS
from cogbot.forecast.trail import HORIZONS, Trail
from cogbot.geometry.arrays import Floats

# A filter that fits the next observation well is a good model, so longer horizons rely heavily on shorter
# ones.
_TEMPER = Temper(
    scale_memory=200.0,
    borrowing=15.0,
    reliance=1.5,
    sharpness=0.35,
    sharpening=0.01,
    tolerance=50.0,
    pooling=30.0,
)


@compiled()
def _reach(stiffness: float, damping: float, time: float) -> tuple[float, float]:
    """How far a unit of velocity, and one of acceleration, carry the position in `time`."""
    halvings = 0
    while abs(time) > 0.5:
        time *= 0.5
        halvings += 1
    by_v, by_a, term_v, term_a = time, 0.0, time, 0.0
    for order in range(2, 7):
        step = time / order
        term_v, term_a = -stiffness * term_a * step, (term_v - damping * term_a) * step
        by_v += term_v
        by_a += term_a
    for _ in range(halvings):
        v_v, v_a = 1.0 - stiffness * by_a, by_v - damping * by_a
        a_v, a_a = -stiffness * v_a, v_v - damping * v_a
        by_v, by_a = by_v + by_v * v_v + by_a * a_v, by_a + by_v * v_a + by_a * a_a
    return by_v, by_a


@compiled()
def _fill_transition(stiffness: float, damping: float, time: float, out: Floats) -> None:
    out[0, 0], out[1, 0], out[2, 0] = 1.0, 0.0, 0.0
    out[0, 1], out[0, 2] = _reach(stiffness, damping, time)
    for row in range(1, 3):
        out[row, 1] = out[row - 1, 0] - stiffness * out[row - 1, 2]
        out[row, 2] = out[row - 1, 1] - damping * out[row - 1, 2]


@compiled()
def _update(
    dynamics: Floats,
    noise: Floats,
    states: Floats,
    covariances: Floats,
    elapsed: float,
    seen: Floats,
) -> None:
    work = np.empty((3, 3, 3))
    move, spread, half = work[0], work[1], work[2]
    for motion in range(len(dynamics)):
        stiffness, damping = dynamics[motion, 0], dynamics[motion, 1]
        for i in range(3):
            for j in range(3):
                spread[i, j] = 0.0
        for node in range(-1, 2):  # Gauss-Legendre quadrature of the process noise
            _fill_transition(stiffness, damping, elapsed * (0.5 + node * math.sqrt(0.15)), move)
            for i in range(3):
                half[0, i] = 0.0
                for j in range(3):
                    half[0, i] += move[i, j] * dynamics[motion, 2 + j]
            for i in range(3):
                for j in range(3):
                    spread[i, j] += half[0, i] * half[0, j] * elapsed * (8 - 3 * abs(node)) / 18
        _fill_transition(stiffness, damping, elapsed, move)
        for level in range(noise.shape[1]):
            f = motion * noise.shape[1] + level
            for i in range(3):
                for j in range(3):
                    total = 0.0
                    for k in range(3):
                        total += move[i, k] * covariances[f, k, j]
                    half[i, j] = total
            for i in range(3):
                for j in range(i + 1):
                    total = noise[motion, level] * spread[i, j]
                    for k in range(3):
                        total += half[i, k] * move[j, k]
                    covariances[f, i, j] = covariances[f, j, i] = total
            variance = covariances[f, 0, 0] + 1.0
            for i in range(3):
                half[0, i] = covariances[f, 0, i] / variance
            for i in range(3):
                for j in range(3):
                    covariances[f, i, j] -= half[0, i] * half[0, j] * variance
            for axis in range(len(seen)):
                p, v, a = states[axis, 0, f], states[axis, 1, f], states[axis, 2, f]
                miss = seen[axis] - p - move[0, 1] * v - move[0, 2] * a
                for i in range(3):
                    states[axis, i, f] = move[i, 0] * p + move[i, 1] * v + move[i, 2] * a + half[0, i] * miss


@compiled()
def _extrapolate(dynamics: Floats, states: Floats, horizons: Floats) -> Floats:
    levels = states.shape[2] // len(dynamics)
    out = np.empty((len(horizons), len(states), states.shape[2]))
    for k in range(len(horizons)):
        for motion in range(len(dynamics)):
            by_v, by_a = _reach(dynamics[motion, 0], dynamics[motion, 1], horizons[k])
            for axis in range(len(states)):
                for f in range(motion * levels, (motion + 1) * levels):
                    out[k, axis, f] = (
                        states[axis, 0, f] + by_v * states[axis, 1, f] + by_a * states[axis, 2, f]
                    )
    return out


class Kinematic:
    """Variances are in units of the sensor's, which therefore need not be known."""

    def __init__(self, axes: int) -> None:
        self._states = np.zeros((axes, 3, NOISES.size))  # axis, (p, v, a), filter
        self._covariances = FIRST_COVARIANCES.copy()
        self._blend = Blend(PRIORS, axes, _TEMPER)

    def observe(self, elapsed: float, position: Floats) -> None:
        _update(DYNAMICS, NOISES, self._states, self._covariances, elapsed, position)

    def step(self, trail: Trail) -> Floats:
        return self._blend.step(trail, _extrapolate(DYNAMICS, self._states, HORIZONS))

    def path(self, horizons: Floats) -> Floats:
        return self._blend.mix(horizons, _extrapolate(DYNAMICS, self._states, horizons))
