"""The acceptance test of a physical head. Its only instrument is the robot's own camera."""

from cogbot.gaze.acceptance.checks import Check
from cogbot.gaze.acceptance.script import Acceptance, Outcome

__all__ = ["Acceptance", "Check", "Outcome"]
