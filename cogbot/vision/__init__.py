"""From frames to the target's bearing: the particle filter, its likelihood, and ways to choose a target."""

import numpy as np

from cogbot.geometry import projection
from cogbot.vision.segment import box_at
from cogbot.vision.sighting import Sighting
from cogbot.vision.tracker import Tracker

__all__ = ["Sighting", "Tracker", "box_at", "warm_up"]


def warm_up() -> None:
    """Compiles every kernel, or loads it from the cache, so that no live frame waits."""
    projection.warm_up()
    image = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    Tracker(image, (20, 20, 24, 24)).update(0.03, image)
