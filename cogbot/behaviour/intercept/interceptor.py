"""Positions of a target and odometry in, the base's speed and turn rate out."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cogbot import forecast
from cogbot.behaviour.intercept import laws
from cogbot.behaviour.steering import STOP, BaseLimits, BaseState, Drive, Steering
from cogbot.errors import InputError, unknown
from cogbot.geometry.arrays import Floats

LAWS = ("meeting-point", "pure-pursuit", "constant-bearing", "proportional-navigation")

_OLDEST_STAMP = 1.5  # [s]; input that is this old on arrival says little about now
_SCAN = np.linspace(0.0, 1.0, 49) ** 1.5  # shares of the longest plan, closer together where it matters most
_SHORTEST_PLAN, _LONGEST_PLAN = 5.0, 30.0  # [s]
_SAME_MEETING = 0.6  # [s]
_WORTH_A_CHANGE = 0.1  # [s] to spare at an earlier meeting, or missing at this one


@dataclass(frozen=True)
class Guidance:
    law: str = LAWS[0]
    limits: BaseLimits = field(default_factory=BaseLimits)
    delay: float = 0.1  # [s] from sending a command to the base's first response
    stand_off: float = 0.4  # [m] from the base's centre to the target's, which the base does not close
    timeout: float = 0.4  # [s] without a position or odometry, after which there is no command

    def __post_init__(self) -> None:
        if self.law not in LAWS:
            raise unknown("guidance law", self.law, LAWS)
        for name in ("delay", "stand_off", "timeout"):
            if not 0 <= getattr(self, name) < math.inf:
                raise InputError(f"{name} is {getattr(self, name)}; give a finite value, 0 or more")


class Meeting(NamedTuple):
    stamp: float
    position: Floats
    reachable: bool  # if not, this is where the base comes least late


class _Freshness:
    """An input is stale once its stamp stops changing. A sensor's own delay does not count against it."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._stamp: float | None = None
        self._since = -math.inf

    def holds(self, stamp: float | None, now: float) -> bool:
        if stamp != self._stamp:
            self._stamp, self._since = stamp, now
        return (
            stamp is not None
            and 0 <= now - self._since <= self._timeout
            and abs(now - stamp) <= _OLDEST_STAMP
        )


