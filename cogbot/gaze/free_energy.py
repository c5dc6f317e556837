"""Perrinet, Adams and Friston's active inference for the eye, as published.

One quantity, F = e' P e / 2, drives both beliefs and action. The errors e compare the senses with their
predictions, each state's motion with the model's, and each cause with its prior. Every variable carries its
time derivatives, so a Taylor series can shift it across a delay.

This scheme reads the world's true derivatives and two bins of the future, so `Gaze` cannot run it live.
Time is in bins of 16 ms, and one unit of angle is 4 degrees.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, expm

from cogbot.geometry.arrays import Floats

BIN = 0.016  # [s]
DEGREES = 4.0  # in a unit of angle
PERIOD = 32  # [bins], which the oscillator expects

_ORDERS, _CAUSE_ORDERS = 5, 2
_SAME, _DERIVATIVE = np.eye(_ORDERS), np.eye(_ORDERS, k=1)
_PAD = np.eye(_ORDERS, _CAUSE_ORDERS)
_AUTOCORRELATION = (1, 0, -2, 0, 12, 0, -120, 0, 1680)  # its derivatives at 0, for noise half a bin smooth
_SMOOTH = np.linalg.inv([[(-1) ** i * _AUTOCORRELATION[i + j] for j in range(5)] for i in range(5)])
_EMBED = np.linalg.inv([[i**j / math.factorial(j) for j in range(5)] for i in range(-2, 3)])
_PRECISION = math.exp(4)  # of the senses, of all motion, and of the oscillator's output and rate
_BELIEF_DECAY, _ACTION_DECAY = math.exp(-8), math.exp(-2)


@dataclass(frozen=True, eq=False)
class Variant:
    """The world is dx/dt = `process` (x, action, stimulus). The belief is dx/dt = `model` (x, cause).

    The first state is the eye's angle and the last the target's. With `oscillator`, a second level predicts
    the cause.
    """

    process: Floats
    model: Floats
    oscillator: bool = False


INITIATION = Variant(
    np.array([[-1 / 32, 0, 1 / 4, 0], [0, -1, 0, 1]]), np.array([[-1 / 2, 1 / 2, 0], [0, -1, 1]])
)
SMOOTH = Variant(
    np.array([[0, 1, 0, 0, 0], [0, -1, 0, 1 / 4, 0], [0, 0, -1, 0, 1]]),
    np.array([[0, 1, 0, 0], [-1 / 4, -1 / 2, 0, 1 / 4], [0, 0, -1, 1]]),
)
HIERARCHICAL = Variant(SMOOTH.process, SMOOTH.model, oscillator=True)


class Pursuit(NamedTuple):
    """A value for each bin."""

    eye: Floats
    target: Floats
    believed_lag: Floats

    @property
    def lag(self) -> Floats:
        return self.target - self.eye


def _senses(states: int) -> Floats:
    """Proprioception, and the target's place on the retina, at every order."""
    eye, target = np.eye(states)[[0, -1]]
    return np.kron(_SAME, [eye, target - eye])


class _Beliefs:
    """The means of the states and the cause, and then of the oscillator and its rate, each by order."""

    def __init__(self, variant: Variant, retinal_precision: float) -> None:
        self._variant, states = variant, len(variant.model)
        blocks = [(_ORDERS, states), (_CAUSE_ORDERS, 1)]
        precisions = [[_PRECISION, retinal_precision], [_PRECISION] * states, [1.0]]
        if variant.oscillator:
            blocks += [(_ORDERS, 2), (_CAUSE_ORDERS, 1)]
            precisions[2:] = [[_PRECISION], [_PRECISION] * 2, [_PRECISION]]
        self.precision = block_diag(*(np.kron(_SMOOTH, np.diag(each)) for each in precisions))
        self.drift = block_diag(
            *(np.kron((_DERIVATIVE - _BELIEF_DECAY * _SMOOTH)[:n, :n], np.eye(size)) for n, size in blocks)
        )
        self.start = np.zeros(len(self.drift))
        if variant.oscillator:
            self.start[-_CAUSE_ORDERS] = math.tau / PERIOD
        motion = np.kron(_DERIVATIVE, np.eye(states)) - np.kron(_SAME, variant.model[:, :-1])
        self._lower = np.block(
            [
                [-_senses(states), np.zeros((2 * _ORDERS, _CAUSE_ORDERS))],
                [motion, -np.kron(_PAD, variant.model[:, -1:])],
                [np.zeros((_ORDERS, len(motion))), _PAD],
            ]
        )

    def errors(self, means: Floats, sensed: Floats) -> tuple[Floats, Floats]:
        """The prediction errors, and their derivatives by the means."""
        split = self._lower.shape[1]
        errors, slopes = self._lower @ means[:split], self._lower
        errors[: len(sensed)] += sensed
        if not self._variant.oscillator:
            return errors, slopes
        upper = means[split:]
        (first, second), rate = upper[:2], upper[-_CAUSE_ORDERS]
        output = math.exp(4 * (first - 1))
        motion = np.kron(_DERIVATIVE, np.eye(2)) - np.kron(_SAME, [[0, -rate], [rate, 0]])
        upper_slopes = np.block(
            [
                [-np.kron(_SAME, [4 * output, 0]), np.zeros_like(_PAD)],
                [motion, -np.kron(_PAD, [[-second], [first]])],
                [np.zeros((_ORDERS, len(motion))), _PAD],
            ]
        )
        # Higher orders follow from the slopes. Order 0 is each function itself.
        upper_errors = upper_slopes @ upper
        upper_errors[0] = -output
        upper_errors[_ORDERS : _ORDERS + 2] = upper[2:4] - rate * np.array([-second, first])
        upper_errors[-_ORDERS] -= math.tau / PERIOD
        shared = len(errors) - _ORDERS  # the cause's rows belong to both levels
        errors = np.pad(errors, (0, len(upper_errors) - _ORDERS))
        errors[shared:] += upper_errors
        slopes = np.pad(slopes, ((0, len(errors) - len(slopes)), (0, len(upper))))
        slopes[shared:, split:] = upper_slopes
        return errors, slopes


