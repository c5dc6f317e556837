import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogbot.errors import InputError
from cogbot.forecast import ALL, KINEMATIC, Forecaster
from cogbot.forecast.replay import replay
from cogbot.sim import paths

HORIZON = 0.17  # [s], a typical head's delay


def frames(duration, rate=30, dropped=0.0):
    times = np.arange(0.0, duration, 1 / rate)
    return times[np.random.default_rng(1).random(len(times)) >= dropped]


def sampled(path, times, noise=0.0):
    positions = np.array([path(time) for time in times], dtype=float)
    return positions + noise * np.random.default_rng(0).standard_normal(positions.shape)


def forecasts(times, positions, horizon=HORIZON, **options):
    return np.array([one.position for one in replay(Forecaster(**options), times, positions, horizon)])


def misses(path, times, noise=0.05, horizon=HORIZON, **options):
    made = forecasts(times, sampled(path, times, noise), horizon, **options)
    return np.linalg.norm(made - sampled(path, times + horizon), axis=1)


def rms(values):
    return math.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize(
    ("shape", "allowed"), [(paths.pendulum, 0.05), (paths.eight, 0.05), (paths.half_sine, 0.1)]
)
@pytest.mark.parametrize(
    ("period", "rate", "dropped"), [(1.0, 30, 0.0), (2.9, 30, 0.3), (1.7, 60, 0.0), (2.2, 12, 0.0)]
)
def test_a_repeating_path_is_learned_in_two_periods(shape, allowed, period, rate, dropped):
    times = frames(18.0, rate, dropped)

    missed = misses(shape(period, 18.0), times)

    assert rms(missed[times > 10.0]) < allowed * (1.3 if rate < 30 else 1.0)
    assert rms(missed[(times > 2 * period) & (times < 3 * period)]) < 0.3


def test_a_swing_that_dies_away_and_drifts_is_followed():
    def path(time):
        return (20.0 * math.exp(-time / 25) * math.sin(4.0 * time + 0.1 * math.sin(0.3 * time)),)

    times = frames(18.0)

    assert rms(misses(path, times)[300:]) < rms(misses(path, times, members=KINEMATIC)[300:]) / 10


@pytest.mark.parametrize("stop", [10.0, 10.3, 10.55, 10.8])
def test_a_pattern_that_stops_is_let_go(stop):
    swing, times = paths.pendulum(2.0, 18.0), frames(15.0)

    missed = misses(lambda time: swing(min(time, stop)), times)

    assert rms(missed[(times > stop + 0.5) & (times < stop + 1.5)]) < 0.7
    assert rms(missed[times > stop + 3.0]) < 0.25


def test_a_new_pattern_is_learned_as_well_as_the_first():
    times = frames(20.0)

    missed = misses(paths.changing(paths.pendulum(2.0, 18.0), paths.eight(1.3, 12.0)), times)

    assert rms(missed[times > 16.0]) < 0.1


@pytest.mark.parametrize("rate", [2, 10, 30, 120])
@pytest.mark.parametrize("velocity", [(1.0,), (1.0, 0.5), (-300.0, 0.0, 20.0)])
def test_a_steady_course_is_forecast_in_full_from_its_fifth_observation_on(rate, velocity):
    times = np.arange(400) / rate

    missed = misses(lambda time: np.multiply(velocity, time), times, noise=0.0, horizon=1.0)

    assert missed[4:].max() < 0.02 * math.hypot(*velocity)


def test_a_still_target_gets_a_forecast_stiller_than_its_observations():
    assert rms(misses(lambda _: (3.0, 4.0), frames(8.0))[60:]) < 0.05


@pytest.mark.parametrize("frame", [10, 20, 100])
@pytest.mark.parametrize("noise", [0.0, 0.05])
def test_a_jump_is_taken_on_its_second_frame_and_never_as_a_velocity(frame, noise):
    times = frames(6.0)

    made = forecasts(times, sampled(lambda time: (20.0 * (time >= times[frame]), 0.0), times, noise))

    assert made[frame + 1 :, 0] == pytest.approx(20.0, abs=0.5)


@pytest.mark.parametrize("path", [paths.pendulum(2.0, 18.0), paths.wander(10.0, 0), lambda _: (0.0, 0.0)])
def test_a_lone_outlier_is_ignored(path):
    times = frames(10.0)
    clean = sampled(path, times, 0.05)
    spoiled = clean.copy()
    spoiled[200] += 10.0

    assert forecasts(times, spoiled) == pytest.approx(forecasts(times, clean), abs=1.5)


@pytest.mark.parametrize(
    "bad",
    [
        (5.0, (9.0, 9.0)),
        (1.0, (9.0, 9.0)),
        (-1e9, (0, 0)),
        (1e9, (0, 0)),
        (math.nan, (0, 0)),
        (5.01, (math.inf, 0)),
    ],
)
def test_a_bad_stamp_or_position_changes_no_later_forecast(bad):
    times = frames(8.0)
    positions = sampled(paths.eight(2.0, 1.0), times, 0.01)

    spoiled = forecasts(np.insert(times, 151, bad[0]), np.insert(positions, 151, bad[1], axis=0))

    assert np.array_equal(np.delete(spoiled, 151, axis=0), forecasts(times, positions))


@pytest.mark.parametrize("shift", [-1000.0, -3.0, 3.0, 1e6])
def test_a_clock_that_is_set_anew_is_followed(shift):
    times, path = frames(20.0), paths.eight(2.0, 1.0)

    made = forecasts(times + shift * (times > 6.0), sampled(path, times, 0.001))

    assert made[-90:] == pytest.approx(sampled(path, times + HORIZON)[-90:], abs=0.01)


