"""`cogbot run pursuit robot:=external`, over real rclpy, against a rig that keeps simulated time."""

import array
import itertools
import json
import math
import signal

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PointStamped, Vector3, Vector3Stamped
from rclpy.qos import qos_profile_sensor_data
from ros_helpers import diagnosed, publisher, switch
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState, RegionOfInterest
from std_msgs.msg import Empty, Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.geometry.view import angle_between, bearings_of
from cogbot.nodes.messages import to_header, to_seconds
from cogbot.nodes.node import LATCHED
from cogbot.settings import topics
from cogbot.sim import score
from cogbot.sim.camera import Frame
from cogbot.sim.record import Record
from cogbot.sim.robot import Joints, Robot
from cogbot.sim.spec import REFERENCE


def pursuit(*words):
    return Command("run", "pursuit", "robot:=external", "use_sim_time:=true", *words)


def degrees_off(robot, seconds):
    """RMS, over the next `seconds`."""
    began = robot.robot.scene_time
    robot.run_for(seconds)
    return math.degrees(score.error(robot.record, (began, math.inf)))


def test_a_selected_pendulum_is_followed_and_every_topic_tells_of_it(state_home):
    with rig(use_sim_time=True) as robot, pursuit("target:=none") as command:
        robot.selects = True
        goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        trajectories = robot.watch(JointTrajectory, topics.HEAD_TRAJECTORY)
        boxes, places = robot.watch(RegionOfInterest, topics.BOX), robot.watch(PointStamped, topics.SEEN)
        assert robot.until(lambda: robot.mode == "tracking")
        robot.run_for(5)

        assert robot.modes == ["calibrating", "idle", "tracking"]
        assert degrees_off(robot, 2) < 1.5  # a tuned PID has 3
        box, place = boxes[-1][1], places[-1][1]
        assert math.dist((box.x_offset + box.width / 2, box.y_offset + box.height / 2), (160, 120)) < 20
        truth = robot.record.target.at(to_seconds(place.header.stamp))
        assert angle_between(bearings_of((place.point.x, place.point.y, place.point.z)), truth) < 0.05
        assert place.header.frame_id == "base_link"
        trajectory = trajectories[-10][1]
        (point,) = trajectory.points
        assert trajectory.joint_names == ["pan_joint", "tilt_joint"]
        assert point.positions in [goal.data for _, goal in goals]
        assert (to_seconds(trajectory.header.stamp), len(point.velocities)) == (0, 0)
        assert 0 < to_seconds(point.time_from_start) < 0.1
        pictures = robot.watch(Image, topics.TARGET_IMAGE)
        assert robot.until(lambda: pictures)
        assert (np.reshape(pictures[0][1].data, (240, 320, 3)) == (80, 255, 80)).all(axis=2).sum() > 100
        status = diagnosed(robot, "ok")
        assert status.hardware_id

        assert switch(robot, topics.PURSUIT_ENABLE, False).success
        robot.run_for(0.2)
        goals.clear()
        robot.run_for(0.5)
        assert (robot.mode, goals) == ("halted", [])
        switch(robot, topics.PURSUIT_ENABLE, True)
        assert robot.until(lambda: robot.mode == "tracking")

        for kind, topic in ((Frame, "/camera/image_raw"), (Joints, "/joint_states")):
            robot.cut = {kind}
            assert diagnosed(robot, topic).level == b"\x02"
            assert robot.until(lambda: robot.mode == "halted")
            robot.cut = set()
            assert robot.until(lambda: robot.mode != "halted")

        robot.selections.publish(RegionOfInterest(x_offset=900, y_offset=0, width=5, height=5))
        diagnosed(robot, "outside the 320x240 image")
        publisher(robot, Empty, topics.RELEASE).publish(Empty())
        assert robot.until(lambda: robot.mode == "idle")
        leftwards = Vector3Stamped(vector=Vector3(x=1.0, y=1.0))
        publisher(robot, Vector3Stamped, topics.LOOK).publish(leftwards)
        assert robot.until(lambda: angle_between(robot.record.gaze.values[-1], (math.pi / 4, 0)) < 0.02)
        assert command.stderr == ""

    saved = json.loads((state_home / "cogbot/external/calibration.json").read_text())
    assert saved["camera_delay"] == pytest.approx(0.1, abs=0.06)


