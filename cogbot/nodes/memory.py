"""`target/name`: which known target is being followed."""

import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from std_msgs.msg import String

from cogbot.files.kept import KeptFile
from cogbot.gaze import Gaze
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.nodes.node import LATCHED, WARN, CogbotNode, Problem
from cogbot.settings import topics
from cogbot.settings.nodes import PursuitSettings
from cogbot.vision import Sighting
from cogbot.vision.memory import Namer, TargetMemory

_SAVE_INTERVAL = 30.0  # [s], unless a target is new


class TargetNames:
    """The memory and its file live on one thread of their own. A frame that finds it busy is skipped."""

    def __init__(self, node: CogbotNode[PursuitSettings], gaze: Gaze) -> None:
        self._settings, self._gaze = node.settings, gaze
        self._file = KeptFile(
            node.state_folder(node.settings.state_dir, node.settings.robot) / "targets.json"
        )
        self._names = node.create_publisher(String, topics.NAME, LATCHED)
        self._name = ""
        self._names.publish(String(data=self._name))
        self._namer: Namer | None = None
        self._thread = ThreadPoolExecutor(1)
        self._job: Future[str | None] | None = None
        self._choice = 0  # which of the gaze's targets the job is about
        self._saved_at, self._saved_names, self._unsaved = -math.inf, set[str](), False

    def prepare(self) -> None:
        if self._settings.memory != "none":
            memory = TargetMemory(self._settings.memory)
            self._file.load(memory.load)
            self._namer, self._saved_names = Namer(memory), set(memory.names)
            self._gaze.prefer = self._is_known

    def after_frame(self, image: Image, arrived: float) -> None:
        if self._namer is None:
            return
        sighting, choice = self._gaze.sighting, self._gaze.counts["targets chosen"]
        name = self._name
        if self._job is not None and self._job.done():
            name, self._job = self._job.result() or "", None
        changed = choice != self._choice
        if sighting is None or changed:
            name = ""
        if name != self._name:
            self._name = name
            self._names.publish(String(data=name))
        if sighting is not None and self._job is None and (changed or self._namer.is_due(arrived, sighting)):
            self._choice = choice
            self._job = self._thread.submit(self._follow, self._namer, changed, arrived, image, sighting)

    def stop(self) -> None:
        self._thread.shutdown()
        if self._namer is not None and self._unsaved:
            self._file.save(self._namer.memory.save)

    def problems(self) -> Iterator[Problem]:
        if self._file.trouble is not None:
            yield WARN, self._file.trouble

    def _is_known(self, image: Image, box: Box) -> bool:
        """Asked only while the gaze chooses among several moving things, so no pursuit waits for it."""
        assert self._namer is not None
        return self._thread.submit(self._namer.memory.recognise, image, box).result() is not None

    def _follow(
        self, namer: Namer, changed: bool, now: float, image: Image, sighting: Sighting
    ) -> str | None:
        if changed:
            namer.restart()
        name = namer.follow(now, image, sighting)
        self._unsaved |= name is not None
        names = set(namer.memory.names)
        if self._unsaved and (names != self._saved_names or abs(now - self._saved_at) > _SAVE_INTERVAL):
            self._file.save(namer.memory.save)
            self._saved_at, self._saved_names, self._unsaved = now, names, False
        return name
