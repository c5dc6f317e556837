"""How far and how fast the head may be sent."""

import math
from dataclasses import dataclass

from cogbot.errors import InputError, as_number


@dataclass(frozen=True)
class Limits:
    """Bounds on the two numbers of a goal, in the order in which they are sent."""

    pan: tuple[float, float] = (-math.radians(75), math.radians(75))  # [rad]
    tilt: tuple[float, float] = (-math.radians(45), math.radians(45))  # [rad]
    speed: float = 5.0  # [rad/s], at which a goal may change

    def __post_init__(self) -> None:
        for name, pair in (("pan", self.pan), ("tilt", self.tilt)):
            try:
                lowest, highest = (end + 0.0 for end in pair)
            except (TypeError, ValueError):
                raise InputError(f"the {name} limits are two numbers; got {pair!r}") from None
            if not -math.inf < lowest < highest < math.inf:  # NaN fails too
                raise InputError(f"the {name} limits are {lowest}, {highest}; give the lower one first")
        if not 0 < as_number("the speed limit", self.speed) < math.inf:
            raise InputError(f"the speed limit is {self.speed}; give it in radians a second, above 0")