def test_an_awkward_robot_needs_only_its_names(state_home, tmp_path):
    """Best-effort JPEG frames stamped an hour early, joints one at a time among others, and an empty lens."""
    damaged = state_home / "cogbot/external/left/calibration.json"
    damaged.parent.mkdir(parents=True)
    damaged.write_text("{half")
    head = REFERENCE.but(stamp_offset=-3600.0, bad_stamps=0.02, roll=math.pi, signs=(-1, 1))
    words = "namespace:=left", "camera/image_raw:=/eye/image", "pan_joint:=head_1", "tilt_joint:=head_2"
    with rig(head, "/left", use_sim_time=True) as robot:
        jpegs = robot.create_publisher(CompressedImage, "/eye/image/compressed", qos_profile_sensor_data)
        infos = robot.create_publisher(CameraInfo, topics.CAMERA_INFO, qos_profile_sensor_data)
        joints = robot.create_publisher(JointState, topics.JOINT_STATES, qos_profile_sensor_data)

        def send_frame(frame):
            robot.frame, data = frame, array.array("B", cv2.imencode(".jpg", frame.image)[1].tobytes())
            jpegs.publish(CompressedImage(header=to_header(frame.stamp + 7200, ""), format="jpeg", data=data))
            infos.publish(CameraInfo(width=320, height=240))

        def send_joints(reading):
            header, (pan, tilt) = to_header(reading.stamp, ""), map(float, reading.position)
            joints.publish(JointState(header=header, name=["wheel", "head_2"], position=[9.0, tilt]))
            joints.publish(JointState(header=header, name=["head_1", "head_2"], position=[pan, math.nan]))
            joints.publish(JointState(header=header, name=["head_1"]))

        robot.send_frame, robot.send_joints, robot.selects = send_frame, send_joints, True
        with pursuit("target:=none", f"report:={tmp_path}", *words) as command:
            assert robot.until(lambda: robot.mode == "tracking")
            robot.run_for(5)

            assert degrees_off(robot, 2) < 2
            readings = {one.key: one.value for one in diagnosed(robot, "is damaged").values}
            assert float(readings["total delay [ms]"]) == pytest.approx(150, abs=30)
            command.signal_all(signal.SIGINT)
            assert command.process.wait(30) == 0

    figures = json.loads((tmp_path / "figures.json").read_text())
    assert figures["against"] != "truth"
    assert 0 < figures["followers"]["cogbot"]["error_deg"] < 10
    assert len(json.loads(damaged.read_text())["encoders"]) == 2
    assert damaged.with_name("calibration.json.aside-1").read_text() == "{half"


def test_a_head_is_sent_nothing_far_from_where_it_stands_or_past_its_limits():
    with rig(use_sim_time=True, scene="jump") as robot:
        robot.robot.point(robot.robot.now, (-0.2, 0.1))
        robot.selects = True
        goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        with pursuit("target:=none", "pan_limits:=-0.5,0.15", "head_speed:=1"):
            assert robot.until(lambda: robot.mode == "tracking")
            assert robot.until(lambda: goals[-1][1].data[0] > 0.14)
            robot.run_for(1)

    sent = np.array([goal.data for _, goal in goals])
    assert sent[0] == pytest.approx([-0.2, 0.1], abs=0.01)
    assert sent[:, 0].max() <= 0.15


def test_frames_are_heard_again_when_the_camera_changes_its_qos_and_a_wrong_encoding_is_named():
    with rig(use_sim_time=True) as robot, pursuit("camera/image_raw:=other"):
        for qos, encoding in zip((1, qos_profile_sensor_data, 1), itertools.count(1), strict=False):
            camera = robot.create_publisher(Image, "other", qos)
            frame = Image(encoding=f"32FC{encoding}")
            timer = robot.every(0.05, lambda camera=camera, frame=frame: camera.publish(frame))
            diagnosed(robot, f"encoded as '32FC{encoding}'")

            def wanted(qos=qos):
                (listener,) = robot.get_subscriptions_info_by_topic("other") or [None]
                return listener and (listener.qos_profile.reliability.name == "RELIABLE") == (qos == 1)

            assert robot.until(wanted)
            robot.destroy_timer(timer)
            robot.destroy_publisher(camera)


def test_pursuit_waits_for_the_clock_and_goes_on_after_a_rewind_without_measuring_again():
    with rig(use_sim_time=True) as robot, pursuit("target:=none", "camera/camera_info:=once"):
        goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        wrong_size = CameraInfo(
            width=640, height=480, k=[686.0, 0.0, 319.5, 0.0, 686.0, 239.5, 0.0, 0.0, 1.0]
        )
        robot.create_publisher(CameraInfo, "once", LATCHED).publish(wrong_size)
        robot.paused = robot.selects = True
        diagnosed(robot, "nothing has come on /clock")
        assert (robot.modes, goals) == (["calibrating"], [])
        robot.paused = False
        assert robot.until(lambda: robot.mode == "tracking")
        diagnosed(robot, "it is for images of 640x480")

        robot.robot = Robot(robot.robot.scene, robot.head, now=1.0)
        robot.record = robot.robot.record = Record()
        robot.robot.start()
        robot.run_for(5)

        assert robot.modes.count("calibrating") == 1
        assert degrees_off(robot, 2) < 3