@pytest.mark.parametrize("noise", [0.0, 0.001])
def test_standing_still_for_an_hour_spoils_nothing(noise):
    times = frames(3700.0, rate=2)

    missed = misses(lambda time: (math.sin(0.5 * max(time - 3600, 0.0)), 1.0), times, noise, horizon=2.0)

    assert missed[100:7000].max() < 0.005
    assert missed[-60:].max() < 0.02


@pytest.mark.parametrize(("scale", "origin"), [(1e-6, 0.0), (1e6, 0.0), (1.0, 5e6)])
def test_the_unit_and_origin_of_positions_do_not_matter(scale, origin):
    times = frames(10.0)
    positions = sampled(paths.wander(1.0, 0), times, 0.01)

    moved = forecasts(times, scale * positions + origin)

    assert (moved - origin) / scale == pytest.approx(forecasts(times, positions), abs=1e-3)


@pytest.mark.parametrize(
    "intervals",
    [
        np.full(6000, 0.002),
        10 ** np.random.default_rng(0).uniform(-3, -0.4, 400),
        np.r_[[0.01] * 200, [0.25] * 250],
    ],
    ids=["fast", "in bursts", "slowing"],
)
def test_any_spacing_will_do(intervals):
    missed = misses(paths.circling((0.0, 0.0), 1.0, 2.0), np.cumsum(intervals), noise=0.005, horizon=1.0)

    assert rms(missed[-len(missed) // 4 :]) < 0.02


@given(st.lists(st.tuples(st.floats(0.0, 0.1) | st.floats(), st.floats(-1, 1) | st.floats()), max_size=60))
def test_no_observations_make_a_forecast_that_is_not_finite(steps):
    forecaster, stamp = Forecaster(), 0.0
    forecaster.observe(stamp, (0.0, 0.0))
    for interval, x in steps:
        forecaster.observe(stamp + interval, (x, 1.0))
        stamp += interval if abs(interval) < 1e3 else 0.0
        forecast = forecaster.predict(0.5)
        assert np.isfinite([*forecast.position, forecast.sigma]).all()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda given: pickle.loads(pickle.dumps(given))])
@pytest.mark.parametrize("path", [paths.eight(2.0, 1.0), paths.wander(1.0, 0)])
def test_a_copy_goes_on_as_the_original_would(duplicate, path):
    times, forecaster, made = frames(12.0), Forecaster(), []
    positions = sampled(path, times, 0.002)

    for rows in np.array_split(np.arange(len(times)), 3):
        forecaster = duplicate(forecaster)
        made += [one.position for one in replay(forecaster, times[rows], positions[rows], HORIZON)]

    assert np.array_equal(made, forecasts(times, positions))


def test_autoregression_learns_two_tones_that_never_repeat():
    def path(time):
        return (math.sin(3.0 * time) + 0.5 * math.sin(3.0 * 1.618 * time),)

    times = frames(30.0)
    with_it, without = (
        misses(path, times, 0.002, 0.5, members=members) for members in ({"autoregressive"}, KINEMATIC)
    )

    assert rms(with_it[-300:]) < rms(without[-300:]) / 10


def test_the_path_the_forecast_and_the_shares_agree_on_a_swing():
    forecaster, swing = Forecaster(), paths.pendulum(2.0, 1.0)
    times = frames(10.0)
    for time, position in zip(times, sampled(swing, times, 0.002), strict=True):
        forecaster.observe(time, position)
    horizons = np.linspace(0.0, 6.0, 25)

    assert forecaster.path(horizons) == pytest.approx(sampled(swing, times[-1] + horizons), abs=0.01)
    assert forecaster.predict(0.5).position == pytest.approx(forecaster.path(horizons)[2])
    assert forecaster.shares(0.5).keys() == ALL
    assert sum(forecaster.shares(0.5).values()) == pytest.approx(1.0)
    assert forecaster.shares(0.5)["periodic"] > 0.7


@pytest.mark.parametrize(
    "misuse",
    [
        lambda _: Forecaster().predict(1.0),
        lambda _: Forecaster(members={"oracle"}),
        lambda _: Forecaster().observe(0.0, (1, 2, 3, 4)),
        lambda started: started.observe(1.0, (1, 2, 3)),
        lambda started: started.predict(-1.0),
        lambda started: started.path([math.nan]),
        lambda _: Forecaster(seed=-1),
        lambda started: started.observe(None, (1, 2)),
        lambda started: started.observe(1.0, ("a", "b")),
        lambda started: started.predict("soon"),
        lambda started: started.predict(1e12),
        lambda started: started.path([[0.1], [0.2, 0.3]]),
        lambda started: started.path([0.1, 1e12]),
        lambda started: started.shares(math.inf),
    ],
)
def test_misuse_is_refused(misuse):
    started = Forecaster()
    started.observe(0.0, (1.0, 2.0))

    with pytest.raises(InputError):
        misuse(started)


@pytest.mark.parametrize("noise", [0.0, 0.003])
@pytest.mark.parametrize(
    ("shape", "period"),
    [(paths.half_sine, 3.0), (paths.half_sine, 2.6), (paths.pendulum, 1.0), (paths.eight, 2.0)],
)
def test_a_learned_cycle_never_twitches_however_clean_the_sensor(shape, period, noise):
    path, times = shape(period, 17.0), frames(24)
    seen = sampled(path, times, noise)
    seen += 0.006 * np.sin(16 * seen)  # a tracker's error goes with the place, and so repeats too

    errors = np.linalg.norm(forecasts(times, seen) - sampled(path, times + HORIZON), axis=1)

    assert errors[times > 10].max() < 0.7
