"""One axis's repeating motion, followed by extended Kalman filters.

    position = centre + gain * sum_k (a_k cos(k phase) + b_k sin(k phase))

The state is the phase, gain and centre, each with its rate, and then the shape's coefficients. Several
filters run side by side, from one that takes the motion for clockwork to ones that let all of it drift.
"""

import math

import numpy as np

from cogbot.forecast.kernels import State, floats, in_whole_vectors, kernel, layout, zeroed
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
_FILTERS = len(DRIFTS)
_WIDEST = in_whole_vectors(_SHAPE + 2 * _MOST_HARMONICS)
_BATCH = 64  # horizons that are worked on side by side
_FALLING = np.repeat(np.arange(1.0, _MOST_HARMONICS + 1) ** -4, 2)  # a corner's harmonics fall as 1/k^2
_CYCLE = layout(
    filters=int,
    count=int,  # of the numbers in a state
    size=float,
    period=float,
    drifts=floats(_FILTERS, 2),
    noises=floats(_FILTERS),
    samples=floats(2, _MOST_SAMPLES),  # the intervals and positions to follow next
    slopes=floats(_WIDEST),  # of the position by each coefficient of the shape, after zeros
    gains=floats(_WIDEST),
    waves=floats(4, _BATCH),
    states=floats(_FILTERS, _WIDEST),
    covariances=floats(_FILTERS, _WIDEST, _WIDEST),
)


