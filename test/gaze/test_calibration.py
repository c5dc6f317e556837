import json
import math

import numpy as np
import pytest
from gaze_rig import Rig

from cogbot import Gaze
from cogbot.files.state import DamagedStateError
from cogbot.gaze import Calibration, Limits
from cogbot.sim import scenes, textures
from cogbot.sim.world import Thing

HEADS = {
    "reference": {},
    "no encoders or lens": {"has_encoders": False, "has_camera_info": False},
    "slow and ringing": {"delay": 0.19, "dead_time": 0.11, "natural_frequency": 12.0, "damping": 0.35},
    "wide and worn": {
        "view": math.radians(110),
        "backlash": math.radians(1),
        "encoder_step": 0.005,
        "rate": 10.0,
    },
    "quick": {"delay": 0.015, "dead_time": 0.005, "rate": 60.0},
    "stamped early": {"stamp_offset": -0.7, "dropped": 0.3},
    "stamped on arrival": {"stamps": "arrival", "jitter": 0.003},
    "poor picture": {"noise": 4.0, "shutter": 0.02, "exposure_swing": 0.3, "burnt_in_clock": True},
    "barrel lens": {"view": math.radians(80), "distortion": (-0.3, 0.08, 0, 0, 0), "has_camera_info": False},
}


def calibrated(scene="still", gaze=None, **faults):
    rig = Rig(scene, gaze, **faults)
    rig.calibrate()
    return rig


@pytest.fixture(scope="module")
def saved():
    return calibrated().gaze.calibration


@pytest.mark.parametrize("name", HEADS)
def test_a_short_small_wiggle_measures_the_head_and_returns(name):
    rig = calibrated(**HEADS[name])
    found, head = rig.gaze.calibration, rig.robot.head

    assert rig.gaze.mode == "idle"
    assert found.total_delay == pytest.approx(head.total_delay, abs=0.005)
    assert found.focal_length == pytest.approx(head.camera.lens.focal_length, rel=0.02)
    assert bool(found.encoders) == head.servos.has_encoders
    for servo in found.servos:
        assert servo.natural_frequency == pytest.approx(head.servos.natural_frequency, rel=0.1)
        assert servo.damping == pytest.approx(head.servos.damping, rel=0.1)
        assert servo.slack == pytest.approx(head.servos.backlash, abs=math.radians(0.1))
    assert rig.wire.goals[-1][0] - rig.wire.goals[0][0] < 4.5
    assert np.linalg.norm(rig.poses, axis=1).max() < 5
    assert rig.goals()[-1] == pytest.approx([0, 0])


def test_the_stamp_offset_is_told_apart_from_the_delay():
    found = calibrated(stamp_offset=-0.7).gaze.calibration

    assert (found.stamp_offset, found.camera_delay) == pytest.approx((-0.7, 0.1), abs=0.003)


@pytest.mark.parametrize(
    ("faults", "words"),
    [
        ({"signs": (-1, 1)}, "pan axis       first number of a goal, reversed"),
        ({"swapped": True}, "pan axis       second number of a goal, normal"),
        ({"roll": math.radians(-170)}, "camera roll    -170.0 deg"),
    ],
)
def test_odd_wiring_is_named_and_pursued_through(faults, words):
    rig = Rig("jump", **faults).pursue(3.5)

    assert words in rig.gaze.calibration.describe()
    assert rig.error(0.5) < 0.2


def test_things_that_move_in_view_do_not_spoil_it():
    room = scenes.built_in("pendulum")
    walker = Thing(textures.ball(seed=3), (0.8, 0.8), lambda time: (1.6, 0.5 * math.sin(2.3 * time), 0.1))
    room.things.append(walker)
    rig = Rig(room, has_encoders=False, has_camera_info=False)
    rig.robot.start()
    rig.calibrate()

    assert rig.gaze.calibration.total_delay == pytest.approx(0.15, abs=0.005)
    assert rig.gaze.calibration.focal_length == pytest.approx(343, rel=0.02)


def test_a_head_that_starts_turned_is_measured_where_it_stands():
    room = scenes.built_in("still")
    room.first_heading = lambda: (0.7, -0.5)
    rig = calibrated(room, has_camera_info=False)

    assert np.abs(rig.poses - np.degrees([0.7, -0.5])).max() < 2.5
    assert rig.gaze.calibration.focal_length == pytest.approx(343, rel=0.02)


