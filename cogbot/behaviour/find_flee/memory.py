"""The kinds of thing that the robot knows."""

from collections.abc import Iterable

import numpy as np

from cogbot.behaviour.find_flee import looks
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.behaviour.find_flee.kinds import Discriminator, Kind, Lesson, are_two_kinds
from cogbot.behaviour.find_flee.looks import SAME_KIND, Look

MOST_KINDS = 64


class Memory:
    def __init__(self, chooser: Chooser, kinds: Iterable[Kind] = ()) -> None:
        self._chooser = chooser
        self.kinds = list(kinds)
        self._index()

    def recognise(self, look: Look, within: float = SAME_KIND) -> Kind | None:
        near = self._near(look, within)
        if len(near) < 2 or near[0].lessons[-1].sign == near[1].lessons[-1].sign:
            return near[0] if near else None
        first, second = pair = sorted(near[:2], key=lambda kind: kind.number)
        if (first, second) not in self._discriminators:
            self._discriminators[first, second] = Discriminator(first.looks, second.looks)
        return pair[not self._discriminators[first, second].is_first(look)]

    def learn(self, lesson: Lesson, portrait: bytes, taken_for: Kind | None) -> Kind:
        """`taken_for` is the kind that the thing was recognised as, if any."""
        look = lesson.looks[-1]
        kind = self.recognise(look) or (taken_for if taken_for in self.kinds else None) or self._new_kind()
        for other in self._near(look, SAME_KIND):
            if other is not kind and other.signs == kind.signs == {lesson.sign}:  # two sides of one thing
                self.kinds.remove(other)
                for each in other.lessons:
                    kind.add(each)
        kind.add(lesson)
        if are_two_kinds(kind.lessons):
            kind = self._split(kind, lesson.sign)
        else:
            self._teach(kind, lesson.sign)
        kind.portrait = portrait
        self._index()
        return kind

    def _teach(self, kind: Kind, sign: int) -> None:
        """A response is in doubt until a lesson confirms it. When one is overturned, the world may have
        changed, and every response is in doubt."""
        before = self._chooser.verdict(kind)
        self._chooser.teach(kind, sign)
        after = self._chooser.verdict(kind)
        kind.in_doubt = after != before or after == "explore"
        if before not in (after, "explore"):
            for other in self.kinds:
                other.in_doubt = True

    def _near(self, look: Look, within: float) -> list[Kind]:
        """Nearest first."""
        gaps = looks.distances(look, self._looks)
        close = np.flatnonzero(gaps < within)
        return list(dict.fromkeys(self._owners[index] for index in close[np.argsort(gaps[close])]))

    def _index(self) -> None:
        known = [kind.looks for kind in self.kinds]
        self._looks = np.concatenate([np.zeros((0, looks.LENGTH), np.float32), *known])
        self._owners = [kind for kind, several in zip(self.kinds, known, strict=True) for _ in several]
        self._discriminators: dict[tuple[Kind, Kind], Discriminator] = {}

    def _new_kind(self) -> Kind:
        number = 1 + max((kind.number for kind in self.kinds), default=0)
        if len(self.kinds) >= MOST_KINDS:
            self.kinds.remove(min(self.kinds, key=lambda kind: kind.rewards + kind.punishments))
        self.kinds.append(Kind(number, self._chooser.naive_weights()))
        return self.kinds[-1]

    def _split(self, mixed: Kind, newest_sign: int) -> Kind:
        """Gives each look-alike its own channel, and teaches it its own lessons again."""
        self.kinds.remove(mixed)
        for sign in (-newest_sign, newest_sign):
            kind = self._new_kind()
            kind.portrait, kind.backdrops = mixed.portrait, list(mixed.backdrops)
            for lesson in mixed.lessons:
                if lesson.sign == sign:
                    kind.add(lesson)
                    self._teach(kind, sign)
        return kind
