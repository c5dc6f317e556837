"""Erwin's bat, and Jaeger's chaotic series: what an echo-state network can and cannot forecast."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg

from cogbot.experiments.echoes import (
    PLACES,
    SETTLED,
    TICK,
    TICKS,
    DisplacementNetwork,
    Path,
    PlaceNetwork,
    Track,
    circle,
)
from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.forecast import ALL, Forecaster
from cogbot.forecast.reservoir import Reservoir
from cogbot.geometry.arrays import Floats

MODEL = "interception"


def _misses(forecasts: Floats, truths: Floats) -> Floats:
    """[cm]"""
    return 100 * np.linalg.norm(forecasts - truths, axis=-1)


def _live(track: Track, horizons: Floats, seed: int, members: Collection[str] = ALL) -> Floats:
    """The robot's forecaster, which starts from nothing: (echoes, horizons, 2)."""
    forecaster, forecasts = Forecaster(members=members, seed=seed), []
    for stamp, echo in zip(track.stamps, track.echoes, strict=True):
        forecaster.observe(stamp, echo)
        forecasts.append(forecaster.path(horizons))
    return np.array(forecasts)


@experiment(MODEL)
def bat_place_cells(run: Run) -> list[Check]:
    """Erwin's network of place cells fails to hold a track between echoes. Once free, its outputs fade."""
    random, training = np.random.default_rng(run.seed), 100 if run.quick else 300
    network, repaired = PlaceNetwork(random, training), DisplacementNetwork(random, training, np.zeros(1))
    tracks = [Track.heard(circle(random), random) for _ in range(30)]
    outputs = np.array([network.run_free(track) for track in tracks])
    truths = np.array([track.path(TICKS) for track in tracks])
    between = np.array([~track.newest(TICKS)[1] for track in tracks]) & (TICKS[SETTLED] <= TICKS)
    soon = between & (TICKS[SETTLED] + 0.5 > TICKS)
    decoded = (outputs.argmax(axis=-1) + 0.5) / PLACES
    held = np.array([repaired.forecasts(track)[:, 0] for track in tracks])

    cells, paths = run.panels(2)
    picture = cells.imshow(
        outputs[0, :, 0].T, "Greys", vmin=0, vmax=0.3, aspect="auto", origin="lower", extent=(0, 4, 0, 1)
    )
    run.figure.colorbar(picture, ax=cells, label="output; 1 is a cell that is on")
    cells.set(
        title="clamped until 1.5 s, then free",
        xlabel="time [s]",
        ylabel="place cell for x [m]",
        xlim=(1, 3.5),
    )
    paths.plot(TICKS, truths[0, :, 0], "k", label="truth")
    paths.plot(TICKS[SETTLED:], decoded[0, SETTLED:, 0], ".", label="strongest place cell")
    paths.plot(TICKS[SETTLED:], held[0, SETTLED:, 0], ".", label="repaired network")
    paths.set(xlabel="time [s]", ylabel="x [m]", xlim=(1, 3.5), ylim=(0, 1.3))
    return [
        Check("strongest output in the first free 0.5 s", outputs.max(axis=-1)[soon].mean(), below=0.5),
        Check("miss between echoes [cm]", _misses(decoded, truths)[between].mean(), above=10),
        Check("control: the repaired network's miss [cm]", _misses(held, truths)[between].mean(), below=10),
    ]


@experiment(MODEL)
def bat_circles(run: Run) -> list[Check]:
    """Erwin's goal is a miss of 5 to 10 cm, up to 1 s ahead. With leaky units and a readout of displacement,
    an echo-state network meets it. A plain circle fit does better still."""
    random, horizons = np.random.default_rng(run.seed), np.linspace(0.1, 1, 10)
    network, rows = DisplacementNetwork(random, 100 if run.quick else 300, horizons), []
    for _ in range(10 if run.quick else 50):
        track = Track.heard(circle(random), random)
        scored = np.flatnonzero(track.stamps > TICKS[SETTLED])
        at_ticks, at_echoes = (track.path(now[:, None] + horizons) for now in (TICKS, track.stamps[scored]))
        misses = (
            _misses(network.forecasts(track), at_ticks)[SETTLED:],
            _misses(np.array([track.circle_fit(index, horizons) for index in scored.tolist()]), at_echoes),
            _misses(_live(track, horizons, run.seed)[scored], at_echoes),
            _misses(track.echoes[track.newest(TICKS)[0], None], at_ticks)[SETTLED:],
        )
        rows.append([miss.mean(axis=0) for miss in misses])
    trained, fitted, _, still = curves = np.mean(rows, axis=0)
    axes = run.panels(1)
    axes.axhspan(5, 10, color="0.9", label="the goal")
    labels = "network, trained on circles", "circle fit", "Forecaster, untrained", "holding still"
    for label, curve in zip(labels, curves, strict=True):
        axes.semilogy(horizons, curve, "o-", label=label)
    axes.set(xlabel="horizon [s]", ylabel="mean miss [cm]", ylim=(0.01, 100))
    return [
        *(Check(f"miss at {horizons[i]:g} s [cm]", trained[i], below=10) for i in (0, 4, 9)),
        Check("the circle fit's at 1 s [cm]", fitted[9], below=trained[9]),
        Check("control: holding still, at 0.5 s [cm]", still[4], above=10),
    ]