@pytest.mark.parametrize(
    "report",
    [lambda rig: rig.wire.goals[-1][1:] if rig.wire.goals else (0, 0), lambda rig: (0.0, 0.0)],
    ids=["the goal", "zero"],
)
def test_encoders_that_do_not_measure_the_shaft_are_left_out(report):
    rig = Rig("still")
    rig.wire.alter_angles = lambda _: report(rig)
    rig.calibrate()

    assert not rig.gaze.calibration.encoders
    assert rig.gaze.calibration.total_delay == pytest.approx(0.15, abs=0.005)


def test_readings_in_another_order_than_the_goals_are_matched_up():
    rig = Rig("jump")
    rig.wire.alter_angles = lambda angles: (angles[1], -angles[0])

    assert rig.pursue(3.5).error(0.5) < 0.2
    assert [(encoder.index, encoder.sign) for encoder in rig.gaze.calibration.encoders] == [(1, -1), (0, 1)]


@pytest.mark.parametrize(
    ("scene", "faults", "words"),
    [
        ("blank", {"noise": 3.0}, "no texture"),
        ("still", {"stuck": True}, "does not move"),
        ("pendulum", {"stuck": True, "has_encoders": False, "noise": 3.0}, "does not move"),
    ],
)
def test_a_head_that_cannot_be_measured_halts_and_says_why(scene, faults, words):
    rig = Rig(scene, **faults)
    rig.robot.start()
    rig.calibrate()
    halted = rig.robot.now
    rig.gaze.select((10, 10, 40, 40))

    assert rig.wait(2) == ["halted"]
    assert words in rig.gaze.fault
    assert not len(rig.goals(since=halted))


def test_servos_that_come_up_late_are_measured_on_a_later_try():
    rig = Rig("still")
    rig.wire.cut.add("goals")
    rig.calibrate()
    rig.wire.cut.clear()

    assert rig.wait(16) == ["halted", "idle"]


def test_a_head_far_outside_its_limits_is_not_snatched_into_them():
    room = scenes.built_in("still")
    room.first_heading = lambda: (0.7, 0.0)
    rig = calibrated(room, Gaze(limits=Limits(pan=(-0.3, 0.3))))

    assert "outside its limits" in rig.gaze.fault
    assert not rig.wire.goals


def test_a_target_chosen_in_the_first_frame_is_kept_through_the_wiggle():
    rig = Rig("pendulum", stamp_offset=-0.7)
    while rig.frame is None:
        rig.step()
    rig.select()
    rig.robot.start()

    assert rig.wait(8) == ["calibrating", "tracking"]
    assert rig.error(1) < 2


def test_a_saved_calibration_comes_back_whole_but_for_the_stamp_offset(saved, tmp_path):
    saved.save(tmp_path / "head.json")
    loaded = Calibration.load(tmp_path / "head.json")

    assert vars(loaded) == vars(saved) | {"stamp_offset": None}
    assert json.loads((tmp_path / "head.json").read_text())["format_version"] == 1


@pytest.mark.parametrize(
    "damage",
    [
        {"slides": [[0, 0], [0, 0]]},
        {"servos": []},
        {"servos": [{"damping": -1}] * 2},
        {"camera_delay": "soon"},
    ],
)
def test_a_saved_calibration_with_impossible_numbers_is_refused(saved, tmp_path, damage):
    path = tmp_path / "head.json"
    saved.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))

    with pytest.raises(DamagedStateError):
        Calibration.load(path)


def test_a_saved_calibration_shortens_the_start_and_the_delay_is_measured_anew(saved):
    rig = calibrated(gaze=Gaze(calibration=saved), stamp_offset=-0.4, delay=0.14)

    assert rig.wire.goals[-1][0] - rig.wire.goals[0][0] < 2
    assert rig.gaze.calibration.camera_delay == pytest.approx(0.14, abs=0.003)
    assert rig.gaze.calibration.stamp_offset == pytest.approx(-0.4, abs=0.003)


@pytest.mark.parametrize(
    "change", [{"signs": (-1, 1)}, {"view": math.radians(60)}, {"dead_time": 0.08}, {"has_encoders": False}]
)
def test_a_saved_calibration_of_another_head_is_replaced(saved, change):
    found = calibrated(gaze=Gaze(calibration=saved), **change).gaze.calibration

    assert found.servos != saved.servos
    assert found.slides == calibrated(**change).gaze.calibration.slides
