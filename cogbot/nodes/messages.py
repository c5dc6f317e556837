"""Between plain values and ROS messages. rclpy sends an int or a float32 in a float field as garbage."""

import math
from collections.abc import Iterable

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Point32, PointStamped, PolygonStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Header

from cogbot.errors import InputError
from cogbot.geometry.box import Box
from cogbot.geometry.poses import Pose


def to_seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def to_header(seconds: float, frame: str) -> Header:
    whole, fraction = divmod(max(0.0, float(seconds)), 1)
    return Header(stamp=Time(sec=int(whole), nanosec=min(round(fraction * 1e9), 999_999_999)), frame_id=frame)


def to_point(position: Iterable[float]) -> Point:
    x, y, z = map(float, position)
    return Point(x=x, y=y, z=z)


def to_stamped_point(seconds: float, frame: str, position: Iterable[float]) -> PointStamped:
    return PointStamped(header=to_header(seconds, frame), point=to_point(position))


def to_region(box: Box, image_size: tuple[int, int]) -> RegionOfInterest:
    """The part of `box` that lies in the image, as the message's fields are unsigned."""
    left, right = (min(max(round(x), 0), image_size[0]) for x in (box.x, box.x + box.w))
    top, bottom = (min(max(round(y), 0), image_size[1]) for y in (box.y, box.y + box.h))
    return RegionOfInterest(x_offset=left, y_offset=top, width=right - left, height=bottom - top)


def to_corners(seconds: float, *boxes: Box) -> PolygonStamped:
    message = PolygonStamped(header=to_header(seconds, ""))
    message.polygon.points = [Point32(x=x + far * w, y=y + far * h) for x, y, w, h in boxes for far in (0, 1)]
    return message


def boxes_from_corners(message: PolygonStamped) -> list[Box]:
    points = list(message.polygon.points)
    if not points or len(points) % 2:
        raise InputError("give a box as two corners")
    pairs = zip(points[::2], points[1::2], strict=True)
    return [Box(min(a.x, b.x), min(a.y, b.y), abs(b.x - a.x), abs(b.y - a.y)) for a, b in pairs]


def from_corners(message: PolygonStamped) -> Box:
    box, *others = boxes_from_corners(message)
    if others:
        raise InputError("give one box, as two corners")
    return box


def to_pose(odometry: Odometry) -> Pose | None:
    """None unless it is finite."""
    position, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)
    pose = Pose(position.x, position.y, yaw)
    return pose if all(map(math.isfinite, pose)) else None
