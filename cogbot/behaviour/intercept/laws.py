"""Guidance laws on the floor. `offset` [m] runs from the robot to the target, and headings share its axes."""

import math

import numpy as np

from cogbot.geometry.arrays import Floats

_NAVIGATION_GAIN = 4.0


def _across(offset: Floats, velocity: Floats) -> float:
    """The part of `velocity` that is to the left of the line of sight."""
    return float(offset[0] * velocity[1] - offset[1] * velocity[0]) / max(math.hypot(*offset), 1e-9)


def pure_pursuit(offset: Floats) -> float:
    """The heading straight at the target."""
    return math.atan2(offset[1], offset[0])


def constant_bearing(offset: Floats, target_velocity: Floats, speed: float) -> float:
    """The heading that keeps the line of sight from turning.

    A target that crosses too fast has none. The lead is then the one that lets it turn least for the ground
    gained.
    """
    crossing = _across(offset, target_velocity) / speed
    return pure_pursuit(offset) + math.asin(crossing if abs(crossing) <= 1.0 else 1.0 / crossing)


def proportional_navigation(
    offset: Floats, relative_velocity: Floats, gain: float = _NAVIGATION_GAIN
) -> float:
    """The turn rate: `gain` times that of the line of sight."""
    return gain * _across(offset, relative_velocity) / max(math.hypot(*offset), 1e-9)


def meeting_time(times: Floats, needed: Floats) -> float:
    """The first time at which the robot can be where the target is, or else when it is least late.

    `needed` is how long the robot takes to reach the target's place at each of `times`.
    """
    spare = times - needed
    first = int(np.argmax(spare >= 0.0))
    if spare[first] < 0.0:
        return float(times[np.argmax(spare)])
    if first == 0:
        return float(times[0])
    return float(np.interp(0.0, spare[first - 1 : first + 1], times[first - 1 : first + 1]))
