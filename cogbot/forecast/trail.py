"""The recent path, and which past forecasts it can now judge.

Inside the forecaster, time is in ticks: a tick is the usual interval between observations.
"""

import numpy as np

from cogbot.forecast.kernels import AXES, Point, State, floats, helper, kernel, layout, zeroed
from cogbot.geometry.arrays import Floats

# The horizons [ticks] at which forecasts are scored, and the closer ones between which a learned path is
# interpolated.
HORIZONS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 44, 64, 88, 128], dtype=float)
KNOTS = np.r_[0:13, 14:32:2, 32:64:4, 64:129:8].astype(float)
HORIZON_COUNT, KNOT_COUNT = len(HORIZONS), len(KNOTS)
HORIZON_AT_KNOT = np.where(np.isin(KNOTS, HORIZONS), np.searchsorted(HORIZONS, KNOTS), -1)
PENDING = 256  # steps for which a forecast is kept, to be judged
LENGTH = 2048  # [ticks] that can be looked back on
_KEPT = 2 * LENGTH  # [steps]
_MOST_DUE = 10 * KNOT_COUNT
_WIDEST_GAP = 5.0  # [ticks]; inside a wider one the path is unknown

_PLACE, _SLOPE, _BEND = range(3)  # of a step, and of the parabola that leads to it
_TRAIL = layout(
    axes=int,
    newest=int,  # the number of the newest step
    position=floats(AXES),  # of that step
    times=floats(_KEPT),
    arcs=floats(_KEPT, AXES, 3),
    lags=floats(AXES, LENGTH),
    waiting=(int, KNOT_COUNT),  # the oldest step that is not yet settled
    # The forecasts that the newest step settles: their knots, their steps, and how far the target went.
    due=int,
    due_knots=(int, _MOST_DUE),
    due_steps=(int, _MOST_DUE),
    moves=floats(_MOST_DUE, AXES),
)


@helper
def _along(arcs: Floats, slot: int, axis: int, since: float, until: float) -> float:
    """The position `since` ticks after one step and `until` ticks before the next, which is in `slot`."""
    return arcs[slot, axis, _PLACE] - until * (arcs[slot, axis, _SLOPE] + since * arcs[slot, axis, _BEND])


@kernel
def _append(state: State, time: float, position: Point) -> None:
    trail = state[0]
    times, arcs, waiting, moves = trail.times, trail.arcs, trail.waiting, trail.moves
    newest = trail.newest = trail.newest + 1
    new, old, older = newest % _KEPT, (newest - 1) % _KEPT, (newest - 2) % _KEPT
    times[new] = time
    is_known = time - times[old] <= _WIDEST_GAP
    for axis in range(trail.axes):
        trail.position[axis] = arcs[new, axis, _PLACE] = position[axis]
        slope = arcs[new, axis, _SLOPE] = (position[axis] - arcs[old, axis, _PLACE]) / (time - times[old])
        # An arc bends as the path does at its two ends.
        bend = (newest > 1) * (slope - arcs[old, axis, _SLOPE]) / (time - times[older])
        arcs[new, axis, _BEND] = is_known * bend
        if times[old] - times[older] <= _WIDEST_GAP:
            arcs[old, axis, _BEND] = (arcs[old, axis, _BEND] + bend) / (1 + (newest > 2))
    due = 0
    for knot in range(1, KNOT_COUNT):
        step = max(waiting[knot], newest + 1 - PENDING)
        while True:
            then = times[step % _KEPT] + KNOTS[knot]
            if then > time + 0.01:
                break
            if due < _MOST_DUE and (is_known or time - then < 0.1):
                trail.due_knots[due], trail.due_steps[due] = knot, step
                for axis in range(trail.axes):
                    reached = _along(arcs, new, axis, then - times[old], time - then)
                    moves[due, axis] = reached - arcs[step % _KEPT, axis, _PLACE]
                due += 1
            step += 1
        waiting[knot] = step
    trail.due = due


@kernel
def _resample(state: State, count: int) -> None:
    trail = state[0]
    times, step, oldest = trail.times, trail.newest, max(trail.newest + 1 - _KEPT, 0)
    for lag in range(count):
        time = max(times[trail.newest % _KEPT] - lag, times[oldest % _KEPT])
        while times[(step - 1) % _KEPT] > time:
            step -= 1
        since, until = time - times[(step - 1) % _KEPT], times[step % _KEPT] - time
        for axis in range(trail.axes):
            trail.lags[axis, lag] = _along(trail.arcs, step % _KEPT, axis, since, until)


class Trail:
    """Starts at the origin at time 0. Its steps are half a tick apart or more."""

    def __init__(self, axes: int) -> None:
        self.state = zeroed(_TRAIL)
        self.state["axes"] = self.axes = axes
        self.steps = 0
        self.time = 0.0

    def append(self, time: float, position: Point) -> None:
        _append(self.state, time, position)
        self.steps += 1
        self.time = time

    def look_back(self, count: int) -> None:
        """Fills `lags` with the positions 0, 1, 2 ... ticks ago. At first the target stood still."""
        _resample(self.state, count)

    def last(self, ticks: float, axis: int) -> tuple[Floats, Floats]:
        """The times and positions of the steps in the last `ticks`."""
        slots = np.arange(max(self.steps - min(int(2 * ticks), _KEPT - 1), 0), self.steps + 1) % _KEPT
        times = self.state["times"][0, slots]
        first = np.searchsorted(times, self.time - ticks)
        return times[first:], self.state["arcs"][0, slots[first:], axis, _PLACE]
