"""Keeping the calibration right while the head works."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from cogbot.gaze.comparison import LEAST_MOTION, Comparison, best_change
from cogbot.gaze.head import Body, Head
from cogbot.gaze.scenery import Scenery, agreed_slide
from cogbot.gaze.servo_refinement import refine_servo
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.vision.frame import LEAST_INTERVAL

_WINDOW = 1.2  # [s] of frames in each check
_BRIEF_WINDOW, _BRIEF_PERIOD = 0.25, 0.08  # [s]
_CALM_INTERVAL = 0.058  # [s] between frames, while the last check agreed and encoders would show a stall
_HOPELESS, _REST = 7, 3.0  # checks in a row that explain nothing, as the background moves; [s] until the next
_FEWEST_SLIDES = 5
_AGREEMENT = 0.04  # a misfit that shows the background to be still
_TRUST = 3.0  # [s] of motion for which that is remembered
_SMALL_CHANGE = 0.012  # [s]; what was learned of the target's motion outlives this
_LARGE_CHANGE = 0.08  # [s]
_PERIOD = 0.25  # [s] between checks
_WORST_MISFIT = 0.12
_RINGING_MISFIT = 0.25
_SLOWEST = math.radians(45)  # [rad/s]; the wiggle has shown that the head can do this
_SLOWING_PERIOD = 0.7  # [s]
_RECOVERY = 1.1  # of the safe speed, for each second in which the head follows
_STALL_WINDOW = 0.4  # [s]
_SERVO_PERIOD = 1.0  # [s]


class Refiner:
    """Checks the delays against the background's motion, and the servos against their encoders."""

    def __init__(self, image_size: tuple[int, int], now: float) -> None:
        self._scenery = Scenery(image_size, width=160, columns=7)
        self._slides: deque[tuple[float, float, float, float]] = deque()  # from, to [s]; right, down [px]
        self._frame_time = self._calm_until = self._resting_until = -math.inf
        self._next_check = self._next_whole_check = self._trusted_until = self._slowed_at = now
        self._next_servo_check = now + _SERVO_PERIOD
        self._next_joint = self._fruitless_checks = 0
        self._runaway = self._agreed = False

    def refine(self, head: Head, time: float, image: Image, target: Box | None) -> Head:
        """Takes a frame. Returns `head`, corrected, or a new one if its mounting proves to be another."""
        calm = self._agreed and bool(head.calibration.encoders)
        if time > self._resting_until and time - self._frame_time > (
            _CALM_INTERVAL if calm else LEAST_INTERVAL
        ):
            self._calm_until = time if calm else self._calm_until
            self._watch(time, image, target)
        if time >= self._next_servo_check:
            self._next_servo_check = time + _SERVO_PERIOD / 2
            self._next_joint = 1 - self._next_joint  # one at a time keeps each pause short
            refine_servo(head, self._next_joint, time)
        elif time >= self._next_check and len(self._slides) >= _FEWEST_SLIDES:
            return self._refine_delays(head, time)
        return head

    def stalled_pose(self, head: Head, target: Box) -> Floats | None:
        """The joints' angles, if the head has stayed there while its goals ran off after `target`.

        With no encoders to show this, the goal would wind up to a limit, and the head leap there later.
        A head that rings on even at the slowest goals is stopped where it is, too.
        """
        if self._runaway:
            return np.array([joint.goal for joint in head.body.joints])
        if head.calibration.encoders:
            return None
        recent = np.array([slide for slide in self._slides if slide[1] > self._frame_time - _STALL_WINDOW])
        if len(recent) < 3 or np.linalg.norm(head.lens.points(target.centre)) < LEAST_MOTION:
            return None
        exposures = np.array([recent[0, 0], recent[-1, 1]]) - head.exposure_lead
        angles = np.array([joint.angles(exposures) for joint in head.body.joints]).T
        expected = np.linalg.norm(angles[1] - angles[0])
        seen = np.abs(recent[:, 2:]).sum() / head.lens.focal_length
        stalled = expected > 2 * LEAST_MOTION and seen < 0.03 * expected
        return angles[0] if stalled and np.ptp(head.body.yaw(exposures)) < 0.1 * expected else None

    def _watch(self, time: float, image: Image, target: Box | None) -> None:
        flow = self._scenery.flow(image)
        if target is not None:
            reach = np.array(target[2:]) / 2 + 8 * self._scenery.scale
            flow[(np.abs(self._scenery.pixels - target.centre) < reach).all(axis=1)] = np.nan
        slide = agreed_slide(flow, self._scenery.scale)
        self._agreed &= slide is not None
        if slide is not None and time - self._frame_time < 0.35:
            self._slides.append((self._frame_time, time, slide[0], slide[1]))
        self._frame_time = time
        while self._slides and self._slides[0][0] < time - _WINDOW:
            self._slides.popleft()

    def _refine_delays(self, head: Head, now: float) -> Head:
        """A wrong delay soon makes the loop ring, so a background that has proved still is believed quickly.

        Between the checks of a whole window, it then gets brief ones of the last few frames.
        """
        trusted = now < self._trusted_until
        period = _BRIEF_PERIOD if trusted else _PERIOD
        self._next_check, slides = now + period, np.array(self._slides)
        brief = trusted and now < self._next_whole_check
        if brief:
            slides = slides[-max(_FEWEST_SLIDES, int(np.sum(slides[:, 1] > now - _BRIEF_WINDOW))) :]
        else:
            self._next_whole_check = now + _WINDOW / 2
        if np.abs(slides[:, 2:]).sum() < LEAST_MOTION * head.lens.focal_length:
            self._trusted_until += period if trusted else 0.0
            return head

        comparison = Comparison(head, slides)
        before = comparison.misfit()
        if comparison.base_turned and head.calibration.pan_sign is None:
            flipped, sign = comparison.misfit(yaw_sign=-1.0), float(head.mounting.signs[0])
            if max(flipped, before) > 4 * min(flipped, before):
                head.calibration = replace(head.calibration, pan_sign=sign if before < flipped else -sign)
                if flipped < before:
                    return Head(head.body, head.calibration, head.exposure_lead, head.lens)
        self._agreed = before < _AGREEMENT
        if self._agreed:
            self._trusted_until, self._fruitless_checks = now + _TRUST, 0
            head.body.safe_speed *= _RECOVERY**period
        elif (
            slides[0, 1] <= self._calm_until
        ):  # flow errs over such long slides, so they only raise the alarm
            self._slides = deque(slide for slide in self._slides if slide[1] > self._calm_until)
            return head
        if before < (_RINGING_MISFIT if brief else _AGREEMENT / 4):
            return head

        change, after = best_change(lambda changes: comparison.misfits(changes, changes))
        yaw_change, yaw_after = 0.0, math.inf
        if comparison.base_turned:
            yaw_change, yaw_after = best_change(lambda changes: comparison.misfits(np.zeros(1), changes))
        if not _convincing(before, min(after, yaw_after), change, brief):
            if not head.calibration.encoders and min(after, yaw_after) > _RINGING_MISFIT:
                self._slow_down(head.body, comparison, now)
            self._fruitless_checks += not trusted
            if (
                self._fruitless_checks >= _HOPELESS
                and head.calibration.encoders
                and not comparison.base_turned
            ):
                self._fruitless_checks, self._resting_until = 0, now + _REST
                self._slides.clear()
        elif yaw_after < after:
            head.body.yaw_lag = float(np.clip(head.body.yaw_lag - yaw_change, -0.5, 0.5))
        elif abs(change) > _SMALL_CHANGE:
            self._slides.clear()
            return Head(head.body, head.calibration, head.exposure_lead + change, head.lens)
        else:
            head.exposure_lead += change
        return head

    def _slow_down(self, body: Body, comparison: Comparison, now: float) -> None:
        """A servo that is driven past its strength falls behind its model, and only encoders would show it.

        The lag then reads as the target running ahead, and the loop rings. Slower goals end that.
        """
        expected, seen = comparison.speeds()
        # A picture that hardly slides is filled by the target itself, which says nothing of the head.
        if expected > _SLOWEST and seen > 0.3 * expected and now > self._slowed_at + _SLOWING_PERIOD:
            self._runaway = body.safe_speed <= _SLOWEST and seen > expected
            body.safe_speed, self._slowed_at = max(_SLOWEST, 0.7 * min(body.safe_speed, 2 * seen)), now


def _convincing(before: float, after: float, change: float, few_frames: bool) -> bool:
    """The background may be moving too, so a change must explain nearly all, and far more than before."""
    if after < before / 4:  # a ringing head blurs its frames, so more may be left; but no delay leaps far
        return after < (_RINGING_MISFIT if abs(change) < _LARGE_CHANGE else _AGREEMENT)
    return not few_frames and after < min(_WORST_MISFIT, before / 2) and abs(change) < _LARGE_CHANGE
