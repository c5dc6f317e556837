"""The things in view, each kept from frame to frame."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.behaviour.find_flee import looks, salience
from cogbot.behaviour.find_flee.changes import Changes
from cogbot.behaviour.find_flee.kinds import Kind
from cogbot.behaviour.find_flee.looks import SAME_KIND, Look
from cogbot.behaviour.find_flee.memory import Memory
from cogbot.behaviour.find_flee.salience import share_inside
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.vision import Tracker
from cogbot.vision.patch import size_of

WORKING_SIDE = 320  # [px], the longer side of the frames that are examined; things are sought at half of it
_GRACE = 0.3  # [s] for which a thing may go unseen
_SAME_THING = 0.45  # the most that a thing's look changes between two frames


@dataclass(eq=False)
class Thing:
    box: Box  # [px] of the working frame
    look: Look
    seen: float  # [s], last
    sightings: int = 0
    arrived: float | None = None  # [s], when it first showed against the scenery, if it did
    stirred: float = -math.inf  # [s], when it last moved of itself
    kind: Kind | None = None


class _Candidate(NamedTuple):
    box: Box
    look: Look
    changed: bool
    kind: Kind | None


def working_frame(image: Image) -> Image:
    scale = WORKING_SIDE / 2 / max(image.shape[:2])
    size = tuple(2 * max(8, round(scale * side)) for side in size_of(image))
    resized = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.cvtColor(resized, cv2.COLOR_GRAY2BGR) if resized.ndim == 2 else resized, np.uint8)


class Spotter:
    """Gathers candidates from change, from contrast and from a search for the known kinds."""

    def __init__(self, memory: Memory, stamp: float, image: Image) -> None:
        self._memory = memory
        self._stamp, self.image = stamp, image
        self._changes = Changes(_halved(image))
        self._things: list[Thing] = []
        self._tracked: tuple[Thing, Tracker] | None = None
        self._turn = itertools.count()

    @property
    def camera_fixed(self) -> bool:
        """Whether the camera seems unable to look about."""
        return self._changes.still_for > 20.0

    def update(self, stamp: float, image: Image, attended: Thing | None, travelling: bool) -> list[Thing]:
        """The things that have been seen at least twice."""
        small = _halved(image)
        changed = self._changes.update(stamp - self._stamp, small, travelling)
        before = attended.box if attended and attended.seen == self._stamp else None
        if self._changes.camera_moved:
            for thing in self._things:
                centre = cv2.perspectiveTransform(np.array([[thing.box.centre]]) / 2, self._changes.shift)
                thing.box = Box.around(2 * centre[0, 0], thing.box[2:])

        previous, self.image = self.image, image
        candidates = self._candidates(small, changed)
        for thing in sorted(self._things, key=lambda thing: thing is not attended):
            if match := _continuation(thing, candidates):
                candidates = [other for other in candidates if other is not match]
                self._note(thing, stamp, match)
        if attended in self._things and attended.seen < stamp:
            self._track(attended, before, previous, stamp)
        else:
            self._tracked = None
        present = [thing for thing in self._things if thing.seen == stamp]
        for candidate in candidates:
            under = [thing for thing in present if share_inside(candidate.box, thing.box) > 0.5]
            if not any(not candidate.changed or _explains(thing, candidate) for thing in under):
                present.append(Thing(candidate.box, candidate.look, stamp))
                self._things.append(present[-1])
                self._note(present[-1], stamp, candidate)

        self._things = [
            thing
            for thing in self._things
            if thing.seen == stamp
            or (stamp - thing.seen < _GRACE and thing.sightings > 1 and not _replaced(thing, present))
        ]
        self._stamp = stamp
        return [thing for thing in self._things if thing.sightings > 1]

    def note_backdrop(self, kind: Kind) -> None:
        """What stood by while `kind` came and was rewarded is not that kind, however alike it looks."""
        scenery = self._changes.scenery
        for thing in self._things:
            x, y, w, h = (max(0, round(value / 2)) for value in thing.box)
            known = thing.kind is kind and thing.arrived is not None
            if known and kind.distance(looks.describe(scenery, Box(x, y, w, h))) < SAME_KIND:
                scenery[y : y + h, x : x + w] = 128  # it was there when the scenery was first seen
        kind.add_backdrop(_halved(scenery))
        for thing in self._things:
            if thing.kind is kind and self._in_backdrop(kind, thing.box, thing.arrived is not None):
                thing.kind = None

    def _candidates(self, small: Image, changed: list[Box]) -> list[_Candidate]:
        """Where several cover one thing, the first has the best box."""
        changes = [self._candidate(_doubled(box), changed=True) for box in changed]
        candidates = changes.copy()
        for box in map(_doubled, salience.standing_out(small)):
            whole = self._candidate(box, changed=False)
            parts = [change for change in changes if _explains(whole, change)]
            whole = self._candidate(box, changed=True) if parts else whole
            better = parts and all(_completes(whole, part) for part in parts)
            candidates.insert(0 if better else len(candidates), whole)
        if kinds := self._memory.kinds:
            # The kinds take turns, but one that is in view is sought in every frame.
            sought = [kinds[next(self._turn) % len(kinds)] for _ in range(2)]
            sought += [thing.kind for thing in self._things if thing.kind]
            bins = looks.colour_bins(small)
            for kind in dict.fromkeys(sought):
                candidates = self._search(bins, kind, candidates) + candidates
        return candidates

    def _search(self, bins: Image, kind: Kind, candidates: list[_Candidate]) -> list[_Candidate]:
        found = []
        for box in map(_doubled, salience.coloured_like(bins, kind.looks)[:2]):
            under = [each for each in candidates if share_inside(box, each.box) > 0.3]
            changed = any(each.changed for each in under)
            if not any(each.kind for each in under) and not self._in_backdrop(kind, box, changed):
                # A part of a stranger may resemble anything, so a newcomer is only ever taken whole.
                fitted = salience.fitted(self.image, box, kind.looks)
                if not changed or any(each.box.overlap(fitted) > 0.5 for each in under):
                    found.append(self._candidate(fitted, changed, strict=True))
        return [each for each in found if each.kind and self._differs_from_surroundings(each)]

    def _differs_from_surroundings(self, candidate: _Candidate) -> bool:
        wider = Box.around(candidate.box.centre, (2.5 * candidate.box.w, 2.5 * candidate.box.h))
        return _colour_gap(candidate.look, looks.describe(self.image, wider)) > 0.05

    def _candidate(self, box: Box, changed: bool, strict: bool = False) -> _Candidate:
        """Clutter offers many chance likenesses, so what has not moved must match more closely."""
        look = looks.describe(self.image, box)
        kind = self._memory.recognise(look, SAME_KIND * (1 if changed and not strict else 0.75))
        if kind and self._in_backdrop(kind, box, changed):
            kind = None
        return _Candidate(box, look, changed, kind)

    def _in_backdrop(self, kind: Kind, box: Box, changed: bool) -> bool:
        if not kind.backdrops:
            return False
        # The remembered scenery is not hidden by whatever stands in front of it.
        thumbnail = _halved(_halved(self.image) if changed else self._changes.scenery)
        return kind.in_backdrop(thumbnail, Box(*(value / 4 for value in box)))

    def _note(self, thing: Thing, stamp: float, candidate: _Candidate) -> None:
        if candidate.changed:
            if thing.arrived is None:
                thing.arrived = stamp
            if math.dist(thing.box.centre, candidate.box.centre) > 2 and thing.seen < stamp:
                thing.stirred = stamp
        thing.box, thing.look, thing.seen = candidate.box, candidate.look, stamp
        thing.sightings += 1
        # Once known, a thing may turn a strange side to the camera without becoming a stranger.
        kept = thing.kind in self._memory.kinds and thing.kind.distance(thing.look) < 1.6 * SAME_KIND
        if candidate.kind or not kept:
            thing.kind = candidate.kind

    def _track(self, thing: Thing, before: Box | None, previous: Image, stamp: float) -> None:
        """Carries the attended thing through frames in which nothing picks it out."""
        if self._tracked is None or self._tracked[0] is not thing:
            self._tracked = (thing, Tracker(previous, before, self._stamp)) if before else None
        if self._tracked is None:
            return
        image = self.image
        sighting = self._tracked[1].update(stamp, image)
        if sighting.seen and share_inside(sighting.box, Box(0, 0, *size_of(image))) > 0.4:
            look = looks.describe(image, sighting.box)
            if looks.distance(look, thing.look) < _SAME_THING:
                thing.box, thing.seen = sighting.box, stamp
                thing.look = thing.look + (look - thing.look) / 10


def _colour_gap(first: Look, second: Look) -> float:
    return float(np.sum((first - second)[looks.COLOUR] ** 2))


def _explains(known: Thing | _Candidate, change: _Candidate) -> bool:
    """Whether the change is that thing's own: its rim as it shifts, or it and the place that it left."""
    if share_inside(known.box, change.box) < 0.5:
        return False
    within = known.box.w * known.box.h < 1.3 * change.box.w * change.box.h
    return within or _colour_gap(known.look, change.look) < 0.2