@kernel
def _follow(cycles: State, samples: int) -> float:
    """Updates every filter with each sample. Returns the steadier ones' least last miss, in variances."""
    cycle = cycles[0]
    count, size, period, slopes, gains = cycle.count, cycle.size, cycle.period, cycle.slopes, cycle.gains
    width = in_whole_vectors(count)  # the covariances beyond `count` are zero
    # A shape that needs every harmonic has corners. A filter that is sure of it is thrown by each one.
    least_noise = ((4e-3 if count == _SHAPE + 2 * _MOST_HARMONICS else 1e-5) * size) ** 2
    surprise = math.inf
    for f in range(cycle.filters):
        state, covariance, noise = cycle.states[f], cycle.covariances[f], cycle.noises[f]
        for sample in range(samples):
            elapsed = cycle.samples[0, sample]
            periods = elapsed / period
            for value in range(_PHASE, _SHAPE, 2):
                rate = value + 1
                state[value] += elapsed * state[rate]
                for i in range(width):
                    covariance[value, i] += elapsed * covariance[rate, i]
                for i in range(_SHAPE):  # further down, these columns are never read; their rows serve
                    covariance[i, value] += elapsed * covariance[i, rate]
                drift = (cycle.drifts[f, 1] * size if value == _CENTRE else cycle.drifts[f, 0]) ** 2 * periods
                covariance[value, value] += drift * (0.02 + periods * periods)
                covariance[value, rate] += drift * 1.5 * periods / period
                covariance[rate, value] = covariance[value, rate]
                covariance[rate, rate] += drift * 3.0 / (period * period)
            gain = state[_GAIN]
            if gain > -state[_GAIN_RATE] * period > 0.0:  # a swing dies away exponentially
                state[_GAIN_RATE] *= math.exp(elapsed * state[_GAIN_RATE] / gain)
            reshaping = (0.1 * cycle.drifts[f, 0] * size) ** 2 * periods
            cosine, sine = math.cos(state[_PHASE]), math.sin(state[_PHASE])
            x, y, shape, shape_slope = cosine, sine, 0.0, 0.0
            for i in range(_SHAPE, count, 2):
                covariance[i, i] += reshaping * _FALLING[i - _SHAPE]
                covariance[i + 1, i + 1] += reshaping * _FALLING[i - _SHAPE]
                shape += state[i] * x + state[i + 1] * y
                shape_slope += ((i - _SHAPE) // 2 + 1) * (state[i + 1] * x - state[i] * y)
                slopes[i], slopes[i + 1] = gain * x, gain * y
                x, y = x * cosine - y * sine, x * sine + y * cosine
            for i in range(width):
                total = 0.0
                for j in range(width):
                    total += covariance[i, j] * slopes[j]
                gains[i] = total
            doubt, by_phase = 0.0, gain * shape_slope
            for i in range(width):
                gains[i] += (
                    by_phase * covariance[_PHASE, i] + shape * covariance[_GAIN, i] + covariance[_CENTRE, i]
                )
                doubt += gains[i] * slopes[i]
            doubt += by_phase * gains[_PHASE] + shape * gains[_GAIN] + gains[_CENTRE]
            variance = noise + max(doubt, 0.0)
            miss = cycle.samples[1, sample] - state[_CENTRE] - gain * shape
            squared = miss * miss / variance
            if f < _STEADY and sample == samples - 1:
                # A sharp corner is never quite fitted, however small the noise.
                surprise = min(surprise, miss * miss / (variance + 1e-4 * size * size))
            # A filter that is still unsure of the shape learns little about the noise.
            pace = noise / variance / _NOISE_MEMORY
            noise = max(noise * (1.0 + pace * (min(squared, 16.0) - 1.0)), least_noise)
            spread = math.sqrt(variance * max(1.0, squared / 16.0))  # a wild miss pulls no harder
            for i in range(width):
                gains[i] /= spread
                state[i] += gains[i] * miss / spread
            for i in range(count):
                left = gains[i]
                for j in range(width):
                    covariance[i, j] -= left * gains[j]
        cycle.noises[f] = noise
    return surprise


@kernel
def _extrapolate(cycles: State, horizons: Floats, out: Floats, axis: int) -> None:
    cycle = cycles[0]
    waves = cycle.waves
    for f in range(_FILTERS):
        state = cycle.states[f]
        for first in range(0, len(horizons), _BATCH):
            batch = horizons[first : first + _BATCH]
            lanes = in_whole_vectors(len(batch))
            for row in range(len(batch)):
                waves[0, row] = (state[_PHASE] + batch[row] * state[_FREQUENCY]) / math.tau
            for row in range(lanes):
                # The library's sine takes one angle at a time. This is a series for an eighth of the angle,
                # which is then doubled three times; it is within 1e-9.
                angle = (waves[0, row] - np.floor(waves[0, row] + 0.5)) * (math.tau / 8)
                q = angle * angle
                x = 1.0 - q / 2 * (1.0 - q / 12 * (1.0 - q / 30 * (1.0 - q / 56)))
                y = angle * (1.0 - q / 6 * (1.0 - q / 20 * (1.0 - q / 42 * (1.0 - q / 72))))
                x, y = x * x - y * y, 2.0 * x * y
                x, y = x * x - y * y, 2.0 * x * y
                x, y = x * x - y * y, 2.0 * x * y
                waves[0, row], waves[1, row], waves[2, row], waves[3, row] = x, y, 0.0, 0.0
            for i in range(cycle.count - 2, _SHAPE - 1, -2):  # Horner's rule, in complex numbers
                a, b = state[i], state[i + 1]
                for row in range(lanes):
                    x, y = waves[2, row] + a, waves[3, row] - b
                    waves[2, row] = x * waves[0, row] - y * waves[1, row]
                    waves[3, row] = x * waves[1, row] + y * waves[0, row]
            for row in range(len(batch)):
                gain = max(state[_GAIN] + state[_GAIN_RATE] * min(batch[row], 4.0 * cycle.period), 0.0)
                centre = state[_CENTRE] + batch[row] * state[_CENTRE_RATE]
                out[first + row, axis, f] = centre + gain * waves[2, row]


class Cycle:
    """Fitted to a stretch of path, given its rough `period` [ticks] and the variance of the rest."""

    def __init__(self, times: Floats, seen: Floats, period: float, misfit: float) -> None:
        stride = -(-len(times) // _MOST_SAMPLES)
        first = (len(times) - 1) % stride
        times, seen = times[first::stride], seen[first::stride]
        span = times[-1] - times[0]
        self._record = record = zeroed(_CYCLE)
        self._samples, self._noises = record["samples"][0], record["noises"][0]
        self._states, self._covariances = record["states"][0], record["covariances"][0]
        self._samples[0, 1 : len(times)], self._samples[1, : len(times)] = times[1:] - times[:-1], seen
        self._size = float(np.std(seen - (seen[-1] - seen[0]) / span * (times - times[0]))) + 1e-30
        record["size"], record["period"] = self._size, period
        self.period = period

        # The shape comes first, at a fixed period: the filter is linear in it.
        start = np.zeros(_SHAPE + 2 * _MOST_HARMONICS)
        start[:_SHAPE] = 0.0, 2 * math.pi / period, 1.0, 0.0, seen.mean(), 0.0
        doubts = np.zeros(len(start))
        doubts[_CENTRE:_SHAPE] = seen.var() * np.array([9.0, period**-2])
        doubts[_SHAPE:] = self._size**2 * _FALLING
        noise = max(misfit, (1e-4 * self._size) ** 2)
        self._replay(start, doubts, noise, np.zeros((1, 2)), len(seen))
        kept = _SHAPE + 2 * min(3 * self._last_clear(noise / len(seen)) + 7, _MOST_HARMONICS)
        start, doubts = start[:kept], 0.01 * doubts[:kept]
        doubts[_FREQUENCY], doubts[_GAIN_RATE] = (0.1 / period) ** 2, (0.1 / period) ** 2
        for drifts in (_FITTING_DRIFT, _FITTING_DRIFT, DRIFTS):
            found = self._states[0, : len(start)]
            start[_FREQUENCY], start[_GAIN_RATE] = found[_PHASE] / span, (found[_GAIN] - 1.0) / span
            start[_CENTRE] = found[_CENTRE] - span * found[_CENTRE_RATE]
            start[_CENTRE_RATE:] = found[_CENTRE_RATE:]
            noise = float(self._noises[0])
            if drifts is DRIFTS:
                start, doubts = self._pruned(start, doubts, noise / len(seen))
            self._replay(start, doubts, noise, drifts, len(seen))

    @property
    def noise(self) -> float:
        """The variance of what the strictest filter leaves unexplained."""
        return float(self._noises[0])

    @property
    def has_faded(self) -> bool:
        """Whether even a drifting filter leaves much of the motion unexplained."""
        return bool(self._noises[_STEADY - 1] > (0.25 * self._size) ** 2)

    def observe(self, elapsed: float, seen: float) -> float:
        """Returns the surprise of the steadier filters."""
        self._samples[0, 0], self._samples[1, 0] = elapsed, seen
        return _follow(self._record, 1)

    def extrapolate(self, horizons: Floats, out: Floats, axis: int) -> None:
        _extrapolate(self._record, horizons, out, axis)

    def _replay(self, start: Floats, doubts: Floats, noise: float, drifts: Floats, samples: int) -> None:
        record, filters, count = self._record, len(drifts), len(start)
        record["filters"], record["count"], record["drifts"][0, :filters] = filters, count, drifts
        self._states[:, :count], self._noises[:] = start, noise
        self._covariances[0] = 0.0  # the other filters run only in the last replay
        self._covariances[:filters, :count, :count] = np.diag(doubts)
        _follow(record, samples)

    def _last_clear(self, resolution: float) -> int:
        """The highest harmonic that stood out in the last replay."""
        shape = slice(_SHAPE, self._record["count"][0])
        powers, variances = self._states[0, shape] ** 2, self._covariances[0].diagonal()[shape]
        least = np.maximum(25.0 * resolution, 5.0 * (variances[::2] + variances[1::2]))
        return int(np.flatnonzero(powers[::2] + powers[1::2] > least).max(initial=0)) + 1

    def _pruned(self, start: Floats, doubts: Floats, resolution: float) -> tuple[Floats, Floats]:
        """Drops the harmonics far above the last clear one, as each costs time and lets in noise."""
        last = self._last_clear(resolution)
        harmonics = min(3 * last + 2, (len(start) - _SHAPE) // 2)
        faint = slice(_SHAPE + 2 * last, _SHAPE + 2 * harmonics)
        start[faint] = 0.0
        doubts[faint] = 10.0 * resolution * np.repeat((last + 2) / np.arange(last + 1, harmonics + 1), 2) ** 4
        return start[: faint.stop], doubts[: faint.stop]
