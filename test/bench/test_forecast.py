from itertools import islice

import numpy as np
import pytest

from cogbot.bench.figure import Data
from cogbot.bench.forecasting import peers, tracks
from cogbot.bench.suites import forecast, intercept


def test_the_bats_prey_is_forecast_within_two_centimetres():
    assert peers.rms(forecast.score(tracks.bat_circles()).misses) < 0.02


@pytest.mark.parametrize("make", [tracks.swinging, tracks.orbiting])
def test_swinging_and_orbiting_are_forecast_ten_times_better_than_by_kalman(make):
    track_set = make()

    assert peers.rms(forecast.score(track_set).misses) < peers.best_kalman(track_set) / 10


def test_the_kalman_peer_is_exact_on_a_parabola():
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.1, 100))
    truths = np.where(times > 1.0, (times + 0.5) ** 2, np.nan)
    parabola = tracks.Track(times, times[:, None] ** 2, truths[:, None])

    assert peers.best_kalman(tracks.TrackSet("parabola", 0.5, [parabola])) < 1e-6


def test_recorded_tracks_are_forecast_better_than_by_kalman_with_an_honest_sigma(real_data):
    long_ones = []
    for track_set in tracks.recorded(real_data / "tracks"):
        result = forecast.score(track_set)
        lead = peers.best_kalman(track_set) / peers.rms(result.misses)
        is_long = len(track_set.tracks) == 1
        long_ones += [lead] * is_long
        assert lead > (1.0 if is_long else 1 / 1.05), track_set.name
        assert np.mean(result.misses <= 2 * result.sigmas) >= 0.9, track_set.name
        assert np.median(result.misses / result.sigmas) >= (0.4 if is_long else 0.3), track_set.name

    assert np.exp(np.mean(np.log(long_ones))) >= 1.5


def test_the_suite_scores_a_folder_of_the_users_tracks(tmp_path):
    times = np.arange(600) / 30
    np.savetxt(tmp_path / "wheel.csv", np.c_[times, np.cos(4 * times), np.sin(4 * times)], header="t x y")

    figures = {figure.name: figure for figure in forecast.run(Data(tracks=tmp_path))}

    assert figures["wheel: miss 0.5 s ahead"].cogbot < figures["wheel: miss 0.5 s ahead"].peer / 10


def test_the_meeting_point_misses_at_most_half_as_often_as_any_other_law(monkeypatch):
    monkeypatch.setattr(intercept, "CHASES", 48)

    misses = [figure for figure in islice(intercept.run(Data()), 6) if figure.name.startswith("misses in")]

    assert len(misses) == 3
    assert all(figure.peer > 0 and figure.cogbot <= figure.peer / 2 for figure in misses)
