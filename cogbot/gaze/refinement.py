"""Keeping the calibration right while the head works."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cogbot.gaze.fitting import RESPONSE, encoder_misses, fit_servos
from cogbot.gaze.head import Head
from cogbot.gaze.joint import SPEED, Servo
from cogbot.gaze.mounting import SLIDE
from cogbot.gaze.scenery import Scenery, is_textured
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box

_WINDOW = 1.2  # [s] of frames in each check
_PERIOD = 0.25  # [s] between checks
_CHANGES = np.linspace(-0.2, 0.2, 41)  # [s], the changes of delay that a check tries
_LEAST_MOTION = math.radians(3)  # in a window
# The background may be moving too, so a change needs to explain nearly all, and far more than before.
_WORST_MISFIT = 0.12
_LEAST_GAIN = 2.0
_STALL_WINDOW = 0.4  # [s]
_SERVO_WINDOW = 3.0  # [s]
_SERVO_PERIOD = 1.0  # [s]
_SERVO_MISS = math.radians(0.06)  # RMS; an encoder's steps stay under it


class Refiner:
    """Checks the delays against the background's motion, and the servos against their encoders."""

    def __init__(self, image_size: tuple[int, int], now: float) -> None:
        self._scenery = Scenery(image_size, width=160, columns=7)
        self._slides: deque[tuple[float, float, float, float]] = deque()  # from, to [s]; right, down [px]
        self._frame_time = -math.inf
        self._next_check = now
        self._next_servo_check = now + _SERVO_WINDOW
        self._next_joint = 0

    def refine(self, head: Head, time: float, image: Image, target: Box | None) -> Head:
        """Takes a frame. Returns `head`, corrected, or a new one if its mounting proves to be another."""
        if time - self._frame_time > 0.025:  # a fast camera adds only cost
            self._watch(time, image, target)
        if time >= self._next_servo_check:
            self._next_servo_check = time + _SERVO_PERIOD / 2
            self._next_joint = 1 - self._next_joint  # one at a time keeps each pause short
            _refine_servo(head, self._next_joint, time)
        elif time >= self._next_check and len(self._slides) >= 6:
            self._next_check = time + _PERIOD
            return self._refine_delays(head)
        return head

    def stalled_pose(self, head: Head, target: Box) -> Floats | None:
        """The joints' angles, if the head has stayed there while its goals ran off after `target`.

        With no encoders to show this, the goal would wind up to a limit, and the head leap there later.
        """
        recent = np.array([slide for slide in self._slides if slide[1] > self._frame_time - _STALL_WINDOW])
        off_axis = np.linalg.norm(head.lens.points(target.centre))
        if head.calibration.encoders or len(recent) < 3 or off_axis < _LEAST_MOTION:
            return None
        exposures = np.array([recent[0, 0], recent[-1, 1]]) - head.exposure_lead
        angles = np.array([joint.angles(exposures) for joint in head.body.joints]).T
        expected = np.linalg.norm(angles[1] - angles[0])
        seen = np.abs(recent[:, 2:]).sum() / head.lens.focal_length
        stalled = expected > 2 * _LEAST_MOTION and seen < 0.03 * expected
        return angles[0] if stalled and np.ptp(head.body.yaw(exposures)) < 0.1 * expected else None

    def _watch(self, time: float, image: Image, target: Box | None) -> None:
        flow = self._scenery.flow(image)
        if target is not None:
            reach = np.array(target[2:]) / 2 + 8 * self._scenery.scale
            flow[(np.abs(self._scenery.pixels - target.centre) < reach).all(axis=1)] = np.nan
        if is_textured(flow) and time - self._frame_time < 0.35:
            right, down = np.median(flow[np.isfinite(flow[:, 0])], axis=0)
            self._slides.append((self._frame_time, time, right, down))
        self._frame_time = time
        while self._slides and self._slides[0][0] < time - _WINDOW:
            self._slides.popleft()

    def _refine_delays(self, head: Head) -> Head:
        record = np.array(self._slides)
        exposures = record[:, :2] - head.exposure_lead
        seen = record[:, 2:] @ head.mounting.image_to_upright.T @ SLIDE / head.lens.focal_length
        if np.abs(seen).sum() < _LEAST_MOTION:
            return head
        times = np.arange(exposures.min() + _CHANGES[0], exposures.max() + _CHANGES[-1], 0.004)
        pans, tilts = head.headings_on_base(times).T
        yaws = head.body.yaw(times)
        level = np.cos(np.interp(exposures[:, 1], times, tilts))

        def turns(angles: Floats, changes: Floats) -> Floats:
            return np.diff(np.interp(exposures - changes[:, None, None], times, angles))[..., 0]

        def misfits(head_changes: Floats, yaw_changes: Floats, yaw_sign: float = 1.0) -> Floats:
            pan = level * (turns(pans, head_changes) + yaw_sign * turns(yaws, yaw_changes))
            expected = np.stack(np.broadcast_arrays(pan, turns(tilts, head_changes)), axis=-1)
            # A median over a wide lens overstates the slide, so the scale is left free, within reason.
            scale = (expected * seen).sum(axis=(1, 2)) / ((expected**2).sum(axis=(1, 2)) + 1e-12)
            misses = seen - np.clip(scale, 0.85, 1.4)[:, None, None] * expected
            return np.linalg.norm(misses, axis=-1).sum(axis=1) / np.linalg.norm(seen, axis=-1).sum()

        unchanged = np.zeros(1)
        before = misfits(unchanged, unchanged)[0]
        base_turned = np.ptp(yaws) > _LEAST_MOTION
        if base_turned and head.calibration.pan_sign is None:
            flipped, sign = misfits(unchanged, unchanged, -1.0)[0], float(head.mounting.signs[0])
            if max(flipped, before) > 2 * _LEAST_GAIN * min(flipped, before):
                head.calibration = replace(head.calibration, pan_sign=sign if before < flipped else -sign)
                if flipped < before:
                    return Head(head.body, head.calibration, head.exposure_lead, head.lens)

        change, after = _least(lambda changes: misfits(changes, changes))
        yaw_change, yaw_after = 0.0, math.inf
        if base_turned:
            yaw_change, yaw_after = _least(lambda changes: misfits(unchanged, changes))
        if min(after, yaw_after) < min(_WORST_MISFIT, before / _LEAST_GAIN):
            if yaw_after < after:
                head.body.yaw_lag = float(np.clip(head.body.yaw_lag - yaw_change, -0.5, 0.5))
            else:
                head.exposure_lead += change
        return head


