"""How the target's size and proportions have changed."""

from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.features import CELL, edges
from cogbot.vision.patch import Pose, Singles, cut

_CELLS = 6  # along each side of a sample
_CONTEXT = 1.15  # a sample's size, in target sizes
_CLOSE_UP = 64  # [px]
_TARGET = np.array([32.0, 32.0])  # [px], in the close-up
_SCALES, _ASPECTS = 13, 9
_STEP = 0.055  # in the logarithm of a side
_LABEL = 1.0  # [steps], the width of the wanted response


class Sample(NamedTuple):
    pose: Pose
    spectra: list[np.ndarray]  # for each ladder


class _Ladder:
    """A correlation filter along one row of stretches, each a step in log width and log height."""

    def __init__(self, count: int, step: tuple[float, float]) -> None:
        self._rungs = np.arange(count) - count // 2
        self.step = np.array(step)
        self.stretches = np.exp(np.outer(self._rungs, step))
        frequencies = np.arange(count // 2 + 1)
        self._basis = np.exp(-2j * np.pi * np.outer(frequencies, self._rungs) / count)
        self._forward = (self._basis * np.hanning(count + 2)[1:-1]).astype(np.complex64)
        self._fine = np.linspace(-3, 3, 241)  # [steps] at which the response is read
        twins = np.where(frequencies, 2, 1)  # the negative frequencies are left out
        self._back = twins * np.exp(2j * np.pi * np.outer(self._fine, frequencies) / count)
        self._numerator: np.ndarray = np.zeros((1, 1), np.complex64)
        self._denominator = np.zeros(len(frequencies))

    def transform(self, samples: Singles) -> np.ndarray:
        return self._forward @ (samples - samples.mean(axis=0))

    def locate(self, spectra: np.ndarray) -> float:
        """[steps]"""
        power = self._denominator + 0.01 * self._denominator.mean() + 1e-3
        response = (self._back @ ((spectra * self._numerator).sum(axis=1) / power)).real
        return float(self._fine[response.argmax()]) if response.max() > 0 else 0.0

    def add(self, spectra: np.ndarray, rung: float, rate: float) -> None:
        label = (self._basis @ np.exp(-0.5 * ((self._rungs - rung) / _LABEL) ** 2)).astype(np.complex64)
        self._numerator = (1 - rate) * self._numerator + rate * label[:, None] * spectra.conj()
        self._denominator += rate * ((spectra.view(np.float32) ** 2).sum(axis=1) - self._denominator)


class SizeFilter:
    """One filter across scales and one across aspect ratios, on the edges of small samples."""

    def __init__(self) -> None:
        self._ladders = (
            _Ladder(_SCALES, (_STEP, _STEP)),
            _Ladder(_ASPECTS, (_STEP, -_STEP)),
        )
        stretches = np.concatenate([ladder.stretches for ladder in self._ladders])
        side = _CELLS * CELL
        line = (np.arange(side) - (side - 1) / 2) / side * _CONTEXT
        grid = np.stack(np.meshgrid(line, line), axis=-1)
        # The samples stand side by side in one strip.
        places = grid[:, None] * (stretches * _TARGET)[:, None] + (_CLOSE_UP - 1) / 2
        self._places = places.reshape(side, -1, 2).astype(np.float32)

    def sample(self, image: Image, pose: Pose) -> Sample:
        close_up = cut(image, pose, _TARGET, (_CLOSE_UP, _CLOSE_UP))
        strip = cv2.remap(close_up, self._places, None, cv2.INTER_LINEAR)
        features = edges(strip)
        samples: Singles = features.reshape(len(features), _CELLS, -1, _CELLS).transpose(2, 0, 1, 3)
        samples = samples.reshape(len(samples), -1)
        scales, aspects = self._ladders
        return Sample(pose, [scales.transform(samples[:_SCALES]), aspects.transform(samples[_SCALES:])])

    def measure(self, sample: Sample, gains: tuple[float, float]) -> Floats:
        """The factors on width and height that fit the sample's pose to the target."""
        steps = zip(self._ladders, sample.spectra, gains, strict=True)
        return np.exp(sum(gain * ladder.locate(spectra) * ladder.step for ladder, spectra, gain in steps))

    def add(self, sample: Sample, pose: Pose, rate: float) -> None:
        """`pose` is the target's."""
        stretch = np.log(pose.size / sample.pose.size)
        for ladder, spectra in zip(self._ladders, sample.spectra, strict=True):
            ladder.add(spectra, stretch @ ladder.step / (ladder.step @ ladder.step), rate)
