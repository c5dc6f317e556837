"""Graphs on servo buses, on robots with less of a head, and side by side; and `cogbot accept`."""

import json
import math
import signal

import pytest
from geometry_msgs.msg import Twist
from ros_helpers import diagnosed, finished
from std_msgs.msg import Float64MultiArray, String

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.nodes.node import LATCHED
from cogbot.nodes.plan import plan
from cogbot.settings import topics
from cogbot.settings.arguments import BUSES
from cogbot.sim import score
from cogbot.sim.camera import Frame
from cogbot.sim.spec import REFERENCE

STEPPED = "robot:=external", "use_sim_time:=true"
SMALL = REFERENCE.but(size=(160, 120), rate=15.0)


@pytest.mark.parametrize("bus", BUSES)
def test_a_head_on_a_bus_calibrates_pursues_names_its_lost_port_and_resumes(bus, tmp_path):
    port = str(tmp_path / "ttyUSB0")
    with rig(SMALL, sim_bus=bus, port=port, scene="still") as robot:
        robot.run_for(0.5)
        with Command("run", "pursuit", f"robot:={bus}", f"port:={port}", "target:=none") as command:
            assert robot.until(lambda: robot.mode == "idle"), command.stdout + command.stderr
            robot.select_target()
            assert robot.until(lambda: robot.mode == "tracking")

            robot.terminal.unplug()
            diagnosed(robot, port)
            assert robot.until(lambda: robot.mode == "halted")
            robot.terminal.plug()

            assert robot.until(lambda: robot.mode == "tracking")
            command.signal_all(signal.SIGINT)
            assert robot.until(lambda: command.ended)
            assert (command.process.returncode, command.stderr) == (0, "")
        device = robot.terminal.wire.device
        assert all(
            device.targets[:2] if bus == "maestro" else [one[device.torque] for one in device.tables.values()]
        )


@pytest.mark.parametrize("verb", [("run", "pursuit"), ("doctor",)])
def test_a_port_that_is_not_there_is_named(verb, tmp_path):
    status, stdout, stderr = finished(*verb, "robot:=dynamixel", f"port:={tmp_path}/ttyUSB9")

    assert status == (1 if verb == ("doctor",) else 2)
    assert "ttyUSB9: there is no such device" in stdout + stderr
    assert stderr.count("\n") <= 1


def test_a_pan_head_gets_one_number_and_follows():
    with rig(use_sim_time=True, joints="pan") as robot, Command("run", "pursuit", *STEPPED, "head:=pan"):
        robot.selects, goals = True, robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        assert robot.until(lambda: robot.mode == "tracking")
        robot.run_for(5.0)

        assert {len(goal.data) for _, goal in goals} == {1}
        assert math.degrees(score.error(robot.record, (3.0, 5.0))) < 7  # a head that stands still has 14


def test_without_drive_a_fixed_camera_never_turns_its_base():
    with rig(use_sim_time=True, joints="none") as robot, Command("run", "pursuit", *STEPPED, "head:=none"):
        velocities = robot.watch(Twist, topics.CMD_VEL)

        diagnosed(robot, "needs drive:=true")

        assert robot.until(lambda: robot.mode == "halted")
        assert not velocities


def test_a_fixed_camera_turns_its_base_to_follow_and_stops_it_when_frames_cease():
    words = *STEPPED, "head:=none", "drive:=true", "max_turn_rate:=2", "stale_after:=2"
    with rig(use_sim_time=True, joints="none") as robot, Command("run", "pursuit", *words):
        robot.selects, velocities = True, robot.watch(Twist, topics.CMD_VEL)
        assert robot.until(lambda: robot.mode == "tracking")
        robot.run_for(7.0)
        assert math.degrees(score.error(robot.record, (5.0, 7.0))) < 9  # a base that stands still has 14

        robot.cut.add(Frame)

        assert robot.until(lambda: robot.mode == "halted" and not robot.robot.wheels.truth.turn_rate)
        assert velocities[-1][1].angular.z == 0
        assert max(abs(one.angular.z) for _, one in velocities) <= 2
        assert not any(one.linear.x for _, one in velocities)


def test_with_a_fixed_camera_a_controller_reaches_the_base_through_the_swivel():
    processes = {process.node: process for process in plan("intercept", {"head": "none"})}

    assert processes["intercept"].remappings == {topics.DRIVE_REQUEST: topics.SWIVEL_REQUEST}
    assert processes["swivel"].remappings == processes["deadman"].remappings == {}


@pytest.mark.parametrize("head", [SMALL, SMALL.but(stuck=True)], ids=["sound", "stuck"])
def test_accept_gives_its_verdict_in_its_status_and_its_report(head, tmp_path):
    words = "accept", *STEPPED, f"report:={tmp_path}"
    with rig(head, use_sim_time=True, scene="still") as robot, Command(*words) as command:
        assert robot.until(lambda: command.ended, 300)

        assert (command.process.returncode, command.stderr) == (int(head.servos.stuck), ""), command.stdout
        assert ("check the servos' power" in command.stdout) == head.servos.stuck
    assert json.loads((tmp_path / "acceptance.json").read_text())["passed"] != head.servos.stuck
    assert (tmp_path / "acceptance.png").exists() != head.servos.stuck
    assert ("What to fix" in (tmp_path / "acceptance.html").read_text()) == head.servos.stuck


def test_two_robots_in_two_namespaces_share_no_topic_and_no_state_and_a_live_run_replays(
    tmp_path, state_home
):
    words, bag = ("run", "pursuit", "image_width:=160"), tmp_path / "run"
    with (
        rig(SMALL, "/watcher") as watcher,
        Command(*words, "namespace:=left", f"record:={bag}") as left,
        Command(*words, "namespace:=right", "sim_head:=eye") as right,
    ):
        modes = {"left": [], "right": []}
        for name, heard in modes.items():
            watcher.create_subscription(String, f"/{name}/{topics.MODE}", heard.append, LATCHED)
        assert watcher.until(lambda: all(String(data="tracking") in heard for heard in modes.values()))
        used = {"/left": set(), "/right": set(), "/watcher": set()}
        for node, namespace in watcher.get_node_names_and_namespaces():
            for kind in ("publisher", "subscriber", "service"):
                names = getattr(watcher, f"get_{kind}_names_and_types_by_node")(node, namespace)
                used[namespace] |= {name for name, _ in names}
        for command in (left, right):
            command.signal_all(signal.SIGINT)
        assert watcher.until(lambda: left.ended and right.ended)

    assert "/left/joint_states" in used["/left"]
    assert used["/left"] & used["/right"] == {"/rosout", "/parameter_events", "/diagnostics"}  # ROS's own
    saved = {path.parent.name: json.loads(path.read_text()) for path in state_home.rglob("calibration.json")}
    assert saved.keys() == {"left", "right"}
    assert saved["left"]["servos"] != saved["right"]["servos"]
    status, stdout, _ = finished("replay", str(bag))
    assert (status, "the same" in stdout) == (0, True)
