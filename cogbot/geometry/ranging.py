"""How far away a boxed target is, from one camera."""

import math
from dataclasses import dataclass

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box
from cogbot.geometry.poses import Pose
from cogbot.geometry.view import HeadView, rays

_SHALLOWEST = 0.02  # [rad] below the horizon; nearer to it, a pixel is worth metres


@dataclass(frozen=True)
class Rangefinder:
    """Takes the target for a ball, whose radius is `range * sin(half its apparent height)`.

    With `target_height` known, that gives the range. Otherwise the ball rests on the floor, with its centre
    one radius up: `range = camera height / (sin(dip) + sin(half its apparent height))`. For anything else
    that stands on the floor, this is the ray to its foot, to second order in the angles.
    """

    camera_position: tuple[float, float, float]  # [m]: forward and left in the base's frame, and up
    camera_pitch: float = 0.0  # [rad] down, when the tilt joint reads zero
    target_height: float = 0.0  # [m]; 0 if unknown
    assumed_range: float = 0.0  # [m], when neither way gives one; 0 for no guess

    def locate(self, box: Box, view: HeadView, base: Pose) -> Floats | None:
        """The target's centre in the odometry frame. The view's bearings include the base's yaw."""
        centre_x, centre_y = box.centre
        edges = [(centre_x, box.y), (centre_x, box.y + box.h), (box.x, centre_y), (box.x + box.w, centre_y)]
        bearings = view.bearing([box.centre, *edges])
        pan, dip = bearings[0] + (0.0, self.camera_pitch)
        half_height = math.sin(float(np.ptp(bearings[1:, 1])) / 2)  # whichever way up the camera is
        if self.target_height and half_height > 0:
            distance = self.target_height / 2 / half_height
        elif self.camera_position[2] > 0 and math.sin(dip) + half_height > _SHALLOWEST:
            distance = self.camera_position[2] / (math.sin(dip) + half_height)
        elif self.assumed_range:
            distance = self.assumed_range
        else:
            return None
        return base.to_odom(self.camera_position) + distance * rays((pan, dip))
