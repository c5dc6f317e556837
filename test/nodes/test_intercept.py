"""`cogbot run intercept`, over real rclpy. Bounds on time are generous; `cogbot bench live` measures."""

import itertools
import json
import math
import os
import random
import signal
import time

import pytest
from geometry_msgs.msg import PointStamped, Twist, TwistStamped
from nav_msgs.msg import Path
from rclpy.utilities import get_rmw_implementation_identifier
from ros_helpers import diagnosed, publisher, switch
from std_msgs.msg import Bool

from cogbot.behaviour.intercept import LAWS
from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.bench.live.stopping import chase
from cogbot.nodes.driver import BaseDriver
from cogbot.nodes.messages import to_seconds, to_stamped_point
from cogbot.nodes.plan import plan
from cogbot.nodes.velocity import to_twist
from cogbot.settings import graphs, topics
from cogbot.settings.nodes import DriverSettings
from cogbot.sim.base import BaseSpec
from cogbot.sim.camera import Frame

SOON = 3.0  # [s]


def deadman(*parameters):
    return Command("node", "deadman", "--ros-args", *(word for one in parameters for word in ("-p", one)))


def test_the_declared_laws_and_simulated_limits_are_the_models_own():
    graph, base = graphs.graph("intercept"), BaseSpec()
    simulated = graph.simulated_defaults

    assert graph.settings["guidance"].choices == LAWS
    assert simulated["camera_position"][2] == base.head_height
    assert (simulated["max_speed"], simulated["max_turn_rate"]) == (base.top_speed, base.top_turn_rate)


def test_only_the_simulator_drives_unasked():
    def drives(**given):
        return {
            one.parameters.get("drive", False) for one in plan("intercept", given) if one.node == "deadman"
        }

    assert (drives(), drives(robot="external"), drives(drive="false")) == ({True}, {False}, {False})


def test_the_simulated_robot_meets_a_circling_ball_that_is_faster_than_it(tmp_path):
    with Command(
        "run", "intercept", "use_sim_time:=true", "stale_after:=5", f"report:={tmp_path}"
    ) as command:
        with rig(namespace="/watcher") as watcher:
            meetings = watcher.watch(PointStamped, f"/sim/{topics.MEETING}")
            assert watcher.until(lambda: len(meetings) > 220, 300)
        command.signal_all(signal.SIGINT)
        assert (command.process.wait(30), command.stderr) == (0, "")

    assert json.loads((tmp_path / "figures.json").read_text())["closest_approach"]["distance_m"] < 0.45


def test_without_drive_there_are_forecasts_on_the_sensors_own_clock_and_nothing_on_cmd_vel():
    def truth(seconds):
        return 2.0, 0.3 * (seconds - 500), 0.0

    with rig(scene="circling") as robot, Command("run", "intercept", "robot:=external"):
        robot.cut = {Frame}
        paths, meetings = robot.watch(Path, topics.FORECAST), robot.watch(PointStamped, topics.MEETING)
        positions, began = publisher(robot, PointStamped, topics.POSITION), time.monotonic()

        def sense():
            stamp = 500 + time.monotonic() - began
            positions.publish(to_stamped_point(stamp, "base_link", truth(stamp)))
            positions.publish(to_stamped_point(stamp, "base_link", (math.nan, 0, 0)))
            positions.publish(to_stamped_point(stamp, "map", (50, 50, 0)))

        robot.every(0.05, sense)
        assert robot.until(lambda: len(paths) > 100 and meetings)

        path = paths[-1][1]
        assert path.header.frame_id == meetings[-1][1].header.frame_id == "odom"
        assert to_seconds(path.poses[-1].header.stamp) - to_seconds(path.header.stamp) == pytest.approx(2)
        for pose in path.poses:
            place = pose.pose.position
            assert (place.x, place.y, place.z) == pytest.approx(truth(to_seconds(pose.header.stamp)), abs=0.1)
        diagnosed(robot, "in frame 'map'")
        assert not switch(robot, topics.DRIVE_ENABLE, True).success
        assert robot.count_publishers(topics.CMD_VEL) == 0


def test_the_base_stops_for_whatever_goes_stale_falls_silent_and_resumes_by_itself():
    with chase("target:=none") as trial:
        for what in ("odometry", "frames", "target", "pursuit", "intercept", "deadman"):
            assert trial.stale(what) < SOON, what
        trial.get_going()
        assert max(twist.linear.x for _, twist in trial.velocities) <= 0.2

        assert trial.time_to_stop(lambda: switch(trial.robot, topics.DRIVE_ENABLE, False)) < SOON
        diagnosed(trial.robot, "until /drive/enable is true")
        trial.robot.run_for(0.5)
        trial.velocities.clear()
        trial.robot.run_for(0.5)
        assert trial.velocities == []
        switch(trial.robot, topics.DRIVE_ENABLE, True)
        trial.get_going()


