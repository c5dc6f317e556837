"""What a head has to achieve, and what to do if it does not."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cogbot.gaze.calibration import Calibration
from cogbot.geometry.arrays import Floats

AXES = ("pan", "tilt")
SETTLING = 0.7  # [s] after the loop's delay, by which a step or a stop has to be over
_SETTLED = 0.1  # of a step
_AT_REST = 0.25  # [s] at the end of a dwell, which give its angle


class Check(NamedTuple):
    name: str
    measured: str
    needed: str
    passed: bool
    fix: str


def _at_most(name: str, value: float, limit: float, unit: str, fix: str) -> Check:
    return Check(
        name, f"{value:.{_digits(limit)}f} {unit}", f"at most {limit:g} {unit}", bool(value <= limit), fix
    )


def _at_least(name: str, value: float, limit: float, unit: str, fix: str) -> Check:
    return Check(
        name, f"{value:.{_digits(limit)}f} {unit}", f"at least {limit:g} {unit}", bool(value >= limit), fix
    )


def _digits(limit: float) -> int:
    return 2 if limit < 3 else 1 if limit < 30 else 0


def rates(frames: Sequence[float], readings: int, span: float) -> Iterator[Check]:
    """`frames` are the arrivals within `span` [s]."""
    fix = "Give the camera more light or a smaller image; `cogbot doctor` shows any loss of frames."
    yield _at_least("frame rate", len(frames) / span, 9, "Hz", fix)
    fix = "Put the camera on a USB port of its own, avoid Wi-Fi, and close whatever else loads the computer."
    yield _at_most("longest gap between frames", 1e3 * max(np.diff(frames), default=span), 350, "ms", fix)
    if readings:
        fix = "Raise the driver's rate. On a servo bus, raise the baud rate and see `cogbot doctor`."
        yield _at_least("encoder or odometry rate", readings / span, 9, "Hz", fix)


def calibrations(first: Calibration, second: Calibration) -> Iterator[Check]:
    def lags(one: Calibration) -> Floats:
        """Dead time and a slow response trade against each other in a fit; their sum has to repeat."""
        return np.array(
            [one.camera_delay + s.dead_time + 2 * s.damping / s.natural_frequency for s in one.servos]
        )

    fix = "Shorten the camera's pipeline: a smaller image, no stream or Wi-Fi, and a shorter exposure."
    yield _at_most("total delay", 1e3 * max(first.total_delay, second.total_delay), 450, "ms", fix)
    fix = "The delay wanders. Look for frames that queue in a driver or a network, or an overloaded computer."
    yield _at_most(
        "delay, twice measured, differs by", 1e3 * np.abs(lags(first) - lags(second)).max(), 25, "ms", fix
    )
    fix = "Tighten the camera's mount and the horns, switch autofocus off, and keep the room still."
    change = np.abs(np.subtract(first.slides, second.slides)).max() / first.focal_length
    yield _at_most("scale, twice measured, differs by", 100 * change, 8, "%", fix)
    fix = "Keep the view still, fix the robot down, and check that nothing else drives the head."
    yield _at_most("motion left unexplained", 100 * max(first.misfit, second.misfit), 25, "%", fix)


def steps(axis: str, times: Floats, angles: Floats, goals: Floats, starts: Floats) -> Iterator[Check]:
    """The head stands at `goals[i]` from `starts[i]`, as frames show it; there is one more start than goal.

    The goals are 0, out to one side, 0, out to the other side and 0 again.
    """
    spans = [(times >= begin) & (times < end) for begin, end in pairwise(starts)]
    rests = np.array([angles[span & (times >= times[span][-1] - _AT_REST)].mean() for span in spans])
    asked = np.diff(goals)
    overshoots, settling = [], []
    for span, start, rest, step in zip(spans[1:], starts[1:], rests[1:], asked, strict=False):
        beyond = (angles[span] - rest) / step
        overshoots.append(beyond.max())
        settling.append(max(times[span][np.abs(beyond) > _SETTLED], default=start) - start)
    play = math.degrees((rests[2] - rests[4]) * np.sign(asked[0]))
    fix = f"The {axis} servo is weak or blocked. Check its supply and torque limit, and free any taut cable."
    yield _at_least(f"{axis} steps reach", 100 * (np.diff(rests) / asked).min(), 55, "%", fix)
    fix = f"The {axis} joint rings. Lower its P gain or raise its D gain, and balance the camera."
    yield _at_most(f"{axis} overshoot", 100 * max(overshoots), 30, "%", fix)
    fix = f"Remove any speed or acceleration profile from the {axis} servo; if it rings, lower its P gain."
    yield _at_most(f"{axis} settles in", max(settling), SETTLING, "s", fix)
    fix = f"Tighten the {axis} horn and the camera's mount, narrow its dead band, or replace worn gears."
    yield _at_most(f"{axis} backlash", abs(play), 1.5, "deg", fix)


def _wander(headings: Floats) -> float:
    """[deg]; the percentiles leave out a frame or two that were measured badly."""
    return math.degrees(np.linalg.norm(np.ptp(np.percentile(headings, (5, 95), axis=0), axis=0)))


def holding(headings: Floats) -> Check:
    fix = "The head trembles or creeps at rest. Check the supply, lower the gain, and balance the camera."
    return _at_most("moves while holding", _wander(headings), 0.3, "deg", fix)


def pursuit(targets: Floats, headings: Floats) -> Check:
    """The limit is a quarter of the error of a head that stands still."""
    error, motion = (
        math.degrees(np.sqrt((one**2).sum(axis=1).mean())) for one in (targets - headings, targets)
    )
    fix = "Fix any other failure first. Then look for a delay that varies, or a servo at its top speed."
    return _at_most("pursuit error", error, round(motion / 4, 2), "deg RMS", fix)


def stopping(headings: Floats) -> Check:
    fix = "The head moves on after the last goal. Use a position controller, with no queue of old goals."
    return _at_most("moves after a stop", _wander(headings), 0.3, "deg", fix)
