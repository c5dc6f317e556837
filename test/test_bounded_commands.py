"""Whatever comes in, a head's goal and a base's velocity are finite and within their limits."""

import contextlib
import math

import numpy as np
import pytest
from gaze_rig import Rig
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cogbot import Gaze, Tracker
from cogbot.behaviour.find_flee.base import Base
from cogbot.behaviour.intercept.interceptor import LAWS, Guidance, Interceptor
from cogbot.behaviour.steering import BaseLimits
from cogbot.errors import InputError
from cogbot.gaze import Limits
from cogbot.gaze.swivel import Swivel
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.poses import Pose
from cogbot.geometry.ranging import Rangefinder
from cogbot.geometry.view import HeadView

HEAD = Limits(pan=(-0.2, 0.25), tilt=(-0.1, 0.1), speed=2.0)
WHEELS = BaseLimits(speed=0.3, turn_rate=0.8)
PLAIN = st.floats(-3, 3)
ANY = st.one_of(PLAIN, PLAIN, st.floats(), st.sampled_from([math.nan, math.inf, 1e9, -1e20, 3e38]))
FINITE = PLAIN | st.floats(-1e30, 1e30)  # a node drops odometry that is not
GAPS = st.sampled_from([0.02, 0.02, 0.05, 0.0, 0.3, 100.0, -0.01, -5.0])  # [s] from one call to the next


def assert_drivable(speed, turn_rate):
    assert abs(speed) <= WHEELS.speed  # NaN fails too
    assert abs(turn_rate) <= WHEELS.turn_rate


GAZE_CALLS = {
    "detection": lambda rig, a, b: rig.gaze.detection(
        rig.frame.stamp + b / 10, (160 + 50 * a, 120, 30 * b, 30)
    ),
    "offer": lambda rig, a, b: rig.gaze.offer(rig.frame.stamp, (160 + 50 * a, 120 + 40 * b, 30, 30)),
    "look": lambda rig, a, b: (rig.gaze.release(), rig.gaze.look((a, b))),
    "joints": lambda rig, a, b: setattr(rig.wire, "alter_angles", lambda angles: (angles[0] + a, b)),
    "base": lambda rig, a, b: [rig.gaze.base(rig.robot.now + lag, yaw) for lag, yaw in ((0, a), (1e-3, b))],
    "lens": lambda rig, a, b: rig.gaze.camera(
        Lens.from_camera_info([343 * a, 0, 160, 0, 343, 120, 0, 0, 1], (320, 240), [b, 0, 0, 0], "plumb_bob")
    ),
}


@pytest.mark.parametrize("bad", [None, "soon", (1, 2, 3)])
@pytest.mark.parametrize(
    "call",
    [
        lambda gaze, bad: gaze.frame(bad, np.zeros((9, 9), np.uint8)),
        lambda gaze, bad: gaze.joints(bad, (0, 0)),
        lambda gaze, bad: gaze.joints(0, (0, 0), [bad]),
        lambda gaze, bad: gaze.base(0, bad),
        lambda gaze, bad: gaze.detection(bad, (1, 1, 5, 5)),
        lambda gaze, bad: gaze.camera(bad),
        lambda gaze, bad: gaze.command(bad),
        lambda _, bad: Limits(pan=bad),
        lambda _, bad: Limits(speed=bad),
        lambda _, bad: Tracker(np.zeros((9, 9), np.uint8), (1, 1, 5, 5), bad),
    ],
)
def test_what_is_no_number_is_refused(call, bad):
    with pytest.raises(InputError):
        call(Gaze(), bad)


def test_a_goal_keeps_to_the_heads_range_and_speed():
    rig = Rig("wander", Gaze(limits=HEAD, auto_target=True, own_finder=False)).pursue(0.3)

    @settings(max_examples=50, phases=[Phase.generate])  # each goes on from the last
    @given(st.lists(st.tuples(st.sampled_from(list(GAZE_CALLS)), ANY, ANY), min_size=1, max_size=3))
    def upset(calls):
        for call, first, second in calls:
            with contextlib.suppress(InputError):
                GAZE_CALLS[call](rig, first, second)
            rig.wait(0.04)

    upset()
    rig.gaze.frame(rig.frame.stamp + 1e-3, rig.frame.image[:9, :17])  # another camera, to be measured
    upset()

    times, goals = np.hsplit(np.array(rig.wire.goals), [1])
    assert (
        np.abs(goals - np.mean([HEAD.pan, HEAD.tilt], 1)) <= np.ptp([HEAD.pan, HEAD.tilt], 1) / 2 + 1e-9
    ).all()
    assert (np.abs(np.diff(goals, axis=0)) <= HEAD.speed * (np.diff(times, axis=0) + 0.02)).all()


@pytest.mark.parametrize("law", LAWS)
@settings(max_examples=20)
@given(
    steps=st.lists(st.tuples(GAPS, st.tuples(*[PLAIN] * 8) | st.tuples(*[ANY] * 8)), min_size=6, max_size=9)
)
def test_an_interceptor_keeps_to_the_bases_limits(law, steps):
    interceptor, now = Interceptor(Guidance(law, WHEELS)), 10.0
    for gap, (lag, x, y, *odometry) in [(0.02, [0, 2, 1, 0, 0, 0, 0, 0])] * 3 + steps:
        now += gap
        interceptor.observe(now - lag / 10, (x, y))
        interceptor.odometry(now, odometry[:3], odometry[3:])

        assert_drivable(*interceptor.command(now) or (0.0, 0.0))


@settings(max_examples=120)
@given(st.lists(st.tuples(GAPS, FINITE, st.none() | ANY), max_size=8))
def test_a_swivel_keeps_to_the_bases_turn_rate(steps):
    swivel, now = Swivel(WHEELS.turn_rate), 10.0
    for gap, yaw, goal in steps:
        now += gap
        for tick in range(12):
            now += 0.02
            swivel.odometry(now, math.remainder(yaw * (1 + tick / 100), math.tau))

            assert_drivable(0.0, swivel.turn_rate(now, goal))


BOXES = st.builds(Box, st.floats(-50, 320), st.floats(-50, 240), st.floats(0, 400), st.floats(0, 400))
ACTIONS = st.sampled_from(["explore", "find", "flee"])


@settings(max_examples=120)
@given(
    st.lists(
        st.tuples(GAPS, ACTIONS, BOXES, st.none() | PLAIN, st.builds(Pose, FINITE, FINITE, PLAIN)), max_size=6
    )
)
def test_finding_and_fleeing_keep_to_the_bases_limits(steps):
    base, now, lens = Base(WHEELS, Rangefinder((0.0, 0.0, 0.4)), 0.6), 10.0, Lens.pinhole(343.0, (320, 240))
    for gap, action, box, pan, pose in steps:
        now += gap
        base.see(now, action, box, lens.size, None if pan is None else HeadView(lens, (pan, 0.2)), pose)

        assert_drivable(*base.drive(now, pose))
