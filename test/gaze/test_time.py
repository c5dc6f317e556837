"""Real clocks and stamps. A head that misreads them follows the wander with several degrees of error."""

import math

import pytest
from gaze_rig import Rig
from hypothesis import given
from hypothesis import strategies as st

from cogbot.gaze.clocks import StampClock

GOOD = 1.2  # [deg]


@pytest.mark.parametrize(
    "faults",
    [
        {"stamp_offset": 0.15},
        {"stamp_offset": -3600.0},
        {"stamps": "zero"},
        {"stamps": "frozen"},
        {"bad_stamps": 0.1},
    ],
    ids=str,
)
def test_odd_stamps_do_not_spoil_pursuit(faults):
    rig = Rig("wander", **faults).pursue(5)

    assert rig.gaze.calibration.total_delay == pytest.approx(0.15, abs=0.005)
    assert rig.error() < GOOD


def test_lone_bad_stamps_are_counted():
    rig = Rig("still", bad_stamps=0.1)
    rig.wait(3)

    assert 3 <= rig.gaze.counts["frames with odd stamps"] <= 20


def test_todays_time_and_a_robot_whose_clock_is_two_seconds_off_change_nothing():
    plain, far = Rig("wander"), Rig("wander")
    far.wire.own_clock = 1.8e9
    far.wire.camera_clock = far.wire.joint_clock = 1.8e9 + 2
    far.wire.tells_arrival = False

    assert far.pursue(4).error() == pytest.approx(plain.pursue(4).error(), rel=0.1)


@pytest.mark.parametrize("new_offset", [-0.6, -0.08, 0.1])
def test_a_camera_that_restarts_with_another_offset_is_followed_again(new_offset):
    rig = Rig("still").pursue(1)
    rig.wire.cut.add("frames")
    cut = rig.robot.now

    assert rig.wait(3) == ["tracking", "halted"]
    assert "camera" in rig.gaze.fault
    assert not len(rig.goals(since=cut + 0.45))

    rig.wire.cut.clear()
    rig.wire.camera_clock = new_offset

    assert rig.wait(0.5)[-1] == "tracking"
    assert rig.gaze.exposure == pytest.approx(rig.robot.exposure_of(rig.frame), abs=0.002)


@pytest.mark.parametrize("rewind", [0.2, 500.0])
def test_a_rewind_keeps_the_calibration_and_the_target(rewind):
    rig = Rig("wander").pursue(2)
    measured = rig.gaze.calibration
    rig.wire.own_clock = rig.wire.camera_clock = rig.wire.joint_clock = -rewind

    assert rig.wait(4) == ["tracking"]
    assert rig.gaze.calibration.servos == measured.servos
    assert rig.gaze.exposure == pytest.approx(rig.robot.exposure_of(rig.frame) - rewind, abs=0.003)
    assert rig.error() < GOOD


@pytest.mark.parametrize("stamps", ["exposure", "arrival"])
@pytest.mark.parametrize("step", [-0.05, 0.05])
def test_the_true_exposure_is_found_again_after_the_delay_steps(stamps, step):
    rig = Rig("wander", stamps=stamps, delay_step=(2.0, step)).pursue(4.2)

    assert rig.gaze.exposure == pytest.approx(rig.robot.exposure_of(rig.frame), abs=0.004)
    assert rig.gaze.calibration.camera_delay == pytest.approx(0.1 + step, abs=0.004)


@given(st.lists(st.tuples(st.floats(), st.floats(0, 2)), max_size=40))
def test_whatever_the_stamps_the_times_are_finite_and_rise(samples):
    clock, now, times = StampClock(), 0.0, []
    for stamp, gap in samples:
        now += gap
        times.append(clock.place(stamp, now, 0.0))
    kept = [time for time in times if time is not None]

    assert all(map(math.isfinite, kept))
    assert kept == sorted(set(kept))
    assert clock.dropped == len(times) - len(kept)


def test_an_encoders_clock_is_tied_to_its_quickest_arrival_and_follows_a_drift():
    clock = StampClock(prompt=True)
    for step in range(60_000):
        true_time = step / 100
        wait = 0.2 if step == 0 else 0.002 + 0.01 * (step % 3)
        time = clock.place(true_time * (1 - 1e-4) - 2.0, max(0.2, true_time + wait), 0.0)
        if step in (50, 59_999):
            assert time == pytest.approx(true_time, abs=0.003)
