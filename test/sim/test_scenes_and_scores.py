import math

import numpy as np
import pytest
from scipy import signal

from cogbot.errors import InputError
from cogbot.geometry.view import bearings_of
from cogbot.sim import baselines, paths, scenes, score
from cogbot.sim.baselines import KALMAN, PID
from cogbot.sim.record import Record, Trace
from cogbot.sim.spec import EYE

TIMES = np.arange(0, 18, 0.01)


def bearings(name, **options):
    scene = scenes.built_in(name, **options)
    return bearings_of([scene.target(time) for time in TIMES])


def watched(name, **options):
    return Record(0.0, Trace(TIMES, np.zeros((len(TIMES), 2))), Trace(TIMES, bearings(name, **options)))


@pytest.mark.parametrize("name", [name for name in scenes.SCENES if name not in ("blank", "jump")])
def test_a_target_starts_near_the_middle_of_the_view_and_never_leaps(name):
    path = bearings(name)

    assert np.abs(path[0]).max() < 0.05
    assert np.abs(np.diff(path, axis=0)).max() < 0.02


@pytest.mark.parametrize("name", ["pendulum", "eight", "half-sine"])
def test_a_repeating_path_has_the_period_and_swing_asked_for(name):
    path = bearings(name, period=1.6, swing=0.3)

    assert path[160:] == pytest.approx(path[:-160], abs=1e-9)
    assert path[:, 0].max() == pytest.approx(0.3)


def test_the_half_sine_rests_for_half_of_each_period():
    assert np.mean(np.abs(bearings("half-sine")[:, 0]) < 1e-9) == pytest.approx(0.5, abs=0.01)


def test_patterns_break_at_ten_seconds():
    pendulum, stop, change = (bearings(name) for name in ("pendulum", "stop", "change"))

    assert stop[:1000] == pytest.approx(pendulum[:1000])
    assert change[:1000] == pytest.approx(pendulum[:1000])
    assert np.ptp(stop[1001:], axis=0).max() == 0
    assert np.abs(change - pendulum)[1000:1200].max() > 0.2


def test_the_wander_has_the_spread_and_the_spectrum_of_its_filter():
    path = paths.wander(0.2, seed=1)
    samples = np.array([path(time) for time in np.arange(0, 650, 0.1)])

    frequencies, power = signal.welch(samples[:, 0], 10, nperseg=200)

    assert score.rms(np.linalg.norm(samples, axis=1)) == pytest.approx(0.2, rel=0.02)
    _, gain = signal.freqs(*signal.butter(3, 0.4, analog=True), frequencies[2:30])
    assert np.std(np.log(power[2:30] / np.abs(gain) ** 2)) < 0.3


def test_a_misspelt_scene_is_offered_the_right_name():
    with pytest.raises(InputError, match="did you mean 'pendulum'"):
        scenes.built_in("pendlum")


def test_scores_of_a_head_that_ignores_a_sine_are_those_of_the_sine():
    sine = np.column_stack([0.2 * np.sin(math.pi * TIMES), 0 * TIMES])
    record = Record(
        100.0, Trace(100 + TIMES, 0 * sine), Trace(100 + TIMES, sine), commands=Trace(100 + TIMES, sine + 1)
    )

    assert score.error(record, score.BUILT_IN) == pytest.approx(0.2 / math.sqrt(2), rel=1e-3)
    assert score.hunting(record, score.BUILT_IN) == pytest.approx(0.2 / math.sqrt(2), rel=1e-3)
    assert score.acceleration(record, score.BUILT_IN) == 0
    own = score.acceleration(record, score.BUILT_IN, record.target)
    assert own == pytest.approx(0.2 * math.pi**2 / math.sqrt(2), rel=3e-3)
    assert math.isnan(score.error(record, (20, 30)))


def test_overshoot_is_measured_along_the_jump():
    record = watched("jump", swing=-0.3)
    record.gaze = Trace([0, 2.2, 2.4, 2.6], [(0, 0), (0, 0), (-0.32, 0.1), (-0.3, 0)])

    assert score.overshoot(record, (1, 5)) == pytest.approx(0.02)


def test_the_kalman_kernel_agrees_with_the_textbook_matrices():
    kalman = baselines.Controller(baselines.KALMAN, np.array([6.0, 0.0, 1.0]), np.zeros(2), now=0.0)
    state, expected, now = np.zeros((3, 2)), np.diag([1e4, 1e5, 1e6]), 0.0
    random = np.random.default_rng(0)
    for dt, seen in zip(random.uniform(0.02, 0.1, 20), random.normal(0, 1e-3, (20, 2)), strict=True):
        now += dt
        kalman.see(now, seen, heading=np.zeros(2))
        step = np.array([[1, dt, dt**2 / 2], [0, 1, dt], [0, 0, 1]])
        jerk = [
            [dt**5 / 20, dt**4 / 8, dt**3 / 6],
            [dt**4 / 8, dt**3 / 3, dt**2 / 2],
            [dt**3 / 6, dt**2 / 2, dt],
        ]
        state, expected = step @ state, step @ expected @ step.T + 1e6 * np.array(jerk)
        gain = expected[:, 0] / (expected[0, 0] + 1)
        state, expected = state + np.outer(gain, seen - state[0]), expected - np.outer(gain, expected[0])

    for ahead in (0.0, 0.1, 0.3):
        assert kalman.goal(now + ahead) == pytest.approx((1, ahead, ahead**2 / 2) @ state)


def test_the_tuned_baselines_are_strong_and_gain_from_a_quicker_head():
    record = watched("eight")

    reference = baselines.follow_truth(record)
    eye = baselines.follow_truth(record, EYE, laws=[KALMAN])

    errors = {law: math.degrees(score.error(run, score.BUILT_IN)) for law, run in reference.items()}
    assert 1.0 < errors[KALMAN] < 1.35
    assert errors[KALMAN] < errors[PID] < 3.1
    assert math.degrees(score.error(eye[KALMAN], score.BUILT_IN)) < errors[KALMAN] / 2


@pytest.mark.parametrize("stride", [1, 5])
def test_baselines_are_scored_wherever_the_truth_is_known_however_often_it_was_sampled(stride):
    known = (np.arange(len(TIMES)) % stride == 0) & ((TIMES < 5) | (TIMES > 8))
    trial = baselines.Trial(Trace(TIMES[known], bearings("eight")[known]), 0.0)

    scored = trial.record(PID, np.zeros(4)).target.times

    assert len(scored) == pytest.approx(1500, abs=20)
    assert not np.any((scored > 5.3) & (scored < 7.9))


def test_there_are_no_baselines_without_the_truth():
    assert baselines.follow_truth(Record(start=0.0)) == {}
