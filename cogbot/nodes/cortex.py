"""Looks for a moving thing with the spiking cortex while pursuit has no target, and offers what it finds."""

import os
import statistics
import time
from collections import deque

from geometry_msgs.msg import PolygonStamped
from std_msgs.msg import String

from cogbot.geometry.arrays import Image
from cogbot.nodes.glances import Glance, Glances
from cogbot.nodes.messages import to_corners
from cogbot.nodes.node import LATCHED, CogbotNode
from cogbot.settings import topics
from cogbot.settings.nodes import CortexSettings
from cogbot.vision.cortex.blobs import Find
from cogbot.vision.cortex.finder import CortexFinder, warm_up
from cogbot.vision.frame import LEAST_INTERVAL
from cogbot.vision.motion import MotionFinder

_NICENESS = 5  # where cores are few, pursuit runs first and this node skips frames


class CortexNode(CogbotNode[CortexSettings]):
    settings_class = CortexSettings

    def __init__(self) -> None:
        os.nice(_NICENESS)  # before any thread starts, so that compiling gives way too
        super().__init__()
        self._modes = ("idle", "searching") if self.settings.target == "auto" else ("searching",)
        self._glances: Glances | None = None
        self._finder = CortexFinder()
        # The cortex finds a thing in an earlier frame, which cannot be named if all have one stamp.
        self._stand_in = MotionFinder()
        self._last_stamp: float | None = None  # of the frame before, if that was searched
        self._frame_times: deque[float] = deque(maxlen=60)  # [s]
        self._counts = {"frames searched": 0, "offers": 0}
        self._offers = self.create_publisher(PolygonStamped, topics.OFFER, 1)

    def prepare(self) -> None:
        warm_up()

    def start(self) -> None:
        self.create_subscription(String, topics.MODE, self._on_mode, LATCHED)

    def readings(self) -> dict[str, object]:
        times = {"time a frame [ms]": 1e3 * statistics.median(self._frame_times)} if self._frame_times else {}
        return {**self._counts, **times}

    def _on_mode(self, mode: String) -> None:
        """While pursuit has its target, this node hears nothing else, and pursuit need not write to it."""
        if self._last_stamp is not None and mode.data not in self._modes:
            self._finder.forget()
            self._stand_in, self._last_stamp = MotionFinder(), None
        if mode.data in ("calibrating", *self._modes):
            self._glances = self._glances or Glances(self, self._on_frame, self._is_needed)
        elif self._glances is not None:
            self._glances.close()
            self._glances = None

    def _is_needed(self, glance: Glance) -> bool:
        return glance.mode in self._modes and glance.view is not None

    def _on_frame(self, glance: Glance, image: Image) -> None:
        assert glance.view is not None
        if self._last_stamp is not None and 0 < glance.stamp - self._last_stamp < LEAST_INTERVAL:
            return
        began, find = time.monotonic(), None
        if glance.stamp != self._last_stamp:
            find = self._finder.update(glance.stamp, image, glance.view)
        elif box := self._stand_in.update(glance.arrived, image, glance.view):
            find = Find(glance.stamp, box)
        self._last_stamp = glance.stamp
        self._frame_times.append(time.monotonic() - began)
        self._counts["frames searched"] += 1
        if find is not None:
            self._offers.publish(to_corners(find.stamp, find.box, *find.others))
            self._counts["offers"] += 1


NODE = CortexNode
