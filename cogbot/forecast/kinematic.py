"""A bank of Kalman filters, from one that holds still to ones that follow acceleration."""

import math

import numpy as np

from cogbot.forecast.blend import MOST_RIVALS, Blend, Temper
from cogbot.forecast.kernels import AXES, Point, State, floats, helper, kernel, layout, zeroed
from cogbot.forecast.motions import DYNAMICS, FIRST_COVARIANCES, PRIORS
from cogbot.forecast.trail import HORIZONS, Trail
from cogbot.geometry.arrays import Floats

# A filter that fits the next observation well is a good model, so longer horizons rely heavily on shorter
# ones.
_TEMPER = Temper(
    scale_memory=200.0,
    borrowing=15.0,
    reliance=1.4,
    sharpness=0.35,
    sharpening=0.01,
    tolerance=50.0,
    pooling=18.0,
    thrifty_after=100.0,
)
# Three nodes of a Gauss-Legendre quadrature of the process noise, then the end, as shares of an interval.
_NODES = np.array([0.5 - math.sqrt(0.15), 0.5, 0.5 + math.sqrt(0.15), 1.0])
_NODE_WEIGHTS = np.array([5.0, 8.0, 5.0]) / 18
_SAME = 1e-9  # intervals that differ by less than this share have the same matrices

_BANK = layout(
    dynamics=floats(5, MOST_RIVALS),  # stiffness, damping, and the noise's push on (p, v, a)
    states=floats(AXES, 3, MOST_RIVALS),
    covariances=floats(6, MOST_RIVALS),  # the upper triangle
)


@kernel
def _reach(state: State, times: Floats, out: Floats) -> None:
    """How far a unit of velocity, and one of acceleration, carry the position, as (time, 2, filter)."""
    dynamics = state[0].dynamics
    for row in range(len(times)):
        time, halvings = times[row], 0
        while abs(time) > 0.5:
            time *= 0.5
            halvings += 1
        for f in range(out.shape[2]):
            by_v, by_a, term_v, term_a = time, 0.0, time, 0.0
            for order in range(2, 7):
                step = time / order
                term_v, term_a = -dynamics[0, f] * term_a * step, (term_v - dynamics[1, f] * term_a) * step
                by_v += term_v
                by_a += term_a
            out[row, 0, f], out[row, 1, f] = by_v, by_a
        for _halving in range(halvings):
            for f in range(out.shape[2]):
                by_v, by_a = out[row, 0, f], out[row, 1, f]
                _, v, a = _moved(dynamics[0, f], dynamics[1, f], by_v, by_a, 0.0, 0.0, 1.0)
                out[row, 0, f] = by_v * (2.0 - dynamics[0, f] * by_a) - by_a * dynamics[0, f] * v
                out[row, 1, f] = by_a + by_v * v + by_a * a


@helper
def _moved(stiffness: float, damping: float, by_v: float, by_a: float, p: float, v: float, a: float) -> Point:
    v_v, v_a = 1.0 - stiffness * by_a, by_v - damping * by_a
    return p + by_v * v + by_a * a, v_v * v + v_a * a, v_v * a - v_a * (stiffness * v + damping * a)