def _completes(whole: _Candidate, part: _Candidate) -> bool:
    """Whether an outline gives a better box than the change that it explains."""
    share = part.box.w * part.box.h / (whole.box.w * whole.box.h)
    return not part.kind and (0.5 < share < 2 if whole.kind else share < 0.7)


def _continuation(thing: Thing, candidates: list[_Candidate]) -> _Candidate | None:
    reach = 15 + max(thing.box[2:])  # [px]
    near = [
        (looks.distance(thing.look, each.look), index)
        for index, each in enumerate(candidates)
        if math.dist(each.box.centre, thing.box.centre) < reach
        and 0.4 < each.box.w * each.box.h / (thing.box.w * thing.box.h) < 2.5
    ]
    if near and min(near)[0] < _SAME_THING:
        return candidates[min(near)[1]]
    # A thing that comes in at the frame's edge, or from behind another, keeps only its colour.
    wholes = (each for each in candidates if each.box.w * each.box.h > thing.box.w * thing.box.h)
    grown = (each for each in wholes if share_inside(each.box, thing.box) > 0.7 and looks.is_vivid(each.look))
    return next((each for each in grown if _colour_gap(each.look, thing.look) < 0.3), None)


def _replaced(thing: Thing, present: list[Thing]) -> bool:
    return any(thing.box.overlap(other.box) > 0.5 for other in present)


def _halved(image: Image) -> Image:
    return np.asarray(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)


def _doubled(box: Box) -> Box:
    return Box(*(2.0 * value for value in box))