def _least(misfits: Callable[[Floats], Floats]) -> tuple[float, float]:
    """The change of delay with the least misfit, to a millisecond, and that misfit."""
    changes = _CHANGES[misfits(_CHANGES).argmin()] + np.linspace(-0.006, 0.006, 13)
    values = misfits(changes)
    return float(changes[values.argmin()]), float(values.min())


def _refine_servo(head: Head, index: int, now: float) -> None:
    """Large moves show what a wiggle cannot, such as the servo's top speed."""
    joint, start = head.body.joints[index], now - _SERVO_WINDOW
    since = start - 0.5
    if not head.calibration.encoders or joint.sent.times[0] > since or joint.sent.times[-1] < start:
        return

    def misses(servos: tuple[Servo, ...], _: object = None) -> Floats:
        return encoder_misses(joint, servos[0], start, now, since)

    before = misses((joint.servo,)).std()
    recent = joint.sent.columns[:, joint.sent.around(start, now)]
    if before < _SERVO_MISS or np.ptp(recent[0]) < _LEAST_MOTION:
        return
    # A top speed that the model never reaches has no slope to follow.
    fastest = float(np.abs(recent[1 + SPEED]).max())
    guesses = [replace(joint.servo, top_speed=max(0.2, share * fastest)) for share in (0.5, 0.8, 1.2)]
    guess = min([joint.servo, *guesses], key=lambda servo: misses((servo,)).std())
    fit = fit_servos(misses, [guess], (*RESPONSE, "top_speed"), _SERVO_MISS, pull=2.0, steps=4)
    # A head that is held or pushed fits no servo, and must not be learned as one.
    if misses(fit.servos).std() < min(0.7 * before, 0.1 * recent[0].std()):
        joint.adopt(fit.servos[0], since)
        head.calibration = head.calibration.with_servo(index, fit.servos[0])
