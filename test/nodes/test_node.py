"""What every node shares."""

from rclpy.publisher import Publisher
from ros_helpers import diagnosed
from std_msgs.msg import String

from cogbot.bench.live.rig import rig


def test_a_message_that_the_middleware_refuses_is_reported_and_the_node_lives_on(monkeypatch):
    def time_out(*_):
        raise RuntimeError("Failed to publish: cannot publish data")

    with rig() as robot:
        with monkeypatch.context() as starved:
            starved.setattr(Publisher, "publish", time_out)
            publisher = robot.create_publisher(String, "words", 1)
        robot.every(0.5, lambda: publisher.publish(String()))

        diagnosed(robot, "a message on /words was dropped")
