"""Follows one target through frames, in world bearings."""

import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import View
from cogbot.vision.frame import Frame, magnification
from cogbot.vision.particles import Particles
from cogbot.vision.patch import Pose, inverse, size_of
from cogbot.vision.rivals import Rivals
from cogbot.vision.search import Search
from cogbot.vision.segment import box_at
from cogbot.vision.sighting import SEEN, Sighting
from cogbot.vision.target import SMALLEST, SURE, USUAL_INTERVAL, Candidate, Target

# Evidence is the log odds of being the target, going by looks alone.
_KEEP = -1.5  # is enough where the target is expected
_REGAIN = 1.0  # is enough anywhere
_TRACE = -3.0  # steers the belief, but is not a sight
_DOUBT = 1.5  # under this, look elsewhere too

_UNSEEN = 0.45  # the most confidence in a prediction
_FORGET = 0.5  # [s] of absence, after which the prediction counts for little
_PROBATION = 1.0  # [s] after a weak recovery, in which the search goes on and nothing is learned
_URGENT = 3.5  # [s] in which every frame searches; later, or for a mere doubt, only some do
_HISTORY = 600  # frames that a late detection can be compared with
_AGREEMENT = 0.4  # overlap of a detection with the track
_DETECTION_GAIN = 0.3


class _Past(NamedTuple):
    stamp: float
    bearing: Floats
    shape: Floats
    seen: bool


def _is_blank(image: Image, target: Pose) -> bool:
    """As when the lens is covered."""
    stride = 1 + int(target.size.min() / 4)
    return bool(np.ptp(image[::stride, ::stride]) < 16)


