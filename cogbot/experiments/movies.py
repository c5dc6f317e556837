"""Dots and lines in noise, and what the motion filter believes about them. Frames are the input's."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import scipy.fft

from cogbot.experiments.experiment import Run
from cogbot.geometry.arrays import Floats
from cogbot.vision.condensation import SIDE, TRAVEL, Condensation, Prediction, whiten, wrapped
from cogbot.vision.patch import Singles

FRAMES = 100
DELAY = 10  # [frames]
FIELD = 0.2  # the x of a recorded cell's receptive field, whose radius is 0.1

_PIXELS = (np.arange(SIDE) + 0.5) * 2 / SIDE - 1
_BINS = 400
_PLACES = (np.arange(_BINS) + 0.5) * 2 / _BINS - 1


@dataclass(frozen=True)
class Movie:
    """By default, the standard dot."""

    midway: float = 0.0  # its x in frame 50
    speed: float = 1.0
    shown: range = range(20, 80)
    hidden: range = range(0)
    reverses: bool = False  # in frame 50
    brightness: float = 1.0
    line: bool = False  # at 45 degrees, in place of the dot
    white_noise: bool = False  # in place of 1/f noise

    @property
    def path(self) -> Floats:
        frames = np.arange(FRAMES) - 50
        return self.midway + TRAVEL * self.speed * (-np.abs(frames) if self.reverses else frames)

    @property
    def visible(self) -> Any:
        return np.array([frame in self.shown and frame not in self.hidden for frame in range(FRAMES)])

    def pictures(self) -> Floats:
        x, y = wrapped(_PIXELS - self.path[:, None, None]), _PIXELS[:, None]
        if self.line:
            past_end = np.maximum(np.abs(x + y) / math.sqrt(2) - 0.4, 0)
            shape = np.exp(-((x - y) ** 2 / 2 + past_end**2) / (2 * 0.03**2))
        else:
            shape = x**2 + y**2 < 0.05**2
        return self.brightness * self.visible[:, None, None] * shape


class Layer(NamedTuple):
    """A belief over x: the weight in each bin, (..., frames, bins)."""

    density: Floats

    @property
    def position(self) -> Floats:
        """The circular mean. A plain one would pull a wide belief towards 0."""
        return np.angle(self.density @ np.exp(1j * np.pi * _PLACES)) / np.pi

    @property
    def spread(self) -> Floats:
        return np.sqrt(self.density @ _PLACES**2 - (self.density @ _PLACES) ** 2)


class Viewing(NamedTuple):
    """Pooled over the trials, but for `trials`."""

    movie: Movie
    source: Layer  # the belief about the input frame
    target: Layer  # pushed across the delay, to the present
    trials: Layer  # each trial's source layer
    velocity: Floats  # (frames, 2)
    in_field: Floats  # the target layer's weight

    def lead(self, layer: Layer) -> Floats:
        return layer.position - self.movie.path[: len(layer.density)]

    def draw(self, axes: Any, title: str, layer: Layer) -> None:
        frames = len(layer.density)
        axes.imshow(
            layer.density.T,
            "Blues",
            vmin=0,
            vmax=0.02,
            aspect="auto",
            origin="lower",
            extent=(-0.5, frames - 0.5, -1, 1),
        )
        axes.plot(np.where(self.movie.visible, self.movie.path, np.nan)[:frames], "C3", label="input")
        axes.set(title=title, xlabel="input frame (10 ms each)", ylabel="belief over x", ylim=(-1, 1))


def watch(
    run: Run,
    movie: Movie,
    frames: int,
    prediction: Prediction = "motion",
    blur: float = 1.0,
    unchallenged: range = range(0),
) -> Viewing:
    return _watch(run.seed, 5 if run.quick else 20, movie, frames, prediction, blur, unchallenged)


@lru_cache(maxsize=20)  # experiments share the standard dot and flash
def _watch(
    seed: int,
    trials: int,
    movie: Movie,
    frames: int,
    prediction: Prediction,
    blur: float,
    unchallenged: range,
) -> Viewing:
    random, signal = np.random.default_rng([seed, 1]), whiten(movie.pictures()[: frames + 1])
    densities, velocity, in_field = (
        np.zeros((2, trials, frames, _BINS)),
        np.zeros((frames, 2)),
        np.zeros(frames),
    )
    for trial in range(trials):
        # The noise is periodic and stationary, so each shift of it serves as a fresh sample.
        noise = np.roll(_noise(seed, movie.white_noise), random.integers(SIDE, size=3), (0, 1, 2))
        seen, belief = signal + noise[: frames + 1], Condensation(random, prediction, blur)
        for frame in range(frames):
            belief.update(seen[frame], seen[frame + 1], frame not in unchallenged)
            x, y = belief.pushed(DELAY)
            for layer, places in enumerate((belief.positions[0], x)):
                bins = np.minimum((places + 1) * (_BINS / 2), _BINS - 1).astype(np.intp)
                densities[layer, trial, frame] = np.bincount(bins, belief.weights, _BINS)
            velocity[frame] += belief.velocities @ belief.weights / trials
            in_field[frame] += belief.weights[(x - FIELD) ** 2 + y**2 < 0.1**2].sum() / trials
    source, target = map(Layer, densities.mean(axis=1))
    return Viewing(movie, source, target, Layer(densities[0].astype(np.float32)), velocity, in_field)


@lru_cache(maxsize=2)
def _noise(seed: int, white: bool) -> Singles:
    """Whitened. White noise has a deviation of 0.05, and 1/f noise that peak."""
    noise = np.random.default_rng([seed, 2]).standard_normal((FRAMES, SIDE, SIDE), np.float32)
    if not white:
        axes = np.ix_(scipy.fft.fftfreq(FRAMES), scipy.fft.fftfreq(SIDE), scipy.fft.rfftfreq(SIDE))
        frequency = np.sqrt(axes[0] ** 2 + axes[1] ** 2 + axes[2] ** 2)
        frequency[0, 0, 0] = np.inf
        noise = scipy.fft.irfftn(scipy.fft.rfftn(noise) / frequency)
        noise /= np.abs(noise).max()
    return whiten(0.05 * noise)
