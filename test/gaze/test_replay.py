import json
from collections import namedtuple

import numpy as np
import pytest

from cogbot.cli import main
from cogbot.errors import InputError
from cogbot.files.video import read_frames
from cogbot.gaze import Limits
from cogbot.gaze.replay import Recorder, replay
from cogbot.sim import scenes
from cogbot.sim.lockstep import Lockstep
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE

HEAD = REFERENCE.but(size=(160, 120), rate=20.0, jitter=0.004, noise=2.0, bad_stamps=0.02)


def record(path, **options):
    """A run with a refused box, a pause and a glance in it."""
    robot = Robot(scenes.built_in("pendulum", swing=0.2), HEAD)
    gaze = Recorder(path, limits=Limits(pan=(-0.15, 0.5)), **options)
    gaze.camera(robot.lens)
    loop = Lockstep(gaze, robot)
    loop.calibrate()
    with pytest.raises(InputError):
        gaze.select((900, 900, 10, 10))
    loop.select()
    loop.run_until(1.0)
    gaze.enabled = False
    loop.run_until(1.3)
    gaze.enabled = True
    loop.run_until(2.0)
    gaze.release()
    gaze.look(np.array([0.1, 0.1]))
    loop.run_until(2.3)
    assert not path.exists()
    gaze.close()
    return gaze, loop.record.commands.values


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "first"
    return path, *record(path)


def test_a_recorded_run_replays_to_the_very_goals_that_the_head_got(run):
    path, _, sent = run

    replayed = [command.replayed for command in replay(path) if command.replayed]

    assert np.ptp(sent[:, 0]) > 0.2
    assert np.array_equal(replayed, sent)
    assert [one.name for one in path.parent.iterdir()] == ["first"]
    assert sum(1 for _ in read_frames(path)) > 100


def test_a_run_from_a_saved_calibration_replays_and_a_changed_controller_does_not(run, tmp_path, capsys):
    path = tmp_path / "second"
    record(path, calibration=run[1].calibration)
    assert main(["replay", str(path)]) == 0

    fields = json.loads((path / "gaze.json").read_text())
    fields["options"]["delay_compensation"] = False
    (path / "gaze.json").write_text(json.dumps(fields))

    assert main(["replay", str(path)]) == 1
    assert "commands differ" in capsys.readouterr().out


def test_a_recording_never_replaces_a_folder_and_only_a_recording_replays(tmp_path):
    with pytest.raises(InputError, match="exists already"):
        Recorder(tmp_path)
    assert main(["replay", str(tmp_path)]) == 2


def test_a_disk_that_fills_ends_the_recording_and_not_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(1e6))
    gaze = Recorder(tmp_path / "run")

    for index in range(5):
        gaze.command(index / 30)
        gaze.frame(index / 30, np.zeros((240, 320), np.uint8))
    gaze.close()

    assert "nearly full" in gaze.trouble
    assert gaze.counts["frames used"] == 5
    assert len(list(replay(tmp_path / "run"))) == 1


def test_a_choice_that_the_callers_own_code_made_replays_too(tmp_path):
    scene = scenes.before_head(lambda time: (0.1 + 0.2 * time, 0.0))
    scene.things += scenes.before_head(lambda time: (-0.1 - 0.2 * time, 0.0), seed=1).things
    robot = Robot(scene)
    gaze, asked = Recorder(tmp_path / "run", auto_target=True), []
    gaze.prefer = lambda _, box: asked.append(box) or len(asked) == 2
    loop = Lockstep(gaze, robot)
    loop.calibrate()
    loop.run_until(1.5)
    gaze.close()

    assert len(asked) == 2
    assert all(command.recorded == command.replayed for command in replay(tmp_path / "run"))