def pursue(
    variant: Variant,
    stimulus: Floats,
    motor_gain: float,
    sensory_delay: float = 0.0,
    motor_delay: float = 0.0,
    retinal_precision: float = _PRECISION,
) -> Pursuit:
    """The delays [bins] are what is left of the true ones after compensation."""
    states, beliefs = len(variant.process), _Beliefs(variant, retinal_precision)
    dynamics, by_action, by_stimulus = variant.process[:, :states], *variant.process[:, states:].T
    senses = _senses(states)
    late = np.kron(expm(-sensory_delay * _DERIVATIVE), np.eye(2))

    def derivatives(now: Floats, actions: Floats, stimuli: Floats) -> Floats:
        orders = [now]
        for action, push in zip(actions[:-1], stimuli[:-1], strict=True):
            orders.append(dynamics @ orders[-1] + by_action * action + by_stimulus * push)
        return np.concatenate(orders)

    # The reflex arc: action descends the proprioceptive error alone.
    effect = senses @ derivatives(np.zeros(states), _SAME[0], np.zeros(_ORDERS))
    shifted = _SMOOTH @ expm(-motor_delay * _DERIVATIVE)
    shifted *= np.linalg.norm(_SMOOTH, 2) / np.linalg.norm(shifted, 2)
    reflex = effect @ np.kron(shifted, np.diag([motor_gain, 0]))

    # The joint state is the senses, the world, the stimulus, the beliefs and the action.
    ends = np.cumsum([len(senses), _ORDERS * states, _ORDERS, len(beliefs.start)])
    sensed, world, cause, believed = map(slice, [0, *ends], ends)
    acting = ends[-1]
    # With the flow as a last column, one matrix exponential takes a step of these stiff equations.
    system = np.zeros((acting + 2, acting + 2))
    system[sensed, world] = np.kron(_DERIVATIVE, np.eye(2)) @ senses
    system[world, world] = np.kron(_SAME, dynamics)
    system[world, cause] = np.kron(_SAME, by_stimulus[:, None])
    system[world, acting] = np.kron(_SAME[0], by_action)
    system[cause, cause] = _DERIVATIVE
    system[acting, sensed], system[acting, acting] = -reflex, -reflex @ effect - _ACTION_DECAY

    now, means, actions = np.zeros(states), beliefs.start, [0.0] * 3
    padded, record = np.pad(stimulus, 2, "edge"), []
    for index in range(len(stimulus)):
        stimuli = _EMBED @ padded[index : index + _ORDERS]
        truth = derivatives(now, _EMBED @ (actions[-3:] + 2 * actions[-1:]), stimuli)
        errors, slopes = beliefs.errors(means, late @ senses @ truth)
        descent = -slopes.T @ beliefs.precision
        system[believed, sensed] = descent[:, sensed]
        system[believed, believed] = descent @ slopes + beliefs.drift
        system[believed, acting] = descent[:, sensed] @ effect
        system[acting, believed] = -reflex @ slopes[sensed]
        system[sensed, -1] = system[sensed, world] @ truth
        system[world, -1] = np.pad(truth[states:], (0, states))
        system[cause, -1] = _DERIVATIVE @ stimuli
        system[believed, -1] = descent @ errors + beliefs.drift @ means
        system[acting, -1] = -reflex @ errors[sensed] - _ACTION_DECAY * actions[-1]
        record.append((now[0], now[-1], means[states - 1] - means[0]))
        step = expm(system)[:, -1]
        now, means = now + step[world][:states], means + step[believed]
        actions.append(actions[-1] + step[acting])
    return Pursuit(*np.transpose(record))
