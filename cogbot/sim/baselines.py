"""The followers that cogbot is measured against, and the optimiser that tunes them.

PID acts on the error in the image. Kalman + lead filters the target's bearing with a constant-acceleration
model, and extrapolates it over the loop's lag. Both are told the true delays.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import differential_evolution, minimize

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats
from cogbot.geometry.view import angle_between
from cogbot.sim import score
from cogbot.sim.record import Record, Trace
from cogbot.sim.robot import TICK
from cogbot.sim.servos import GOAL, SHAFT, at_rest, dynamics_of, move
from cogbot.sim.spec import REFERENCE, HeadSpec

PID, KALMAN = "PID", "Kalman + lead"
NOISE = math.radians(0.1)  # RMS on each axis of the bearings that they are given
_BOUNDS = {
    # Each second, the goal moves by these times the error's integral [1/s^2], the error [1/s], its rate,
    # and its acceleration [s]. That covers a PID that sets the goal, and one that sets the goal's rate.
    PID: ((0.0, 80.0), (0.0, 25.0), (0.0, 1.5), (0.0, 0.15)),
    # log10 of the jerk's density over the noise's variance; the lead [s]; the share of the acceleration.
    KALMAN: ((2.0, 11.0), (-0.1, 0.4), (0.0, 2.5)),
}
_LIMITS = math.radians(75), math.radians(45)
_LONGEST_COAST = 0.5  # [s] that a filter with no sightings extrapolates
_LONGEST_PID_STEP = 0.1  # [s], so that a gap in the sightings does not kick the head
_LONGEST_TUNING = 30.0  # [s] of a path
_APPLY, _SAMPLE, _EXPOSE, _ARRIVE, _COMMAND = range(5)


def _new_memory(heading: Floats) -> Floats:
    """For PID, rows of goal, integral, error and rate; for Kalman, of bearing, velocity and acceleration."""
    return np.array([heading, (0, 0), (0, 0), (0, 0)], float)


def _new_covariance() -> Floats:
    """Of the Kalman filter, in units of the noise's variance."""
    return np.diag([1e4, 1e5, 1e6])


@compiled()
def _update_pid(memory: Floats, gains: Floats, interval: float, error: Floats) -> None:
    for axis in range(2):
        integral = memory[1, axis] + interval * error[axis]
        rate = (error[axis] - memory[2, axis]) / interval
        goal = memory[0, axis] + interval * (gains[0] * integral + gains[1] * error[axis] + gains[2] * rate)
        goal += gains[3] * (rate - memory[3, axis])
        memory[0, axis] = min(max(goal, -_LIMITS[axis]), _LIMITS[axis])
        memory[1, axis] = integral if memory[0, axis] == goal else 0.0  # no wind-up at a limit
        memory[2, axis], memory[3, axis] = error[axis], rate


@compiled()
def _update_kalman(memory: Floats, covariance: Floats, gains: Floats, interval: float, seen: Floats) -> None:
    _coast(memory, interval)
    _coast(covariance, interval)
    _coast(covariance.T, interval)
    jerk, powers = 10.0 ** gains[0] * interval, (interval * interval / 2, interval, 1.0)
    for row in range(3):
        for column in range(3):
            covariance[row, column] += jerk * powers[row] * powers[column] / (5 - row - column)
    variance = covariance[0, 0] + 1
    # Upwards, as every row needs the first as it was.
    for row in range(2, -1, -1):
        gain = covariance[row, 0] / variance
        for axis in range(2):
            memory[row, axis] += gain * (seen[axis] - memory[0, axis])
        for column in range(3):
            covariance[row, column] -= gain * covariance[0, column]


@compiled(inline="always")
def _coast(rows: Floats, interval: float) -> None:
    for column in range(rows.shape[1]):
        rows[0, column] += interval * (rows[1, column] + interval / 2 * rows[2, column])
        rows[1, column] += interval * rows[2, column]


@compiled()
def _aim(kalman: bool, memory: Floats, gains: Floats, age: float, axis: int) -> float:
    """The goal, `age` [s] after the last sighting's exposure."""
    goal = memory[0, axis]
    if kalman:
        ahead = min(age, _LONGEST_COAST) + gains[1]
        goal += ahead * (memory[1, axis] + gains[2] * ahead / 2 * memory[2, axis])
    return min(max(goal, -_LIMITS[axis]), _LIMITS[axis])


@compiled()
def _follow(
    kalman: bool, gains: Floats, times: Floats, events: NDArray, seen: Floats, dynamics: tuple, state: tuple
) -> None:
    """The closed loop without pictures. Each row of `events` is a kind and an index."""
    servos, memory, covariance, errors, goals, gaze = state
    now, exposure = 0.0, 0.0
    for event in range(len(times)):
        kind, index = events[event, 0], events[event, 1]
        if times[event] > now + 1e-9:
            move(servos, times[event] - now, dynamics)
            now = times[event]
        if kind == _ARRIVE:
            interval, exposure = seen[1, 2] - seen[0, 2], seen[index, 2]
            if kalman:
                _update_kalman(memory, covariance, gains, interval, seen[index])
            else:
                _update_pid(memory, gains, interval, errors[index])
        for axis in range(2):
            if kind == _APPLY:
                servos[GOAL, axis] = goals[index, axis]
            elif kind == _SAMPLE:
                gaze[index, axis] = servos[SHAFT, axis]
            elif kind == _EXPOSE:
                errors[index, axis] = seen[index, axis] - servos[SHAFT, axis]
            elif kind == _COMMAND:
                goals[index, axis] = _aim(kalman, memory, gains, now - exposure, axis)


