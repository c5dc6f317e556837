import math

import numpy as np
import pytest
from scipy import signal
from scripted import Oracle

from cogbot.sim import lockstep, scenes, score
from cogbot.sim.base import Base, BaseSpec, Odometry
from cogbot.sim.camera import Frame
from cogbot.sim.record import Record
from cogbot.sim.robot import Joints, Robot
from cogbot.sim.sonar import Echo, Sonar, SonarSpec
from cogbot.sim.spec import REFERENCE, random_head

TINY = REFERENCE.but(size=(16, 12))


def robot_with(scene="still", **changes):
    robot = Robot(scenes.built_in(scene), TINY.but(**changes))
    robot.record = Record()
    return robot


def received(robot, kind, seconds):
    return [message for message in robot.advance(robot.now + seconds) if isinstance(message, kind)]


@pytest.mark.parametrize(("frequency", "damping"), [(25.0, 0.8), (12.0, 0.45), (120.0, 1.0)])
def test_a_servo_answers_a_step_as_a_second_order_lag_after_its_dead_time(frequency, damping):
    robot = robot_with(natural_frequency=frequency, damping=damping)
    robot.point(robot.now, (0.1, 0.0))

    pans = [reading.position[0] for reading in received(robot, Joints, 0.605)]

    _, step = signal.step(([frequency**2], [1, 2 * damping * frequency, frequency**2]), T=np.arange(56) / 100)
    assert pans == pytest.approx([0] * 5 + list(0.1 * step), abs=2e-4)


def test_a_servo_keeps_to_its_top_speed_and_ignores_a_goal_that_is_not_a_number():
    robot = robot_with()
    robot.point(robot.now, (1.2, 0.0))
    robot.point(robot.now + 0.1, (math.nan, 0.0))

    pans = [reading.position[0] for reading in received(robot, Joints, 1.0)]

    assert np.diff(pans).max() / 0.01 == pytest.approx(math.radians(300))
    assert pans[-1] == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("fault", "heading", "reading"),
    [
        ({"signs": (-1, 1)}, (-0.2, 0.1), (0.2, 0.1)),
        ({"swapped": True, "signs": (1, -1)}, (0.1, -0.2), (0.2, 0.1)),
        ({"backlash": 0.02, "damping": 1.0}, (0.19, 0.09), (0.2, 0.1)),
        ({"encoder_step": 0.03}, (0.2, 0.1), (0.21, 0.09)),
        ({"stuck": True}, (0, 0), (0, 0)),
    ],
)
def test_a_faulty_head_points_one_way_and_reads_another(fault, heading, reading):
    robot = robot_with(**fault)
    robot.point(robot.now, (0.2, 0.1))

    assert received(robot, Joints, 1.5)[-1].position == pytest.approx(reading)
    assert robot.record.gaze.values[-1] == pytest.approx(heading)


def test_a_head_without_encoders_or_camera_info_offers_neither():
    robot = robot_with(has_encoders=False, has_camera_info=False)

    assert received(robot, Joints, 0.5) == []
    assert robot.camera_matrix is None


@pytest.mark.parametrize(
    ("fault", "late"), [({}, 0.0), ({"stamp_offset": -0.7}, -0.7), ({"stamps": "arrival"}, 0.1)]
)
def test_frames_arrive_late_with_the_stamps_that_the_camera_gives(fault, late):
    robot = robot_with(**fault)

    times = np.array(
        [(robot.exposure_of(each), each.stamp, each.arrived) for each in received(robot, Frame, 1)]
    )

    assert np.diff(times[:, 0]) == pytest.approx(1 / 30)
    assert times[:, 1] - times[:, 0] == pytest.approx(late)
    assert times[:, 2] - times[:, 0] == pytest.approx(0.1)


def test_a_poor_link_drops_frames_and_spoils_stamps_but_never_reorders_arrivals():
    robot = robot_with(dropped=0.3, bad_stamps=0.1, jitter=0.03)

    stamps, arrivals = np.array([(each.stamp, each.arrived) for each in received(robot, Frame, 20)]).T

    assert len(stamps) == pytest.approx(0.7 * 600, rel=0.07)
    assert np.diff(arrivals).min() >= 0
    assert np.ptp((arrivals - stamps)[arrivals - stamps < 0.13]) > 0.05
    steps = np.diff(stamps[stamps > 0])
    assert min((stamps == 0).sum(), (steps == 0).sum(), (steps < 0).sum()) > 3


