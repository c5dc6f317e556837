"""Whole graphs: their topics, files, exit status and signals."""

import json
import math
import os
import signal

import numpy as np
import pytest
from ros_helpers import finished
from sensor_msgs.msg import CameraInfo, Image

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.files.video import VideoWriter, read_frames
from cogbot.settings import topics
from cogbot.sim import scenes, score
from cogbot.sim.camera import Frame
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Three seconds of a swinging ball, from a wide still camera, with its labels; and its first box."""
    folder = tmp_path_factory.mktemp("a clip")
    robot = Robot(
        scenes.built_in("pendulum", swing=0.25), REFERENCE.but(view=1.4, size=(480, 360), delay=0.0)
    )
    robot.start()
    frames = [message for message in robot.advance(robot.now + 3) if isinstance(message, Frame)]
    with VideoWriter(folder / "video.mp4", 30) as video:
        for frame in frames:
            video.write(frame.image)
    np.savetxt(folder / "groundtruth.txt", [robot.box_in(frame) for frame in frames], "%.1f", ",")
    return folder / "video.mp4", robot.box_in(frames[0])


def test_a_file_becomes_the_world_and_its_end_brings_a_report_scored_against_its_labels(
    clip, tmp_path, state_home
):
    video, box = clip
    words = f"scene:={video}", f"target:={box}", f"report:={tmp_path}", "use_sim_time:=true"

    status, stdout, stderr = finished("run", "pursuit", *words)

    assert (status, stderr) == (0, "")
    assert "PID" in stdout
    figures = json.loads((tmp_path / "figures.json").read_text())
    assert figures["against"] == "truth"
    assert figures["seconds_in_mode"]["tracking"] > 0
    assert sum(1 for _ in read_frames(tmp_path / "run.mp4")) > 90
    assert not list(tmp_path.glob(".*"))
    assert {path.parent for path in state_home.rglob("*.json")} == {state_home / "cogbot/sim/sim"}


def test_a_box_in_a_files_pixels_selects_that_thing_in_the_cameras(clip):
    video, box = clip
    with rig(scene=str(video), target=str(box), use_sim_time=True) as robot:
        with Command("run", "pursuit", "robot:=external", "target:=none", "use_sim_time:=true"):
            assert robot.until(lambda: robot.status is not None)

        assert math.degrees(score.error(robot.record, score.FOOTAGE)) < 7  # a head that stands still has 16


def test_the_simulator_offers_only_a_real_robots_topics_and_ctrl_c_leaves_a_report(tmp_path):
    with rig(namespace="/watcher") as watcher, Command("run", "pursuit", f"report:={tmp_path}") as command:
        frames = watcher.watch(Image, "/sim/target/image")
        assert watcher.until(lambda: len(frames) > 10)
        offered = {name for name, _ in watcher.get_publisher_names_and_types_by_node("simulator", "/sim")}

        command.signal_all(signal.SIGINT)

        assert watcher.until(lambda: command.ended, 30)
        assert (command.process.returncode, command.stderr, command.nodes()) == (0, "", {})
        assert (tmp_path / "index.html").exists()
    sensors = {"/sim/camera/image_raw", "/sim/camera/camera_info", "/sim/joint_states"}
    assert offered == sensors | {"/rosout", "/parameter_events", "/diagnostics"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_runner_alone_while_nodes_are_loading_ends_them_all(number):
    with rig(namespace="/watcher") as watcher, Command("run", "pursuit") as command:
        assert watcher.until(lambda: len(command.nodes()) == 3)

        command.process.send_signal(number)

        assert watcher.until(lambda: command.ended and not command.nodes(), 20)
        assert "Traceback" not in command.stderr


def test_a_killed_node_ends_the_graph_with_a_failure_that_names_it():
    with rig(namespace="/watcher") as watcher, Command("run", "pursuit") as command:
        assert watcher.until(lambda: len(command.nodes()) == 3)

        os.kill(command.nodes()["simulator"], signal.SIGKILL)

        assert command.process.wait(20) == 1
        assert "the simulator node was ended by signal 9" in command.stderr


def test_duration_ends_a_run_that_never_saw_a_camera():
    assert finished("run", "pursuit", "robot:=external", "duration:=0.3")[::2] == (0, "")


def test_the_camera_node_plays_a_file_from_its_first_frame_and_ends_with_it(clip):
    words = "--ros-args", "-p", f"camera:={clip[0]}"
    with rig(namespace="/watcher") as watcher, Command("node", "camera", *words) as command:
        frames = watcher.watch(Image, f"/{topics.IMAGE}")

        assert watcher.until(lambda: command.ended)
        assert (command.process.returncode, command.stderr) == (0, "")
    assert len(frames) > 20
    assert (frames[0][1].width, frames[0][1].header.frame_id) == (480, "camera_optical_frame")


def test_the_camera_node_publishes_the_lens_of_its_file_and_refuses_one_for_another_size(clip, tmp_path):
    matrix, lens = [400.0, 0, 240, 0, 400, 180, 0, 0, 1], tmp_path / "lens.yaml"
    fields = {"camera_matrix": matrix, "distortion_coefficients": [-0.1, 0, 0, 0, 0], "image_height": 360}
    words = (
        "node",
        "camera",
        "--ros-args",
        "-p",
        f"camera:={clip[0]}",
        "-p",
        f"camera_info_url:=file://{lens}",
    )
    lens.write_text(json.dumps({**fields, "image_width": 480}))
    with rig(namespace="/watcher") as watcher, Command(*words):
        infos = watcher.watch(CameraInfo, f"/{topics.CAMERA_INFO}")
        watcher.watch(Image, f"/{topics.IMAGE}")
        assert watcher.until(lambda: infos)
    lens.write_text(json.dumps({**fields, "image_width": 640}))

    status, _, stderr = finished(*words)

    info = infos[0][1]
    assert (list(info.k), info.d[0], info.width, info.distortion_model) == (matrix, -0.1, 480, "plumb_bob")
    assert (status, "is for 640x360, and the camera gives 480x360" in stderr) == (2, True)


def test_a_camera_hangs_before_the_simulated_head(clip):
    with rig(scene="", camera=str(clip[0]), use_sim_time=True) as robot:
        frames = robot.watch(Image, topics.IMAGE)

        assert robot.until(lambda: robot.status is not None)
    first, *later = (np.array(frame.data, float) for _, frame in frames)
    assert max(np.abs(image - first).mean() for image in later) > 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run persuit", "did you mean 'pursuit'"),
        ("run pursuit scene:=pendulm", "did you mean 'pendulum'"),
        ("run pursuit scene:=missing.mp4", "cannot read missing.mp4"),
        ("run pursuit target:=400,10,20,20", "outside the 320x240 image"),
        ("run pursuit robot:=external camera:=987", "cannot read camera 987"),
        ("node deadman max_speed:=0.1", "--ros-args -p max_speed:=0.1"),
        ("node deadman --ros-args -p use_sim_time:=1", "true or false"),
        ("node camera --ros-args -p camra:=0", "did you mean 'camera'"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(words, cause):
    status, _, stderr = finished(*words.split())

    assert (status, stderr.count("\n")) == (2, 1)
    assert cause in stderr


def test_calibrate_prints_the_delay_that_the_simulator_has():
    status, stdout, _ = finished("calibrate", "use_sim_time:=true", "sim_head:=eye", "image_width:=200")

    assert status == 0
    assert float(stdout.partition("total delay")[2].split()[0]) == pytest.approx(90, abs=40)
    assert "field of view" in stdout


def test_calibrate_fails_before_a_blank_wall_and_saves_nothing(state_home):
    status, _, stderr = finished("calibrate", "scene:=blank", "use_sim_time:=true")

    assert (status, stderr.count("\n")) == (1, 1)
    assert "not measured" in stderr
    assert not list(state_home.rglob("*.json"))
