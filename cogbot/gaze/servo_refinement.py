"""Keeping each servo's model true to its encoder while the head works."""

import math
from dataclasses import replace

import numpy as np

from cogbot.gaze.fitting import RESPONSE, encoder_misses, fit_servos
from cogbot.gaze.head import Head
from cogbot.gaze.joint import SPEED, Servo
from cogbot.geometry.arrays import Floats

_WINDOW = 3.0  # [s]
_LEAST_MOTION = math.radians(3)  # in a window
_MISS = math.radians(0.06)  # RMS; an encoder's steps stay under it


def refine_servo(head: Head, index: int, now: float) -> None:
    """Large moves show what a wiggle cannot, such as the servo's top speed."""
    joint, start = head.body.joints[index], now - _WINDOW
    since = start - 0.5
    if not head.calibration.encoders or joint.sent.times[0] > since or joint.sent.times[-1] < start:
        return

    def misses(servos: tuple[Servo, ...], _: object = None) -> Floats:
        return encoder_misses(joint, servos[0], start, now, since)

    before = misses((joint.servo,)).std()
    recent = joint.sent.columns[:, joint.sent.around(start, now)]
    if before < _MISS or np.ptp(recent[0]) < _LEAST_MOTION:
        return
    # A top speed that the model never reaches has no slope to follow.
    fastest = float(np.abs(recent[1 + SPEED]).max())
    guesses = [replace(joint.servo, top_speed=max(0.2, share * fastest)) for share in (0.5, 0.8, 1.2)]
    guess = min([joint.servo, *guesses], key=lambda servo: misses((servo,)).std())
    fit = fit_servos(misses, [guess], (*RESPONSE, "top_speed"), _MISS, pull=2.0, steps=4)
    # A head that is held or pushed fits no servo, and must not be learned as one.
    if misses(fit.servos).std() < min(0.7 * before, 0.1 * recent[0].std()):
        joint.adopt(fit.servos[0], since)
        head.calibration = head.calibration.with_servo(index, fit.servos[0])
