"""Where to look for a target that has not been seen for a while."""

import math

import numpy as np

from cogbot.geometry.arrays import Floats

COASTING = 1.0  # [s] unseen, for which the head follows the forecast
SEARCHING = 20.0  # [s] unseen, after which it rests
_PATIENCE = 3.2  # [s]; what is only hidden comes back where it was, so keep that place in view this long


def sweep(unseen: Floats, view_angles: Floats, limits: Floats, last_seen: Floats) -> Floats:
    """(times, 2) joint angles: a swing about `last_seen` that widens until it spans the `limits`.

    `view_angles` is the field of view along each joint, and `limits` has a (lowest, highest) for each.
    """
    elapsed = np.maximum(0.0, unseen - COASTING)[:, None]
    widened = np.clip((unseen[:, None] - _PATIENCE) / 3, 0.0, 1.0)
    widened = widened**2 * (3 - 2 * widened)
    near = 0.2 * view_angles * np.minimum(1.0, elapsed)
    # The middle of the image need not reach the limits for its edges to pass them.
    far = np.maximum(near, (limits[:, 1] - limits[:, 0] - 0.5 * view_angles) / 2)
    centre = last_seen + widened * (limits.mean(axis=1) - last_seen)
    periods = np.array([5.0, 13.0])  # [s]; they share no small multiple, so the sweeps cover new ground
    return centre + (near + widened * (far - near)) * np.sin(math.tau * elapsed / periods)
