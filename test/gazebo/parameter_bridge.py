"""Stands in for ros_gz_bridge's program, which needs a ROS 2 built from source. It takes the same words."""

import os
import re
import sys

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64

from cogbot.nodes.messages import to_header, to_point
from cogbot.sim.gazebo.server import Relay, Server, find_gz

PAIRS = {
    "sensor_msgs/msg/Image[gz.msgs.Image": ("image", Image),
    "sensor_msgs/msg/JointState[gz.msgs.Model": ("joints", JointState),
    "nav_msgs/msg/Odometry[gz.msgs.Odometry": ("odometry", Odometry),
    "std_msgs/msg/Float64]gz.msgs.Double": ("angle", Float64),
    "geometry_msgs/msg/Twist]gz.msgs.Twist": ("velocity", Twist),
}


def to_ros(kind, stamp, values):
    header = to_header(stamp, "")
    if kind == "image":
        message = Image(header=header, width=values[0], height=values[1], step=3 * values[0], encoding="rgb8")
        message.data.frombytes(values[2])
    elif kind == "joints":
        message = JointState(header=header, name=list(values), position=list(values.values()))
    else:
        message = Odometry(header=header)
        pose, twist, turn = message.pose.pose, message.twist.twist, message.pose.pose.orientation
        pose.position = to_point(values[:3])
        turn.x, turn.y, turn.z, turn.w, twist.linear.x, twist.angular.z = values[3:]
    return message


def from_ros(message):
    if isinstance(message, Float64):
        return [message.data]
    return [message.linear.x, message.linear.y, message.linear.z, message.angular.z]


def main():
    rclpy.init()
    node = rclpy.create_node("ros_gz_bridge")
    words = [re.fullmatch("(.+)@(.+)", word).groups() for word in sys.argv[1 : sys.argv.index("--ros-args")]]
    kinds = {topic: PAIRS[pair][0] for topic, pair in words}
    server = Server(find_gz())
    server.address["GZ_PARTITION"] = os.environ["GZ_PARTITION"]
    nothing = server.folder / "nothing.sdf"  # it is never stepped, so the relay only carries topics
    nothing.write_text('<sdf version="1.9"><world name="nothing"/></sdf>')
    relay, publishers = Relay(server, nothing, kinds), {}
    for topic, pair in words:
        if "[" in pair:
            publishers[topic] = node.create_publisher(PAIRS[pair][1], topic, 10)
        else:
            node.create_subscription(
                PAIRS[pair][1], topic, lambda sent, to=topic: relay.send(to, from_ros(sent)), 10
            )
    while True:
        for topic, stamp, values in relay.receive(0.002):
            publishers[topic].publish(to_ros(kinds[topic], stamp, values))
        for _ in range(4):
            rclpy.spin_once(node, timeout_sec=0)


if __name__ == "__main__":
    main()
