"""Least-squares fits of the head's model to what the encoders and the camera saw."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from cogbot.gaze.head import Body
from cogbot.gaze.joint import Encoder, Joint, Servo
from cogbot.geometry.arrays import Floats

# For each of a servo's numbers: its lowest and highest value, and a change that matters.
_RANGES = {
    "dead_time": (0.0, 1.5, 0.01),
    "natural_frequency": (2.0, 150.0, 3.0),
    "damping": (0.1, 4.0, 0.1),
    "slack": (0.0, math.radians(3), math.radians(0.1)),
    "top_speed": (0.2, 20.0, 0.5),
}
RESPONSE = ("dead_time", "natural_frequency", "damping")
_WEAK_PULL = 0.02  # of the starting values, for each change that matters, against one sample's noise


@dataclass(frozen=True)
class Fit:
    servos: tuple[Servo, ...]
    extras: Floats
    spreads: dict[str, list[float]]  # each name's standard deviation for each servo; "extra" for the extras


def fit_servos(
    misses: Callable[[tuple[Servo, ...], Floats], Floats],
    servos: Sequence[Servo],
    names: Sequence[str],
    noise: float,
    delays: Sequence[float] = (),
    pull: float = _WEAK_PULL,
    steps: int = 30,
) -> Fit:
    """Varies the `names` of each servo, and any extra `delays` [s], to shrink `misses`, robustly."""
    ranges = np.array([_RANGES[name] for _ in servos for name in names] + [(-9.0, 9.0, 0.01)] * len(delays))
    start = np.array([getattr(servo, name) for servo in servos for name in names] + list(delays))
    lowest, highest, unit = ranges.T
    start = np.clip(start, lowest + 0.01 * unit, highest - 0.01 * unit)

    def unpack(change: Floats) -> tuple[tuple[Servo, ...], Floats]:
        values = np.clip(start + (change - 1) * unit, lowest, highest)
        numbers = iter(values.tolist())
        varied = tuple(replace(servo, **{name: next(numbers) for name in names}) for servo in servos)
        return varied, values[len(values) - len(delays) :]

    # Changes count from 1, as SciPy sizes its first step and its differences by the start.
    result = least_squares(
        lambda change: np.concatenate([misses(*unpack(change)) / noise, pull * (change - 1)]),
        np.ones(len(start)),
        bounds=(1 + (lowest - start) / unit, 1 + (highest - start) / unit),
        loss="soft_l1",
        diff_step=1e-3,
        ftol=1e-4,
        xtol=1e-4,
        max_nfev=steps,
    )
    variance = 2 * result.cost / max(1, len(result.fun) - 2 * len(start))
    deviations = unit * np.sqrt(variance * np.diag(np.linalg.pinv(result.jac.T @ result.jac)))
    spreads: dict[str, list[float]] = {}
    for name, deviation in zip([*names] * len(servos) + ["extra"] * len(delays), deviations, strict=True):
        spreads.setdefault(name, []).append(float(deviation))
    return Fit(*unpack(result.x), spreads)


def encoder_misses(joint: Joint, servo: Servo, start: float, end: float, since: float) -> Floats:
    """Less their mean, which is only the head's sag or the encoder's zero."""
    _, misses = joint.misses(start, end, servo, since)
    return misses - misses.mean()


def fit_encoders(
    body: Body, guesses: Sequence[Servo], start: float, end: float
) -> tuple[tuple[Encoder, ...], list[Fit]]:
    """Which reading follows each joint, and the servo that explains it; nothing if they do not follow."""
    encoders, fits = [], []
    for joint, guess in zip(body.joints[: 1 + body.has_tilt], guesses, strict=False):

        def misses(servos: Sequence[Servo], _: object = None, joint: Joint = joint) -> Floats:
            return encoder_misses(joint, servos[0], start, end, -math.inf)

        def size(encoder: Encoder, servo: Servo, joint: Joint = joint) -> float:
            joint.read_from(encoder, body.readings)
            return float(misses([servo]).std())

        wirings = [Encoder(index, sign, False) for index in (0, 1) for sign in (1.0, -1.0)]
        servos = [replace(guess, dead_time=dead_time) for dead_time in np.arange(0.0, 0.6, 0.03).tolist()]
        wiring, servo = min(itertools.product(wirings, servos), key=lambda pair: size(*pair))
        outcomes = []
        for encoder in (wiring, replace(wiring, sees_slack=True)):
            joint.read_from(encoder, body.readings)
            fit = fit_servos(
                misses, [servo], (*RESPONSE, *["slack"] * encoder.sees_slack), math.radians(0.05)
            )
            # Slack is one more free number, so it has to do clearly better.
            outcomes.append((size(encoder, fit.servos[0]) * (1.2 if encoder.sees_slack else 1), encoder, fit))
        left, encoder, fit = min(outcomes, key=lambda outcome: outcome[0])
        if left > 0.4 * joint.sent.columns[0].std():
            return (), []
        encoders.append(encoder)
        fits.append(fit)
    if not body.has_tilt:
        encoders.append(Encoder(1, 1.0, encoders[0].sees_slack))
        fits.append(fits[0])
    return (tuple(encoders), fits) if encoders[0].index != encoders[1].index else ((), [])


class SlideModel:
    """Explains the scenery's slide between frames as a 2x2 matrix times the joints' turn."""

    def __init__(self, body: Body, frame_times: Floats, slides: Floats, noise: float) -> None:
        """`slides[i]` [px] is from frame i to the next, and NaN where it is unknown."""
        self._joints, self._has_tilt, self._times, self.noise = body.joints, body.has_tilt, frame_times, noise
        self.known = np.isfinite(slides[:, 0])
        self.slides = slides

    def turns(self, servos: Sequence[Servo], exposure_lead: float) -> Floats:
        exposures = self._times - exposure_lead
        pairs = zip(self._joints, servos, strict=True)
        return np.diff([joint.angles(exposures, servo, -math.inf) for joint, servo in pairs]).T

    def solve(self, servos: Sequence[Servo], exposure_lead: float) -> tuple[Floats, Floats]:
        """The matrix, with a row for each joint, and what it leaves unexplained in each known frame."""
        turns, slides = self.turns(servos, exposure_lead)[self.known], self.slides[self.known]
        weights = np.ones((len(turns), 1))
        for _ in range(3):
            matrix = np.linalg.solve(
                turns.T @ (weights * turns) + 1e-12 * np.eye(2), turns.T @ (weights * slides)
            )
            misses = slides - turns @ matrix
            weights = 1 / np.hypot(self.noise, np.linalg.norm(misses, axis=1, keepdims=True))
        if not self._has_tilt:  # it would slide the scenery at a right angle to the pan's slide
            matrix[1] = matrix[0, 1], -matrix[0, 0]
        return matrix.astype(float), misses

    def misfit(self, misses: Floats) -> float:
        """As a share of the motion."""
        motion = np.linalg.norm(self.slides[self.known], axis=1).sum()
        return float(np.linalg.norm(misses, axis=1).sum() / (motion + 1e-9))

    def best_lead(self, servos: Sequence[Servo], leads: Floats) -> float:
        return float(min(leads, key=lambda lead: self.misfit(self.solve(servos, lead)[1])))
