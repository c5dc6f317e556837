"""What to ask of pursuit: follow the attended thing, or look about."""

import itertools
import math
from typing import NamedTuple

from cogbot.behaviour.find_flee.attention import SWEEP
from cogbot.behaviour.find_flee.behaviour import Decision
from cogbot.behaviour.find_flee.credit import LATEST
from cogbot.behaviour.find_flee.salience import share_inside
from cogbot.behaviour.find_flee.things import Thing
from cogbot.geometry.box import Box

_PANS = (0.0, 0.7, 0.0, -0.7)  # [rad]; a 50 degree view covers the gaps
_STARE = SWEEP / len(_PANS)  # [s] at each; things are found far better in a still picture
_PATIENCE = 0.4  # [s] for which pursuit may follow something else, or nothing


class Order(NamedTuple):
    release: bool = False
    select: Box | None = None
    look: tuple[float, float] | None = None  # [rad] from the base


class Head:
    def __init__(self, look_down: float = 0.0) -> None:
        self._bearings = itertools.cycle((pan, look_down) for pan in _PANS)
        self._selected: Thing | None = None
        self._agreed = self._next_look = -math.inf  # [s]

    def order(self, now: float, decision: Decision, pursued: Box | None) -> Order:
        """`pursued` is pursuit's own box in the decision's frame."""
        if decision.box:
            if pursued and decision.thing is self._selected and share_inside(pursued, decision.box) > 0.3:
                self._agreed = now
            if decision.thing is not self._selected or abs(now - self._agreed) > _PATIENCE:
                self._selected, self._agreed = decision.thing, now
                return Order(select=decision.box)
        if decision.thing:
            return Order()
        if self._selected:
            # Whoever has just shown the robot something will likely show the next thing in the same place.
            shown = self._selected.arrived is not None
            self._selected, self._next_look = None, now + LATEST * shown
            return Order(release=True)
        if 0 < self._next_look - now <= LATEST:
            return Order()
        self._next_look = now + _STARE
        return Order(look=next(self._bearings))
