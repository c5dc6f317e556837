"""Which things may compete for the robot's attention, and which one has it when none wins."""

import math
from collections import deque
from collections.abc import Callable

from cogbot.behaviour.find_flee import looks
from cogbot.behaviour.find_flee.credit import LATEST
from cogbot.behaviour.find_flee.kinds import Kind
from cogbot.behaviour.find_flee.looks import Look
from cogbot.behaviour.find_flee.things import Thing
from cogbot.neurons.carl import Action

HOLD = 3.0  # [s] that a thing keeps attention, from its capture or its last reward
_SHORTEST_HOLD = 0.7  # [s] before one newcomer gives way to the next
_LONGEST_HOLD = 10.0  # [s] on a newcomer, for a camera that cannot look elsewhere
_TOGETHER = 0.3  # [s] within which two things count as arriving together
_LOOK_ABOUT = 1.0  # [s] at least between two things that are only being examined
SWEEP = 3.6  # [s] that the head takes to look all round
_FAMILIAR = 15.0  # [s] for which something examined is of no interest


class Attention:
    """A threat comes first, then a newcomer, then a good thing, and last whatever has not been examined."""

    def __init__(self, verdict: Callable[[Kind | None], Action]) -> None:
        self._verdict = verdict
        self.thing: Thing | None = None
        self.captured = False  # whether it was the thing's own arrival or motion that won it attention
        self._since = self._held_until = self._resting_until = -math.inf  # [s]
        self._newcomer: Thing | None = None
        self._noticed: set[Thing] = set()
        self._examined: deque[tuple[float, Look]] = deque(maxlen=32)

    def admit(self, stamp: float, things: list[Thing], camera_fixed: bool) -> list[Thing]:
        """Those that may compete, with the favourite first."""
        self._noticed &= set(things)
        if self.thing and self.thing not in things:
            # Stay off the scenery while a late reward for the thing that left may yet come.
            self._leave(stamp, LATEST if self.captured else _LOOK_ABOUT)
        things = sorted(things, key=lambda thing: (thing is not self.thing, -thing.box.w * thing.box.h))
        if threats := self._with_verdict(things, "flee"):
            return threats
        good = self._with_verdict(things, "find")
        if newcomers := self._newcomers(stamp, things, busy=self.thing in good):
            self._newcomer = newcomers[0]
            self._noticed |= set(newcomers)
            return sorted(newcomers, key=lambda thing: thing not in good)
        if self.thing and stamp < self._held_until:
            return [self.thing]
        longest = _LONGEST_HOLD if self.captured and camera_fixed else HOLD
        if self.thing and not good and stamp > self._since + longest:
            self._leave(stamp, _LOOK_ABOUT)
        if self.thing or good:
            return list(dict.fromkeys(filter(None, [self.thing, *good, *things])))
        return self._to_examine(stamp, things, camera_fixed) if stamp > self._resting_until else []

    def settle(self, stamp: float, winner: Thing | None) -> None:
        if winner is not self.thing:
            self._leave(stamp, 0.0)
            self.thing, self._since = winner, stamp
            self.captured = winner is not None and winner.arrived is not None
        if self._newcomer and winner:
            self._since, self._held_until, self.captured = stamp, stamp + HOLD, True
        self._newcomer = None

    def hold(self, stamp: float) -> None:
        """Stays on the present thing, since one reward is often followed by another."""
        self._since, self._held_until = stamp - _SHORTEST_HOLD, stamp + HOLD

    def _leave(self, stamp: float, rest: float) -> None:
        if self.thing:
            self._examined.append((stamp, self.thing.look))
        self.thing, self._held_until, self._resting_until = None, -math.inf, stamp + rest

    def _with_verdict(self, things: list[Thing], action: Action) -> list[Thing]:
        return [thing for thing in things if self._verdict(thing.kind) == action]

    def _is_familiar(self, stamp: float, thing: Thing) -> bool:
        recent = (look for time, look in self._examined if stamp - time < _FAMILIAR)
        return any(looks.distance(look, thing.look) < looks.SAME_KIND / 2 for look in recent)

    def _newcomers(self, stamp: float, things: list[Thing], busy: bool) -> list[Thing]:
        """`busy` is whether a good thing has attention; something just examined does not interrupt that."""
        fresh = [thing for thing in things if thing.arrived is not None and thing not in self._noticed]
        if self.thing and stamp < self._held_until:
            if stamp < self._since + _TOGETHER and fresh:
                return [self.thing, *(thing for thing in fresh if thing is not self.thing)]
            if stamp < self._since + _SHORTEST_HOLD:
                return []
        elif not busy:
            moving = (thing for thing in things if thing.stirred == stamp and thing is not self.thing)
            fresh += [thing for thing in moving if thing not in fresh and not self._is_familiar(stamp, thing)]
        if busy:
            dull = {thing for thing in fresh if thing is self.thing or self._is_familiar(stamp, thing)}
            self._noticed |= dull
            fresh = [thing for thing in fresh if thing not in dull]
        return fresh

    def _to_examine(self, stamp: float, things: list[Thing], camera_fixed: bool) -> list[Thing]:
        arrivals = [thing for thing in things if thing.arrived is not None]
        if camera_fixed and arrivals:  # stay with what the robot was shown
            things = arrivals
        unexamined = [thing for thing in things if not self._is_familiar(stamp, thing)]
        striking = [thing for thing in unexamined if thing in arrivals or _is_striking(thing)]
        if striking or not (camera_fixed or stamp > self._resting_until + SWEEP):
            return striking
        return unexamined or things


def _is_striking(thing: Thing) -> bool:
    return looks.is_vivid(thing.look) and min(thing.box[2:]) >= 16  # [px]
