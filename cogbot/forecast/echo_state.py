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

from cogbot.compiling import compiled
from cogbot.forecast.cues import CUES, SIZE_MEMORY, Cues
from cogbot.forecast.readout import KNOTS, Readout
from cogbot.forecast.reservoir import Reservoir
from cogbot.forecast.trail import HORIZONS, Trail
from cogbot.geometry.arrays import Floats

UNITS = 48
_LINKS = 6
_SPECTRAL_RADIUS = 0.7
_LEAK_RATE = 0.6
_INPUT_SCALES = (1.0, 1.0, 1.0, 1.0, 0.5)
_RIDGE = 0.3
_UNIT_SCALE = 0.25  # small, so that the ridge trusts the linear terms first
_LOOKS_AHEAD = (3, 7)  # the kinematic forecasts, by their index in HORIZONS, that are features too
_LINEAR = CUES + len(_LOOKS_AHEAD)
_TO_KNOTS = np.array([np.interp(KNOTS, HORIZONS, row) for row in np.eye(len(HORIZONS))]).T


@compiled(error_model="numpy")
def _drive(input_weights: Floats, cues: Floats, steps: int, sizes: Floats, drive: Floats) -> None:
    inputs = np.zeros(len(_INPUT_SCALES))
    speed = change = away = along = outward = 1e-30
    for axis in range(len(cues)):
        velocity = (cues[axis, 0] + cues[axis, 1]) / 2
        acceleration = velocity - (cues[axis, 2] + cues[axis, 3]) / 2
        speed += velocity**2
        change += acceleration**2
        away += cues[axis, -1] ** 2
        along += acceleration * velocity
        outward += cues[axis, -1] * velocity
    pace = 1.0 / min(steps, SIZE_MEMORY)
    sizes[0] = (1.0 - pace) * sizes[0] + pace * change
    sizes[1] = (1.0 - pace) * sizes[1] + pace * away
    speed = math.sqrt(speed + 0.01)
    inputs[0] = 2.0 * (speed - 1.0)
    inputs[1] = along / (speed * math.sqrt(sizes[0]))
    inputs[2] = math.sqrt(max(change / sizes[0] - inputs[1] ** 2, 0.0)) - 0.5
    inputs[3] = outward / (speed * math.sqrt(sizes[1]))
    inputs[-1] = 1.0
    for unit in range(len(drive)):
        drive[unit] = 0.0
        for i in range(len(inputs)):
            drive[unit] += input_weights[unit, i] * inputs[i]


@compiled(error_model="numpy")
def _fill_features(
    state: Floats, cues: Floats, kinematic: Floats, unit: float, features: Floats, scale: float
) -> None:
    for axis in range(len(cues)):
        newest = cues[axis, 0]
        vectors = (
            (newest + cues[axis, 1]) / 2,
            3.0 * (newest - cues[axis, 3]),
            1.5 * (newest - cues[axis, 6]),
        )
        for i in range(UNITS):
            features[axis, _LINEAR + i] = scale * state[i] * vectors[i % 3]
        for i in range(CUES):
            features[axis, i] = cues[axis, i]
        for i, k in enumerate(_LOOKS_AHEAD):
            features[axis, CUES + i] = (kinematic[k, axis] - kinematic[0, axis]) / (unit * HORIZONS[k])


@lru_cache(maxsize=8)
def _wiring(seed: int) -> tuple[Reservoir, Floats]:
    random = np.random.default_rng(seed)
    reservoir = Reservoir(UNITS, _LINKS, _SPECTRAL_RADIUS, random)
    return reservoir, random.uniform(-1.0, 1.0, (UNITS, len(_INPUT_SCALES))) * _INPUT_SCALES


class EchoState(Readout):
    def __init__(self, cues: Cues, seed: int) -> None:
        self._features = np.zeros((len(cues.values), _LINEAR + UNITS))
        super().__init__(cues, self._features.shape[1], _RIDGE, separate=False)
        self._reservoir, self._input_weights = _wiring(seed)
        self._state = np.zeros(UNITS)
        self._drive = np.zeros(UNITS)
        self._sizes = np.zeros(2)  # mean squares of the acceleration and of the distance from home

    def step(self, trail: Trail, kinematic: Floats) -> Floats:
        cues = self._cues
        _drive(self._input_weights, cues.values, cues.steps, self._sizes, self._drive)
        self._reservoir.advance(self._state, self._drive, 1.0 - _LEAK_RATE, _LEAK_RATE)
        _fill_features(self._state, cues.values, kinematic, cues.unit, self._features, _UNIT_SCALE)
        return self._read(trail, self._features, _TO_KNOTS.dot(kinematic))
