"""Shows every finder the same frames, and scores what each reports."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from cogbot.sim.camouflage.films import Labelled
from cogbot.sim.camouflage.finders import Finder

_ONE_FIND = 1.0  # [s] within which repeated reports count once


@dataclass
class Score:
    delays: list[float] = field(default_factory=list)  # [s] to each trial's first find; infinite if wrong
    overlaps: list[float] = field(default_factory=list)  # of those that were right
    false_finds: int = 0
    frames: int = 0
    cpu: float = 0.0  # [s]

    @property
    def found(self) -> float:
        """[%] of the trials."""
        return 100 * len(self.overlaps) / len(self.delays)


def search(
    shots: Iterable[Labelled], finders: Mapping[str, Callable[[], Finder]], scores: Mapping[str, Score]
) -> None:
    """The first find decides, as it would choose the target. Its centre must be in the true box."""
    searching, truths = {name: make() for name, make in finders.items()}, {}
    for name in finders:
        scores[name].delays.append(math.inf)
    for shot in shots:
        truths[shot.stamp] = shot.truth
        for name, finder in list(searching.items()):
            if (find := finder.update(shot.stamp, shot.image, shot.view)) is None:
                continue
            del searching[name]
            truth, (x, y) = truths[find.stamp], find.box.centre
            if truth is not None and 0 <= x - truth.x <= truth.w and 0 <= y - truth.y <= truth.h:
                scores[name].delays[-1] = shot.time
                scores[name].overlaps.append(truth.overlap(find.box))
        if not searching:
            return


def watch(
    shots: Iterable[Labelled], finders: Mapping[str, Callable[[], Finder]], scores: Mapping[str, Score]
) -> None:
    """Nothing moves, so every find is false."""
    watching, last = {name: make() for name, make in finders.items()}, dict.fromkeys(finders, -math.inf)
    for shot in shots:
        for name, finder in watching.items():
            began = time.process_time()
            find = finder.update(shot.stamp, shot.image, shot.view)
            scores[name].cpu += time.process_time() - began
            scores[name].frames += 1
            if find is not None and shot.time > last[name] + _ONE_FIND:
                scores[name].false_finds += 1
                last[name] = shot.time
