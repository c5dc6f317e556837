"""An echo-state network that learns how the kinematic forecast errs.

    state <- (1 - leak) state + leak tanh(W state + W_in inputs + bias)
    forecast = kinematic forecast + sum_j w_j state_j vector_j + linear terms

The inputs say what kind of moment this is: fast or slow, braking or turning, leaving home or returning. Each
unit then scales a vector, such as the velocity, rather than standing for a displacement itself. What is
learned on one heading so holds on every other, and all axes train the same weights.
"""

import math
from functools import lru_cache

import numpy as np

from cogbot.forecast.cues import CUES, SIZE_MEMORY, Cues
from cogbot.forecast.kernels import State, floats, kernel, layout, zeroed
from cogbot.forecast.readout import Design
from cogbot.forecast.reservoir import Reservoir
from cogbot.forecast.trail import HORIZONS, KNOT_COUNT, KNOTS, Trail
from cogbot.geometry.arrays import Floats

UNITS = 48
_LINKS = 6
_SPECTRAL_RADIUS = 0.7
_LEAK_RATE = 0.6
_INPUT_SCALES = (1.0, 1.0, 1.0, 1.0, 0.5)
_UNIT_SCALE = 0.25  # small, so that the ridge trusts the linear terms first
_LOOKS_AHEAD = (3, 7)  # the kinematic forecasts, by their index in HORIZONS, that are features too
_LINEAR = CUES + len(_LOOKS_AHEAD)
DESIGN = Design(ridge=0.3, extra=len(_LOOKS_AHEAD) + UNITS)
# The horizon that follows each knot, and the knot's share of the way to it from the one before.
_NEXT = np.maximum(np.searchsorted(HORIZONS, KNOTS), 1)
_SHARES = (KNOTS - HORIZONS[_NEXT - 1]) / (HORIZONS[_NEXT] - HORIZONS[_NEXT - 1])
_ECHO = layout(
    input_weights=floats(len(_INPUT_SCALES), UNITS),
    drive=floats(UNITS),
    activity=floats(UNITS),
    usual_change=float,  # the mean squares of the acceleration, and of the distance from home
    usual_away=float,
)


@kernel
def _drive(state: State, trails: State, all_cues: State) -> None:
    echo, cues, weights = state[0], all_cues[0].values, state[0].input_weights
    speed = change = away = along = outward = 1e-30
    for axis in range(trails[0].axes):
        velocity = (cues[axis, 0] + cues[axis, 1]) / 2
        acceleration = velocity - (cues[axis, 2] + cues[axis, 3]) / 2
        speed += velocity**2
        change += acceleration**2
        away += cues[axis, CUES - 1] ** 2
        along += acceleration * velocity
        outward += cues[axis, CUES - 1] * velocity
    pace = 1.0 / min(1.0 * all_cues[0].steps, SIZE_MEMORY)
    echo.usual_change = (1.0 - pace) * echo.usual_change + pace * change
    echo.usual_away = (1.0 - pace) * echo.usual_away + pace * away
    speed = math.sqrt(speed + 0.01)
    hurrying = along / (speed * math.sqrt(echo.usual_change))
    turning = math.sqrt(max(change / echo.usual_change - hurrying**2, 0.0)) - 0.5
    leaving = outward / (speed * math.sqrt(echo.usual_away))
    for unit in range(UNITS):
        total = weights[0, unit] * 2.0 * (speed - 1.0) + weights[1, unit] * hurrying
        echo.drive[unit] = total + weights[2, unit] * turning + weights[3, unit] * leaving + weights[4, unit]


@kernel
def _feed(state: State, trails: State, all_cues: State, forecasts: Floats, readouts: State) -> None:
    """The kinematic member has the first column of `forecasts`."""
    trail, cues, features = trails[0], all_cues[0].values, readouts[0].features
    for axis in range(trail.axes):
        newest = cues[axis, 0]
        vectors = (
            (newest + cues[axis, 1]) / 2,
            3.0 * (newest - cues[axis, 3]),
            1.5 * (newest - cues[axis, 6]),
        )
        for i in range(UNITS):
            features[axis, _LINEAR + i] = _UNIT_SCALE * state[0].activity[i] * vectors[i % 3]
        for i in range(len(_LOOKS_AHEAD)):
            k = _LOOKS_AHEAD[i]
            travel = forecasts[k, axis, 0] - forecasts[0, axis, 0]
            features[axis, CUES + i] = travel / (all_cues[0].unit * HORIZONS[k])
        for knot in range(KNOT_COUNT):
            before, after = forecasts[_NEXT[knot] - 1, axis, 0], forecasts[_NEXT[knot], axis, 0]
            readouts[0].base[axis, knot] = before - trail.position[axis] + _SHARES[knot] * (after - before)


@lru_cache(maxsize=8)
def _wiring(seed: int) -> tuple[Reservoir, Floats]:
    random = np.random.default_rng(seed)
    reservoir = Reservoir(UNITS, _LINKS, _SPECTRAL_RADIUS, random)
    return reservoir, random.uniform(-1.0, 1.0, (UNITS, len(_INPUT_SCALES))) * _INPUT_SCALES


class EchoState:
    """Makes the features and the base of `readout`, from the kinematic member's `forecasts`."""

    def __init__(self, trail: Trail, cues: Cues, forecasts: Floats, readout: State, seed: int) -> None:
        state = zeroed(_ECHO)
        self._reservoir, input_weights = _wiring(seed)
        state["input_weights"] = input_weights.T
        self._activity, self._drive = state["activity"][0], state["drive"][0]
        self._driving = state, trail.state, cues.state
        self._feeding = *self._driving, forecasts, readout

    def step(self) -> None:
        _drive(*self._driving)
        self._reservoir.advance(self._activity, self._drive, 1.0 - _LEAK_RATE, _LEAK_RATE)
        _feed(*self._feeding)
