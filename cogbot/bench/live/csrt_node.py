"""The peer as a process: a plain rclpy node that runs CSRT + PID. Its arguments are JSON.

It is as lean as such a node can be: one thread, no encoders, no timer, and one goal for each frame.
"""

import contextlib
import json
import sys

import cv2
import numpy as np
import rclpy
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray

from cogbot.bench.csrt_follower import CsrtFollower
from cogbot.files.encodings import Decoder
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.nodes.messages import to_seconds
from cogbot.nodes.middleware import start_ros
from cogbot.settings import topics
from cogbot.sim.baselines import PID

# Gentle, as CSRT gets cheap once it has lost its target. Gains that are tuned for error risk that.
_GAINS = np.array([0.0, 6.0, 0.3, 0.0])


def main(focal_length: float, size: tuple[int, int], box: list[float]) -> None:
    cv2.setNumThreads(1)
    follower, decoder = CsrtFollower(PID, _GAINS, Lens.pinhole(focal_length, size)), Decoder()
    follower.joints(0.0, (0.0, 0.0))  # so that its bearings are errors in the image
    start_ros()
    node = rclpy.create_node("csrt_pid")
    goals = node.create_publisher(Float64MultiArray, topics.HEAD_COMMANDS, 1)

    def on_frame(message: Image) -> None:
        stamp = to_seconds(message.header.stamp)
        follower.frame(stamp, decoder.decode(message), stamp)
        if follower.mode == "idle":
            follower.select(Box(*box))
        goals.publish(Float64MultiArray(data=follower.command(stamp)))

    node.create_subscription(Image, topics.IMAGE, on_frame, 1)
    with contextlib.suppress(KeyboardInterrupt):
        rclpy.spin(node)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