class Controller:
    """One law with its gains, for a loop that runs elsewhere. It starts at rest at `heading`."""

    def __init__(self, law: str, gains: Floats, heading: Floats, now: float) -> None:
        self._kalman, self._gains = law == KALMAN, gains
        self._memory, self._covariance = _new_memory(heading), _new_covariance()
        self._exposure = now

    def see(self, exposure: float, bearing: Floats, heading: Floats) -> None:
        """The target's bearing and the head's, at a frame's exposure."""
        interval, self._exposure = exposure - self._exposure, exposure
        if self._kalman:
            _update_kalman(self._memory, self._covariance, self._gains, interval, bearing)
        else:
            _update_pid(self._memory, self._gains, min(interval, _LONGEST_PID_STEP), bearing - heading)

    def goal(self, now: float) -> list[float]:
        return [_aim(self._kalman, self._memory, self._gains, now - self._exposure, axis) for axis in (0, 1)]


class Trial:
    """A head with the delays and servos of `head`, told the bearings of `target` from `start` [s] on."""

    def __init__(
        self, target: Trace, start: float, head: HeadSpec = REFERENCE, end: float = math.inf
    ) -> None:
        self._start = start
        self._dynamics = dynamics_of(head.servos)
        known = target.times - start
        duration = max(min(known[-1], end), 2 / head.delivery.rate)
        self._ticks = np.arange(0, duration + TICK / 2, TICK)
        self._truth = target.at(start + self._ticks)
        gaps = np.diff(known)  # a long one is where the target was out of sight
        self._known = gaps[np.searchsorted(known[1:-1], self._ticks)] < 3 * np.median(gaps)
        exposures = np.arange(0, duration, 1 / head.delivery.rate)
        noise = NOISE * np.random.default_rng(0).standard_normal((len(exposures), 2))
        self._seen = np.column_stack([target.at(start + exposures) + noise, exposures])
        arrivals = exposures + head.delivery.delay
        self._commands = np.sort(np.concatenate([self._ticks, arrivals]))
        by_kind = (
            self._commands + head.servos.dead_time + 1e-9,
            self._ticks,
            exposures,
            arrivals,
            self._commands,
        )
        times = np.concatenate(by_kind)
        counts = [len(each) for each in by_kind]
        indices = np.concatenate([np.arange(count) for count in counts])
        events = np.column_stack([np.repeat(np.arange(len(counts)), counts), indices])
        order = np.argsort(times, kind="stable")
        self._times, self._events = times[order], events[order]

    def _run(self, law: str, gains: Floats) -> tuple[Floats, Floats]:
        goals, gaze = np.empty((len(self._commands), 2)), np.empty_like(self._truth)
        first, errors = self._truth[0], np.empty((len(self._seen), 2))
        state = at_rest(first), _new_memory(first), _new_covariance(), errors, goals, gaze
        _follow(law == KALMAN, gains, self._times, self._events, self._seen, self._dynamics, state)
        return goals, gaze

    def error(self, law: str, gains: Floats, window: score.Window) -> float:
        scored = self._known & (self._ticks >= window[0]) & (self._ticks <= window[1])
        return score.rms(angle_between(self._run(law, gains)[1][scored], self._truth[scored]))

    def record(self, law: str, gains: Floats) -> Record:
        goals, gaze = self._run(law, gains)
        times = self._start + self._ticks
        target = Trace(times[self._known], self._truth[self._known])
        commands = Trace(self._start + self._commands, goals)
        return Record(self._start, Trace(times, gaze), target, commands=commands)


def tune(law: str, trials: Sequence[Trial], window: score.Window) -> Floats:
    """The gains with the least geometric mean of error: a global search, then a local one."""

    def cost(gains: Floats) -> float:
        return float(np.mean([math.log(trial.error(law, gains, window) + 1e-9) for trial in trials]))

    # The gains are strongly coupled, so trials change nearly all of them at once.
    rough = differential_evolution(
        cost, _BOUNDS[law], popsize=8, maxiter=25, recombination=0.95, tol=0, atol=1e-3, seed=0, polish=False
    )
    options = {"maxfev": 250, "xatol": 1e-2, "fatol": 1e-3}
    return minimize(cost, rough.x, method="Nelder-Mead", bounds=_BOUNDS[law], options=options).x


def follow_truth(
    record: Record,
    head: HeadSpec = REFERENCE,
    window: score.Window | None = None,
    laws: Sequence[str] = (PID, KALMAN),
) -> dict[str, Record]:
    """Each baseline's run on the true path of `record`, tuned for that path within `window`.

    There are none without the truth, or where a base moved as well.
    """
    first, last = window or score.window_for(record)
    tuned = first, min(last, first + _LONGEST_TUNING)
    if (
        record.start is None
        or record.base
        or not record.has_truth
        or len(score.errors(record, tuned)[0]) < 10
    ):
        return {}
    short, whole = (Trial(record.target, record.start, head, end) for end in (tuned[1], math.inf))
    return {law: whole.record(law, tune(law, [short], tuned)) for law in laws}


def warm_up() -> None:
    Trial(Trace([0.0, 0.1], np.zeros(4)), 0.0).record(PID, np.zeros(4))
