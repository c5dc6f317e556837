"""Gaze through each bus and through a base, outages, and the acceptance test, in lockstep."""

import math
from dataclasses import replace

import numpy as np
import pytest

from cogbot.bench.hardware import faulty, outages, turning
from cogbot.settings.arguments import BUSES
from cogbot.sim import score
from cogbot.sim.lockstep import Lockstep


@pytest.mark.parametrize(("bus", "part"), [("feetech", "camera"), *((bus, "port") for bus in BUSES)])
def test_an_outage_is_named_halts_the_head_and_ends_in_pursuit_without_a_leap(bus, part):
    fault, travel, leap, delay = outages.recovery(bus, part, start=4.35)

    assert ("camera" if part == "camera" else "/dev/emulated") in fault
    assert math.degrees(travel) < 0.1
    assert leap < 0.025 * faulty.LIMITS.speed
    assert delay < 3


@pytest.mark.parametrize("name", ["no power", "blank wall", "loose gears", "no stop"])
def test_accept_fails_a_faulty_head_and_says_what_to_fix(name):
    assert faulty.is_found(faulty.FAULTS[name])


def test_accept_passes_a_sound_head_however_it_is_wired_and_leaves_it_where_it_was():
    wiring = {"signs": (-1, 1), "roll": math.pi, "has_camera_info": False, "stamps": "zero"}
    robot = faulty.head(backlash=math.radians(0.5), noise=2.0, **wiring)()

    outcome = faulty.accept(robot, "maestro")

    assert [check for check in outcome.checks if not check.passed] == []
    measured = {check.name: float(check.measured.split()[0]) for check in outcome.checks}
    assert measured["pan backlash"] == pytest.approx(0.5, abs=0.2)  # the overshoot takes some up
    assert np.abs(np.degrees(robot.record.gaze.values)).max() < 15
    assert np.abs(np.degrees(robot.record.gaze.values[-1])).max() < 0.5


def following(path, base=turning.BASE):
    follower = turning.on_base(path, base)
    loop = Lockstep(follower, follower.robot)
    loop.calibrate()
    loop.select()
    return follower, loop


def test_a_late_base_that_overstates_its_turns_is_measured_and_halves_the_pids_error():
    follower, loop = following(turning.PATHS["sine"], replace(turning.BASE, dead_time=0.15, slip=0.1))

    error = score.error(loop.run_until(14.0), (10.0, 14.0))

    assert (follower.swivel.lag, follower.swivel.gain) == pytest.approx((0.15, 1.1), abs=0.02)
    assert error < turning.pid_error(turning.PATHS["sine"]) / 2  # though the PID has the quicker base


def test_a_base_follows_past_half_a_turn_and_does_not_unwind_when_the_target_is_gone():
    follower, loop = following(lambda time: 0.6 * time)
    assert math.degrees(score.error(loop.run_until(7.0), (4.0, 7.0))) < 1

    follower.robot.scene.things.clear()
    while follower.mode != "idle":
        loop.step()
    heading = follower.robot.wheels.truth.yaw
    loop.run_until(follower.robot.scene_time + 3)

    assert heading > math.pi
    assert follower.robot.wheels.truth.yaw == pytest.approx(heading, abs=0.3)
    assert follower.robot.wheels.truth.turn_rate == 0


def test_a_reset_of_the_odometry_does_not_turn_the_base():
    follower, loop = following(lambda _: 0.0)
    loop.run_until(1.0)
    tell = follower.base

    follower.base = lambda stamp, yaw: tell(stamp, yaw + 2.0)
    record = loop.run_until(4.0)

    assert np.abs(np.degrees(record.gaze.values)).max() < 3
