import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import String

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.nodes.middleware import may_use_deep_socket
from cogbot.settings import topics


@pytest.mark.skipif(not may_use_deep_socket(), reason="net.core.rmem_max is under 4 MB")
def test_large_best_effort_frames_come_from_a_camera_with_default_settings():
    with rig(camera_has_profile=False, image_width=1280) as robot:
        robot.destroy_publisher(robot._images)
        robot._images = robot.create_publisher(Image, topics.IMAGE, qos_profile_sensor_data)
        heard = robot.watch(String, topics.GLANCE)
        with Command("run", "pursuit", "robot:=external", "target:=none"):
            assert robot.until(lambda: len(heard) > 60, 120)


@pytest.mark.parametrize("variable", ["ROS_LOCALHOST_ONLY=1", "FASTDDS_BUILTIN_TRANSPORTS=LARGE_DATA"])
def test_no_transport_is_added_to_those_that_the_user_has_chosen(monkeypatch, variable):
    monkeypatch.setenv(*variable.split("="))

    assert not may_use_deep_socket()
