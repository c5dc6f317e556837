from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_msgs.msg import Float64MultiArray

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.settings import topics
from cogbot.sim.spec import REFERENCE


def examined(robot, *words):
    with Command("doctor", *words) as doctor:
        assert robot.until(lambda: doctor.ended)
        assert doctor.stderr == ""
        return doctor.process.returncode, doctor.stdout


def test_a_sound_robot_passes_with_a_note_on_its_stamps_and_is_not_moved():
    with rig(REFERENCE.but(stamp_offset=-37.0, rate=10.0), scene="circling") as robot:
        goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        status, text = examined(robot)

    assert (status, goals) == (0, []), text
    for words in ("320x240", "stamps are -37.", "view of 50.0 degrees", "tilt_joint reads", "msg/Twist"):
        assert words in text


def test_wrong_joint_names_a_blank_view_and_dead_stamps_are_each_named():
    with rig(REFERENCE.but(stamps="zero", rate=10.0), scene="blank", pan_joint="head_1_joint") as robot:
        status, text = examined(robot)

    assert status == 1
    for words in ("no pan_joint, only head_1_joint, tilt_joint", "view is blank", "do not advance"):
        assert words in text


def test_a_robot_in_another_namespace_is_pointed_out():
    with rig(namespace="/left") as robot:
        status, text = examined(robot)

    assert status == 1
    assert "try camera/image_raw:=/left/camera/image_raw" in text


def test_a_best_effort_camera_whose_frames_never_come_gets_the_profile_as_its_cure():
    with rig() as robot:
        robot.create_publisher(Image, "large", qos_profile_sensor_data)
        status, text = examined(robot, "camera/image_raw:=large")

    assert status == 1
    assert "DEFAULT_PROFILES_FILE=" in text
