"""A kind of thing that the robot has been taught about, and how two alike kinds are told apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.behaviour.find_flee import looks
from cogbot.behaviour.find_flee.looks import Look
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.neurons.law_gold import taught

_MOST_LESSONS, _MOST_BACKDROPS = 16, 3
_SAME_PLACE = 0.92  # correlation
_REVERSAL = 4  # lessons running of one sign, after which the earlier ones of the other are out of date
# The least by which each feature is taken to vary between two sightings of one thing.
_LEAST_SCATTER = np.full(looks.LENGTH, 0.02)
_LEAST_SCATTER[looks.BRIGHTNESS :] = 0.15, 0.01, 0.01, 0.03, 0.05


class Lesson(NamedTuple):
    looks: Look  # a few, from the moments before a reward
    sign: int  # of that reward, or 0 once it is out of date


@dataclass(eq=False)
class Kind:
    number: int
    weights: Floats  # its channel's, into the network's areas
    lessons: list[Lesson] = field(default_factory=list)
    rewards: int = 0
    punishments: int = 0
    in_doubt: bool = True  # its next lesson counts double
    portrait: bytes = b""  # a small PNG, for people
    backdrops: list[Image] = field(default_factory=list)  # thumbnails of where it was taught, without it

    @property
    def looks(self) -> Look:
        return np.concatenate([lesson.looks for lesson in self.lessons])

    @property
    def signs(self) -> set[int]:
        return {lesson.sign for lesson in self.lessons}

    @property
    def colour(self) -> str:
        """A word for people."""
        look = self.lessons[-1].looks[-1]
        if math.hypot(look[looks.REDNESS], look[looks.YELLOWNESS]) < 0.1:
            return "grey or mixed"
        sixths = 6 * math.atan2(look[looks.YELLOWNESS], look[looks.REDNESS]) / math.tau
        return ("red", "yellow", "green", "cyan", "blue", "magenta")[round(sixths) % 6]

    def distance(self, look: Look) -> float:
        return float(looks.distances(look, self.looks).min())

    def add(self, lesson: Lesson) -> None:
        self.lessons.append(lesson)
        self.rewards += lesson.sign > 0
        self.punishments += lesson.sign < 0
        if [each.sign for each in self.lessons[-_REVERSAL:]] == [lesson.sign] * _REVERSAL:
            self.lessons = [
                each._replace(sign=0) if each.sign != lesson.sign else each for each in self.lessons
            ]
        if len(self.lessons) > _MOST_LESSONS:
            # Drop the lesson that a later one most nearly repeats, so that rare views stay.
            last = np.array([each.looks[-1] for each in self.lessons])
            repeats = [looks.distances(last[i], last[i + 1 :]).min() for i in range(len(last) - _REVERSAL)]
            del self.lessons[int(np.argmin(repeats))]

    def add_backdrop(self, thumbnail: Image) -> None:
        others = [each for each in self.backdrops if _correlation(each, thumbnail) < _SAME_PLACE]
        self.backdrops = [*others, thumbnail][-_MOST_BACKDROPS:]

    def in_backdrop(self, thumbnail: Image, box: Box) -> bool:
        """Whether that part of the frame, with its surroundings, was there when the kind was taught."""
        x, y, w, h = Box.around(box.centre, (1.3 * box.w + 8, 1.3 * box.h + 8))
        patch = thumbnail[max(0, int(y)) : max(0, int(y + h)), max(0, int(x)) : max(0, int(x + w))]
        return any(_correlation(backdrop, patch) > _SAME_PLACE for backdrop in self.backdrops)


def _correlation(image: Image, patch: Image) -> float:
    """At the best place for `patch`."""
    if not patch.size or np.greater(patch.shape, image.shape).any() or np.ptp(patch[..., 1]) == 0:
        return 0.0
    return float(cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED).max())


class Discriminator:
    """A Law-Gold readout that has replayed the lessons of two look-alikes."""

    def __init__(self, first: Look, second: Look) -> None:
        self._centre = (first.mean(axis=0) + second.mean(axis=0)) / 2
        self._scale = np.sqrt((first.var(axis=0) + second.var(axis=0)) / 2 + _LEAST_SCATTER**2)
        # In turn, or the commoner side would bias the readout.
        turns = np.arange(3 * max(len(first), len(second)))
        replay = np.stack([side[turns % len(side)] for side in (first, second)], axis=1)
        self._readout = taught(self._features(replay.reshape(-1, looks.LENGTH)), [True, False] * len(turns))

    def is_first(self, look: Look) -> bool:
        return self._readout.pool(self._features(look[None])[0]) > 0

    def _features(self, several: Look) -> Floats:
        return np.column_stack([(several - self._centre) / self._scale, np.ones(len(several))])


def are_two_kinds(lessons: Sequence[Lesson]) -> bool:
    """Whether the rewards and the punishments went to two look-alikes, and not to one thing that changed."""
    good, bad = ([lesson.looks for lesson in lessons if lesson.sign == sign] for sign in (1, -1))
    if min(len(good), len(bad)) < 2:
        return False
    took_turns = np.count_nonzero(np.diff([lesson.sign for lesson in lessons if lesson.sign])) > 1
    means = [np.array([each.mean(axis=0) for each in side]) / _LEAST_SCATTER for side in (good, bad)]
    gap = np.sum((means[0].mean(axis=0) - means[1].mean(axis=0)) ** 2)
    far_apart = gap > 9 + 3 * sum(side.var(axis=0, ddof=1).sum() for side in means)
    if took_turns:
        plausible = far_apart or min(len(good), len(bad)) >= 3
    else:  # a change of light between two runs of lessons must not pass for a second thing
        plausible = (
            far_apart and min(looks.distances(each[-1], np.concatenate(bad)).min() for each in good) > 0.06
        )
    return bool(plausible) and _each_is_told(good, bad) and _each_is_told(bad, good)


def _each_is_told(own: list[Look], other: list[Look]) -> bool:
    """By a readout that has learned from all the other lessons."""
    return all(
        Discriminator(np.concatenate(own[:i] + own[i + 1 :]), np.concatenate(other)).is_first(
            own[i].mean(axis=0)
        )
        for i in range(len(own))
    )
