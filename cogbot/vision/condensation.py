"""Khoei, Masson and Perrinet's motion-based prediction, with the parameters of their code.

It predicts and resamples as `Tracker` does. Its likelihood is theirs, constant brightness along the motion,
which on real images any still texture would capture. The image is a torus, [-1, 1) on both axes, a frame
lasts 10 ms, and speed 1 is one image width a second.
"""

import math
from typing import Literal

import numpy as np
import scipy.fft

from cogbot.geometry.arrays import Floats
from cogbot.vision.particles import advance, systematic
from cogbot.vision.patch import Singles

SIDE = 128  # [px]
TRAVEL = 0.02  # in a frame, at speed 1

Prediction = Literal["motion", "position", "none"]

_COUNT = 4096
_DIFFUSION = 0.01  # of position and of velocity, in a frame
_SPEEDS = 3.0  # the deviation of a random velocity
_RESAMPLED = 0.5  # share, in a frame
_MISMATCH, _SIGNAL, _NOISE = 0.1, 0.25, 0.05  # deviations of brightness
_SIGNAL_SHARE = 0.1


def local_velocity(gradients: Floats, changes: Floats, slowness: float) -> Floats:
    """The likeliest velocity, given patches' spatial `gradients` (n, 2) and their `changes` in time.

    `slowness` is the deviation of the noise over that of the prior on speed; 0 is a flat prior.
    """
    precision = gradients.T @ gradients + slowness**2 * np.eye(2)
    return np.asarray(np.linalg.solve(precision, -gradients.T @ changes), float)


def whiten(frames: Singles) -> Singles:
    """Flattens the 1/f spectrum of natural images, as the retina does."""
    radius = 2 * np.hypot(scipy.fft.fftfreq(SIDE)[:, None], scipy.fft.rfftfreq(SIDE))
    gain = np.hypot(0.01, radius) * np.exp(-((radius / 0.5) ** 1.4))
    return scipy.fft.irfft2(scipy.fft.rfft2(frames.astype(np.float32)) * gain.astype(np.float32))


def wrapped(positions: Singles) -> Singles:
    return positions - 2 * np.floor((positions + 1) / 2)


class Condensation:
    """Weighted particles. `positions` and `velocities` have a row for x and one for y.

    As controls, `prediction` may use the position alone, or nothing. `blur` scales its noise.
    """

    def __init__(self, random: np.random.Generator, prediction: Prediction, blur: float = 1.0) -> None:
        self._random, self._prediction = random, prediction
        self._diffusion = _DIFFUSION * blur * (2 if prediction == "position" else 1)
        self.positions, self.velocities = self._anywhere(), self._any_velocity() / 2
        self.weights = np.full(_COUNT, 1 / _COUNT)

    def update(self, frame: Singles, following: Singles, challenge: bool = True) -> None:
        """Takes two whitened frames. A challenger is a particle's twin with a random velocity; the likelier
        of the two is kept. They keep the filter from locking onto a wrong velocity."""
        self._resample()
        before = self.positions
        self.positions, self.velocities = self._predicted(before, self.velocities, 1)
        likelihoods = _likelihoods(self.positions, self.velocities, frame, following)
        if challenge:
            positions, velocities = self._predicted(before, self._any_velocity(), 1)
            rivals = _likelihoods(positions, velocities, frame, following)
            beaten = rivals > likelihoods
            self.positions = np.where(beaten, positions, self.positions)
            self.velocities = np.where(beaten, velocities, self.velocities)
            likelihoods = np.maximum(likelihoods, rivals)
        self.weights = likelihoods * (1 if self._prediction == "none" else self.weights)
        self.weights = self.weights / self.weights.sum()

    def pushed(self, frames: int) -> Singles:
        """The positions, predicted across a delay. This copy never feeds back."""
        return self._predicted(self.positions, self.velocities, frames)[0]

    def _resample(self) -> None:
        chosen = np.flatnonzero(self._random.random(_COUNT) < _RESAMPLED)
        weights, order = self.weights[chosen], np.arange(_COUNT)
        order[chosen] = chosen[systematic(weights, len(chosen), self._random.random())]
        self.positions, self.velocities = self.positions.take(order, 1), self.velocities.take(order, 1)
        self.weights[chosen] = weights.mean()

    def _predicted(self, positions: Singles, velocities: Singles, frames: int) -> tuple[Singles, Singles]:
        if self._prediction == "none":
            return self._anywhere(), self._any_velocity()
        positions = positions + self._noise(self._diffusion * math.sqrt(frames))
        if self._prediction == "position":
            return wrapped(positions), self._any_velocity()
        # One shove that scatters the positions as far as one in each frame would.
        shoves = self._noise(self._diffusion * math.hypot(*range(1, frames + 1)) / frames)
        positions, velocities = advance(positions, velocities, TRAVEL * frames, 1.0, shoves)
        return wrapped(positions), velocities

    def _noise(self, deviation: float) -> Singles:
        return deviation * self._random.standard_normal((2, _COUNT), np.float32)

    def _anywhere(self) -> Singles:
        return 2 * self._random.random((2, _COUNT), np.float32) - 1

    def _any_velocity(self) -> Singles:
        angles = math.tau * self._random.random(_COUNT, np.float32)
        speeds = _SPEEDS * self._random.standard_normal(_COUNT, np.float32)
        return speeds * np.array([np.cos(angles), np.sin(angles)])


def _likelihoods(positions: Singles, velocities: Singles, frame: Singles, following: Singles) -> Singles:
    """That brightness is kept along each velocity, and that it is signal and not background."""

    def read(image: Singles, places: Singles) -> Singles:
        columns, rows = np.floor((places + 1) * (SIDE / 2)).astype(np.int32) & (SIDE - 1)
        return image.take(rows * SIDE + columns)

    here, ahead = read(frame, positions), read(following, positions + TRAVEL * velocities)
    prior_odds = (1 / _SIGNAL_SHARE - 1) * math.hypot(1, _SIGNAL / _NOISE)
    background = prior_odds * np.exp(-(ahead**2) / (2 * _NOISE**2 * (1 + (_NOISE / _SIGNAL) ** 2)))
    return np.exp(-((ahead - here) ** 2) / (2 * _MISMATCH**2)) / (1 + background)
