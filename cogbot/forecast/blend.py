"""Weighs rival forecasts by their running errors, for each horizon and axis.

Keep NaN and infinity out of `**` here. numba compiles it once for the whole process, so if a fastmath kernel
got there first it assumes finite numbers, and a later `isnan` is optimised away.
"""

import math
from typing import NamedTuple

import numpy as np

from cogbot.compiling import compiled
from cogbot.forecast.trail import HORIZONS, PENDING, Indices, Trail
from cogbot.geometry.arrays import Floats

PRIOR, DOUBT = range(2)
# A rival's record: its squared errors, the blend's on the same occasions, their count, and its form, which
# runs from -1 (of late always far worse than the blend) to 1 (always far better).
_ERROR, _BLENDS, _COUNT, _FORM = range(4)
_TINY = 1e-60  # keeps the ratios of a perfectly still track finite
_WORST = 8.0  # an error counts for at most this many usual ones, so that a rival can live it down
_MEMORY = 100.0  # judged forecasts over which errors are compared; longer horizons take more
_FORM_MEMORY = 12.0
# How many times better, or worse, than its record a rival must do of late for the record to be overruled.
_UPSET, _SLUMP = 8.0, 3.0
_TELLING = 3  # the index of a horizon that is soon judged, yet long enough to tell rivals apart
_MOST_DOUBT, _DOUBT_FADING = 100.0, 0.91  # it lasts about as long as the past that a learner sees
_MISS, _FADING = range(2)  # a rival's last few squared errors at the shortest horizon, and its doubt


class Temper(NamedTuple):
    """How readily a blend changes its mind. Counts are of judged forecasts."""

    scale_memory: float  # over which the usual size of an error is measured
    borrowing: float  # what the prior is worth, and at each later horizon the verdict on the one before
    reliance: float  # the power of the horizon by which that worth grows
    sharpness: float  # a rival with (1 + x) times the least squared error weighs (1 - sharpness x)^4
    sharpening: float  # the sharpness gained with each independent error on record
    tolerance: float  # a rival fades while its last few squared errors are over this many times the least
    teamwork: float = 0.0  # a rival is judged this share of the way to the blend, which rewards balancing it
    pooling: float = 0.0  # what the other axes' verdicts are worth


@compiled(error_model="numpy")
def _of_late(form: float) -> float:
    """A rival's variance over the blend's, going by its form, if their errors are independent."""
    return ((1.0 - form) / (1.0 + form + 1e-9)) ** 2 + _TINY


@compiled(error_model="numpy")
def _judge(
    temper: Temper,
    pending: Floats,
    due: Indices,
    truths: Floats,
    records: Floats,
    scales: Floats,
    latest: Floats,
    slight: float,
    resting: bool,
) -> None:
    """Errors count in units of the blend's recent ones, so that a wild spell does not outweigh the rest."""
    rivals, floor = records.shape[3], slight * slight * resting + _TINY
    for row in range(len(due)):
        k, slot = due[row, 0], due[row, 1]
        pace = 1.0 / (_FORM_MEMORY + 2.0 * HORIZONS[k])
        for axis in range(truths.shape[1]):
            truth = truths[row, axis]
            own_miss = pending[slot, k, axis, rivals] - truth
            if math.isnan(own_miss):
                continue
            own = own_miss**2 + floor
            count = scales[k, axis, 1] = scales[k, axis, 1] + 1.0
            scales[k, axis, 0] += (own - scales[k, axis, 0]) / min(count, temper.scale_memory)
            unit = 1.0 / scales[k, axis, 0]
            worst = _WORST * max(1.0, own * unit)
            # The memory grows with age, as what rivals did while they were learning says little.
            keep = 1.0 - 1.0 / min(_MEMORY * (1.0 + 0.2 * HORIZONS[k]), 10.0 + 0.25 * count)
            record = records[k, axis]
            for rival in range(rivals):
                miss = pending[slot, k, axis, rival] - truth
                if not math.isnan(miss):
                    squared = (miss + temper.teamwork * (own_miss - miss)) ** 2 + floor
                    record[_ERROR, rival] = keep * record[_ERROR, rival] + min(squared * unit, worst)
                    record[_BLENDS, rival] = keep * record[_BLENDS, rival] + own * unit
                    record[_COUNT, rival] = keep * record[_COUNT, rival] + 1.0
                    squared = miss * miss + floor
                    record[_FORM, rival] += pace * ((own - squared) / (own + squared) - record[_FORM, rival])
                    if record[_FORM, rival] > 0.3:
                        earned = _UPSET * _of_late(record[_FORM, rival]) * record[_BLENDS, rival]
                        record[_ERROR, rival] = min(record[_ERROR, rival], earned)
                    if k == 0:
                        latest[axis, rival, _MISS] += 0.4 * (squared - latest[axis, rival, _MISS])