class Tracker:
    """A particle filter over the target's bearing, whose likelihood is the target's learned appearance.

    Images are BGR or grey. `view` says where the camera pointed; without one it is taken to stand still.
    A box of zero size means the thing at that point.
    """

    def __init__(
        self, image: Image, box: Iterable[float], stamp: float = 0.0, view: View | None = None
    ) -> None:
        frame = Frame.checked(stamp, image, view)
        self._frame = frame  # the newest
        self._frames = 0
        self._past: deque[_Past] = deque(maxlen=_HISTORY)
        self._detected: tuple[float, Floats] | None = None  # the last detection's stamp and bearing
        self._adopt(frame, Box.checked(box, size_of(frame.image)))
        self._particles = Particles(self._target.bearing)
        self.sighting: Sighting = self._conclude(1.0)

    def _adopt(self, frame: Frame, box: Box) -> None:
        if box.w == box.h == 0:
            box = box_at(frame.image, box.centre)
        if max(box.w, box.h) > 4 * max(frame.image.shape):
            raise InputError(f"box {box} is many times larger than the image")
        self._target = Target(frame, Pose.of(Box.around(box.centre, np.maximum(box[2:], SMALLEST))))
        self._search, self._rivals = Search(self._target, frame.stamp), Rivals()
        self._trim: Floats | None = None  # the offset and the stretch from the tracked box to the detector's
        self._absence = self._probation = 0.0  # [s]

    def update(self, stamp: float, image: Image, view: View | None = None) -> Sighting:
        frame = Frame.checked(stamp, image, view)
        interval = frame.stamp - self._frame.stamp
        interval = interval if interval > 1e-4 else USUAL_INTERVAL  # where the stamps do not rise
        self._frame = frame
        self._probation -= interval
        target, particles = self._target, self._particles
        particles.predict(interval, target.size)
        expected = target.pose_at(frame, frame.view.pixel(particles.bearing))
        clear = self.sighting.seen and self._probation <= 0 and not self._rivals
        if clear and (pose := target.glide(frame, expected, interval)):
            particles.move_to(target.bearing, target.size)
            self.sighting = self._conclude(self.sighting.confidence, pose)
        else:
            self._look(frame, expected, interval)
        return self.sighting

    def _look(self, frame: Frame, expected: Pose, interval: float) -> None:
        """Judges what is round the `expected` pose and, in doubt, what is elsewhere."""
        target, particles = self._target, self._particles
        within = Pose(np.minimum(np.maximum(expected.centre, 0), size_of(frame.image)), expected.axes)
        near = [target.judge(frame.image, peak) for peak in target.peaks(frame.image, within)]
        near = [self._rivals.discount(frame, each, expected.centre) for each in near]
        admitted = [each for each in near if self._admits(frame, each)]
        best = max((each.evidence for each in admitted), default=-math.inf)
        self._frames += 1
        settled = best >= _DOUBT and self._probation <= 0 and not target.altered
        if settled or (not admitted and _is_blank(frame.image, expected)):
            self._search = Search(target, frame.stamp)
        elif self._frames % (3 if admitted else 2) == 1 or (
            not admitted and frame.stamp < self._search.start + _URGENT
        ):
            found = self._search.step(frame, expected, self._absence, near, admitted)
            if found and self._admits(frame, found := self._rivals.discount(frame, found, expected.centre)):
                admitted.append(found)

        if admitted:
            self.sighting = self._measure(frame, admitted, interval)
            if self._probation <= 0 and best > 0:
                self._rivals.note(frame, near, self.sighting.box)
        else:
            self._absence += interval
            if self._shadow(frame, near):
                expected = target.pose_at(frame, frame.view.pixel(particles.bearing))
            nearest = max((each.evidence for each in near), default=-math.inf)
            self.sighting = self._conclude(_UNSEEN * math.exp(min(0.0, nearest - _REGAIN) / 2), expected)

    def hint(self, bearing: ArrayLike) -> None:
        """Says that something moves there. While the target is lost, the next frames look there too."""
        self._search.hint(self._frame.stamp, np.array(bearing, float))

    def rebase(self, old_view: View, new_view: View) -> None:
        """Re-expresses the belief in other bearings, given two views of the newest frame."""

        def convert(bearings: Floats) -> Floats:
            return new_view.bearing(old_view.pixel(bearings))

        # The views need agree only within the image.
        old = old_view.bearing(np.clip(self.sighting.box.centre, 0, size_of(self._frame.image)))
        slope = inverse(new_view.pixels_per_radian(convert(old))) @ old_view.pixels_per_radian(old)
        reshape = inverse(magnification(new_view, convert(old))) @ magnification(old_view, old)
        self._particles.remap(convert, slope)
        self._target.remap(convert, reshape)
        self._frame = self._frame._replace(view=new_view)
        self._search, self._rivals, self._detected = Search(self._target, self._frame.stamp), Rivals(), None
        self._past.clear()
        self.sighting = self._conclude(self.sighting.confidence)

    def correct(
        self, stamp: float, box: Iterable[float], view: View | None = None, image: Image | None = None
    ) -> None:
        """Takes a detection in the frame with that stamp, however late, with that frame's view and image.

        One that agrees with the track trims the box. Any other moves the belief, and with an image it also
        becomes the target's new appearance.
        """
        frame = Frame.checked(stamp, self._frame.image if image is None else image, view)
        box = Box.checked(box, size_of(frame.image))
        if self._detected is not None and stamp < self._detected[0]:
            return  # a newer one has been heard
        bearing, before = frame.view.bearing(box.centre), self._detected
        self._detected = stamp, bearing
        if stamp < self._past[0].stamp and self.sighting.seen:
            return  # from before a track that is going well
        past = min(self._past, key=lambda each: abs(each.stamp - stamp))
        tracked = Pose(frame.view.pixel(past.bearing), magnification(frame.view, past.bearing) @ past.shape)
        if past.seen and tracked.box.overlap(box) > _AGREEMENT:
            trim = np.array([(0.0, 0.0), (1.0, 1.0)]) if self._trim is None else self._trim
            measured = np.array([tracked.offset_of(np.array(box.centre)), box[2:] / tracked.size])
            self._trim = trim + _DETECTION_GAIN * (measured - trim)
            self.sighting = self._sighting(self.sighting.confidence)
            return
        if not past.seen and self.sighting.seen:
            return  # found again since

        velocity = np.zeros(2)
        if before is not None and 0 < stamp - before[0] < 1:
            velocity = (bearing - before[1]) / (stamp - before[0])
        if image is not None:
            self._adopt(frame, box)
        self._particles.restart(bearing, velocity)
        self._particles.predict(max(0.0, self._frame.stamp - stamp), self._target.size)
        self._absence = 0.0
        self._past.clear()
        self.sighting = self._conclude(1.0 if stamp >= self._frame.stamp else _UNSEEN)

    def _continuity(self, bearing: Floats) -> float:
        """1 for just where the target was expected a frame after it was seen, falling to 0."""
        distance = math.dist(bearing, self._particles.bearing) / self._particles.leeway(self._target.size)
        return max(0.3, math.exp(-self._absence / _FORGET)) / (1 + (distance / 2.5) ** 4)

    def _admits(self, frame: Frame, candidate: Candidate) -> bool:
        if candidate.evidence < _KEEP:
            return False
        continuity = self._continuity(frame.view.bearing(candidate.peak.pose.centre))
        if candidate.evidence < _REGAIN + continuity * (_KEEP - _REGAIN):
            return False
        if continuity > 0.6:
            return not self._target.is_replaced(frame.image, candidate)
        return not self._target.is_impostor(frame, candidate, self._absence)

    def _measure(self, frame: Frame, candidates: list[Candidate], interval: float) -> Sighting:
        bearings = frame.view.bearing([each.peak.pose.centre for each in candidates])
        likelihoods = np.array([each.likelihood for each in candidates])
        weights = self._particles.weigh(bearings, likelihoods, self._target.size, self._probation <= 0)
        winner = weights.sum(axis=1).argmax()
        candidate, size = candidates[winner], self._target.size
        leapt = self._continuity(bearings[winner]) < 0.1
        if candidate.evidence > SURE:
            self._probation = 0.0
        elif leapt and self._probation <= 0:
            self._probation = _PROBATION
        pose = self._target.settle(frame, candidate, interval, trusted=self._probation <= 0)
        bearings[winner] = self._target.bearing
        if candidate.evidence > _DOUBT:  # then the other peaks are other things
            bearings, weights = bearings[winner, None], weights[winner, None]
        self._particles.resample(bearings, weights, size)
        if leapt:  # its way there says nothing of its velocity
            self._particles.restart(self._target.bearing, np.zeros(2))
        self._absence = 0.0
        return self._conclude(0.5 + 0.5 * math.tanh((candidate.evidence - _KEEP) / 4), pose)

    def _shadow(self, frame: Frame, near: list[Candidate]) -> bool:
        """Lets a trace of the target on its path, as when it is half hidden, steer the belief."""
        traces = [each.peak.pose.centre for each in near if each.evidence > _TRACE]
        if not traces or self._absence > 2 * _FORGET or self._target.proven_rigid:
            return False
        particles, size = self._particles, self._target.size
        bearing = min(frame.view.bearing(traces), key=lambda each: math.dist(each, particles.bearing))
        if math.dist(bearing, particles.bearing) > particles.leeway(size):
            return False
        particles.move_to(bearing, size)
        return True

    def _conclude(self, confidence: float, pose: Pose | None = None) -> Sighting:
        self._past.append(
            _Past(self._frame.stamp, self._particles.bearing, self._target.shape, confidence >= SEEN)
        )
        return self._sighting(confidence, pose)

    def _sighting(self, confidence: float, pose: Pose | None = None) -> Sighting:
        particles, view = self._particles, self._frame.view
        pose = pose or self._target.pose_at(self._frame, view.pixel(particles.bearing))
        bearing, cloud = particles.bearing.copy(), particles.bearings.copy()
        if self._trim is not None:
            trimmed = pose.moved(self._trim[0]).stretched(self._trim[1])
            shift = view.bearing(trimmed.centre) - view.bearing(pose.centre)
            pose, bearing, cloud = trimmed, bearing + shift, cloud + shift
        right, down = (view.pixels_per_radian(particles.bearing) @ particles.velocity).tolist()
        return Sighting(pose.box, (right, down), confidence, bearing, particles.spread, cloud)
