"""Weighs rival forecasts by their running errors, for each horizon and axis.

Keep NaN and infinity out of `**` here. numba compiles it once for the whole process, so if a fastmath kernel
got there first it assumes finite numbers, and a later `isnan` is optimised away.
"""

import math
from typing import NamedTuple

import numpy as np

from cogbot.forecast.kernels import (
    AXES,
    TINY,
    State,
    floats,
    helper,
    in_whole_vectors,
    kernel,
    layout,
    zeroed,
)
from cogbot.forecast.trail import HORIZON_AT_KNOT, HORIZON_COUNT, HORIZONS, Trail
from cogbot.geometry.arrays import Floats

MOST_RIVALS = 64
# A rival's record: its squared errors, the blend's on the same occasions, their count, its form, which runs
# from -1 (of late always far worse than the blend) to 1 (always far better), and its weight.
_ERROR, _BLENDS, _COUNT, _FORM, _WEIGHT = range(5)
_WORST = 8.0  # an error counts for at most this many usual ones, so that a rival can live it down
_MEMORY = 100.0  # judged forecasts over which errors are compared; longer horizons take more
_FORM_MEMORY = 12.0
# How many times better, or worse, than its record a rival must do of late for the record to be overruled.
_UPSET, _SLUMP = 8.0, 3.0
_TELLING = 3  # the index of a horizon that is soon judged, yet long enough to tell rivals apart
_MOST_DOUBT, _DOUBT_FADING = 100.0, 0.91  # it lasts about as long as the past that a learner sees
# A far forecast errs much as the one before it did, so a thrifty blend looks at only one in so many.
_STRIDES = np.array([1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 16, 16])
# Forecasts wait to be judged in a ring for each horizon, just long enough for steps of half a tick.
_RINGS = (2 ** np.ceil(np.log2(2 * HORIZONS))).astype(int)
_RING_STARTS, _SLOTS = np.cumsum(_RINGS) - _RINGS, int(_RINGS.sum())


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
    thrifty_after: float = math.inf  # [steps]


_BLEND = layout(
    **dict.fromkeys(Temper._fields, float),
    axes=int,
    rivals=int,
    first_step=int,
    borrowings=floats(HORIZON_COUNT),
    forecasts=floats(HORIZON_COUNT, AXES, MOST_RIVALS),
    doubts=floats(AXES, MOST_RIVALS),
    records=floats(HORIZON_COUNT, AXES, 5, MOST_RIVALS),
    usual=floats(HORIZON_COUNT, AXES),  # the blend's mean squared error
    judged=floats(HORIZON_COUNT, AXES),
    scales=floats(HORIZON_COUNT, AXES),  # that make the weights add up to 1
    own_moves=(np.float32, (_SLOTS, AXES)),
    latest=floats(AXES, MOST_RIVALS),  # the last few squared errors at the shortest horizon
    fading=floats(AXES, MOST_RIVALS),  # what is left of earlier doubts
    shocks=floats(AXES, MOST_RIVALS),
    verdicts=floats(1 + HORIZON_COUNT, AXES, MOST_RIVALS),  # the priors, then each horizon's error ratios
    pooled=floats(MOST_RIVALS),
)


@helper
def _of_late(form: float) -> float:
    """A rival's variance over the blend's, going by its form, if their errors are independent."""
    root = (1.0 - form) / max(1.0 + form, 1e-9)
    return root * root + TINY


@helper
def _turn(k: int, step: int, thrifty_from: float) -> tuple[int, int]:
    """Where a step's forecasts for a horizon wait, and how many they count for: 0 if they are passed over."""
    stride = _STRIDES[k] if step > thrifty_from else 1
    return _RING_STARTS[k] + (step & (_RINGS[k] - 1)), stride * ((step + k) & (stride - 1) == 0)


