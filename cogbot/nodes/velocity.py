"""`cmd_vel`, in whichever type the base takes."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from cogbot.nodes.node import CogbotNode
from cogbot.settings import topics
from cogbot.settings.nodes import BaseSettings

TICK = 0.05  # [s] between checks for silence, and between the messages of a stop
_STOP_MESSAGES = 3  # a link may lose one
_KINDS = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}


def to_twist(speed: float, turn_rate: float) -> Twist:
    twist = Twist()
    twist.linear.x, twist.angular.z = float(speed), float(turn_rate)
    return twist


class Wheels:
    """Sends velocities, and goes silent after a stop so that teleoperation or Nav2 can have the base."""

    def __init__(self, node: CogbotNode[Any], settings: BaseSettings) -> None:
        self._node, self._settings = node, settings
        self._publisher: Any = None
        self._stops_owed = 0
        self.match_base()

    @property
    def moving(self) -> bool:
        """Until the whole of a stop has been sent."""
        return self._stops_owed > 0

    @property
    def connected(self) -> bool:
        return self._publisher is not None and self._publisher.get_subscription_count() > 0

    def match_base(self) -> None:
        """Call this now and then. Nothing is advertised until the type is known."""
        if self._settings.enable_stamped_cmd_vel == "auto":
            subscribers = self._node.get_subscriptions_info_by_topic(topics.CMD_VEL)
            kinds = [_KINDS[one.topic_type] for one in subscribers if one.topic_type in _KINDS]
        else:
            kinds = [TwistStamped if self._settings.enable_stamped_cmd_vel == "true" else Twist]
        if not kinds or (self._publisher is not None and self._publisher.msg_type in kinds):
            return
        if self._publisher is not None:
            self._node.destroy_publisher(self._publisher)
        self._publisher = self._node.create_publisher(kinds[0], topics.CMD_VEL, 1)

    def roll(self, speed: float, turn_rate: float) -> None:
        self._stops_owed = _STOP_MESSAGES
        self._send(speed, turn_rate)

    def take_over(self) -> None:
        """Someone else has set the base in motion, and this node now owes the stop."""
        self._stops_owed = _STOP_MESSAGES

    def stop(self) -> None:
        """Call this each tick for as long as the base should stand."""
        if self._stops_owed:
            self._stops_owed -= 1
            self._send(0.0, 0.0)

    def stop_for_good(self) -> None:
        """Before the process exits."""
        while self.moving:
            self.stop()
            if self._publisher is not None:
                self._publisher.wait_for_all_acked(Duration(nanoseconds=150_000_000))

    def _send(self, speed: float, turn_rate: float) -> None:
        if self._publisher is None:
            return
        message = to_twist(speed, turn_rate)
        if self._publisher.msg_type is TwistStamped:
            message = TwistStamped(twist=message)
            # Controllers ignore an old stamp, so it is the time of sending and never a frame's.
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._settings.base_frame
        self._publisher.publish(message)
