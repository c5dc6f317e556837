import math
from types import SimpleNamespace

import rclpy

from cogbot import Gaze
from cogbot.geometry.box import Box
from cogbot.nodes.detections import DetectionPicker
from cogbot.nodes.messages import to_header
from cogbot.nodes.middleware import start_ros
from cogbot.nodes.pursuit import PursuitNode
from cogbot.sim import scenes
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot


def detection(x, kind="ball", score=0.9, name="", y=50, size=(20, 10)):
    """With the fields of vision_msgs/Detection2D, which the ROS wheels lack."""
    bbox = SimpleNamespace(
        center=SimpleNamespace(position=SimpleNamespace(x=x, y=y)), size_x=size[0], size_y=size[1]
    )
    result = SimpleNamespace(hypothesis=SimpleNamespace(class_id=kind, score=score))
    return SimpleNamespace(bbox=bbox, results=[result], id=name)


def test_the_surest_of_the_wanted_class_is_taken_and_its_box_is_about_its_centre():
    found = [
        detection(10, "cat", 1.0),
        detection(100, score=0.5),
        detection(200),
        detection(math.nan, score=1),
    ]

    assert DetectionPicker("ball").pick(0.0, found, free=True) == Box(190, 45, 20, 10)


def test_a_late_detection_is_matched_to_where_the_target_was_in_its_own_frame():
    picker = DetectionPicker()
    for frame in range(11):
        picker.note(frame / 10, Box.around((100 + 20 * frame, 50), (20, 10)))

    assert picker.pick(0.0, [detection(300), detection(102, score=0.3)], free=False).centre == (102, 50)


def test_a_newcomer_is_not_taken_while_the_detector_misses_the_target():
    picker = DetectionPicker()
    picker.note(0.0, picker.pick(0.0, [detection(100)], free=True))

    assert picker.pick(0.0, [detection(250), detection(100, "hand")], free=False) is None


def test_an_id_is_followed_across_the_image_and_past_a_nearer_thing():
    picker = DetectionPicker()
    picker.note(0.0, picker.pick(0.0, [detection(100, name="7")], free=True))

    assert picker.pick(0.1, [detection(100, name="8"), detection(250, name="7")], False).centre == (250, 50)
    assert DetectionPicker(wanted_id="7").pick(0.0, [detection(100, name="8")], free=True) is None


def test_late_detections_take_the_target_over_from_auto_and_pursuit_follows_them():
    robot = Robot(scenes.built_in("look-alike"))
    gaze, boxes = Gaze(robot.camera_matrix), []
    loop = Lockstep(gaze, robot)
    loop.calibrate()
    gaze.select(robot.box_in(loop.frame, robot.scene.things[1]))  # as `auto` might
    start_ros()
    try:
        choice = PursuitNode()._choice
        robot.start()
        while robot.scene_time < 3:
            newest = loop.frame
            loop.step()
            if loop.frame is not newest:
                choice.after_frame(gaze, loop.frame.stamp, (320, 240))
                boxes.append((loop.frame.stamp, robot.box_in(loop.frame)))
                if len(boxes) % 10 == 6:
                    stamp, box = boxes[-6]
                    found = detection(box.centre[0], y=box.centre[1], size=box[2:])
                    choice._on_detections(SimpleNamespace(header=to_header(stamp, ""), detections=[found]))
    finally:
        rclpy.try_shutdown()

    assert gaze.sighting.box.overlap(boxes[-1][1]) > 0.5
