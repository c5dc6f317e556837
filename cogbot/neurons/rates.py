"""Units whose activity is a firing rate."""

import numpy as np

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats


@compiled()
def sigmoid(drive: float) -> float:
    return 0.5 + 0.5 * np.tanh(0.5 * drive)  # the same as 1 / (1 + exp(-drive)), and cannot overflow


def rival_pair(
    inputs: tuple[float, float], extrinsic: float, intrinsic: float, inhibitory: float, noise: Floats
) -> Floats:
    """The rates of two rectified units that excite and inhibit each other, for (steps, 2) of noise.

    E1 <- max(0, extrinsic X1 + (intrinsic - inhibitory) E2 + noise), and the mirror for E2.
    """
    rates = np.zeros((len(noise) + 1, 2))
    for step, drive in enumerate(extrinsic * np.array(inputs) + noise):
        rates[step + 1] = np.maximum(0.0, drive + (intrinsic - inhibitory) * rates[step, ::-1])
    return rates[1:]
