"""All that is known of the target's looks: what counts as a sight of it, and what to learn from one."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.vision.anchor import Anchor
from cogbot.vision.appearance import Appearance, Peak
from cogbot.vision.frame import Frame, magnification
from cogbot.vision.gallery import Gallery, Likeness, compare, portrait
from cogbot.vision.patch import Pose, Singles, inverse, size_of

SMALLEST = 4.0  # [px], of a box's sides
_IN_VIEW = 0.35  # share of a box

# Evidence.
SURE = 4.0
_REMEMBER = 2.5  # a picture goes in the gallery
_LEARN = -0.5  # the filters learn
_BEAT = 1.5  # by which a candidate must beat the scenery

# Correlation with the first sight.
_UNMISTAKABLE = 0.97
_RIGID = 0.95
_ANCHORED = 0.9
_NEARLY = 0.85

_PROOF = 2.0  # [target sizes] that it must travel unchanged to prove itself rigid
_STRICT_FOR = 4.0, 30.0  # [s] of absence in which only an exact match will do, without that proof and with it
_CHANGED_FOR_GOOD = 2.0  # [s]
_SNAPSHOT_EVERY = 0.5  # [s]
_SIZE_EVERY, _RIGID_STRIDE = 2, 3  # frames, at the usual rate
USUAL_INTERVAL = 1 / 30  # [s] between frames


def _pace(interval: float) -> int:
    """Frames to each of the usual rate. A faster camera has no more to teach."""
    return min(8, max(1, int(USUAL_INTERVAL / interval + 0.3)))


class Candidate(NamedTuple):
    peak: Peak
    picture: Singles
    likeness: Likeness
    evidence: float  # the log odds that this is the target, going by its looks alone
    discount: float = 0.0  # already taken off the evidence, for being where a rival was

    @property
    def likelihood(self) -> float:
        """Against other candidates. The score counts too, as it is trained to tell neighbours apart."""
        return max(self.peak.score, 0.01) ** 2 * math.exp(0.3 * self.evidence)


class Target:
    """`appearance` finds peaks; the gallery, the anchor and snapshots of the scenery vouch for them."""

    def __init__(self, frame: Frame, pose: Pose) -> None:
        self.appearance = Appearance(frame.image, pose)
        self._anchor = Anchor(frame.image, pose)
        self._gallery = Gallery(frame.stamp, portrait(frame.image, pose))
        self._snapshots = deque([(frame._replace(image=frame.image.copy()), pose)], maxlen=2)
        self.bearing = frame.view.bearing(pose.centre)  # where it was last seen
        self.shape: Floats = inverse(magnification(frame.view, self.bearing)) @ pose.axes  # [rad]
        self._scenery_is_known = True  # whether the snapshots' views are in today's bearings
        self._in_view = min(_IN_VIEW, 0.7 * pose.share_in(frame.image))
        self._sights = 0
        self._rigidity = 0.0  # how much of its recent travel it has matched the anchor for
        self._travel = 0.0  # [target sizes]
        self._unmatched = 0.0  # [s] in sight since it last matched the anchor
        self._match = 1.0  # with the anchor, when last seen
        self._sure = False  # of it, when its looks were last judged

    @property
    def size(self) -> float:
        """[rad]"""
        (a, b), (c, d) = self.shape.tolist()
        return math.sqrt(abs(a * d - b * c))

    @property
    def earlier_sight(self) -> tuple[Image, Pose]:
        frame, pose = self._snapshots[0]
        return frame.image, pose

    @property
    def altered(self) -> bool:
        """Whether a target that never changes has changed, as when a look-alike passes in front."""
        return self.proven_rigid and self._match < 0.8

    @property
    def proven_rigid(self) -> bool:
        return self._rigidity > 0.6 and self._travel > _PROOF

    def pose_at(self, frame: Frame, pixel: Floats) -> Pose:
        """Outside the image, where the lens is unknown, it keeps the size that it has at the edge."""
        width, height = size_of(frame.image)
        x, y = pixel.tolist()
        bearing = frame.view.bearing((min(max(x, 0), width), min(max(y, 0), height)))
        return Pose(pixel, magnification(frame.view, bearing) @ self.shape)

    def remap(self, convert: Callable[[Floats], Floats], reshape: Floats) -> None:
        """Into other bearings."""
        self.bearing, self.shape = convert(self.bearing), reshape @ self.shape
        self._scenery_is_known = False

    def peaks(self, image: Image, pose: Pose) -> list[Peak]:
        """The likely places round `pose` that are in view, best first."""
        return [
            peak for peak in self.appearance.peaks(image, pose) if peak.pose.share_in(image) > self._in_view
        ]

    def judge(self, image: Image, peak: Peak) -> Candidate:
        """The weights started as a logistic regression's, on true and false peaks in real footage."""
        picture = portrait(image, peak.pose)
        likeness, usual = self._gallery.likeness(picture), self._gallery.usual
        # Where the markings fit well, other colours mean only other light.
        colours = min(1.0, max(0.0, 2.0 - 2.5 * likeness.markings)) * (likeness.colours - usual.colours)
        markings = 6.5 * likeness.markings - 4 * usual.markings
        evidence = 19 * peak.pattern + 5 * peak.colour + markings + 9 * colours - 2.5
        # Clutter's pattern is about 0.1, and seldom 0.17. One well above that is enough when light or pose
        # has changed; at that level, only colours of its own can vouch for the target.
        least = min(3.0, 40 * (peak.pattern - 0.19))
        most = 60 * (peak.pattern - 0.11) + 10 * peak.colour
        return Candidate(peak, picture, likeness, min(max(evidence, least), most))

    def is_replaced(self, image: Image, candidate: Candidate) -> bool:
        """Whether what carries on the track of a rigid target has other markings."""
        if not self.proven_rigid or candidate.likeness.markings > 0.4 * self._gallery.usual.markings:
            return False
        return self._anchor.align(image, candidate.peak.pose)[1] < 0.8

    def is_impostor(self, frame: Frame, candidate: Candidate, absence: float) -> bool:
        """The checks on one that does not carry on the track. `absence` [s] is since the last sight."""
        pose = candidate.peak.pose
        if self._rigidity > 0.6 and absence < _STRICT_FOR[self.proven_rigid]:
            last_place = frame.view.pixel(self.bearing)
            if self.proven_rigid or np.abs(pose.offset_of(last_place)).max() > 1:
                least = _ANCHORED if self._rigidity > 0.8 else 0.75
                return self._anchor.align(frame.image, pose)[1] < least
        usual = self._gallery.usual.markings
        if usual > 0.65 and candidate.likeness.markings < 0.5 * usual:
            return True
        return self._scenery_is_known and self._was_there_before(frame, candidate)

    def _was_there_before(self, frame: Frame, candidate: Candidate) -> bool:
        """Whether it is more like something that stood about there while the target was elsewhere."""
        then, target_then = self._snapshots[0]
        place = self.pose_at(then, then.view.pixel(frame.view.bearing(candidate.peak.pose.centre)))
        if place.share_in(then.image) < 0.5:
            return False
        peaks = self.peaks(then.image, place)
        others = [
            self.judge(then.image, peak) for peak in peaks if peak.pose.box.overlap(target_then.box) < 0.2
        ]
        if not others:
            return False
        if candidate.evidence < min(SURE + _BEAT, max(other.evidence for other in others) + _BEAT):
            return True
        pictures = np.array([other.picture for other in others])
        return compare(pictures, candidate.picture).markings > candidate.likeness.markings + 0.05

    def glide(self, frame: Frame, expected: Pose, interval: float) -> Pose | None:
        """Between its lessons, the anchor alone follows a target that is just as it was first seen."""
        match, lesson_is_due = self._match, (self._sights + 1) % (_RIGID_STRIDE * _pace(interval)) == 0
        if lesson_is_due or match < _UNMISTAKABLE or not self._sure or expected.share_in(frame.image) < 0.99:
            return None
        pose = self._hold(frame.image, expected, learning=False)
        if self._match < _UNMISTAKABLE:
            self._match = match
            return None
        self._sights += 1
        return self._move(frame, pose, interval)[0]

    def settle(self, frame: Frame, candidate: Candidate, interval: float, trusted: bool) -> Pose:
        """Takes a candidate for the target, refines its pose, and learns from it if that is safe."""
        image, pose = frame.image, candidate.peak.pose
        self._sights += 1
        learning = trusted and candidate.evidence > _LEARN
        # While the anchor fits, it measures the size, and there is little to learn.
        self._sure = trusted and candidate.evidence > SURE
        stride = _pace(interval) * (_RIGID_STRIDE if self._match > _RIGID and self._sure else 1)
        sample = None
        if learning and self._sights % (stride * _SIZE_EVERY) == 0:
            pose, sample = self.appearance.resize(image, candidate.peak)
        # An anchor that has stopped fitting is tried only now and then.
        if self._match > _NEARLY or self.proven_rigid or self._sights % 6 == 1:
            pose = self._hold(image, pose, learning)
        pose, step = self._move(frame, pose, interval)
        # A target that only stands there teaches nothing, and would seem more constant than it is.
        moved = step > 0.005 or self._match < 0.99 or candidate.peak.pattern < 0.5
        if learning and moved and self._sights % stride == 0:
            self.appearance.learn(candidate.peak, pose, stride * interval)
            if sample is not None:
                self.appearance.learn_size(sample, pose)
            if self._sights // stride % 2 and not self.altered:
                self._gallery.add(frame.stamp, candidate.picture, keep=candidate.evidence > _REMEMBER)
        due = abs(frame.stamp - self._snapshots[-1][0].stamp) > _SNAPSHOT_EVERY
        if due and candidate.evidence > SURE and not self.altered:
            if not self._scenery_is_known:
                self._snapshots.clear()
            self._scenery_is_known = True
            self._snapshots.append((frame._replace(image=image.copy()), pose))
        return pose

    def _move(self, frame: Frame, pose: Pose, interval: float) -> tuple[Pose, float]:
        """The pose at a sensible size, and the step to it [target sizes]."""
        sides, largest = pose.sides, 2 * max(frame.image.shape)
        if not SMALLEST <= min(sides) <= max(sides) <= largest:
            pose = pose.stretched(np.clip(sides, SMALLEST, largest) / sides)
        bearing = frame.view.bearing(pose.centre)
        step = min(0.3, math.dist(bearing.tolist(), self.bearing.tolist()) / self.size)
        self._note_rigidity(step, interval)
        self.bearing = bearing
        self.shape = self.shape * (
            pose.size / Pose(pose.centre, magnification(frame.view, bearing) @ self.shape).size
        )
        return pose, step

    def _hold(self, image: Image, pose: Pose, learning: bool) -> Pose:
        aligned, self._match = self._anchor.align(image, pose)
        if max(map(abs, pose.offset_of(aligned.centre).tolist())) > 0.15:
            self._match = 0.0
        if learning and self._match > 0.6:
            self._anchor.learn()
        if self._match < _ANCHORED:
            return pose
        held = Pose(aligned.centre, pose.axes * np.sqrt(aligned.size / pose.size))
        self._anchor.keep(held, aligned)
        return held

    def _note_rigidity(self, step: float, interval: float) -> None:
        """Anything is rigid while it stands still, so frames count by the `step` [target sizes] in them."""
        step = max(0.0, step - 0.01)  # less the jitter
        self._travel += step
        weight = step + 0.3 * min(interval, 0.1)
        share = max(weight / min(6.0, 0.5 + self._travel), 1 / self._sights**2)
        self._rigidity += min(1.0, share) * ((self._match > _RIGID) - self._rigidity)
        self._unmatched = 0.0 if self._match > _ANCHORED else self._unmatched + min(interval, 0.1)
        if self._unmatched > _CHANGED_FOR_GOOD:
            self._rigidity = 0.0