@experiment(MODEL)
def displacement_xor(run: Run) -> list[Check]:
    """One threshold cell cannot add a shift to a place code, as that is an exclusive or. A cell for each
    pair of place and shift can."""
    random, axes = np.random.default_rng(run.seed), run.panels(1)
    places, shifts = np.divmod(np.arange(4), 2)
    lands_here, most = places == shifts, []
    codes = {
        "place and shift cells": np.hstack([np.eye(2)[places], np.eye(2)[shifts]]),
        "pair cells": np.eye(4),
    }
    for label, code in codes.items():
        # The perceptron rule finds a solution whenever there is one. The last weight is the threshold.
        inputs, weights, right = np.column_stack([code, -np.ones(4)]), random.normal(0, 1, 5), []
        for pair in random.integers(4, size=2000):
            weights += 0.1 * (float(lands_here[pair]) - float(inputs[pair] @ weights > 0)) * inputs[pair]
            right.append(np.sum((inputs @ weights > 0) == lands_here))
        axes.plot(right[:400], drawstyle="steps-post", label=label)
        most.append(max(right))
    axes.set(xlabel="training step", ylabel="pairs right, of 4", yticks=range(5))
    return [
        Check("most pairs ever right", most[0], below=4),
        Check("control: with pair cells", most[1], above=3),
    ]


_LEG = 12.0  # [s] of one kind of motion, whose second half is scored


def _switching(random: np.random.Generator) -> Path:
    """A circle, its tangent, and the circle again from where that ends."""
    turning = circle(random)
    velocity = (turning(_LEG + 1e-4) - turning(_LEG)) / 1e-4

    def path(times: Any) -> Floats:
        straight = np.clip(times - _LEG, 0, _LEG)
        return turning(times - straight) + np.multiply.outer(straight, velocity)

    return path


@experiment(MODEL)
def forecast_blend(run: Run) -> list[Check]:
    """A network trained on circles fails on a straight track. The forecaster's blend, once settled, is within
    25% or 1 cm of its best member on each kind of track."""
    random, horizon = np.random.default_rng(run.seed), np.array([0.5])
    network, ticks = DisplacementNetwork(random, 100, horizon), np.arange(0, 3 * _LEG, TICK)
    # The kinematic member is always present, since the others are silent until they have learned.
    teams = {name if name == "kinematic" else f"with {name}": {name} for name in sorted(ALL)} | {
        "blend": set(ALL)
    }
    rows = []
    for _ in range(3 if run.quick else 10):
        track = Track.heard(_switching(random), random, 3 * _LEG)
        truths, newest = track.path(track.stamps[:, None] + horizon), track.newest(ticks)[0]
        live = [_misses(_live(track, horizon, run.seed, team), truths)[newest] for team in teams.values()]
        rows.append([*live, _misses(network.forecasts(track, ticks), track.path(ticks[:, None] + horizon))])
    curves = np.mean(rows, axis=0)[..., 0]
    axes = run.panels(1)
    run.figure.set_figwidth(10)
    for label, curve in zip([*teams, "network trained on circles"], curves, strict=True):
        axes.semilogy(
            ticks[5::10],
            curve.reshape(-1, 10).mean(axis=1),
            label=label,
            **({"color": "k"} if label == "blend" else {}),
        )
    axes.set(
        title="circle, straight, circle", xlabel="time [s]", ylabel="mean miss at 0.5 s [cm]", xlim=(0, 48)
    )
    axes.set_xticks(_LEG * np.arange(4))
    settled = [(ticks > _LEG * (leg + 0.5)) & (ticks < _LEG * (leg + 1) - horizon) for leg in range(3)]
    *members, blend, alone = np.transpose([curves[:, window].mean(axis=1) for window in settled])
    best = np.min(members, axis=0)
    return [
        *(
            Check(f"{kind}: the blend's miss [cm]", blend[leg], below=max(1.25 * best[leg], best[leg] + 1))
            for leg, kind in enumerate(("circle", "then straight", "then circle again"))
        ),
        Check("control: the network alone, straight [cm]", alone[1], above=10),
    ]


