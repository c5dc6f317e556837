"""Which known target this is, from a view in which half of it may be hidden."""

from cogbot.vision.memory.namer import Namer
from cogbot.vision.memory.targets import TargetMemory

__all__ = ["Namer", "TargetMemory"]