@pytest.mark.parametrize(
    ("node", "number"),
    [
        ("deadman", signal.SIGKILL),
        ("intercept", signal.SIGKILL),
        ("run", signal.SIGKILL),
        ("run", signal.SIGINT),
    ],
)
def test_a_signal_to_any_process_stops_the_base_and_ends_the_graph(node, number):
    with chase(camera=False) as trial:
        assert trial.kill(node, number) < SOON
        assert trial.robot.until(lambda: trial.command.ended and not trial.command.nodes(), 20)
        assert not trial.moving
        assert "Traceback" not in trial.command.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_deadman_alone_speaks_the_bases_type_within_the_limits_and_stops_it_on_a_signal(number):
    with rig() as robot, deadman("drive:=true", "max_speed:=1", "stale_after:=5") as command:
        heard, requests = (
            robot.watch(TwistStamped, topics.CMD_VEL),
            publisher(robot, Twist, topics.DRIVE_REQUEST),
        )
        request = to_twist(9.0, -9.0)
        robot.every(0.05, lambda: requests.publish(request))
        assert robot.until(lambda: heard)
        arrival, message = heard[-1]
        assert message.twist == to_twist(1.0, -1.0)
        assert (message.header.frame_id, to_seconds(message.header.stamp)) == (
            "base_link",
            pytest.approx(arrival, abs=1),
        )

        request = to_twist(math.nan, 0.5)
        assert robot.until(lambda: heard[-1][1].twist == Twist())
        request = to_twist(0.5, 0.0)
        assert robot.until(lambda: heard[-1][1].twist == request)
        command.process.send_signal(number)

        assert robot.until(lambda: command.ended and heard[-1][1].twist == Twist(), 20)


@pytest.mark.skipif("fastrtps" not in get_rmw_implementation_identifier(), reason="it is about Fast DDS")
def test_the_deadman_shares_no_lock_with_a_process_that_may_freeze():
    def shared_ports(pid):
        with open(f"/proc/{pid}/maps") as mappings:
            return [line for line in mappings if "/dev/shm/" in line and "_port" in line]

    with rig() as robot, deadman("drive:=true") as command:
        beats = robot.watch(Bool, topics.DRIVE_MOVING)
        assert robot.until(lambda: beats)

        assert shared_ports(os.getpid())
        assert not shared_ports(command.process.pid)
        assert "Error" not in command.stdout + command.stderr


def test_whatever_is_requested_the_deadman_sends_a_finite_velocity_within_its_limits():
    chance = random.Random(0)
    oddities = math.nan, math.inf, -math.inf, 1e308, -1e308, 5e-324, -0.0

    def request():
        twist = Twist()
        for vector, axis in itertools.product((twist.linear, twist.angular), "xyz"):
            setattr(vector, axis, chance.choice(oddities) if chance.random() < 0.3 else chance.gauss(0, 1))
        return twist

    with rig() as robot, deadman("drive:=true", "max_speed:=0.5", "max_turn_rate:=0.7"):
        heard, requests = robot.watch(Twist, topics.CMD_VEL), publisher(robot, Twist, topics.DRIVE_REQUEST)
        robot.every(0.004, lambda: requests.publish(request()))
        assert robot.until(lambda: len(heard) > 300)

    for _, twist in heard:
        assert twist == to_twist(twist.linear.x, twist.angular.z)
        assert (abs(twist.linear.x) <= 0.5, abs(twist.angular.z) <= 0.7) == (True, True)


def test_the_usual_parameter_overrides_the_type_that_the_graph_shows():
    with rig() as robot, deadman("drive:=true", "enable_stamped_cmd_vel:=true"):
        assert robot.until(lambda: robot.get_publishers_info_by_topic(topics.CMD_VEL))
        assert robot.get_publishers_info_by_topic(topics.CMD_VEL)[0].topic_type.endswith("TwistStamped")


def test_a_controller_sends_the_stop_when_a_deadman_on_another_computer_dies():
    with rig(scene="circling") as robot, deadman("drive:=true") as command:
        heard, driver = robot.watch(Twist, topics.CMD_VEL), BaseDriver(robot, DriverSettings(drive=True))
        driver.pursuit_mode = "idle"
        robot.every(0.05, lambda: driver.send(0.1, 0.0))
        assert robot.until(lambda: len(heard) > 10 and heard[-1][1].linear.x)

        os.kill(command.process.pid, signal.SIGKILL)

        assert robot.until(lambda: command.ended and heard[-1][1] == Twist(), 20)
        assert robot.until(lambda: not driver.send(0.1, 0.0), 20)


def test_a_node_that_crashes_stops_the_base_first(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        "from cogbot.nodes.deadman import DeadmanNode\n"
        "DeadmanNode.readings = lambda node: 1 / (not node._rolling) and {}\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with rig() as robot, deadman("drive:=true", "stale_after:=5") as command:
        heard, requests = (
            robot.watch(Twist, topics.CMD_VEL),
            robot.create_publisher(Twist, topics.DRIVE_REQUEST, 1),
        )
        robot.every(
            0.05, lambda: robot.count_publishers(topics.CMD_VEL) and requests.publish(to_twist(0.1, 0.0))
        )

        assert robot.until(lambda: command.ended and heard and heard[-1][1] == Twist(), 60)
        assert (command.process.returncode, "ZeroDivisionError" in command.stderr) == (1, True)
