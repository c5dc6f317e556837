"""How well the head's model explains the background's motion."""

import math
from collections.abc import Callable

import numpy as np

from cogbot.gaze.head import Head
from cogbot.gaze.mounting import SLIDE
from cogbot.geometry.arrays import Floats

_CHANGES = np.linspace(-0.2, 0.2, 41)  # [s], the changes of delay that a check tries
LEAST_MOTION = math.radians(3)  # in a window


class Comparison:
    """The background's slides beside the turns of head and base, were their delays otherwise."""

    def __init__(self, head: Head, slides: Floats) -> None:
        self._exposures = slides[:, :2] - head.exposure_lead
        self._seen = slides[:, 2:] @ head.mounting.image_to_upright.T @ SLIDE / head.lens.focal_length
        first, last = self._exposures[0, 0] + _CHANGES[0], self._exposures[-1, 1] + _CHANGES[-1]
        self._times = np.arange(first, last, 0.004)
        self._pans, self._tilts = head.headings_on_base(self._times).T
        self._yaws = head.body.yaw(self._times)
        self._level = np.cos(np.interp(self._exposures[:, 1], self._times, self._tilts))
        self.base_turned = np.ptp(self._yaws) > LEAST_MOTION

    def misfit(self, yaw_sign: float = 1.0) -> float:
        return float(self.misfits(np.zeros(1), np.zeros(1), yaw_sign)[0])

    def misfits(self, head_changes: Floats, yaw_changes: Floats, yaw_sign: float = 1.0) -> Floats:
        """The share of the motion that is unexplained, for each change [s]."""
        pan = self._turns(self._pans, head_changes) + yaw_sign * self._turns(self._yaws, yaw_changes)
        expected = np.stack(
            np.broadcast_arrays(self._level * pan, self._turns(self._tilts, head_changes)), -1
        )
        # A median over a wide lens overstates the slide, so the scale is left free, within reason.
        scale = (expected * self._seen).sum(axis=(1, 2)) / ((expected**2).sum(axis=(1, 2)) + 1e-12)
        misses = np.linalg.norm(self._seen - np.clip(scale, 0.9, 1.4)[:, None, None] * expected, axis=-1)
        # Flow fails on the fastest frames, so the worst few are left out.
        kept = np.argsort(misses, axis=1)[:, : math.ceil(0.8 * misses.shape[1])]
        motion = np.linalg.norm(self._seen, axis=-1)
        doubt = 0.003 * motion.sum() + 1e-9  # so that frames without motion prove nothing
        return (np.take_along_axis(misses, kept, 1).sum(axis=1) + doubt) / (motion[kept].sum(axis=1) + doubt)

    def speeds(self) -> tuple[float, float]:
        """[rad/s], the mean of the head's as modelled, and of the background's."""
        turns = [self._turns(angles, np.zeros(1))[0] for angles in (self._pans, self._tilts)]
        duration = np.diff(self._exposures).sum()
        return np.hypot(*turns).sum() / duration, np.hypot(*self._seen.T).sum() / duration

    def _turns(self, angles: Floats, changes: Floats) -> Floats:
        return np.diff(np.interp(self._exposures - changes[:, None, None], self._times, angles))[..., 0]


def best_change(misfits: Callable[[Floats], Floats]) -> tuple[float, float]:
    """The change of delay with the least misfit, to a millisecond, and that misfit."""
    changes = _CHANGES[misfits(_CHANGES).argmin()] + np.linspace(-0.006, 0.006, 13)
    values = misfits(changes)
    return float(changes[values.argmin()]), float(values.min())
