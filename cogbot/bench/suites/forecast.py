"""Forecasts beside a tuned Kalman filter and ReservoirPy, on generated tracks or a folder of the user's."""

import importlib.util
import time
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from cogbot import forecast
from cogbot.bench.figure import Data, Figure, leave_out
from cogbot.bench.forecasting import offline, peers, tracks
from cogbot.forecast.ensemble import MEMBERS
from cogbot.forecast.replay import replay
from cogbot.geometry.arrays import Floats

_SHARE_STRIDE = 20  # rows between two readings of the members' shares


class Result(NamedTuple):
    misses: Floats
    sigmas: Floats
    shares: dict[str, float]
    seconds: float  # of CPU, for one observation and its forecast


def score(track_set: tracks.TrackSet, members: Collection[str] = forecast.ALL) -> Result:
    positions, sigmas = [], []
    shares: Counter[str] = Counter()
    start = time.process_time()
    for track in track_set.tracks:
        forecaster, made = forecast.Forecaster(members=members), []
        scored = np.isfinite(track.truths[:, 0])
        for row, one in enumerate(replay(forecaster, track.times, track.positions, track_set.horizon)):
            made.append(one)
            if row % _SHARE_STRIDE == 0 and scored[row]:
                asked = time.process_time()
                shares.update(forecaster.shares(track_set.horizon))
                start += time.process_time() - asked  # the peer is asked for no such thing
        positions.append(np.array([one.position for one in made]))
        sigmas.append(np.array([one.sigma for one in made])[scored])
    seconds = (time.process_time() - start) / sum(map(len, positions))
    total = sum(shares.values()) or 1.0
    mean_shares = {name: shares[name] / total for name in MEMBERS}
    return Result(peers.misses(track_set, positions), np.concatenate(sigmas), mean_shares, seconds)


def _figures(track_set: tracks.TrackSet, with_reservoirpy: bool) -> Iterator[Figure]:
    name, result = track_set.name, score(track_set)
    error = peers.rms(result.misses)
    yield Figure(
        f"{name}: miss {track_set.horizon:g} s ahead",
        "m",
        error,
        peers.best_kalman(track_set),
        "tuned Kalman",
    )
    without = score(track_set, forecast.ALL - {"reservoir"})
    yield Figure(
        f"{name}: miss, by reservoir", "m", error, peers.rms(without.misses), "cogbot without its reservoir"
    )
    for member, share in result.shares.items():
        yield Figure(f"{name}: share of {member}", "%", 100 * share, 100 / len(MEMBERS), "equal shares")
    ratios = result.misses / result.sigmas
    yield Figure(
        f"{name}: misses within 2 sigma", "%", 100 * float(np.mean(ratios <= 2.0)), 90.0, "the least allowed"
    )
    yield Figure(f"{name}: median miss", "sigma", float(np.median(ratios)), 0.4, "the least allowed")
    if with_reservoirpy:
        peer = peers.best_reservoirpy(track_set)
        yield Figure(f"{name}: miss, by library", "m", error, peer.error, "tuned ReservoirPy")
        yield Figure(
            f"{name}: CPU an observation", "ms", 1e3 * result.seconds, 1e3 * peer.seconds, "ReservoirPy"
        )


def run(data: Data) -> Iterator[Figure]:
    with_reservoirpy = importlib.util.find_spec("reservoirpy") is not None
    if not with_reservoirpy:
        leave_out("the forecasts of ReservoirPy", "it is not installed")
    track_sets = list(tracks.recorded(data.tracks) if data.tracks else tracks.generated())
    forecast.warm_up()
    for track_set in tqdm(track_sets, "forecast", leave=False, disable=None):
        yield from _figures(track_set, with_reservoirpy)
    if not data.tracks:
        yield from offline.predicting()
        yield from offline.reporting()
