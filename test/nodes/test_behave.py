"""`cogbot run behave`, over real rclpy."""

import signal

import cv2
import numpy as np
from geometry_msgs.msg import Twist
from ros_helpers import diagnosed, finished, publisher
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Float32, String

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.nodes.node import LATCHED
from cogbot.settings import topics
from cogbot.settings.graphs.behave import ACTION, REWARD
from cogbot.sim.robot import Joints

GREEN, RED, BLUE = (40, 200, 40), (40, 40, 210), (210, 60, 40)


class Table:
    """Puts a disc before the rig's camera, which then neither turns nor has encoders."""

    def __init__(self, robot):
        self.robot, self.colour, self.action = robot, None, None
        self.selections = robot.watch(RegionOfInterest, topics.SELECT)
        self.velocities = robot.watch(Twist, topics.CMD_VEL)
        robot.create_subscription(String, ACTION, lambda sent: setattr(self, "action", sent.data), LATCHED)
        robot.cut, self._send, robot.send_frame = {Joints}, robot.send_frame, self._paint

    def _paint(self, frame):
        frame.image[:] = np.uint8(120)
        if self.colour:
            cv2.circle(frame.image, (100, 120), 25, self.colour, -1)
        self._send(frame)

    def show(self, colour):
        self.colour = None
        assert self.robot.until(lambda: self.action == "explore")
        self.robot.run_for(0.6)
        self.selections.clear()
        self.colour = colour
        assert self.robot.until(self.selections.__len__)

    def does(self, action):
        return self.robot.until(lambda: self.action == action, 20)


def test_it_learns_from_camera_and_reward_alone_and_remembers_after_a_kill(tmp_path):
    words = "run", "behave", "robot:=external", f"state_dir:={tmp_path}"
    with rig(scene="circling") as robot:
        table = Table(robot)
        with Command(*words) as command:
            rewards = publisher(robot, Float32, REWARD)
            for colour, reward, action in ((GREEN, 1.0, "find"), (RED, -1.0, "flee")):
                table.show(colour)
                robot.run_for(1.0)
                rewards.publish(Float32(data=reward))
                assert table.does(action)
            assert abs(table.selections[0][1].x_offset - 75) < 6
            command.signal_all(signal.SIGKILL)
        assert table.velocities == []

        table.action, table.colour = None, None
        with Command(*words, "drive:=true"):
            table.show(RED)
            assert table.does("flee")
            assert robot.until(lambda: any(sent.angular.z < 0 for _, sent in table.velocities))
            assert min(sent.linear.x for _, sent in table.velocities) == 0
            table.show(GREEN)
            assert table.does("find")
            assert robot.until(lambda: table.velocities[-1][1].linear.x > 0)

            assert finished("learned", str(tmp_path), "--forget")[0] == 0
            assert table.does("explore")


def test_a_damaged_file_is_reported_and_the_graph_runs_on(tmp_path):
    (tmp_path / "external").mkdir()
    (tmp_path / "external" / "learning.json").write_text("{")

    with rig() as robot, Command("run", "behave", "robot:=external", f"state_dir:={tmp_path}"):
        assert "learning.json.aside-1" in diagnosed(robot, "damaged").message

    assert (tmp_path / "external" / "learning.json.aside-1").read_text() == "{"


def test_the_arenas_teacher_teaches_and_the_report_plots_it(tmp_path):
    with Command("run", "behave", f"report:={tmp_path}") as command:
        with rig(namespace="/watcher") as watcher:
            actions = watcher.watch(String, f"/sim/{ACTION}")
            assert watcher.until(lambda: any(sent.data != "explore" for _, sent in actions), 200)
        command.signal_all(signal.SIGINT)
        assert command.process.wait(60) == 0

    assert "modulators.png" in (tmp_path / "index.html").read_text()
    assert cv2.imread(str(tmp_path / "modulators.png")).std() > 0


def test_an_unknown_lesion_is_refused_with_the_known_ones():
    status, _, error = finished("run", "behave", "lesions:=cortex")

    assert status == 2
    assert "raphe" in error
