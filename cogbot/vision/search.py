"""Looks for the target beyond the window round its prediction."""

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.vision.appearance import Peak
from cogbot.vision.frame import Frame
from cogbot.vision.patch import Pose
from cogbot.vision.sweep import Sweep
from cogbot.vision.target import Candidate, Target

_PROMISING = -3.0  # evidence that is worth a closer look
_SHORTLIST = 3  # peaks
_SAME = 0.3  # overlap
_HINT_LASTS = 0.5  # [s]
_FIRST_SWEEP = 4  # frames
_ZOOMS = (1.0, 0.8, 1.0, 1.25, 1.0, 0.64, 1.0, 1.56)  # tried in turn


class Search:
    """One spell of looking. Each frame it sweeps a part of the image, and studies the best thing found."""

    def __init__(self, target: Target, start: float) -> None:
        self.start = start  # [s]
        self._target = target
        self._sweep = Sweep()
        self._frames = 0
        self._lead: tuple[Floats, Floats] | None = None  # the bearing and zoom of the last thing studied
        self._hint: tuple[float, Floats] | None = None

    def hint(self, stamp: float, bearing: Floats) -> None:
        self._hint = stamp, bearing

    def step(
        self, frame: Frame, expected: Pose, absence: float, near: list[Candidate], taken: list[Candidate]
    ) -> Candidate | None:
        """The best of the candidates `near` and of those found now, other than the ones already `taken`."""

        def is_new(peak: Peak) -> bool:
            return all(peak.pose.box.overlap(each.peak.pose.box) < _SAME for each in taken)

        target = self._target
        peaks = [
            peak
            for pixel, zoom in self._places(frame, expected, absence)
            for peak in target.peaks(frame.image, target.pose_at(frame, pixel).stretched(zoom))[:2]
        ]
        shortlist = sorted(filter(is_new, peaks), key=lambda peak: -peak.score)[:_SHORTLIST]
        options = [target.judge(frame.image, peak) for peak in shortlist]
        options += [each for each in near if is_new(each.peak)]
        if self._lead is not None and self._frames % 2:  # or one near miss would get all the attention
            studied = frame.view.pixel(self._lead[0])
            others = [each for each in options if np.abs(each.peak.pose.offset_of(studied)).max() > 0.5]
            options = [each for each in others if each.evidence > _PROMISING] or options
        best = max(options, key=lambda each: each.evidence, default=None)
        self._lead = None
        if best is None or best.evidence < _PROMISING:
            return None

        pose = target.appearance.resize(frame.image, best.peak)[0]
        for peak in target.peaks(frame.image, pose):
            if peak.pose.box.overlap(pose.box) > _SAME and is_new(peak):
                zoom = pose.size / target.pose_at(frame, pose.centre).size
                self._lead = frame.view.bearing(peak.pose.centre), np.clip(zoom, 0.5, 2)
                return target.judge(frame.image, peak)
        return None

    def _places(self, frame: Frame, expected: Pose, absence: float) -> list[tuple[Floats, Floats]]:
        """The pixel and zoom of each window."""
        self._frames += 1
        # The first sweep is at the old size. The longer the absence, the more the distance may have changed.
        doubt = min(1.0, max(0.0, absence - 0.3)) if self._frames > _FIRST_SWEEP else 0.0
        zoom = np.full(2, _ZOOMS[self._frames % len(_ZOOMS)] ** doubt)
        tiles = self._sweep.next(frame, expected, self._target.appearance.reach, self._target.earlier_sight)
        places = [(pixel, zoom) for pixel in tiles]
        if self._lead is not None:
            places.append((frame.view.pixel(self._lead[0]), self._lead[1]))
        if self._hint is not None and frame.stamp < self._hint[0] + _HINT_LASTS:
            places.append((frame.view.pixel(self._hint[1]), zoom))
        return places
