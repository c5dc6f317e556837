"""The live page and the markers, over real rclpy."""

import json
import math
import re
import urllib.request
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import Twist
from ros_helpers import diagnosed
from sensor_msgs.msg import RegionOfInterest
from visualization_msgs.msg import MarkerArray

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.settings import graphs, topics


class Page:
    def __init__(self, robot, command):
        assert robot.until(lambda: "http://" in command.stdout)
        self._url = re.search(r"http://\S+", command.stdout)[0]
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def state(self):
        with self._opener.open(f"{self._url}state/0") as reply:
            return json.load(reply)

    def press(self, what, **fields):
        body, headers = json.dumps(fields).encode(), {"Content-Type": "application/json"}
        with self._opener.open(urllib.request.Request(self._url + what, body, headers)) as reply:
            return reply.read().decode()


def test_a_click_on_an_old_frame_chooses_the_thing_that_has_since_moved_and_markers_draw_it():
    words = "robot:=external", "use_sim_time:=true", "target:=none", "view:=true", "show_markers:=true"
    with rig(use_sim_time=True) as robot, Command("run", "pursuit", *words) as command:
        page, boxes = Page(robot, command), robot.watch(RegionOfInterest, topics.BOX)
        markers = robot.watch(MarkerArray, topics.MARKERS)
        assert robot.until(lambda: robot.scene_started and markers)
        assert robot.until(lambda: 0.6 < robot.robot.scene_time % 2 < 0.7)
        clicked, box = robot.frame, robot.robot.box_in(robot.frame)
        robot.run_for(0.4)
        assert robot.robot.box_in(robot.frame).overlap(box) == 0

        page.press("select", stamp=clicked.stamp, x=box.centre[0], y=box.centre[1], w=0, h=0)

        assert robot.until(boxes.__len__)
        robot.run_for(2.0)
        assert math.dist(robot.robot.box_in(robot.frame).centre, (160, 120)) < 50
        assert robot.until(lambda: "total delay [ms]" in page.state()["readings"])
        state = page.state()
        assert float(state["readings"]["total delay [ms]"]) == pytest.approx(150, abs=30)
        assert state["frame"]["particles"]

        assert robot.until(lambda: len(markers[-1][1].markers) == 5)
        drawn = {marker.ns: marker for marker in markers[-1][1].markers}
        corners = np.array([(point.x, point.y) for point in drawn["estimate"].points])
        assert np.ptp(corners, axis=0) == pytest.approx(math.radians(7), rel=0.3)
        assert all(one.lifetime.nanosec and one.header.frame_id for one in drawn.values())

        page.press("select", stamp=clicked.stamp, x=5000, y=0, w=0, h=0)
        assert "outside" in diagnosed(robot, topics.SELECT_STAMPED).message
        assert robot.mode != "idle"


def test_stop_halts_both_head_and_base_until_resume():
    words = "robot:=external", "drive:=true", "view:=true"
    with rig(scene="circling", sonar=True) as robot, Command("run", "intercept", *words) as command:
        page, sent = Page(robot, command), robot.watch(Twist, topics.CMD_VEL)
        assert robot.until(lambda: sent and sent[-1][1] != Twist())

        assert robot.until(lambda: page.press("stop") == "The head is stopped. The base is stopped.")
        assert robot.until(lambda: robot.mode == "halted" and sent[-1][1] == Twist())
        robot.run_for(0.5)
        sent.clear()
        robot.run_for(0.5)
        assert all(twist == Twist() for _, twist in sent)

        page.press("resume")
        assert robot.until(lambda: robot.mode != "halted" and sent and sent[-1][1] != Twist())


def test_rviz_shows_only_topics_that_a_graph_or_the_description_publishes():
    layout = yaml.safe_load((Path(__file__).parents[2] / "rviz" / "cogbot.rviz").read_text())
    displays = layout["Visualization Manager"]["Displays"]
    published = {topic: topic.kind for topic in graphs.graph("intercept").topics if topic.way == "out"}

    shown = {one["Topic"]["Value"]: one["Class"].split("/")[1] for one in displays if "Topic" in one}

    assert len(shown) == 4
    assert shown == {topic: published[topic].split("/")[1] for topic in shown}
