import math

import numpy as np
import pytest

from cogbot.behaviour.intercept import LAWS, Guidance, Interceptor, laws
from cogbot.behaviour.steering import STOP, BaseLimits, Steering
from cogbot.bench.forecasting import chases
from cogbot.errors import InputError
from cogbot.sim import paths
from cogbot.sim.base import Base
from cogbot.sim.sonar import Sonar, SonarSpec


def chase(guidance, path, duration, yaw=0.0):
    """The distance to the target, the command, the meeting and how far ahead the target is, at 20 Hz."""
    interceptor, base, sonar = (
        Interceptor(guidance),
        Base(chases.BASE, pose=(0, 0, yaw)),
        Sonar(SonarSpec(), path),
    )
    for now in np.arange(0.0, duration, 0.05):
        odometry = base.advance(now)
        for echo in sonar.advance(now):
            interceptor.observe(echo.stamp, echo.position)
        interceptor.odometry(now, odometry[1:4], odometry[4:])
        drive = interceptor.command(now) or STOP
        base.command(now, *drive)
        offset = np.subtract(path(now), odometry[1:3])
        ahead = offset @ (math.cos(odometry.yaw), math.sin(odometry.yaw))
        yield math.hypot(*offset), drive, interceptor.meeting, ahead


def test_the_meeting_point_catches_a_circling_target_that_outruns_pure_pursuit():
    fast = chases.Chase(0, "circling", paths.circling((4.0, 0.0), 1.2, 1.6), 0.0)

    assert chases.time_to_catch(fast, Interceptor(chases.guidance("meeting-point"))) < 10.0
    assert chases.time_to_catch(fast, Interceptor(chases.guidance("pure-pursuit"))) == math.inf


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("speed", [0.0, 0.3])
@pytest.mark.parametrize("yaw", [0.0, 3.0])
def test_every_law_closes_to_the_stand_off_and_no_further(law, speed, yaw):
    guidance = Guidance(law, chases.LIMITS, delay=0.05, stand_off=0.5)

    distances = [
        distance for distance, *_ in chase(guidance, paths.straight((3.0, 1.0), 0.5, speed), 12.0, yaw)
    ]

    assert min(distances) > 0.45
    assert distances[-1] < 0.7


@pytest.mark.parametrize("law", LAWS)
def test_the_default_commands_keep_to_a_real_bases_limits(law):
    drives = np.array(
        [drive for _, drive, *_ in chase(Guidance(law), paths.circling((1.0, 0.0), 1.5, 2.0), 6.0)]
    )

    assert drives[:, 0].min() >= 0.0
    assert drives[:, 0].max() == pytest.approx(0.2)
    assert np.abs(drives[:, 1]).max() <= 1.0


def test_the_meeting_is_announced_well_before_it_happens():
    log = list(chase(chases.guidance("meeting-point"), paths.straight((3.0, 0.0), math.pi / 2, 0.6), 5.0))
    happens = 0.05 * np.argmin([distance for distance, *_ in log])

    meeting = log[40][2]

    assert meeting.reachable
    assert meeting.stamp == pytest.approx(happens, abs=0.4)
    assert meeting.position == pytest.approx((3.0, 0.6 * happens), abs=0.35)


@pytest.mark.parametrize("silent", ["target", "odometry"])
@pytest.mark.parametrize("how", ["stops", "freezes", "is not a number"])
def test_stale_input_stops_the_base_until_it_returns(silent, how):
    interceptor = Interceptor()
    moving = {}
    for step in range(80):
        now = 100.0 + step * 0.05
        for name in ("target", "odometry"):
            broken = name == silent and 20 < step < 60
            if broken and how == "stops":
                continue
            stamp = 101.0 if broken and how == "freezes" else now
            x = math.nan if broken and how == "is not a number" else 0.0
            if name == "target":
                interceptor.observe(stamp - 0.3, (x + 3.0, 0.0))
            else:
                interceptor.odometry(stamp, (x, 0.0, 0.0), (0.0, 0.0))
        moving[step] = interceptor.command(now) is not None

    assert all(moving[step] for step in [*range(21), *range(60, 80)])
    assert not any(moving[step] for step in range(29, 60))


def test_positions_from_long_ago_move_nothing():
    interceptor = Interceptor()
    for now in np.arange(100.0, 101.0, 0.05):
        interceptor.observe(now - 50.0, (3.0, 0.0))
        interceptor.odometry(now, (0.0, 0.0, 0.0), (0.0, 0.0))
        assert interceptor.command(now) is None


def test_the_laws_agree_with_the_closed_forms_for_a_crossing_target():
    offset, velocity = np.array([2.0, 0.0]), np.array([0.0, 0.7])
    times = np.linspace(0.0, 6.0, 61)
    needed = np.linalg.norm(offset + times[:, None] * velocity, axis=1)

    assert laws.meeting_time(times, needed) == pytest.approx(2.0 / math.sqrt(1 - 0.49), abs=1e-3)
    assert laws.constant_bearing(offset, velocity, 1.0) == pytest.approx(math.asin(0.7))
    assert laws.proportional_navigation(offset, velocity, gain=3.0) == pytest.approx(3 * 0.35)


@pytest.mark.parametrize("point", [(3.0, 0.0), (1.0, 2.0), (-2.0, 0.5), (0.1, -0.4)])
def test_the_rehearsed_time_is_the_time_that_the_base_takes(point):
    steering, base = Steering(chases.LIMITS), Base(chases.BaseSpec(dead_time=0.0))
    now = 0.0
    while (distance := math.dist(point, base.advance(now)[1:3])) > 0.05 and now < 10.0:
        _, x, y, yaw, *_ = base.truth
        base.command(now, *steering.towards(math.atan2(point[1] - y, point[0] - x) - yaw, distance))
        now += 0.01

    assert steering.times_to((0.0,) * 5, np.array([point]), 0.05)[0] == pytest.approx(now, abs=0.08)


@pytest.mark.parametrize(
    "make", [lambda: Guidance("homing"), lambda: Guidance(stand_off=-1.0), lambda: BaseLimits(speed=math.nan)]
)
def test_bad_settings_are_refused(make):
    with pytest.raises(InputError):
        make()


@pytest.mark.parametrize("seed", range(8))
def test_the_base_never_drives_at_a_target_well_inside_the_stand_off(seed):
    guidance = Guidance(limits=chases.LIMITS, delay=0.05, stand_off=0.5)

    log = list(chase(guidance, chases.draw_chase(seed).path, 15.0))

    assert min(distance for distance, *_ in log) < 0.75
    assert not [
        ahead for distance, drive, _, ahead in log if distance < 0.4 and ahead > 0.1 and drive.speed > 0
    ]


@pytest.mark.parametrize("odd", [math.nan, math.inf, -math.inf, -50.0, 0.0])
def test_a_clock_that_freezes_or_is_garbled_leaves_nothing_behind(odd):
    def run(hiccups):
        interceptor = Interceptor()
        for _ in range(hiccups):
            interceptor.command(odd)
        for now in np.arange(0.0, 3.0, 0.05):
            interceptor.observe(now, (3.0, 0.2 * now))
            interceptor.odometry(now, (0.0, 0.0, 0.0), (0.0, 0.0))
            drive = interceptor.command(now)
            assert len(interceptor._sent) < 40
        return drive

    assert run(1000) == run(0)
