"""Which thing to follow: the user's choice, their detector's, or whatever moves."""

from collections.abc import Callable, Collection, Iterable

from cogbot.errors import InputError
from cogbot.gaze.belief import Belief
from cogbot.gaze.frames import Frame, RecentFrames
from cogbot.gaze.head import Head
from cogbot.gaze.search import COASTING, SEARCHING
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import HeadView
from cogbot.vision.motion import MotionFinder
from cogbot.vision.snap import snapped

Preference = Callable[[Image, Box], bool]


class Attention:
    def __init__(self, members: Collection[str], auto_target: bool, own_finder: bool) -> None:
        self.belief: Belief | None = None
        self.view: HeadView | None = None  # of the newest frame
        self.targets_chosen = 0
        self._members, self._auto_target, self._own_finder = members, auto_target, own_finder
        self._frames, self._size = RecentFrames(), (0, 0)
        self._head: Head | None = None
        self._finder: MotionFinder | None = None
        self._asked_for = False  # by the user, so that no newcomer replaces it however long it is gone

    def start_over(self, size: tuple[int, int]) -> None:
        self._frames, self._size = RecentFrames(), size
        self.belief = self.view = self._head = self._finder = None

    def use(self, head: Head | None) -> None:
        """Carries the target over to another calibration, or to none."""
        self._head, self._finder = head, None
        if self._frames.kept:
            newest = self._frames.kept[-1]
            self.view = None if head is None else head.view(newest.time)
            if self.belief is not None:
                self.belief.rebase(head, newest)

    def see(self, stamp: float, time: float, image: Image, prefer: Preference | None) -> Frame:
        frame = self._frames.add(stamp, time, image)
        self.view = None if self._head is None else self._head.view(time)
        if self.belief is not None:
            self.belief.see(frame, self.view)
        lost = self.belief is not None and self.belief.unseen > COASTING
        if not self._own_finder or self.view is None or not (lost or self._wants_a_target()):
            self._finder = None
            return frame
        self._finder = self._finder or MotionFinder()
        box = self._finder.update(time, frame.picture, self.view)
        if box is not None:
            self._consider(frame, [box, *(each for each in self._finder.candidates if each != box)], prefer)
        return frame

    def select(self, box: Iterable[float], stamp: float | None) -> None:
        if not self._frames.kept:
            raise InputError("there is no frame yet to select a target in")
        frame = self._frames.kept[-1] if stamp is None else self._frames.stamped(stamp)
        if frame is None or frame.image is None:
            span = self._frames.kept[-1].time - self._frames.kept[0].time
            raise InputError(f"no frame stamped {stamp} is kept; only the last {span:.1f} s are")
        self._follow(frame, Box.checked(box, self._size), asked_for=True)

    def detection(self, stamp: float, box: Iterable[float]) -> None:
        frame = self._frames.stamped(stamp)
        if frame is None:
            return
        checked = Box.checked(box, self._size)
        if self.belief is not None:
            self.belief.correct(frame, checked)
            self._asked_for = True
            return
        if frame.image is None:  # the oldest image is the best that is left
            oldest = self._frames.kept[0]
            if self._head is not None:
                bearing = self._head.view(frame.time).bearing(checked.centre)
                checked = Box.around(self._head.view(oldest.time).pixel(bearing), checked[2:])
            if checked.overlap(Box(0, 0, *self._size)) == 0:
                return
            frame = oldest
        self._follow(frame, checked, asked_for=True)

    def offer(self, stamp: float, boxes: Iterable[Iterable[float]], prefer: Preference | None) -> None:
        frame = self._frames.stamped(stamp)
        if frame is not None and frame.image is not None:
            self._consider(frame, [Box.checked(box, self._size) for box in boxes], prefer)

    def _consider(self, frame: Frame, moving: list[Box], prefer: Preference | None) -> None:
        if self._wants_a_target():
            liked = (box for box in moving if prefer and len(moving) > 1 and prefer(frame.picture, box))
            # Motion outlines a thing only roughly, and the head would keep that offset for good.
            self._follow(frame, snapped(frame.picture, next(liked, moving[0])), asked_for=False)
        elif self.belief is not None and self._head is not None:
            self.belief.hint(self._head.view(frame.time).bearing(moving[0].centre))

    def _wants_a_target(self) -> bool:
        given_up = self.belief is None or (self.belief.unseen > SEARCHING and not self._asked_for)
        return self._auto_target and given_up

    def _follow(self, frame: Frame, box: Box, asked_for: bool) -> None:
        since = [kept for kept in self._frames.kept if kept.time >= frame.time]
        self.belief = Belief(box, since, self._size, self._head, self._members)
        self._asked_for = asked_for
        self.targets_chosen += 1
