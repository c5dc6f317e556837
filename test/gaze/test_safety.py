import math

import numpy as np
import pytest
from gaze_rig import Rig
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cogbot import Gaze
from cogbot.errors import InputError
from cogbot.gaze import Limits
from cogbot.sim import scenes

NARROW = Limits(pan=(-0.2, 0.25), tilt=(-0.1, 0.1), speed=2.0)


@pytest.mark.parametrize("damping", [0.8, 0.3])
def test_the_head_stops_at_a_limit_and_takes_the_target_up_again(damping):
    room = scenes.before_head(lambda time: (0.4 * math.sin(1.5 * min(time, 4.2)), 0.0))
    rig = Rig(room, Gaze(limits=NARROW), damping=damping).pursue(6)
    sent = np.array(rig.wire.goals)

    assert -0.2 <= np.radians(rig.poses[:, 0]).min() < -0.18
    assert 0.23 < np.radians(rig.poses[:, 0]).max() <= 0.25
    assert (np.abs(np.diff(sent[:, 1])) <= 2.0 * np.diff(sent[:, 0]) + 1e-9).all()
    assert rig.error(0.5) < 0.3


def test_disabling_holds_the_head_until_it_is_enabled():
    rig = Rig("wander").pursue(2)
    rig.gaze.enabled, stopped = False, rig.robot.now

    assert rig.wait(1) == ["halted"]
    assert not len(rig.goals(since=stopped))

    rig.gaze.enabled = True
    rig.wait(3)

    assert rig.error(1) < 1.5


def test_a_head_moved_by_hand_starts_again_from_where_it_is():
    rig = Rig("still").pursue(1)
    rig.gaze.enabled = False
    rig.robot.point(rig.robot.now, (0.3, 0.0))
    rig.wait(1)
    rig.gaze.enabled, resumed = True, rig.robot.now
    rig.wait(2)

    assert rig.goals(since=resumed)[0] == pytest.approx([math.degrees(0.3), 0], abs=3)
    assert rig.error(0.5) < 0.3


def test_silent_encoders_halt_the_head_until_they_return():
    rig = Rig("still").pursue(1)
    rig.wire.cut |= {"joints", "goals"}

    assert rig.wait(3) == ["tracking", "halted"]
    assert "joints" in rig.gaze.fault

    rig.wire.cut.clear()

    assert rig.wait(1) == ["halted", "tracking"]
    assert np.abs(rig.poses[-100:]).max() < 0.5


@pytest.mark.parametrize("has_encoders", [True, False])
def test_a_head_that_stops_answering_is_not_wound_up_to_its_limit(has_encoders):
    rig = Rig("jump", has_encoders=has_encoders).pursue(1)
    rig.wire.cut.add("goals")
    rig.wait(5)

    assert abs(rig.goals()[-1, 0]) < 25
    assert has_encoders or "not follow" in rig.gaze.fault

    rig.wire.cut.clear()
    rig.wait(14)

    assert rig.error(0.5) < 0.3
    assert np.abs(rig.poses).max() < 25


def test_a_covered_lens_is_not_seen_and_the_target_is_regained():
    rig = Rig("still", covered=(1.0, 4.0)).pursue(0.5)

    assert rig.wait(4.1) == ["tracking", "coasting", "searching", "tracking"]


def test_another_image_size_is_measured_before_it_is_trusted():
    rig = Rig("still").pursue(0.5)
    rig.wire.alter_image = lambda image: image[::2, ::2]

    assert rig.wait(5.5) == ["tracking", "calibrating", "idle"]
    assert rig.gaze.calibration.focal_length == pytest.approx(343 / 2, rel=0.02)


@pytest.mark.parametrize(
    "call",
    [
        lambda gaze: gaze.select((1, 1, 5, 5)),
        lambda gaze: gaze.frame(0.0, np.zeros((240, 320), np.float32)),
        lambda gaze: gaze.frame(0.0, np.zeros((2, 20_000, 3), np.uint8)),
        lambda gaze: gaze.frame(0.0, None),
        lambda gaze: gaze.joints(0.0, (0.0,)),
        lambda gaze: gaze.command(math.nan),
        lambda gaze: gaze.look((math.inf, 0)),
        lambda _: Gaze(limits=Limits(pan=(1, -1))),
        lambda _: Gaze(camera_matrix=[1, 2, 3]),
    ],
)
def test_bad_input_is_refused_by_name(call):
    with pytest.raises(InputError):
        call(Gaze())


@pytest.fixture(scope="module")
def pursuing():
    return Rig("wander", Gaze(limits=NARROW)).pursue(1)


number = st.one_of(st.floats(), st.floats(-2, 2))


@settings(max_examples=40, phases=[Phase.generate])
@given(
    st.lists(
        st.tuples(st.sampled_from(["frame", "joints", "base", "box", "clock"]), number, number), max_size=8
    )
)
def test_whatever_comes_in_a_goal_is_finite_and_within_limits(pursuing, events):
    gaze, wire = pursuing.gaze, pursuing.wire
    for kind, first, second in events:
        stamp = pursuing.robot.now + wire.own_clock + first
        if kind == "frame":
            gaze.frame(stamp, pursuing.frame.image[::-1], stamp + second)
        elif kind == "joints":
            gaze.joints(pursuing.robot.now + wire.own_clock + 1e-3, (first, second))
        elif kind == "base":
            gaze.base(stamp, second)
        elif kind == "box" and abs(first) < 1 and abs(second) < 1:
            gaze.select((160 + 150 * first, 120 + 110 * second, 30 * abs(second), 30 * abs(second)))
        elif kind == "clock" and abs(first) < 1e6:
            wire.own_clock = wire.camera_clock = wire.joint_clock = first
        pursuing.wait(0.03)
    goals = np.radians(pursuing.goals())

    assert ((goals >= [-0.2 - 1e-9, -0.1 - 1e-9]) & (goals <= [0.25 + 1e-9, 0.1 + 1e-9])).all()


def test_a_weak_servo_with_no_encoders_is_driven_more_slowly_instead_of_ringing():
    rig = Rig("jump", has_encoders=False, top_speed=math.radians(70)).pursue(9)

    assert rig.error() < 0.2
    assert rig.gaze.calibration.total_delay == pytest.approx(0.15, abs=0.005)