@kernel
def _judge(state: State, trails: State, pending: Floats, floor: float) -> None:
    """Errors count in units of the blend's recent ones, so that a wild spell does not outweigh the rest."""
    blend, trail = state[0], trails[0]
    latest, teamwork = blend.latest, blend.teamwork
    for row in range(trail.due):
        k, step = HORIZON_AT_KNOT[trail.due_knots[row]], trail.due_steps[row]
        if k < 0 or step < blend.first_step:
            continue
        slot, stride = _turn(k, step, blend.first_step + blend.thrifty_after)
        if not stride:
            continue
        pace = stride / (_FORM_MEMORY + 2.0 * HORIZONS[k])
        for axis in range(blend.axes):
            move = trail.moves[row, axis]
            own_miss = blend.own_moves[slot, axis] - move
            if math.isnan(own_miss):
                continue
            own = own_miss * own_miss + floor
            count = blend.judged[k, axis] = blend.judged[k, axis] + stride
            blend.usual[k, axis] += (own - blend.usual[k, axis]) * stride / min(count, blend.scale_memory)
            unit = stride / blend.usual[k, axis]
            worst = _WORST * max(1.0 * stride, own * unit)
            # The memory grows with age, as what rivals did while they were learning says little.
            keep = math.exp(-stride / min(_MEMORY * (1.0 + 0.2 * HORIZONS[k]), 9.5 + 0.25 * count))
            record = blend.records[k, axis]
            for rival in range(pending.shape[2]):
                miss = pending[slot, axis, rival] - move
                if abs(miss) < math.inf:
                    shared, squared = miss + teamwork * (own_miss - miss), miss * miss + floor
                    error = keep * record[_ERROR, rival] + min((shared * shared + floor) * unit, worst)
                    blends = record[_BLENDS, rival] = keep * record[_BLENDS, rival] + own * unit
                    record[_COUNT, rival] = keep * record[_COUNT, rival] + stride
                    form = (1.0 - pace) * record[_FORM, rival] + pace * (own - squared) / (own + squared)
                    record[_FORM, rival] = form
                    record[_ERROR, rival] = min(
                        error, _UPSET * _of_late(form) * blends if form > 0.3 else error
                    )
                    if k == 0:
                        latest[axis, rival] += 0.4 * (squared - latest[axis, rival])


@kernel
def _screen(state: State, slight: float) -> None:
    """Clears the record of a rival that has fallen silent, and finds those that are in sudden trouble."""
    blend = state[0]
    records, latest, fading, priors = blend.records, blend.latest, blend.fading, blend.verdicts[0]
    rivals = blend.rivals
    for axis in range(blend.axes):
        calmest = 1.0 / TINY
        for rival in range(rivals):
            if not math.isnan(blend.forecasts[0, axis, rival]):
                if records[0, axis, _COUNT, rival] > 3.0 and latest[axis, rival] < calmest:
                    calmest = latest[axis, rival]
                continue
            latest[axis, rival] = 0.0
            # A leader that was sure of itself has lost a strong pattern, and whoever else had learned it will
            # go on replaying it.
            weight = records[_TELLING, axis, _WEIGHT, rival] * blend.scales[_TELLING, axis]
            if weight > 0.5 and priors[axis, rival] < 1.0:
                for other in range(1, rivals):
                    fading[axis, other] = _MOST_DOUBT * (other != rival)
            for k in range(HORIZON_COUNT):
                record = records[k, axis]
                if record[_COUNT, rival] > 0.0:
                    # The others' records are against a blend that it may have led, so they count for less.
                    lead = 1.0 / TINY
                    for other in range(rivals):
                        if other != rival and record[_BLENDS, other] > 0.0:
                            lead = min(lead, max(record[_ERROR, other] / record[_BLENDS, other], 1.0))
                    for tally in range(_WEIGHT):
                        keep = 1.0 / (lead * lead * (lead if tally == _ERROR else 1.0))
                        for other in range(rivals):
                            record[tally, other] *= keep * (other != rival)
        for rival in range(rivals):
            doubt = min(max(blend.doubts[axis, rival], _DOUBT_FADING * fading[axis, rival]), _MOST_DOUBT)
            fading[axis, rival] = doubt * (doubt > 1e-9)
            usual = max(calmest, slight * slight * (priors[axis, rival] < 1.0)) + TINY
            blend.shocks[axis, rival] = (1.0 + doubt) * max(
                1.0, latest[axis, rival] / (blend.tolerance * usual)
            )


@kernel
def _weigh(state: State, trails: State, pending: Floats, out: Floats, column: int) -> None:
    """A rival's merit is the blend's expected squared error over its own."""
    blend, trail = state[0], trails[0]
    verdicts, pooled, forecasts = blend.verdicts, blend.pooled, blend.forecasts
    axes, rivals = blend.axes, pending.shape[2]
    for k in range(HORIZON_COUNT):
        slot, stride = _turn(k, trail.newest, blend.first_step + blend.thrifty_after)
        borrowing = blend.borrowings[k]
        for axis in range(axes if stride else 0):
            record = blend.records[k, axis]
            for rival in range(rivals):
                error = record[_ERROR, rival] + borrowing * verdicts[k, axis, rival]
                verdict = verdicts[k + 1, axis, rival] = error / (record[_BLENDS, rival] + borrowing)
                slump = _of_late(record[_FORM, rival]) * (record[_FORM, rival] < 0.0) / _SLUMP
                merit = record[_WEIGHT, rival] = 1.0 / (
                    max(verdict, slump) * blend.shocks[axis, rival] + TINY
                )
                pooled[rival] = pooled[rival] * (axis > 0) + merit / axes
        for axis in range(axes):
            record, position = blend.records[k, axis], trail.position[axis]
            if stride:
                pooling = blend.pooling / (blend.pooling + record[_COUNT, 0] + 1.0)
                sharpness = blend.sharpness + blend.sharpening * record[_COUNT, 0] / HORIZONS[k]
                # Positive floats sort as their bits do, and only an integer maximum is vectorised.
                best_bits = np.int64(0)
                for rival in range(rivals):
                    merit = (1.0 - pooling) * record[_WEIGHT, rival] + pooling * pooled[rival]
                    merit = record[_WEIGHT, rival] = 0.0 if math.isnan(forecasts[k, axis, rival]) else merit
                    best_bits = max(best_bits, np.float64(merit).view(np.int64))
                best = np.int64(best_bits).view(np.float64)
                for rival in range(rivals):
                    root = 1.0 - sharpness * (best / record[_WEIGHT, rival] - 1.0)
                    record[_WEIGHT, rival] = root * root * root * root if root > 0.0 else 0.0
                    pending[slot, axis, rival] = forecasts[k, axis, rival] - position
            total = blended = 0.0
            for rival in range(rivals):
                weight, move = record[_WEIGHT, rival], forecasts[k, axis, rival] - position
                total += weight
                blended += weight * move if weight > 0.0 else 0.0
            blend.scales[k, axis] = 1.0 / max(total, 1.0)
            blend.own_moves[slot, axis] = blended / total
            out[k, axis, column] = position + blended / total


