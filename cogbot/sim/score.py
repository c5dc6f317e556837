"""Figures of a run. Windows are in seconds after the target was chosen; an empty one scores NaN."""

import math

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.geometry.view import angle_between
from cogbot.sim.record import Record, Trace

Window = tuple[float, float]
BUILT_IN: Window = (10.0, 18.0)
FOOTAGE: Window = (1.0, math.inf)
_STEP = 0.01  # [s] of the differences that give acceleration


def window_for(record: Record) -> Window:
    """The built-in scenes' window if the run lasted well into it, and otherwise all but the first second."""
    times = _times_in(record, record.target, BUILT_IN)
    return BUILT_IN if len(times) and times[-1] - times[0] > 2.0 else FOOTAGE


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2))) if len(values) else math.nan


def _times_in(record: Record, trace: Trace, window: Window) -> Floats:
    times, start = trace.times, math.inf if record.start is None else record.start
    return times[(times - start >= window[0]) & (times - start <= window[1])]


def errors(record: Record, window: Window) -> tuple[Floats, Floats]:
    """Times, and the angle [rad] from the optical axis to the target: the true one, or else as seen."""
    gaze, target = record.pursuit
    times = _times_in(record, target, window)
    return times, angle_between(gaze.at(times), target.at(times)) if len(times) else times


def error(record: Record, window: Window) -> float:
    """[rad] RMS"""
    return rms(errors(record, window)[1])


def acceleration(record: Record, window: Window, trace: Trace | None = None) -> float:
    """[rad/s^2] RMS, of the head unless another trace is given."""
    trace = record.gaze if trace is None else trace
    times = _times_in(record, trace, window)
    if len(times) < 3:
        return math.nan
    angles = trace.at(np.arange(times[0], times[-1], _STEP))
    return rms(np.linalg.norm(np.diff(angles, 2, axis=0), axis=1)) / _STEP**2


def hunting(record: Record, window: Window) -> float:
    """[rad] RMS of the commands about their mean. A follower that sends none does not hunt."""
    times = _times_in(record, record.commands, window)
    if not len(times):
        return 0.0
    goals = record.commands.at(times)
    return rms(np.linalg.norm(goals - goals.mean(axis=0), axis=1))


def overshoot(record: Record, window: Window) -> float:
    """[rad] by which the head passes a target that jumps within the window; below zero if it falls short."""
    times = _times_in(record, record.target, window)
    before, after = record.target.at(times[[0, -1]])
    return float(np.max((record.gaze.at(times) - after) @ (after - before)) / np.linalg.norm(after - before))
