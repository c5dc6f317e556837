"""What every node shares."""

from rclpy.publisher import Publisher
from ros_helpers import diagnosed, publisher
from std_msgs.msg import String

from cogbot.bench.live.rig import rig
from cogbot.nodes.inputs import listen


def test_a_message_that_the_middleware_refuses_is_reported_and_the_node_lives_on(monkeypatch):
    def time_out(*_):
        raise RuntimeError("Failed to publish: cannot publish data")

    with rig() as robot:
        with monkeypatch.context() as starved:
            starved.setattr(Publisher, "publish", time_out)
            words = robot.create_publisher(String, "words", 1)
        robot.every(0.5, lambda: words.publish(String()))

        diagnosed(robot, "a message on /words was dropped")


def test_a_callback_may_close_a_subscription_whose_message_is_waiting():
    with rig() as robot:
        heard, subscriptions = [], []

        def take_one(message):
            heard.append(message.data)
            while subscriptions:
                robot.destroy_subscription(subscriptions.pop())

        subscriptions += [listen(robot, String, "words", take_one) for _ in range(2)]
        publisher(robot, String, "words").publish(String(data="once"))
        assert robot.until(lambda: heard)
        robot.run_for(0.2)

    assert heard == ["once"]
