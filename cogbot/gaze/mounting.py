"""How the joints and the camera are put together, worked out from how the joints move the image."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from cogbot.geometry.arrays import Floats

# Panning left slides the scenery right, and tilting down slides it up.
SLIDE = np.diag([1.0, -1.0])


@dataclass(frozen=True, eq=False)
class Mounting:
    joints_to_heading: Floats  # 2x2: swaps, reverses and scales the joints' angles into (pan, tilt)
    image_to_upright: Floats  # 2x2: the camera's roll and mirror; see HeadView

    @classmethod
    def explain(cls, slides: Floats, pan_sign: float | None = None, may_swap: bool = True) -> "Mounting":
        """The least odd mounting that gives `slides`: the scenery's motion [rad] for each joint's radian.

        Head motion alone cannot tell a reversed servo from a mirrored image. Pursuit does not need it to;
        a turn of the base shows `pan_sign`, which is +1 if the pan joint's angle grows to the left.
        """
        swapped = may_swap and abs(slides[0, 1] * slides[1, 0]) > abs(slides[0, 0] * slides[1, 1])
        order = np.eye(2)[::-1] if swapped else np.eye(2)
        gains = np.linalg.norm(slides @ order, axis=0)

        def candidate(signs: tuple[float, ...]) -> "Mounting":
            joints_to_heading = np.diag(gains * signs) @ order
            left, _, right = np.linalg.svd(SLIDE @ joints_to_heading @ np.linalg.inv(slides))
            return cls(joints_to_heading, left @ right)

        pan_signs = (1.0, -1.0) if pan_sign is None else (pan_sign,)
        return min(map(candidate, itertools.product(pan_signs, (1.0, -1.0))), key=cls._oddness)

    @property
    def swapped(self) -> bool:
        return bool(self.joints_to_heading[0, 0] == 0)

    @property
    def signs(self) -> Floats:
        """Of pan and of tilt."""
        return np.sign(self.joints_to_heading.sum(axis=1))

    @property
    def mirrored(self) -> bool:
        return bool(np.linalg.det(self.image_to_upright) < 0)

    @property
    def roll(self) -> float:
        """[rad], clockwise as seen from behind the camera."""
        right, down = self.image_to_upright[:, 1]  # the image's down, which a mirror leaves alone
        return math.atan2(-right, down)

    def _oddness(self) -> float:
        return float((self.signs < 0).sum() + 1.2 * self.mirrored + 1.1 * (abs(self.roll) > math.pi / 2))