class Interceptor:
    """Positions are in the odometry frame, and times on one clock. Height is forecast but not chased."""

    def __init__(
        self, guidance: Guidance | None = None, forecaster: forecast.Forecaster | None = None
    ) -> None:
        self.guidance = guidance or Guidance()
        self.forecaster = forecaster or forecast.Forecaster()
        self.meeting: Meeting | None = None  # as of the last command, whatever the law
        self._steering = Steering(self.guidance.limits)
        self._odometry: tuple[float, BaseState] | None = None
        self._sent = deque([(-math.inf, STOP)])  # when each command starts to act
        self._target_is_fresh = _Freshness(self.guidance.timeout)
        self._odometry_is_fresh = _Freshness(self.guidance.timeout)

    def observe(self, stamp: float, position: ArrayLike) -> None:
        if np.shape(position) not in ((2,), (3,)):
            raise InputError(f"a target's position has shape {np.shape(position)}; give x, y or x, y, z")
        self.forecaster.observe(stamp, position)

    def odometry(self, stamp: float, pose: Sequence[float], twist: Sequence[float]) -> None:
        """`pose` is (x, y, yaw), and `twist` (speed, turn rate)."""
        x, y, yaw, speed, turn_rate = map(float, (*pose, *twist))
        if math.isfinite(stamp + x + y + yaw + speed + turn_rate):
            self._odometry = stamp, (x, y, yaw, speed, turn_rate)

    def path(self, stamps: ArrayLike) -> Floats | None:
        """Where the target will be at each of `stamps`, once it has been observed."""
        last = self.forecaster.stamp
        return None if last is None else self.forecaster.path(np.subtract(stamps, last))

    def command(self, now: float) -> Drive | None:
        """What to send now, or None to stop for lack of fresh input. Call it at a steady rate."""
        if not math.isfinite(now):
            return None
        last = self.forecaster.stamp
        sees = self._target_is_fresh.holds(last, now)
        knows = self._odometry_is_fresh.holds(self._odometry[0] if self._odometry else None, now)
        acts = now + self.guidance.delay
        drive = None
        if sees and knows and last is not None:
            drive = self._guide(acts, acts - last, self._replay(acts))
        else:
            self.meeting = None
        while self._sent[-1][0] >= acts:  # the clock stands still, or has gone back
            self._sent.pop()
        self._sent.append((acts, drive or STOP))
        while self._sent[1][0] < now - _OLDEST_STAMP:
            del self._sent[1]
        return drive

    def _replay(self, until: float) -> BaseState:
        """The base's state once the commands that are already on their way have acted."""
        assert self._odometry is not None
        time, state = self._odometry
        acting = STOP
        for starts, drive in (*self._sent, (until, STOP)):
            if time < starts <= until:
                state, time = self._steering.roll(state, acting, starts - time), starts
            acting = drive
        return state

    def _guide(self, acts: float, age: float, state: BaseState) -> Drive:
        guidance, place, yaw = self.guidance, np.array(state[:2]), state[2]
        target, soon = self.forecaster.path([age, age + 0.1])[:, :2]
        offset, velocity = target - place, (soon - target) / 0.1
        distance = math.hypot(*offset)
        times = _SCAN * min(max(_SHORTEST_PLAN, 3.0 * distance / guidance.limits.speed), _LONGEST_PLAN)
        path = self.forecaster.path(age + times)[:, :2]
        self.meeting = self._meet(acts, age, times, self._steering.times_to(state, path, guidance.stand_off))

        if guidance.law == "meeting-point":
            offset = self.meeting.position[:2] - place
            distance = math.hypot(*offset)
        heading = laws.pure_pursuit(offset)
        if guidance.law == "constant-bearing":
            heading = laws.constant_bearing(offset, velocity, guidance.limits.speed)
        speed, turn_rate = self._steering.towards(heading - yaw, distance)
        facing = np.array([math.cos(yaw), math.sin(yaw)])
        # Proportional navigation only trims a course, so pure pursuit first has to face the target.
        if guidance.law == "proportional-navigation" and offset @ facing > 0.0:
            speed, most = guidance.limits.speed, guidance.limits.turn_rate
            wanted = laws.proportional_navigation(offset, velocity - state[3] * facing)
            turn_rate = min(max(wanted, -most), most)
        return Drive(min(speed, self._safe_speed(times, path - place, facing)), turn_rate)

    def _meet(self, acts: float, age: float, times: Floats, needed: Floats) -> Meeting:
        """On a looping path the earliest meeting jumps from lap to lap, so the last one is favoured."""
        spare = times - needed
        span = slice(None)
        if self.meeting is not None and self.meeting.reachable:
            planned = self.meeting.stamp - acts
            first, last = np.searchsorted(times, (planned - _SAME_MEETING, planned + _SAME_MEETING))
            earlier, same = spare[:first].max(initial=0.0), spare[first:last].max(initial=-1.0)
            if earlier < _WORTH_A_CHANGE and same > -_WORTH_A_CHANGE:
                span = slice(first, last)
        time = laws.meeting_time(times[span], needed[span])
        return Meeting(
            acts + time, self.forecaster.path([age + time])[0], bool(spare[span].max() > -_WORTH_A_CHANGE)
        )

    def _safe_speed(self, times: Floats, offsets: Floats, facing: Floats) -> float:
        """The highest speed that keeps the base short of wherever the target will be in its way."""
        stand_off = self.guidance.stand_off
        ahead, aside = offsets @ facing, offsets @ (-facing[1], facing[0])
        safe = math.inf
        for i in np.flatnonzero((ahead > 0.0) & (np.abs(aside) < stand_off)):
            room = ahead[i] - math.sqrt(stand_off**2 - aside[i] ** 2)
            stops_short = self._steering.stoppable_speed(room, self.guidance.delay)
            comes_later = room / times[i] if times[i] else 0.0
            safe = min(safe, max(stops_short, float(comes_later)))
        return safe


def warm_up() -> None:
    """Compiles every kernel, or loads it from the cache."""
    forecast.warm_up()
    interceptor = Interceptor()
    interceptor.observe(0.0, (1.0, 1.0))
    interceptor.odometry(0.0, (0.0, 0.0, 0.0), (0.0, 0.0))
    interceptor.command(0.0)
