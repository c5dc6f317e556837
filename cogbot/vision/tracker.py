"""Follows one target through frames, in world bearings."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import FixedView, View
from cogbot.vision.anchor import Anchor
from cogbot.vision.appearance import Appearance, Peak
from cogbot.vision.gallery import Gallery, portrait
from cogbot.vision.particles import Particles
from cogbot.vision.patch import Pose, checked_image, inverse, size_of
from cogbot.vision.search import Sweep
from cogbot.vision.segment import box_at
from cogbot.vision.sighting import Sighting

_SMALLEST = 4.0  # [px]
_KEEP = 0.35
_LEARN = 0.45
_REGAIN = 0.5
_SHARP = 4.0
_ANCHORED = 0.9
_TILES = 4
_LIKE = (0.12, 1.0)
_DOUBT = 0.55


def _slope(view: View, bearing: Floats) -> Floats:
    return view.pixels_per_radian(bearing)


class Tracker:
    def __init__(
        self, image: Image, box: Iterable[float], stamp: float = 0.0, view: View | None = None
    ) -> None:
        image = checked_image(image)
        self._stamp, self._image = stamp, image
        self._view = view or FixedView(size_of(image))
        box = Box.checked(box, size_of(image))
        if box.w == box.h == 0:
            box = box_at(image, box.centre)
        self._history: deque = deque(maxlen=600)
        self._adopt(stamp, image, box, self._view)
        self._report(1.0)

    def _adopt(self, stamp: float, image: Image, box: Box, view: View) -> None:
        pose = Pose.of(Box.around(box.centre, np.maximum(box[2:], _SMALLEST)))
        self._appearance = Appearance(image, pose)
        self._anchor = Anchor(image, pose)
        self._warp = np.eye(2)
        self._gallery = Gallery(stamp, portrait(image, pose))
        self._particles = Particles(view.bearing(pose.centre))
        self._shape = inverse(_slope(view, self._particles.bearing)) @ pose.axes
        self._usual = max([0.05] + [0.8 * peak.score for peak in self._appearance.peaks(image, pose)])
        self._sweep = Sweep()
        self._missed = 0
        self._count = 0

    def _pose_at(self, view: View, bearing: Floats, image: Image) -> Pose:
        size = np.array(size_of(image))
        pixel = view.pixel(bearing)
        inside = np.clip(pixel, 0, size)
        if (inside != pixel).any():
            bearing = view.bearing(inside)
        return Pose(pixel, _slope(view, bearing) @ self._shape)

    def update(self, stamp: float, image: Image, view: View | None = None) -> Sighting:
        image = checked_image(image)
        if not math.isfinite(stamp):
            raise InputError(f"a frame's stamp must be finite; got {stamp}")
        view = view or FixedView(size_of(image))
        interval = stamp - self._stamp if stamp > self._stamp else 1 / 30
        self._stamp, self._image, self._view = stamp, image, view
        particles = self._particles
        size = math.sqrt(abs(np.linalg.det(self._shape)))
        particles.predict(interval, size, self._missed > 0)
        expected = self._pose_at(view, particles.bearing, image)
        near = Pose(np.clip(expected.centre, 0, size_of(image)), expected.axes)
        peaks = [p for p in self._appearance.peaks(image, near) if p.pose.share_in(image) > 0.3]
        best = peaks[0].score / self._usual if peaks else 0.0
        self.debug = [best, 0, self._gallery.usual, 0, self._usual, 0, 0]
        far: list[Peak] = []
        if self._missed or best < _DOUBT:
            reach = np.abs(near.axes) @ self._appearance.reach
            for centre in self._sweep.next(view, size_of(image), expected.centre, reach, _TILES):
                tile = self._pose_at(view, view.bearing(centre), image)
                far += self._appearance.peaks(image, tile)[:1]
            far = sorted(far, key=lambda peak: -peak.score)[:1]
            again = [
                self._appearance.peaks(image, self._appearance.resize(image, p.pose)[0])[:1]
                for p in far
                if p.score > 0.8 * _REGAIN * self._usual
            ]
            far = [p[0] for p in again if p and p[0].pose.share_in(image) > 0.3]
        kept, odds = [], []
        for peak in peaks + far:
            strength = peak.score / self._usual
            distance = np.linalg.norm(expected.offset_of(peak.pose.centre) * expected.size) / math.sqrt(
                expected.size.prod()
            )
            continuous = self._missed < 3 and distance < 1.0
            if strength < (_KEEP if continuous else _REGAIN):
                continue
            if not continuous:
                likeness = self._gallery.likeness(portrait(image, peak.pose))
                if likeness < self._gallery.usual - _LIKE[0] - _LIKE[1] * (1 - self._gallery.usual):
                    continue
            kept.append(peak)
            odds.append(1e4 * (strength / _KEEP) ** _SHARP)
        winner = None
        if kept:
            winner = particles.weigh(view.bearing([peak.pose.centre for peak in kept]), np.array(odds), size)
        if winner is None:
            self._missed += 1
            return self._report(min(0.45, 0.5 * max(best, 0)))
        peak = kept[winner]
        if self._missed or any(peak is p for p in far):
            self._sweep = Sweep()
            if self._missed > 2 or any(peak is p for p in far):
                particles.restart(particles.bearing, np.zeros(2))
        self._missed = 0
        return self._report(self._settle(peak, image, view, interval))

    def _settle(self, peak: Peak, image: Image, view: View, interval: float) -> float:
        strength = peak.score / self._usual
        pose, sample = self._appearance.resize(image, peak.pose)
        if strength < _LEARN:
            pose = peak.pose
        aligned, match = self._anchor.align(image, Pose(pose.centre, pose.axes @ self._warp))
        if match > _ANCHORED and np.abs(pose.offset_of(aligned.centre)).max() < 0.15:
            pose = Pose(aligned.centre, pose.axes * (aligned.size / pose.size) ** 0.5)
            self._warp = inverse(pose.axes) @ aligned.axes
        else:
            self._warp = (self._warp + np.eye(2)) / 2
        pose = pose.stretched(np.clip(pose.size, _SMALLEST, 2 * max(image.shape)) / pose.size)
        self._particles.bearing = view.bearing(pose.centre)
        self._shape = inverse(_slope(view, self._particles.bearing)) @ pose.axes
        picture = portrait(image, pose)
        self.debug = [
            strength,
            self._gallery.likeness(picture),
            self._gallery.usual,
            match,
            self._usual,
            peak.pattern,
            peak.colour,
        ]
        self._count += 1
        self._usual += max(0.03, 0.5 / self._count) * (peak.score - self._usual)
        if strength > _LEARN:
            if match > 0.6:
                self._anchor.learn()
            self._appearance.learn(peak.window, sample, peak.pose, pose, min(3.0, 30 * interval))
            self._gallery.add(self._stamp, picture)
        return min(1.0, 0.5 + 0.5 * (strength - _KEEP) / (1 - _KEEP))

    def _report(self, confidence: float) -> Sighting:
        particles = self._particles
        pose = self._pose_at(self._view, particles.bearing, self._image)
        right, down = pose.axes @ inverse(self._shape) @ particles.velocity
        self.sighting = Sighting(
            pose.box,
            (float(right), float(down)),
            float(confidence),
            particles.bearing.copy(),
            particles.spread,
            particles.bearings.copy(),
        )
        return self.sighting

    def rebase(self, old_view: View, new_view: View) -> None:
        """Re-expresses the belief, given two views of the newest frame."""
        bearing = self._particles.bearing
        slope = inverse(_slope(new_view, new_view.bearing(old_view.pixel(bearing)))) @ _slope(
            old_view, bearing
        )
        self._particles.remap(lambda bearings: new_view.bearing(old_view.pixel(bearings)), slope)
        self._shape, self._view, self._sweep = slope @ self._shape, new_view, Sweep()
        self._report(self.sighting.confidence)

    def correct(
        self, stamp: float, box: Iterable[float], view: View | None = None, image: Image | None = None
    ) -> None:
        """Takes a detection in the frame with that stamp."""
        view = view or FixedView(size_of(self._image))
        box = Box.checked(box, size_of(self._image))
        if image is not None:
            self._adopt(stamp, checked_image(image), box, view)
        self._particles.restart(view.bearing(box.centre), np.zeros(2))
        self._report(1.0)
