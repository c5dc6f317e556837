"""A correlation filter that is no larger than its target, trained against all the background round it."""

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats
from cogbot.vision.patch import Singles

FINENESS = 2  # response samples a cell

_LABEL_WIDTH = 0.075  # of the target's size
_RIDGE = 0.01
_RIM_RIDGE = 0.3
_MARGIN = 1.2


class _Fourier:
    """The transform of a few samples on a periodic grid, as two matrix products.

    At these sizes that is as quick as an FFT, and it skips the zeros round a filter. A spectrum is
    (channels, real and imaginary, frequencies), scaled so that dot products equal those in space.
    """

    def __init__(self, grid: tuple[int, int], xs: Floats, ys: Floats) -> None:
        columns, rows = grid  # both odd, so there is no Nyquist term
        across = 2 * np.pi * np.outer(xs, np.arange(columns // 2 + 1)) / columns
        down = 2 * np.pi * np.outer(np.arange(rows) - rows // 2, ys) / rows
        scale = np.sqrt(np.where(np.arange(columns // 2 + 1), 2, 1) / (columns * rows))
        self._across = (np.stack([np.cos(across), -np.sin(across)]) * scale).astype(np.float32)
        self._down = np.block([[np.cos(down), np.sin(down)], [-np.sin(down), np.cos(down)]]).astype(
            np.float32
        )
        self._back_across = np.ascontiguousarray(self._across.transpose(0, 2, 1))
        self._back_down = np.ascontiguousarray(self._down.T)
        self.scale: Singles = np.tile(scale, rows).astype(np.float32)

    def forward(self, maps: Singles) -> Singles:
        halfway = (maps[:, None] @ self._across).reshape(len(maps), self._down.shape[1], -1)
        return (self._down @ halfway).reshape(len(maps), 2, -1)

    def back(self, spectra: Singles) -> Singles:
        halfway = self._back_down @ spectra.reshape(len(spectra), self._down.shape[0], -1)
        parts = halfway.reshape(len(spectra), 2, -1, self._across.shape[2]) @ self._back_across
        return parts[:, 0] + parts[:, 1]


def _centred(count: int) -> np.ndarray:
    return np.arange(count, dtype=float) - (count - 1) / 2


class CorrelationFilter:
    """Ridge regression from each placement of the filter to a Gaussian bump on the target.

    The normal equations of all frames so far are kept exactly, as a running mean of the channels'
    covariance at each frequency. A few steps of conjugate gradients keep the filter near their solution.
    """

    def __init__(self, channels: int, grid: tuple[int, int], target: Floats) -> None:
        """`grid` is the window's odd (columns, rows), and `target` the target's size in cells."""
        self._xs, self._ys = (_centred(count) for count in grid)
        own_xs, own_ys = (_centred(round(_MARGIN * side)) for side in target)
        # Only placements that lie wholly in the window are scored.
        self.xs, self.ys = (
            _centred(FINENESS * (count - len(own) + 2) + 1) / FINENESS
            for count, own in zip(grid, (own_xs, own_ys), strict=True)
        )
        self._window = _Fourier(grid, self._xs, self._ys)
        self._support = _Fourier(grid, own_xs, own_ys)
        self._response = _Fourier(grid, self.xs, self.ys)
        self._label_width = max(0.6, _LABEL_WIDTH * float(np.sqrt(target.prod())))
        rim = (2 * own_xs / target[0]) ** 2 + (2 * own_ys[:, None] / target[1]) ** 2
        self._ridge = (target.prod() * (_RIDGE + _RIM_RIDGE * rim**2)).astype(np.float32)

        frequencies = self._window.scale.size
        self._unscale = 1 / self._window.scale
        self._unscale[grid[1] // 2 * (grid[0] // 2 + 1)] = 0  # a window's mean says nothing of the target
        self._covariance = np.zeros((channels * (channels + 1) // 2, 2, frequencies), np.float32)
        self._diagonal = np.cumsum(np.arange(1, channels + 1)) - 1
        self._evidence = np.zeros((channels, 2, frequencies), np.float32)
        self._weights = np.zeros((channels, len(own_ys), len(own_xs)), np.float32)
        self._spectrum = np.zeros_like(self._evidence)

    def transform(self, features: Singles) -> Singles:
        spectra = self._window.forward(features)
        spectra *= self._unscale
        return spectra

    def respond(self, spectra: Singles) -> Singles:
        """The score with the target's centre at each of `ys` and `xs` [cells] from the window's."""
        product = np.zeros_like(spectra[:1])
        _correlate(spectra, self._spectrum, product[0])
        return self._response.back(product)[0]

    def add(self, spectra: Singles, centre: Floats, rate: float) -> None:
        """Gives a share `rate` of the memory to a window with the target at `centre` [cells]."""
        squared = (self._xs - centre[0]) ** 2 + (self._ys[:, None] - centre[1]) ** 2
        label = np.exp(-np.minimum(squared / (2 * self._label_width**2), 20)).astype(np.float32)
        label_spectrum = self._window.forward(label[None])[0]
        _accumulate(spectra, label_spectrum, np.float32(rate), self._covariance, self._evidence)

    def solve(self, steps: int) -> None:
        support = self._support
        preconditioner = 1 / (self._covariance[self._diagonal, :1] + self._ridge.mean())
        residual = support.back(self._evidence - self._covary(self._spectrum)) - self._ridge * self._weights
        direction, previous = np.zeros_like(residual), 1.0
        for _ in range(steps):
            eased = support.back(support.forward(residual) * preconditioner)
            progress = float(np.vdot(residual, eased))
            if progress < 1e-12:
                break
            direction, previous = eased + progress / previous * direction, progress
            spectrum = support.forward(direction)
            effect = support.back(self._covary(spectrum)) + self._ridge * direction
            length = progress / float(np.vdot(direction, effect))
            self._weights += length * direction
            self._spectrum += length * spectrum
            residual -= length * effect

    def _covary(self, spectrum: Singles) -> Singles:
        product = np.zeros_like(spectrum)
        _multiply(self._covariance, spectrum, product)
        return product


@compiled(fastmath=True)
def _correlate(x: Singles, w: Singles, out: Singles) -> None:
    """out += sum over channels of x conj(w)"""
    for i in range(x.shape[0]):
        for f in range(x.shape[2]):
            out[0, f] += x[i, 0, f] * w[i, 0, f] + x[i, 1, f] * w[i, 1, f]
            out[1, f] += x[i, 1, f] * w[i, 0, f] - x[i, 0, f] * w[i, 1, f]


@compiled(fastmath=True)
def _accumulate(x: Singles, y: Singles, rate: np.float32, covariance: Singles, evidence: Singles) -> None:
    """Running means of x[i] conj(x[j]), for j <= i, and of x[i] conj(y)."""
    pair = 0
    for i in range(x.shape[0]):
        for j in range(i + 2):
            mean, other = (covariance[pair + j], x[j]) if j <= i else (evidence[i], y)
            for f in range(x.shape[2]):
                real = x[i, 0, f] * other[0, f] + x[i, 1, f] * other[1, f]
                imaginary = x[i, 1, f] * other[0, f] - x[i, 0, f] * other[1, f]
                # The offset keeps an empty channel from fading into denormal numbers, which are slow.
                mean[0, f] += rate * (real - mean[0, f]) + np.float32(1e-15)
                mean[1, f] += rate * (imaginary - mean[1, f]) + np.float32(1e-15)
        pair += i + 1


@compiled(fastmath=True)
def _multiply(covariance: Singles, w: Singles, out: Singles) -> None:
    """out += A w at each frequency, given the lower triangle of the Hermitian A."""
    pair = 0
    for i in range(w.shape[0]):
        for j in range(i + 1):
            a = covariance[pair]
            for side in range(1 if i == j else 2):
                source, sums = (w[i], out[j]) if side else (w[j], out[i])
                sign = np.float32(1 - 2 * side)
                for f in range(w.shape[2]):
                    real, imaginary, u, v = a[0, f], sign * a[1, f], source[0, f], source[1, f]
                    sums[0, f] += real * u - imaginary * v
                    sums[1, f] += real * v + imaginary * u
            pair += 1
