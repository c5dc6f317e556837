import dataclasses
import math

import numpy as np
import pytest
from gaze_rig import Rig

from cogbot import Gaze
from cogbot.sim import scenes, score, textures
from cogbot.sim.base import BaseSpec
from cogbot.sim.world import Thing

WORN = {"backlash": math.radians(1), "encoder_step": math.tau / 4096, "noise": 3.0}
RINGING = {"delay": 0.19, "dead_time": 0.11, "natural_frequency": 12.0, "damping": 0.35}


def test_each_of_delay_compensation_and_anticipation_cuts_the_error():
    full, kinematic, late = (
        Rig("pendulum", Gaze(**switches)).pursue(10).error()
        for switches in ({}, {"anticipation": False}, {"delay_compensation": False})
    )

    assert full < 0.15
    assert 3 * full < kinematic < late / 3


def test_a_head_with_every_oddity_at_once_holds_a_swinging_target():
    oddities = {"signs": (-1, 1), "roll": math.pi, "has_encoders": False, "has_camera_info": False}
    rig = Rig("pendulum", stamp_offset=-0.7, dropped=0.3, **oddities, **RINGING).pursue(14)

    assert rig.error(4) < 0.35


@pytest.mark.parametrize("faults", [{}, WORN, WORN | {"has_encoders": False}, RINGING], ids=str)
def test_a_jump_is_taken_without_overshoot_and_then_held_without_hunting(faults):
    rig = Rig("jump", **faults).pursue(8)

    assert math.degrees(score.overshoot(rig.record, (1, 8))) < 1
    assert math.degrees(score.hunting(rig.record, (5, 8))) < 0.05
    assert rig.error() < 0.3


def test_a_servo_slower_than_the_wiggle_could_show_is_learned_while_it_works():
    rig = Rig("pendulum", top_speed=math.radians(55)).pursue(8)

    assert math.degrees(rig.gaze.calibration.servos[0].top_speed) == pytest.approx(55, rel=0.1)


def test_it_finds_the_moving_thing_by_itself():
    rig = Rig("pendulum", Gaze(auto_target=True))
    rig.calibrate()

    assert rig.wait(1) == ["idle"]

    rig.robot.start()

    assert rig.wait(5) == ["idle", "tracking"]
    assert rig.error() < 3


def test_it_coasts_searches_and_then_rests_while_it_keeps_watching():
    room = scenes.before_head(lambda time: (0.2, 0.0) if not 1 < time < 25 else (3.0, 0.0))
    rig = Rig(room).pursue(0.5)

    assert rig.wait(24) == ["tracking", "coasting", "searching", "idle"]
    assert np.ptp(rig.poses[:, 0]) > 90
    assert rig.poses[-1] == pytest.approx([0, 0], abs=0.2)
    assert not len(rig.goals(since=rig.robot.now - 0.5))
    assert rig.wait(2) == ["idle", "tracking"]
    assert rig.error(0.5) < 0.5


def test_the_head_finds_a_target_that_came_back_outside_the_view():
    room = scenes.before_head(lambda time: (0.0, 0.0) if time < 1 else (-1.0, 0.1))
    rig = Rig(room).pursue(14)

    assert rig.gaze.mode == "tracking"
    assert rig.error(1) < 0.5


@pytest.mark.parametrize("lateness", [0.3, 2.0])
def test_a_late_detection_chooses_the_target_in_its_own_frame(lateness):
    rig = Rig("pendulum")
    rig.calibrate()
    rig.run_until(0.4)
    stamp, box = rig.frame.stamp, rig.robot.box_in(rig.frame)
    rig.wait(lateness)
    rig.gaze.detection(stamp, box)

    assert rig.gaze.sighting.box.overlap(rig.robot.box_in(rig.frame)) > 0.8


def test_late_detections_of_the_target_do_not_drag_the_head_back():
    rig = Rig("pendulum").pursue(6)
    for _ in range(10):
        stamp, box = rig.frame.stamp, rig.robot.box_in(rig.frame)
        rig.wait(0.4)
        rig.gaze.detection(stamp, box)

    assert rig.error() < 0.3