@kernel
def _update(state: State, elapsed: float, reaches: Floats, seen: Point, axes: int) -> None:
    bank = state[0]
    dynamics, states, covariances = bank.dynamics, bank.states, bank.covariances
    for f in range(reaches.shape[2]):
        stiffness, damping, by_v, by_a = dynamics[0, f], dynamics[1, f], reaches[3, 0, f], reaches[3, 1, f]
        move = stiffness, damping, by_v, by_a
        pp, pv, pa, vv, va, aa = (
            covariances[0, f],
            covariances[1, f],
            covariances[2, f],
            covariances[3, f],
            covariances[4, f],
            covariances[5, f],
        )
        of_p, of_v, of_a = _moved(*move, pp, pv, pa), _moved(*move, pv, vv, va), _moved(*move, pa, va, aa)
        pp, pv, pa = _moved(*move, of_p[0], of_v[0], of_a[0])
        _, vv, va = _moved(*move, of_p[1], of_v[1], of_a[1])
        _, _, aa = _moved(*move, of_p[2], of_v[2], of_a[2])
        for node in range(3):
            push = dynamics[2, f], dynamics[3, f], dynamics[4, f]
            p, v, a = _moved(stiffness, damping, reaches[node, 0, f], reaches[node, 1, f], *push)
            span = elapsed * _NODE_WEIGHTS[node]
            pp, pv, pa = pp + span * p * p, pv + span * p * v, pa + span * p * a
            vv, va, aa = vv + span * v * v, va + span * v * a, aa + span * a * a
        # With a sensor's variance of 1, the first row of the new covariance is also the gain.
        p, v, a = pp / (pp + 1.0), pv / (pp + 1.0), pa / (pp + 1.0)
        covariances[0, f], covariances[1, f], covariances[2, f] = p, v, a
        covariances[3, f], covariances[4, f], covariances[5, f] = vv - v * pv, va - v * pa, aa - a * pa
    for axis in range(axes):
        position = seen[axis]
        for f in range(reaches.shape[2]):
            move = dynamics[0, f], dynamics[1, f], reaches[3, 0, f], reaches[3, 1, f]
            p, v, a = _moved(*move, states[axis, 0, f], states[axis, 1, f], states[axis, 2, f])
            states[axis, 0, f] = p + covariances[0, f] * (position - p)
            states[axis, 1, f] = v + covariances[1, f] * (position - p)
            states[axis, 2, f] = a + covariances[2, f] * (position - p)


@kernel
def _extrapolate(state: State, reaches: Floats, axes: int, out: Floats) -> None:
    states = state[0].states
    for row in range(len(reaches)):
        for axis in range(axes):
            for f in range(reaches.shape[2]):
                travel = reaches[row, 0, f] * states[axis, 1, f] + reaches[row, 1, f] * states[axis, 2, f]
                out[row, axis, f] = states[axis, 0, f] + travel


class Kinematic:
    """Variances are in units of the sensor's, which therefore need not be known."""

    def __init__(self, trail: Trail) -> None:
        self._axes = trail.axes
        self._blend = Blend(trail, PRIORS, _TEMPER)
        self._state = state = zeroed(_BANK)
        state["dynamics"][..., : len(PRIORS)] = DYNAMICS
        state["covariances"][..., : len(PRIORS)] = FIRST_COVARIANCES
        state["states"][..., len(PRIORS) :] = math.nan
        self._scored = self._reaches(HORIZONS)
        self._interval = math.inf
        self._nodes = self._scored  # the reaches at `_NODES` of that interval
        self._next = np.empty((1, *self._blend.shape))
        self._expected = np.zeros((1, AXES, 1))

    def expected(self, elapsed: float) -> list[float]:
        """Where the next observation should be, if it comes `elapsed` after the last."""
        self._prepare(elapsed)
        _extrapolate(self._state, self._end, self._axes, self._next)
        self._blend.mix(self._ahead, self._next, self._expected, 0)
        return self._expected.ravel().tolist()

    def observe(self, elapsed: float, position: Point) -> None:
        self._prepare(elapsed)
        _update(self._state, elapsed, self._nodes, position, self._axes)

    def step(self, out: Floats, column: int, floor: float) -> None:
        _extrapolate(self._state, self._scored, self._axes, self._blend.forecasts)
        self._blend.step(out, column, floor)

    def path(self, horizons: Floats, out: Floats, column: int) -> None:
        forecasts = np.empty((len(horizons), *self._blend.shape))
        _extrapolate(self._state, self._reaches(horizons), self._axes, forecasts)
        self._blend.mix(horizons, forecasts, out, column)

    def _prepare(self, elapsed: float) -> None:
        if abs(elapsed - self._interval) > _SAME * elapsed:
            times = elapsed * _NODES
            self._interval, self._nodes = elapsed, self._reaches(times)
            self._ahead, self._end = times[-1:], self._nodes[-1:]

    def _reaches(self, times: Floats) -> Floats:
        reaches = np.empty((len(times), 2, MOST_RIVALS))
        _reach(self._state, times, reaches)
        return reaches
