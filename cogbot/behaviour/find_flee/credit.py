"""Which thing a reward was meant for."""

import math
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from cogbot.behaviour.find_flee import looks
from cogbot.behaviour.find_flee.looks import Look
from cogbot.behaviour.find_flee.things import Thing
from cogbot.geometry.arrays import Image

LATEST = 2.4  # [s] after attention that a reward still counts: 2 s, and the lag of camera and messages
_REACTION = 0.6  # [s]; a reward that comes sooner after a shift of attention is likely for the thing before
_PAUSE = 0.45  # [s] between two things
_QUIET, _LONGEST_WAIT = 0.04, 0.3  # [s] without another reward, or in all, before a batch is judged
_SWAPPED = 0.2  # a jump in looks between two frames, which may be another thing in the same place
_FLOOD = 10  # rewards in one batch


@dataclass(eq=False)
class Episode:
    """One spell of attention."""

    thing: Thing
    start: float
    end: float
    picture: Image
    captured: bool = False
    last_sign: int = 0
    recent_looks: deque[Look] = field(default_factory=lambda: deque(maxlen=30))

    def typical_looks(self) -> Look:
        """Up to three that differ, with the most typical last. A glimpse of it half hidden is left out."""
        recent = np.array(self.recent_looks)
        gaps = np.array([looks.distances(look, recent) for look in recent])
        chosen = [int(np.median(gaps, axis=1).argmin())]
        usual = np.flatnonzero(np.mean(gaps < looks.SAME_KIND / 2, axis=1) >= 0.2)
        while len(chosen) < 3 and (novelty := gaps[chosen][:, usual].min(axis=0)).max(initial=0) > 0.03:
            chosen.append(int(usual[novelty.argmax()]))
        return recent[chosen[::-1]]


class Credit:
    def __init__(self) -> None:
        self._episodes: deque[Episode] = deque(maxlen=64)

    def note(self, stamp: float, thing: Thing, captured: bool, image: Image) -> None:
        """That `thing` has attention in this frame."""
        if thing.seen < stamp:
            return
        last = self._episodes[-1] if self._episodes else None
        if (
            not last
            or last.thing is not thing
            or looks.distance(last.recent_looks[-1], thing.look) > _SWAPPED
        ):
            x, y, w, h = (max(0, round(value)) for value in thing.box)
            self._episodes.append(Episode(thing, stamp, stamp, image[y : y + h + 1, x : x + w + 1].copy()))
        episode = self._episodes[-1]
        episode.end, episode.captured = stamp, episode.captured or captured
        episode.recent_looks.append(thing.look)

    def assign(self, stamp: float, sign: int) -> Episode | None:
        eligible = [each for each in self._episodes if each.start <= stamp <= each.end + LATEST]
        # A passing glimpse earns nothing.
        eligible = [each for each in eligible[:-1] if each.end - each.start > 0.15] + eligible[-1:]
        if not eligible:
            return None
        chosen = eligible.pop()
        start = chosen.start
        for earlier in reversed(eligible):
            if earlier.thing is chosen.thing:
                start = earlier.start
            elif (
                not chosen.last_sign
                and earlier.last_sign != -sign
                and _outranks(earlier, chosen, start, stamp)
            ):
                chosen, start = earlier, earlier.start
        chosen.last_sign = sign
        return chosen


def _outranks(earlier: Episode, later: Episode, shift: float, rewarded: float) -> bool:
    """Whether a reward was for the earlier thing, though attention went to the later at `shift` [s]."""
    if later.captured and (later.thing.arrived or 0) > earlier.start - _REACTION:
        # After a pause, a newcomer is the next thing shown. Without one, it has interrupted.
        return earlier.captured and shift - earlier.end < _PAUSE and rewarded - shift < _REACTION
    # What came and went outranks what was there before it.
    return earlier.captured or rewarded - shift < _REACTION


class Rewards:
    """Only a reward's sign counts. A flood, from a stuck key or a runaway loop, counts once at most."""

    def __init__(self) -> None:
        self.ignored = 0
        self._batch: list[tuple[float, int]] = []
        self._flooded = -math.inf  # [s], last

    def add(self, stamp: float, value: float) -> None:
        if math.isfinite(value) and value and len(self._batch) < 100 * _FLOOD:
            self._batch.append((stamp, 1 if value > 0 else -1))
        else:
            self.ignored += value != 0

    def due(self, now: float) -> list[tuple[float, int]]:
        """The time and sign of each reward that is now to be learned from."""
        batch = self._batch
        if not batch or (now - batch[-1][0] < _QUIET and now - batch[0][0] < _LONGEST_WAIT):
            return []
        self._batch, counted = [], batch
        if batch[0][0] - self._flooded < _LONGEST_WAIT:
            self._flooded, counted = batch[-1][0] if len(batch) > 1 else self._flooded, []
        elif len(batch) > _FLOOD:
            self._flooded = batch[-1][0]
            counted = batch[:1] if len({sign for _, sign in batch}) == 1 else []
        self.ignored += len(batch) - len(counted)
        return counted