def test_an_offer_is_taken_only_when_a_target_is_wanted():
    for auto_target, mode in ((True, "tracking"), (False, "idle")):
        rig = Rig("still", Gaze(auto_target=auto_target, own_finder=False))
        rig.calibrate()
        rig.gaze.offer(rig.frame.stamp, rig.robot.box_in(rig.frame))

        assert rig.gaze.mode == mode


def test_an_idle_head_looks_where_it_is_told_whatever_its_wiring():
    rig = Rig("still", signs=(-1, 1), swapped=True)
    rig.calibrate()
    rig.gaze.look((0.5, -0.2))
    rig.wait(2)

    assert rig.poses[-1] == pytest.approx(np.degrees([0.5, -0.2]), abs=0.2)


@pytest.mark.parametrize(
    "faults", [{}, {"signs": (-1, -1)}, {"mirrored": True}, {"has_encoders": False}], ids=str
)
def test_the_turns_of_a_base_are_not_taken_for_the_targets(faults):
    room = scenes.before_head(lambda _: (0.0, 0.0))
    rig = Rig(room, base=BaseSpec(head_height=0.0), **faults).pursue(0.5)
    bearings = []
    for step in range(160):
        rig.robot.drive(rig.robot.now, 0.0, 0.5 * math.cos(step / 12))
        rig.wait(0.05)
        bearings.append(rig.gaze.sighting.bearing[0])

    assert math.degrees(np.std(bearings[-60:])) < 0.15
    assert rig.error(3) < 0.6


@pytest.mark.parametrize("faults", [{}, {"has_encoders": False, "signs": (-1, 1)}, {"roll": 1.5}], ids=str)
def test_a_head_with_no_tilt_follows_in_pan_alone(faults):
    room = scenes.before_head(lambda time: (0.3 * math.sin(3 * time), 0.1))
    rig = Rig(room, Gaze(has_tilt=False), **faults).pursue(8)
    pan_errors = (rig.record.gaze.values - rig.record.target.values)[-200:, 0]

    assert not rig.goals()[:, 1].any()
    assert math.degrees(score.rms(pan_errors)) < 0.2
    assert rig.gaze.calibration.total_delay == pytest.approx(0.15, abs=0.005)


def test_a_target_that_the_user_chose_is_never_replaced_by_a_newcomer():
    room = scenes.before_head(lambda time: (0.0, 0.0) if time < 0.5 else (3.0, 0.0))
    newcomer = textures.ball((200, 60, 30), seed=5)
    room.things.append(Thing(newcomer, (0.3, 0.3), lambda time: (2.0, 0.4 * math.sin(2 * time), 0.4)))
    rig = Rig(room, Gaze(auto_target=True), rate=10.0).pursue(24)

    assert rig.gaze.mode == "idle"
    assert rig.gaze.counts["targets chosen"] == 1
    assert rig.gaze.calibration.total_delay == pytest.approx(0.15, abs=0.005)


@pytest.mark.parametrize("scene", ["half-sine", "bounce"])
def test_a_steady_delay_is_left_alone_however_abruptly_the_head_moves(scene):
    rig, delays = Rig(scene).pursue(1), []

    for _ in range(150):
        rig.wait(0.1)
        delays.append(rig.gaze.calibration.total_delay)

    assert np.ptp(delays) < 0.005


def test_a_camera_of_120_hz_follows_no_worse_than_one_of_30():
    slow, fast = (Rig("wander", rate=rate).pursue(6).error(4) for rate in (30.0, 120.0))

    assert fast < slow


def test_a_lens_that_differs_only_in_its_distortion_is_taken_up():
    rig = Rig("still")
    rig.calibrate()
    plain = rig.gaze.view.lens
    rig.gaze.camera(plain)

    rig.gaze.camera(dataclasses.replace(plain, distortion=np.array([-0.2, 0, 0, 0])))

    assert rig.gaze.view.lens.distortion[0] == -0.2


@pytest.mark.parametrize("hidden_at", [0.45, 0.95, 1.45])
def test_a_forecast_that_says_little_does_not_take_the_head_far_from_a_lost_target(hidden_at):
    shaken = scenes.built_in("pendulum", period=1.0, swing=math.radians(12))
    rig = Rig(shaken, covered=(hidden_at, math.inf)).pursue(hidden_at + 1.2)

    assert abs(rig.poses[-1, 0]) < 25
