"""Measuring a pan-tilt head, and turning it after a target across the loop's delay."""

from cogbot.gaze.calibration import Calibration
from cogbot.gaze.gaze import Gaze, warm_up
from cogbot.gaze.limits import Limits

__all__ = ["Calibration", "Gaze", "Limits", "warm_up"]
