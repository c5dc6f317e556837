"""Choosing where the head should point, and sending it there."""

import math
from collections.abc import Iterable

import numpy as np

from cogbot.gaze.belief import Belief
from cogbot.gaze.head import Body, Head
from cogbot.gaze.limits import Limits
from cogbot.gaze.reflex import PREVIEW, Reflex
from cogbot.gaze.search import COASTING, SEARCHING, sweep
from cogbot.geometry.arrays import Floats

_PAUSE = 0.3  # [s] without a goal, after which something else may have moved the head
_GLANCE_SPEED = 1.5  # [rad/s], when there is no target to hurry for
_SETTLING = 1.0  # [s] for which goals go on after a glance has arrived


class Steering:
    def __init__(self, body: Body, limits: Limits, delay_compensation: bool) -> None:
        self.rest: Floats | None = None  # the joints' angles to return to after a search
        self.prediction: Floats | None = None
        self._body, self._delay_compensation = body, delay_compensation
        self._speed_limit = limits.speed
        self._range = np.array([limits.pan, limits.tilt])
        self._reflexes = [
            Reflex(joint, bounds, limits.speed)
            for joint, bounds in zip(body.joints, (limits.pan, limits.tilt), strict=True)
        ]
        self._hold = 0.01  # [s], the usual time between goals
        self._look: Floats | None = None
        self._glance: Floats | None = None  # the joints' angles that an unhurried move has reached
        self._arrived: float | None = None
        self._search_centre: Floats | None = None
        self._halting = False

    def look(self, bearing: Floats | None) -> None:
        self._look, self._arrived, self._halting = bearing, None, False

    def halt(self) -> None:
        self.look(None)
        self._halting = True

    def feel(self, now: float, interval: float) -> None:
        """Once a frame."""
        for reflex in self._reflexes:
            reflex.speed_limit = min(self._speed_limit, self._body.safe_speed)
        if now - self._body.joints[0].sent.end < _PAUSE:
            for reflex in self._reflexes:
                reflex.feel(now, interval)

    def command(self, now: float, head: Head, belief: Belief | None) -> tuple[float, float] | None:
        interval = now - self._body.joints[0].sent.end
        if interval > _PAUSE:
            self._resume(now, head)
        elif interval > 0:
            # Weighted by time, so that an extra call after each frame does not shorten it.
            self._hold += min(1.0, interval / 0.2) * (interval - self._hold)
        paths = self._paths(now, head, belief, min(interval, 0.1))
        if paths is None:
            return None
        goals = [
            reflex.goal(now, path, self._hold)
            for reflex, path in zip(self._reflexes, paths.tolist(), strict=True)
        ]
        return self.send(now, goals)

    def send(self, now: float, wanted: Iterable[float]) -> tuple[float, float]:
        """Every goal leaves through here, so every goal is within the limits and on record."""
        pan, tilt = (reflex.limited(goal, now) for reflex, goal in zip(self._reflexes, wanted, strict=True))
        tilt = tilt if self._body.has_tilt else 0.0
        for joint, goal in zip(self._body.joints, (pan, tilt), strict=True):
            joint.send(now, goal)
        return pan, tilt

    def _paths(self, now: float, head: Head, belief: Belief | None, interval: float) -> Floats | None:
        """(2, preview): each joint's wanted angles about the time when its goal acts; None to hold."""
        if belief is None or belief.unseen > SEARCHING:
            self._search_centre = None
            if self._look is not None:
                return self._glance_at(now, head.joint_angles_on_base(self._look), interval)
            if belief is not None and self.rest is not None:
                return self._glance_at(now, self.rest, interval)
            return self._glance_at(now, None, interval) if self._halting else None

        self._glance = self._arrived = self._look = None
        self._halting = False
        if belief.unseen > COASTING:
            if self._search_centre is None:
                self._search_centre = self._predicted_angles(now)
            view_angles = 2 * np.arctan(np.array(head.lens.size) / 2 / head.lens.focal_length)
            order = slice(None, None, -1 if head.mounting.swapped else 1)
            unseen = now - head.calibration.camera_delay - belief.seen_at + PREVIEW
            angles = sweep(unseen, view_angles[order], self._range[order], self._search_centre[order])
            return angles.T[order]

        self._search_centre = None
        times = np.concatenate([now + joint.servo.dead_time + PREVIEW for joint in self._body.joints])
        bearings = belief.path(times if self._delay_compensation else np.full_like(times, belief.seen_at))
        self.prediction = bearings[len(PREVIEW) // 2]
        angles = head.joint_angles(bearings, times)
        return np.array([angles[: len(PREVIEW), 0], angles[len(PREVIEW) :, 1]])

    def _glance_at(self, now: float, angles: Floats | None, interval: float) -> Floats | None:
        """Moves at an easy speed, and falls silent on arrival. No `angles` means to stop."""
        if self._glance is None:
            self._glance = self._predicted_angles(now)
        way = np.zeros(2) if angles is None else np.clip(angles, *self._range.T) - self._glance
        distance = math.hypot(*way)
        if distance > 1e-9:
            self._glance = self._glance + way * min(1.0, _GLANCE_SPEED * interval / distance)
            self._arrived = None
        elif self._arrived is None:
            self._arrived = now
        elif now - self._arrived > _SETTLING:
            return None
        return np.repeat(self._glance[:, None], len(PREVIEW), axis=1)

    def _predicted_angles(self, now: float) -> Floats:
        return np.array(
            [joint.angles(np.array([now + joint.servo.dead_time]))[0] for joint in self._body.joints]
        )

    def _resume(self, now: float, head: Head) -> None:
        """Starts again from the measured pose if the head has been moved, so that it never jumps."""
        pose = head.measured_pose(now - _PAUSE)
        for joint, angle in zip(self._body.joints, pose, strict=True) if pose is not None else ():
            if abs(angle - joint.goal) > joint.servo.slack + math.radians(3):
                joint.rest_at(now, angle)
                self._glance = None