@compiled(error_model="numpy")
def _withdraw(record: Floats, leaver: int) -> None:
    """The others' records are against a blend that the leaver may have led, so they count for less."""
    lead = 1.0 / _TINY
    for rival in range(record.shape[1]):
        if rival != leaver and record[_BLENDS, rival] > 0.0:
            lead = min(lead, max(record[_ERROR, rival] / record[_BLENDS, rival], 1.0))
    for rival in range(record.shape[1]):
        keep = 0.0 if rival == leaver else 1.0 / lead**2
        record[_ERROR, rival] *= keep / lead
        for tally in (_BLENDS, _COUNT, _FORM):
            record[tally, rival] *= keep


@compiled(error_model="numpy")
def _rank(
    temper: Temper,
    outlooks: Floats,
    forecasts: Floats,
    records: Floats,
    latest: Floats,
    ratios: Floats,
    slight: float,
) -> None:
    """Fills `ratios` with each rival's expected squared error, as a multiple of the blend's."""
    horizons, axes, rivals = forecasts.shape
    verdicts, shocks = np.empty(rivals), np.empty(rivals)
    for axis in range(axes):
        calmest = 1.0 / _TINY
        for rival in range(rivals):
            if math.isnan(forecasts[0, axis, rival]):
                latest[axis, rival, _MISS] = 0.0
                # A leader that was sure of itself has lost a strong pattern, and whoever else had learned it
                # will go on replaying it. `ratios` still holds the last step's weights.
                if ratios[_TELLING, axis, rival] > 0.5 and outlooks[rival, axis, PRIOR] < 1.0:
                    latest[axis, 1:, _FADING] = _MOST_DOUBT
                    latest[axis, rival, _FADING] = 0.0
                for k in range(horizons):
                    if records[k, axis, _COUNT, rival] > 0.0:
                        _withdraw(records[k, axis], rival)
            elif records[0, axis, _COUNT, rival] > 3.0:
                calmest = min(calmest, latest[axis, rival, _MISS])
        for rival in range(rivals):
            doubt = min(
                max(outlooks[rival, axis, DOUBT], _DOUBT_FADING * latest[axis, rival, _FADING]), _MOST_DOUBT
            )
            latest[axis, rival, _FADING] = doubt
            usual = max(calmest, slight * slight) if outlooks[rival, axis, PRIOR] < 1.0 else calmest
            shocks[rival] = (1.0 + doubt) * max(1.0, latest[axis, rival, _MISS] / (temper.tolerance * usual))
            verdicts[rival] = outlooks[rival, axis, PRIOR]
        for k in range(horizons):
            borrowing = temper.borrowing * HORIZONS[k] ** temper.reliance
            for rival in range(rivals):
                error = records[k, axis, _ERROR, rival] + borrowing * verdicts[rival]
                verdicts[rival] = error / (records[k, axis, _BLENDS, rival] + borrowing)
            for rival in range(rivals):
                form = records[k, axis, _FORM, rival]
                slump = _of_late(form) * (form < 0.0) * (1.0 / _SLUMP)
                ratios[k, axis, rival] = max(verdicts[rival], slump) * shocks[rival]


@compiled(error_model="numpy")
def _weigh(temper: Temper, forecasts: Floats, records: Floats, weights: Floats, kept: Floats) -> None:
    """Turns the ratios in `weights` into weights. `kept` gets the forecasts, then their blend."""
    horizons, axes, rivals = forecasts.shape
    merits = np.empty(rivals)
    for k in range(horizons):
        for rival in range(rivals):
            merits[rival] = 0.0
            for axis in range(axes):
                merits[rival] += 1.0 / (weights[k, axis, rival] * axes)
        for axis in range(axes):
            count = records[k, axis, _COUNT, 0]
            pooling = temper.pooling / (temper.pooling + count + 1.0)
            sharpness = temper.sharpness + temper.sharpening * count / HORIZONS[k]
            best, total, blended = _TINY, 0.0, 0.0
            for rival in range(rivals):
                merit = (1.0 - pooling) / weights[k, axis, rival] + pooling * merits[rival]
                weights[k, axis, rival] = _TINY**2 if math.isnan(forecasts[k, axis, rival]) else merit
                best = max(best, weights[k, axis, rival])
            for rival in range(rivals):
                excess = sharpness * (best / weights[k, axis, rival] - 1.0)
                weight = weights[k, axis, rival] = (1.0 - excess) ** 4 if excess < 1.0 else 0.0
                kept[k, axis, rival] = forecasts[k, axis, rival]
                if weight > 0.0:
                    total += weight
                    blended += weight * forecasts[k, axis, rival]
            kept[k, axis, rivals] = blended / total
            scale = 1.0 / max(total, 1.0)
            for rival in range(rivals):
                weights[k, axis, rival] *= scale