@kernel
def _mix(state: State, horizons: Floats, forecasts: Floats, out: Floats, column: int) -> None:
    """The weights follow a quadratic B-spline, as a quick change of weight would put a bend in the path."""
    blend = state[0]
    records, scales, last = blend.records, blend.scales, HORIZON_COUNT - 1
    for row in range(len(horizons)):
        k = 0
        while k < last - 1 and HORIZONS[k + 1] < horizons[row]:
            k += 1
        index = k + min(max((horizons[row] - HORIZONS[k]) / (HORIZONS[k + 1] - HORIZONS[k]), 0.0), 1.0)
        k = int(index + 0.5)
        lower, upper = k - (k > 0), k + (k < last)
        below, above = (0.5 + k - index) ** 2 / 2, (0.5 + index - k) ** 2 / 2
        for axis in range(blend.axes):
            total = blended = 0.0
            for rival in range(forecasts.shape[2]):
                weight = (1.0 - below - above) * scales[k, axis] * records[k, axis, _WEIGHT, rival] + TINY
                weight += below * scales[lower, axis] * records[lower, axis, _WEIGHT, rival]
                weight += above * scales[upper, axis] * records[upper, axis, _WEIGHT, rival]
                forecast = forecasts[row, axis, rival]
                total += 0.0 if math.isnan(forecast) else weight
                blended += 0.0 if math.isnan(forecast) else weight * forecast
            out[row, axis, column] = blended / total


class Blend:
    """Forecasts are (horizon, axis, rival) arrays, in which NaN is a rival with nothing to say.

    `priors` and `doubts` are what a rival says of itself, as (axis, rival). A prior is its expected squared
    error before any is judged, as a multiple of the blend's. A doubt is the share by which it expects to do
    worse than its record now.
    """

    def __init__(self, trail: Trail, priors: Floats, temper: Temper) -> None:
        self._trail = trail.state
        self._state = state = zeroed(_BLEND)
        for name, value in temper._asdict().items():
            state[name] = value
        state["axes"], state["rivals"], state["first_step"] = trail.axes, len(priors), max(trail.steps, 1)
        state["borrowings"] = temper.borrowing * HORIZONS**temper.reliance
        self.forecasts, self.priors, self.doubts = (
            state["forecasts"][0],
            state["verdicts"][0, 0],
            state["doubts"][0],
        )
        self.forecasts.fill(math.nan)
        self.priors[:, : len(priors)] = priors
        self.shape = trail.axes, in_whole_vectors(len(priors))  # at one horizon; the spare rivals never speak
        self._pending = np.empty((_SLOTS, *self.shape), np.float32)  # as moves, which need few digits

    def step(self, out: Floats, column: int, floor: float = 0.0, slight: float = 0.0) -> None:
        """Judges what has fallen due, and puts the blend of `forecasts` in a column of `out`.

        A miss under `floor` does not tell rivals apart. One under `slight` is no shock to a rival that is
        sure of itself.
        """
        _judge(self._state, self._trail, self._pending, floor * floor + TINY)
        _screen(self._state, slight)
        _weigh(self._state, self._trail, self._pending, out, column)

    def blank(self, horizons: int) -> Floats:
        """Forecasts for `mix`, in which no rival has spoken yet."""
        forecasts = np.empty((horizons, *self.shape))
        forecasts.fill(math.nan)
        return forecasts

    def mix(self, horizons: Floats, forecasts: Floats, out: Floats, column: int) -> None:
        _mix(self._state, horizons, forecasts, out, column)
