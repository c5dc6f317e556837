"""The simulated base's place in TF, for RViz."""

from typing import Any

from geometry_msgs.msg import TransformStamped, Vector3
from nav_msgs.msg import Odometry

from cogbot.nodes.node import CogbotNode

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # the rclpy wheels have neither this nor RViz
    TFMessage = None


class BaseTransform:
    """On `tf` within the namespace, since `/tf` may hold a real robot's frames of the same names."""

    def __init__(self, node: CogbotNode[Any]) -> None:
        self._publisher = TFMessage and node.create_publisher(TFMessage, "tf", 100)

    def publish(self, odometry: Odometry) -> None:
        if self._publisher and self._publisher.get_subscription_count():
            pose = odometry.pose.pose
            placed = TransformStamped(header=odometry.header, child_frame_id=odometry.child_frame_id)
            placed.transform.translation = Vector3(x=pose.position.x, y=pose.position.y)
            placed.transform.rotation = pose.orientation
            self._publisher.publish(TFMessage(transforms=[placed]))