@compiled()
def _step(
    fields: tuple[float, ...],
    slight: float,
    resting: bool,
    outlooks: Floats,
    forecasts: Floats,
    due: Indices,
    truths: Floats,
    kept: Floats,
    pending: Floats,
    records: Floats,
    scales: Floats,
    latest: Floats,
    weights: Floats,
) -> None:
    temper = Temper(*fields)
    _judge(temper, pending, due, truths, records, scales, latest, slight, resting)
    _rank(temper, outlooks, forecasts, records, latest, weights, slight)
    _weigh(temper, forecasts, records, weights, kept)


@compiled(error_model="numpy")
def _mix(weights: Floats, horizons: Floats, forecasts: Floats) -> Floats:
    """The weights follow a quadratic B-spline, as a quick change of weight would put a bend in the path."""
    count, axes, rivals = forecasts.shape
    out = np.empty((count, axes))
    last = len(HORIZONS) - 1
    for row in range(count):
        k = 0
        while k < last - 1 and HORIZONS[k + 1] < horizons[row]:
            k += 1
        index = k + min(max((horizons[row] - HORIZONS[k]) / (HORIZONS[k + 1] - HORIZONS[k]), 0.0), 1.0)
        k = int(index + 0.5)
        below, above = (0.5 + k - index) ** 2 / 2, (0.5 + index - k) ** 2 / 2
        for axis in range(axes):
            total = blended = 0.0
            for rival in range(rivals):
                if not math.isnan(forecasts[row, axis, rival]):
                    weight = (1.0 - below - above) * weights[k, axis, rival] + (rival == 0) * _TINY
                    weight += below * weights[max(k - 1, 0), axis, rival]
                    weight += above * weights[min(k + 1, last), axis, rival]
                    total += weight
                    blended += weight * forecasts[row, axis, rival]
            out[row, axis] = blended / total
    return out


class Blend:
    """Forecasts are (horizon, axis, rival) arrays, in which NaN is a rival with nothing to say.

    `outlooks[rival, axis]` is what a rival says of itself. PRIOR is its expected squared error before any is
    judged, as a multiple of the blend's. DOUBT is the share by which it expects to do worse than its record
    now.
    """

    def __init__(self, priors: Floats, axes: int, temper: Temper) -> None:
        horizons, rivals = len(HORIZONS), len(priors)
        self.outlooks = np.zeros((rivals, axes, 2))
        self.outlooks[:, :, PRIOR] = priors[:, None]
        self._temper = tuple(temper)  # numba is several times slower to take a named one
        self._pending = np.empty((PENDING, horizons, axes, rivals + 1))  # the last column is the blend's own
        self._pending[0] = math.nan
        self._weights = np.zeros((horizons, axes, rivals))
        records = np.zeros((horizons, axes, 4, rivals))
        scales = np.zeros((horizons, axes, 2))  # the blend's mean squared error, and its count
        self._state = self._pending, records, scales, np.zeros((axes, rivals, 2)), self._weights

    def step(self, trail: Trail, forecasts: Floats, slight: float = 0.0, resting: bool = False) -> Floats:
        """Judges what has fallen due, takes the rivals' forecasts for `HORIZONS`, and returns their blend.

        A miss under `slight` is no shock to a rival that is sure of itself. While the target is `resting`,
        such misses do not tell rivals apart.
        """
        kept, scored = self._pending[trail.slot], trail.scored
        _step(
            self._temper,
            slight,
            resting,
            self.outlooks,
            forecasts,
            scored.due,
            scored.truths,
            kept,
            *self._state,
        )
        return kept[:, :, -1].copy()

    def mix(self, horizons: Floats, forecasts: Floats) -> Floats:
        return _mix(self._weights, horizons, forecasts)
