"""Drives the base up to a good thing, or away from a threat."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from cogbot.behaviour.find_flee.attention import SWEEP
from cogbot.behaviour.steering import STOP, BaseLimits, Drive, Steering
from cogbot.geometry.box import Box
from cogbot.geometry.poses import Pose
from cogbot.geometry.ranging import Rangefinder
from cogbot.geometry.view import FixedView, HeadView, angle_between
from cogbot.neurons.carl import Action

_TURN_GAIN = 2.5  # [1/s]; gentle, as a bearing is a camera's delay old
_LAG = 0.4  # [s] from an exposure to the wheels' answer, at most
_FRESH = 0.35  # [s] for which a sighting may drive the base forward
# [rad]: a thing that looks this large counts as at the stand-off, with no other range and with one.
_NEAR_SIZE, _NEAREST_SIZE = 0.4, 0.7
_AWAY = 2.1  # [rad] between the heading and the threat, to which the base turns
_ESCAPE, _ESCAPE_TIME = 1.0, 8.0  # [m] and [s], at most, after the threat has left the view
_CRUMB = 0.03  # [m] between the points of the trail
_CRUMBS, _CRUMB_LIFE = 60, 15.0  # how many are kept, and for how long [s]
_LOOK_BACK = 0.25  # [m] along the trail, to the point that is steered for


class _Attended(NamedTuple):
    """The attended thing, as it was last seen."""

    time: float  # [s]
    action: Action
    pose: Pose  # of the base, then
    bearing: float  # [rad], in the odometry frame
    distance: float  # [m] along the floor


class Trail:
    """The ground that the base has just crossed, which is all that it knows to be clear behind it."""

    def __init__(self) -> None:
        self._points: deque[tuple[float, float, float]] = deque(maxlen=_CRUMBS)  # time, x and y

    def note(self, now: float, pose: Pose) -> None:
        points = self._points
        while points and not 0 <= now - points[0][0] < _CRUMB_LIFE:
            points.popleft()
        if points and math.dist(points[-1][1:], pose[:2]) > 0.3:  # the odometry has jumped
            points.clear()
        while len(points) > 1 and math.dist(points[-2][1:], pose[:2]) < math.dist(points[-1][1:], pose[:2]):
            points.pop()
        if not points or (math.dist(points[-1][1:], pose[:2]) > _CRUMB and _ahead(pose, points[-1][1:]) < 0):
            points.append((now, pose.x, pose.y))

    def way_back(self, pose: Pose) -> tuple[float, float]:
        """How far [m] the trail runs back, if it lies straight behind, and its angle [rad] off the tail."""
        length, angle = 0.0, 0.0
        for _, x, y in reversed(self._points):
            distance = math.dist((x, y), pose[:2])
            off_tail = math.remainder(math.atan2(pose.y - y, pose.x - x) - pose.yaw, math.tau)
            leeway = 2 * _CRUMB + 0.2 * max(0, distance - _LOOK_BACK)  # [m] to either side
            if distance > 2 * _CRUMB and distance * abs(off_tail) > leeway:
                break
            length, angle = distance, off_tail if 2 * _CRUMB < distance <= _LOOK_BACK else angle
        return length, angle


def _ahead(pose: Pose, point: tuple[float, ...]) -> float:
    return (point[0] - pose.x) * math.cos(pose.yaw) + (point[1] - pose.y) * math.sin(pose.yaw)


class Base:
    """Tell it of each decision with `see`, and ask for a `drive` ten times a second or more."""

    def __init__(self, limits: BaseLimits, rangefinder: Rangefinder, stand_off: float) -> None:
        self._steering, self._rangefinder, self._stand_off = Steering(limits), rangefinder, stand_off
        self._trail = Trail()
        self._attended: _Attended | None = None
        self._turning_from: float | None = None  # [rad], the yaw at which it began to turn away
        self._acted = math.inf  # [s], when it last found or fled
        self.escaping = False  # from a threat that its own turn has taken out of view

    def see(
        self, now: float, action: Action, box: Box, size: tuple[int, int], view: HeadView | None, pose: Pose
    ) -> None:
        """`box` is in an image of `size`. With no view, the camera is taken to face straight ahead."""
        if self.escaping and action != "flee":
            return
        x, y = box.centre
        edges = [(x, y), (box.x, y), (box.x + box.w, y), (x, box.y), (x, box.y + box.h)]
        bearings = (view or FixedView(size)).bearing(edges)
        apparent = math.sqrt(np.prod(angle_between(bearings[1::2], bearings[2::2]))) + 1e-9
        place = self._rangefinder.locate(box, view, pose) if view else None
        distance = self._stand_off * (_NEAR_SIZE if place is None else _NEAREST_SIZE) / apparent
        if place is not None:
            distance = min(distance, math.dist(place[:2], pose[:2]))
        self._attended = _Attended(now, action, pose, bearings[0, 0] + (0 if view else pose.yaw), distance)

    def drive(self, now: float, pose: Pose) -> Drive:
        self._trail.note(now, pose)
        seen = self._attended = self._attended or _Attended(now, "explore", pose, 0.0, 0.0)
        age, moved = abs(now - seen.time), math.dist(pose[:2], seen.pose[:2])
        if seen.action != "explore" or self._acted == math.inf:
            self._acted = seen.time
        off_heading = math.remainder(seen.bearing - pose.yaw, math.tau)
        turned = self._turning_from is not None and abs(pose.yaw - self._turning_from) > 0.3
        self.escaping = seen.action == "flee" and turned and abs(off_heading) > 0.35
        self.escaping &= age < _ESCAPE_TIME and moved < _ESCAPE
        if seen.action == "flee" and (age < _FRESH or self.escaping):
            return self._retreat(pose, off_heading)
        self._turning_from = None
        if seen.action == "find" and age < _FRESH:
            room = seen.distance - moved - self._stand_off
            speed = min(self._steering.towards(off_heading).speed, self._steering.stoppable_speed(room, _LAG))
            speed *= max(0.0, math.cos(off_heading)) ** 4 * (room > 0.03)
            return Drive(speed, self._turn(off_heading) if speed or abs(off_heading) > 0.1 else 0.0)
        # The head has long found nothing to act on, so the base turns it elsewhere while nothing is attended.
        idle = age > 1.5 and abs(now - self._acted) > 3 * SWEEP
        return Drive(0.0, self._turn(0.2)) if idle else STOP

    def _retreat(self, pose: Pose, off_heading: float) -> Drive:
        length, off_tail = self._trail.way_back(pose)
        if self._turning_from is None and length > 0.15 and abs(off_heading) < 1.0:
            speed = min(0.7 * self._steering.limits.speed, self._steering.stoppable_speed(length - 0.1, _LAG))
            return Drive(-speed, self._turn(2 * speed * math.sin(off_tail) / _LOOK_BACK / _TURN_GAIN))
        if self._turning_from is None:
            self._turning_from = pose.yaw
        # A threat dead ahead would flip the side with every frame, so a turn goes on the way it began.
        begun = pose.yaw - self._turning_from
        side = math.copysign(1, begun if abs(off_heading) < 0.3 and begun else -off_heading + 0.1)
        turn_rate = side * self._turn(max(0.0, _AWAY - abs(off_heading)))
        return Drive(self._steering.limits.speed * (abs(off_heading) > 0.85 * _AWAY), turn_rate)

    def _turn(self, angle: float) -> float:
        limit = self._steering.limits.turn_rate
        return min(max(_TURN_GAIN * angle, -limit), limit)