def test_the_delay_steps_on_the_scenes_time():
    robot = robot_with(delay_step=(1.0, 0.05))
    before = received(robot, Frame, 2)[-1]
    robot.start()
    after = received(robot, Frame, 2)[-1]

    assert (before.arrived - before.stamp, after.arrived - after.stamp) == pytest.approx((0.1, 0.15))


def test_uneven_steps_give_the_same_run_as_one_long_one():
    whole, stepped = (Robot(scenes.built_in("eight"), random_head(3).but(size=(32, 24))) for _ in range(2))
    for robot in (whole, stepped):
        robot.start()
        robot.point(robot.now, (0.2, 0.1))
    ends = whole.now + np.cumsum(np.random.default_rng(0).uniform(0, 0.05, 60))

    expected = [each for each in whole.advance(ends[-1]) if isinstance(each, Frame)]
    frames = [each for end in ends for each in stepped.advance(end) if isinstance(each, Frame)]

    assert [each.arrived for each in frames] == [each.arrived for each in expected]
    assert np.array_equal(frames[-1].image, expected[-1].image)


def test_random_heads_fill_the_stated_ranges():
    heads = [random_head(seed) for seed in range(200)]
    values = np.array([(h.total_delay, h.camera.view, h.delivery.rate, h.servos.backlash) for h in heads])

    shares = (values - (0.02, math.radians(30), 10, 0)) / (0.38, math.radians(80), 50, math.radians(1))

    assert shares.min(axis=0) == pytest.approx(0.025, abs=0.025)
    assert shares.max(axis=0) == pytest.approx(0.975, abs=0.025)


def test_a_misspelt_fault_is_not_ignored():
    with pytest.raises(TypeError, match="dealy"):
        REFERENCE.but(dealy=0.2)


def test_a_base_obeys_late_within_its_limits_and_keeps_its_last_command():
    base = Base(BaseSpec(top_speed=1.0, acceleration=2.0, dead_time=0.1, slip=0.02))
    base.command(0.0, 5.0, 0.0)

    assert base.advance(0.1).x == 0
    assert base.advance(2.6).x == pytest.approx(1.02 * (0.25 + 2.0))
    assert base.truth.x == pytest.approx(0.25 + 2.0)


def test_a_base_that_drives_and_turns_left_goes_round_a_circle():
    base = Base(BaseSpec(acceleration=1e6, turn_acceleration=1e6, dead_time=0.0))
    base.command(0.0, 0.5, 1.0)

    assert base.advance(math.pi)[1:4] == pytest.approx((0.0, 1.0, math.pi), abs=0.01)


def test_the_head_turns_with_the_base_and_the_sonar_hears_the_target():
    robot = Robot(scenes.built_in("straight"), TINY, BaseSpec(), SonarSpec(noise=0.0))
    robot.record = Record()
    robot.drive(robot.now, 0.0, 2.0)

    messages = robot.advance(robot.now + 4.001)

    yaw = [each for each in messages if isinstance(each, Odometry)][-1].yaw
    assert yaw > math.tau
    assert robot.record.gaze.values[-1] == pytest.approx([yaw, 0])
    assert robot.record.target.values[-1] == pytest.approx([math.tau, math.atan(0.3 / 2.5)])
    assert [each for each in messages if isinstance(each, Echo)][-1].position == pytest.approx([2.5, 0, 0.1])


def test_echoes_are_irregular_late_and_noisy_about_the_truth():
    echoes = Sonar(SonarSpec(), lambda time: (time, 1.0)).advance(60.0)

    stamps, positions, arrivals = (np.array(column) for column in zip(*echoes, strict=True))

    assert (1 / np.diff(stamps).max(), 1 / np.diff(stamps).min()) == pytest.approx((12, 15.6), abs=0.05)
    assert arrivals - stamps == pytest.approx(0.05)
    assert score.rms(positions[:, 0] - stamps) == pytest.approx(0.01, rel=0.1)


def test_lockstep_holds_the_scene_until_calibration_ends_and_commands_after_every_frame():
    robot = robot_with("pendulum", rate=23.0)
    follower = Oracle(robot)

    record = lockstep.run(follower, robot, 3.0)

    assert record.start - 1000 == pytest.approx(0.5, abs=0.05)
    assert np.ptp(record.target.values[record.target.times <= record.start]) == 0
    assert [mode for _, mode in record.modes] == ["calibrating", "idle", "tracking"]
    frames = [index for index, (call, _) in enumerate(follower.calls) if call == "frame"]
    assert all(follower.calls[index + 1] == ("command", follower.calls[index][1]) for index in frames)
    assert np.diff(record.commands.times).max() == pytest.approx(0.01)
    assert math.degrees(score.error(record, (1, 3))) < 0.2
