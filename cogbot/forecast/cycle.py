"""One axis's repeating motion, followed by extended Kalman filters.

    position = centre + gain * sum_k (a_k cos(k phase) + b_k sin(k phase))

The state is the phase, gain and centre, each with its rate, and then the shape's coefficients. Several
filters run side by side, from one that takes the motion for clockwork to ones that let all of it drift.
"""

import math

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats

_PHASE, _FREQUENCY, _GAIN, _GAIN_RATE, _CENTRE, _CENTRE_RATE, _SHAPE = range(7)
_MOST_HARMONICS = 32
_MOST_SAMPLES = 160  # of the past that a new cycle is fitted to, which bounds the time that one step takes
# How far in one period the phase [rad] and gain drift, and the centre [amplitudes].
DRIFTS = np.array(
    [(2e-5, 2e-6), (1e-3, 1e-4), (6e-3, 3e-4), (3e-2, 3e-3), (2e-2, 5e-2), (0.2, 0.05), (0.1, 1.0)]
)
_STEADY = 5  # of those; the rest follow almost anything, and so cannot tell when the pattern breaks
_FITTING_DRIFT = np.array([(1e-2, 2e-3)])
_NOISE_MEMORY = 30.0  # [observations]


@compiled(fastmath={"reassoc", "contract"})
def _follow(
    states: Floats,
    covariances: Floats,
    noises: Floats,
    drifts: Floats,
    size: float,
    period: float,
    intervals: Floats,
    seen: Floats,
    surprises: Floats,
) -> None:
    """Updates every filter with each observation. `surprises` gets the last miss, squared, in variances."""
    count = states.shape[1]
    slopes, gains = np.empty(count), np.empty(count)
    # A shape that needs every harmonic has corners. A filter that is sure of it is thrown by each one.
    least_noise = ((4e-3 if count == _SHAPE + 2 * _MOST_HARMONICS else 1e-5) * size) ** 2
    for f in range(len(states)):
        state, covariance = states[f], covariances[f]
        for sample in range(len(seen)):
            elapsed = intervals[sample]
            for value in range(_PHASE, _SHAPE, 2):
                rate = value + 1
                state[value] += elapsed * state[rate]
                for i in range(count):
                    covariance[value, i] += elapsed * covariance[rate, i]
                for i in range(count):
                    covariance[i, value] += elapsed * covariance[i, rate]
                drift = (drifts[f, 1] * size if value == _CENTRE else drifts[f, 0]) ** 2 * elapsed / period
                covariance[value, value] += drift * (0.02 + (elapsed / period) ** 2)
                covariance[value, rate] += drift * 1.5 * elapsed / period**2
                covariance[rate, value] = covariance[value, rate]
                covariance[rate, rate] += drift * 3.0 / period**2
            if state[_GAIN] > -state[_GAIN_RATE] * period > 0.0:  # a swing dies away exponentially
                state[_GAIN_RATE] *= math.exp(elapsed * state[_GAIN_RATE] / state[_GAIN])
            reshaping = (0.1 * drifts[f, 0] * size) ** 2 * elapsed / period
            turn = complex(math.cos(state[_PHASE]), math.sin(state[_PHASE]))
            wave = turn
            shape = shape_slope = 0.0
            for k in range(1, (count - _SHAPE) // 2 + 1):
                i = _SHAPE + 2 * k - 2
                covariance[i, i] += reshaping / k**4
                covariance[i + 1, i + 1] += reshaping / k**4
                shape += state[i] * wave.real + state[i + 1] * wave.imag
                shape_slope += k * (state[i + 1] * wave.real - state[i] * wave.imag)
                slopes[i], slopes[i + 1] = state[_GAIN] * wave.real, state[_GAIN] * wave.imag
                wave *= turn
            slopes[_PHASE], slopes[_GAIN], slopes[_CENTRE] = state[_GAIN] * shape_slope, shape, 1.0
            slopes[_FREQUENCY] = slopes[_GAIN_RATE] = slopes[_CENTRE_RATE] = 0.0
            doubt = 0.0
            for i in range(count):
                total = 0.0
                for j in range(count):
                    total += covariance[i, j] * slopes[j]
                gains[i] = total
                doubt += total * slopes[i]
            variance = noises[f] + max(doubt, 0.0)
            miss = seen[sample] - state[_CENTRE] - state[_GAIN] * shape
            squared = miss * miss / variance
            # A sharp corner is never quite fitted, however small the noise.
            surprises[f] = miss * miss / (variance + (0.01 * size) ** 2)
            # A filter that is still unsure of the shape learns little about the noise.
            pace = noises[f] / variance / _NOISE_MEMORY
            noises[f] = max(noises[f] * (1.0 + pace * (min(squared, 16.0) - 1.0)), least_noise)
            spread = math.sqrt(variance * max(1.0, squared / 16.0))  # a wild miss pulls no harder
            for i in range(count):
                gains[i] /= spread
                state[i] += gains[i] * miss / spread
            for i in range(count):
                gain = gains[i]
                for j in range(count):
                    covariance[i, j] -= gain * gains[j]


@compiled()
def _extrapolate(states: Floats, period: float, horizons: Floats, out: Floats, axis: int) -> None:
    for f in range(len(states)):
        for row in range(len(horizons)):
            horizon = horizons[row]
            phase = states[f, _PHASE] + horizon * states[f, _FREQUENCY]
            turn = complex(math.cos(phase), math.sin(phase))
            shape = 0j
            for i in range(states.shape[1] - 2, _SHAPE - 1, -2):
                shape = (shape + complex(states[f, i], -states[f, i + 1])) * turn
            gain = max(states[f, _GAIN] + states[f, _GAIN_RATE] * min(horizon, 4.0 * period), 0.0)
            out[row, axis, f] = states[f, _CENTRE] + horizon * states[f, _CENTRE_RATE] + gain * shape.real


class Cycle:
    """Fitted to a stretch of path, given its rough `period` [ticks] and the variance of the rest."""

    def __init__(self, times: Floats, seen: Floats, period: float, misfit: float) -> None:
        stride = -(-len(times) // _MOST_SAMPLES)
        first = (len(times) - 1) % stride
        times, seen = times[first::stride], seen[first::stride].copy()
        intervals, span = np.diff(times, prepend=times[0]), times[-1] - times[0]
        self._period = period
        self._size = float(np.std(seen - np.interp(times, times[[0, -1]], seen[[0, -1]]))) + 1e-30

        # The shape comes first, at a fixed period: the filter is linear in it. A corner's harmonics fall as
        # 1/k^2.
        start = np.zeros(_SHAPE + 2 * _MOST_HARMONICS)
        start[:_SHAPE] = 0.0, 2 * math.pi / period, 1.0, 0.0, seen.mean(), 0.0
        doubts = np.zeros(len(start))
        doubts[_CENTRE:_SHAPE] = (3 * seen.std()) ** 2, (seen.std() / period) ** 2
        doubts[_SHAPE:] = self._size**2 * np.repeat(np.arange(1.0, _MOST_HARMONICS + 1) ** -4, 2)
        noise = max(misfit, (1e-4 * self._size) ** 2)
        self._replay(start, doubts, noise, np.zeros((1, 2)), intervals, seen)
        doubts *= 0.01
        doubts[_FREQUENCY], doubts[_GAIN_RATE] = (0.1 / period) ** 2, (0.1 / period) ** 2
        for drifts in (_FITTING_DRIFT, _FITTING_DRIFT, DRIFTS):
            found = self._states[0]
            start[_FREQUENCY], start[_GAIN_RATE] = found[_PHASE] / span, (found[_GAIN] - 1.0) / span
            start[_CENTRE] = found[_CENTRE] - span * found[_CENTRE_RATE]
            start[_CENTRE_RATE:] = found[_CENTRE_RATE:]
            noise = float(self._noises[0])
            if drifts is DRIFTS:
                start, doubts = self._pruned(start, doubts, noise / len(seen))
            self._replay(start, doubts, noise, drifts, intervals, seen)

    @property
    def period(self) -> float:
        return self._period

    @property
    def noise(self) -> float:
        """The variance of what the strictest filter leaves unexplained."""
        return float(self._noises[0])

    @property
    def has_faded(self) -> bool:
        """Whether even a drifting filter leaves much of the motion unexplained."""
        return bool(self._noises[_STEADY - 1] > (0.25 * self._size) ** 2)

    def observe(self, elapsed: Floats, seen: Floats) -> float:
        """Takes one observation, as arrays of one. Returns the surprise of the steadier filters."""
        _follow(
            self._states,
            self._covariances,
            self._noises,
            DRIFTS,
            self._size,
            self._period,
            elapsed,
            seen,
            self._surprises,
        )
        return min(self._surprises.tolist()[:_STEADY])

    def extrapolate(self, horizons: Floats, out: Floats, axis: int) -> None:
        _extrapolate(self._states, self._period, horizons, out, axis)

    def _replay(
        self, start: Floats, doubts: Floats, noise: float, drifts: Floats, intervals: Floats, seen: Floats
    ) -> None:
        self._states = np.tile(start, (len(drifts), 1))
        self._covariances = np.tile(np.diag(doubts), (len(drifts), 1, 1))
        self._noises = np.full(len(drifts), noise)
        self._surprises = np.zeros(len(drifts))
        _follow(
            self._states,
            self._covariances,
            self._noises,
            drifts,
            self._size,
            self._period,
            intervals,
            seen,
            self._surprises,
        )

    def _pruned(self, start: Floats, doubts: Floats, resolution: float) -> tuple[Floats, Floats]:
        """Drops the harmonics far above the last clear one, as each costs time and lets in noise."""
        powers = start[_SHAPE::2] ** 2 + start[_SHAPE + 1 :: 2] ** 2
        variances = np.diag(self._covariances[0])[_SHAPE:].reshape(-1, 2).mean(axis=1)
        clear = powers > np.maximum(25.0 * resolution, 10.0 * variances)
        last = int(np.flatnonzero(clear).max(initial=0)) + 1
        harmonics = min(3 * last + 2, _MOST_HARMONICS)
        faint = slice(_SHAPE + 2 * last, _SHAPE + 2 * harmonics)
        start[faint] = 0.0
        doubts[faint] = 10.0 * resolution * np.repeat((last + 2) / np.arange(last + 1, harmonics + 1), 2) ** 4
        return start[: faint.stop], doubts[: faint.stop]