class _Design(NamedTuple):
    units: int
    links: int
    spectral_radius: float
    keep: float
    gain: float
    feedback: float  # the largest weight from the output
    noise: float  # in training


_DESIGNS = {2001: _Design(400, 5, 0.79, 0.604, 0.44, 0.56, 0), 2004: _Design(1000, 10, 0.8, 0, 1, 1, 1e-10)}
_FREE = 84  # steps
_WASHOUT, _TRAINING, _STARTS = 1000, 3000, 50


def _mackey_glass(random: np.random.Generator, steps: int) -> Floats:
    series = random.uniform(0.5, 1.3, 171).tolist()
    for _ in range(10 * (steps + _WASHOUT)):
        now, then = series[-1], series[-171]
        series.append(now + 0.1 * (0.2 * then / (1 + then**10) - 0.1 * now))
    return np.array(series[::10][-steps:])


def _free_runs(year: int, random: np.random.Generator, training: Floats, test: Floats) -> Floats:
    """(_STARTS, _FREE): forecasts for `test` past the washout, each row from the truth before it."""
    design = _DESIGNS[year]
    reservoir = Reservoir(design.units, design.links, design.spectral_radius, random)
    bias = 0.2 * (
        random.choice([0, 0, -0.14, 0.14], design.units)
        if year == 2001
        else random.uniform(-1, 1, design.units)
    )
    feedback = random.uniform(-design.feedback, design.feedback, design.units)

    def forced(series: Floats, noise: float) -> Floats:
        """Row n is the state that has heard the series up to n - 1, and a 1."""
        states = np.ones((len(series), design.units + 1))
        for n, output in enumerate(np.tanh(series[:-1] - 1), 1):
            states[n], drive = states[n - 1], bias + feedback * output
            reservoir.advance(
                states[n, :-1], drive + random.uniform(-noise, noise, design.units), design.keep, design.gain
            )
        return states[_WASHOUT:]

    # Normal equations would lose the very digits that this measures.
    readout = scipy.linalg.lstsq(
        forced(training, design.noise), training[_WASHOUT:] - 1, lapack_driver="gelsy"
    )[0]
    forecasts = np.empty((_STARTS, _FREE))
    for row, state in zip(forecasts, forced(test, 0)[::_FREE], strict=True):
        for step in range(_FREE):
            row[step] = state @ readout + 1
            reservoir.advance(
                state[:-1], bias + feedback * math.tanh(row[step] - 1), design.keep, design.gain
            )
    return forecasts


@experiment(MODEL)
def mackey_glass(run: Run) -> list[Check]:
    """Running on its own output, a network forecasts the chaotic Mackey-Glass series 84 steps ahead, to a
    small part of the series' deviation."""
    random = np.random.default_rng(run.seed)
    training, test = _mackey_glass(random, _TRAINING), _mackey_glass(random, _WASHOUT + _STARTS * _FREE)
    truths = test[_WASHOUT:].reshape(_STARTS, _FREE)
    forecasts = {
        f"network of {year}": [_free_runs(year, random, training, test) for _ in range(1 if run.quick else 5)]
        for year in _DESIGNS
    }
    forecasts["holding the last value"] = [test[_WASHOUT - 1 : -1 : _FREE, None]]
    series, growth = run.panels(2)
    steps, finals = np.arange(1, _FREE + 1), []
    series.plot(steps, truths[0], "k", label="truth")
    series.plot(steps[::3], forecasts["network of 2004"][0][0, ::3], ".", color="C1", label="running free")
    series.set(xlabel="step", ylabel="y")
    for label, runs in forecasts.items():
        errors = np.median(np.sqrt(((np.array(runs) - truths) ** 2).mean(axis=1)), axis=0) / test.std()
        growth.semilogy(steps, errors, label=f"{label}: {errors[-1]:.2g}")
        finals.append(errors[-1])
    growth.set(xlabel="step", ylabel="RMS error over the deviation", ylim=(1e-9, 10))
    return [
        Check("NRMSE84 of the 2004 network", finals[1], below=1e-3),
        Check("control: holding the last value", finals[2], above=0.9),
    ]
