"""`robot:=gazebo`, over real rclpy."""

import os
import signal
import sys
from pathlib import Path

import pytest
from sensor_msgs.msg import JointState

from cogbot.bench.gazebo import runs
from cogbot.bench.live.processes import Command, private_domain
from cogbot.bench.live.rig import rig
from cogbot.settings import graphs
from cogbot.sim.gazebo.server import find_gz

pytestmark = pytest.mark.gazebo


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_pursuit_has_a_third_of_the_error_of_kalman_and_lead():
    (figure,) = runs.pursuit(find_gz())

    print(figure)
    assert figure.cogbot < figure.peer / 3


def test_intercept_reaches_the_target_by_camera_alone():
    (figure,) = runs.intercept()

    print(figure)
    assert figure.cogbot < figure.peer


def test_behave_learns_both_responses():
    figures = list(runs.behave())

    print(*figures, sep="\n")
    assert [figure.cogbot > figure.peer for figure in figures] == [True] * 3


@pytest.mark.parametrize("victim", ["Gazebo", "its node"])
def test_only_a_real_robots_topics_are_offered_and_neither_process_outlives_the_other(victim):
    with (
        private_domain(),
        rig(namespace="/watcher") as watcher,
        Command("run", "pursuit", "robot:=gazebo") as run,
    ):
        assert watcher.until(watcher.watch(JointState, "/sim/joint_states").__len__)
        offered = {name for name, _ in watcher.get_topic_names_and_types() if name.startswith("/sim/")}
        node = run.nodes()["simulator"]
        (gazebo,) = children(node)

        os.kill(gazebo if victim == "Gazebo" else node, signal.SIGKILL)

        assert run.process.wait(60) == 1
        assert watcher.until(lambda: has_ended(gazebo), 10)
        assert len(run.stderr.splitlines()) == 1
        assert offered <= {f"/sim/{topic}" for topic in graphs.graph("pursuit").topics}


def test_ros_gz_bridge_is_used_where_it_is_installed(tmp_path):
    program = tmp_path / "lib" / "ros_gz_bridge" / "parameter_bridge"
    program.parent.mkdir(parents=True)
    program.write_text(
        f'#!/bin/sh\nexec "{sys.executable}" "{Path(__file__).with_name(program.name)}.py" "$@"\n'
    )
    program.chmod(0o755)
    with private_domain():
        os.environ["PATH"] += os.pathsep + str(find_gz().parent)
        os.environ["AMENT_PREFIX_PATH"] = str(tmp_path)
        with Command("calibrate", "robot:=gazebo", "real_time_factor:=0.2") as command:
            assert command.process.wait(600) == 0, command.stdout + command.stderr

            assert "through ros_gz_bridge" in command.stdout
            assert "encoders       in use" in command.stdout
