"""An observer that learns which way noisy dots move."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import curve_fit
from scipy.special import ndtr

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.geometry.arrays import Floats
from cogbot.neurons.direction_cells import (
    COHERENCES,
    PREFERRED,
    RANKS,
    Observer,
    decision_noise,
    degrees_apart,
)

MODEL = "perceptual-learning"
COARSE, FINE = (0.0, 180.0), (10.0, -10.0)  # [deg]
TRIALS = np.arange(0, 20_001, 1000)  # after which the weights are kept
_QUARTER = RANKS // 4


@lru_cache(maxsize=3)
def _train(seed: int, directions: tuple[float, float] = COARSE, rate: float = 7e-8) -> Floats:
    """The weights at each of TRIALS."""
    observer = Observer(seed)
    history = [observer.readout.weights.copy()]
    for block in np.diff(TRIALS):
        for _ in range(block):
            observer.practise(directions, rate)
        history.append(observer.readout.weights.copy())
    return np.array(history)


def _probe(run: Run, weights: Floats, turn: float = 0.0) -> Floats:
    """Frozen weights' pooled responses to 1 s of dots: (direction, coherence, repeat, row of `weights`)."""
    cells, repeats = Observer(run.seed).cells, range(40 if run.quick else 300)
    return np.array(
        [
            [
                np.array([cells.respond(way + turn, level, 1.0) for _ in repeats]) @ weights.T
                for level in COHERENCES
            ]
            for way in COARSE
        ]
    )


def _accuracy(pooled: Floats) -> Floats:
    """(row of weights, coherence), with the decision noise integrated out."""
    first = ndtr(pooled / np.vectorize(decision_noise)(pooled)).mean(axis=2)
    return ((first[0] + 1 - first[1]) / 2).T


def _threshold(accuracy: Floats) -> float:
    """The coherence that gives 81.6% correct, or NaN if none does."""
    rising = np.maximum.accumulate(accuracy[1:])
    return math.exp(np.interp(0.816, rising, np.log(COHERENCES[1:]), right=math.nan))


def _draw_course(axes: Any, values: Floats, label: str) -> None:
    def course(trial: Any, start: float, end: float, constant: float) -> Floats:
        return end + (start - end) * np.exp(-trial / constant)

    known = np.isfinite(values)
    axes.plot(TRIALS, values, "o", label="learning")
    if known.sum() > 3:
        fit, _ = curve_fit(course, TRIALS[known], values[known], (0.5, 0.1, 3000), bounds=(0, [10, 1, 1e6]))
        axes.plot(TRIALS[known], course(TRIALS[known], *fit), label=f"time constant {fit[2]:,.0f} trials")
    axes.set(xlabel="trial", ylabel=label)


def _by_cell(weights: Floats) -> Floats:
    return weights.reshape(RANKS, len(PREFERRED))


def _peaks(weights: Floats) -> tuple[float, float]:
    """[deg], the preferred directions with the most positive and the most negative mean weight."""
    profile = _by_cell(weights).mean(axis=0)
    return float(PREFERRED[profile.argmax()]), float(PREFERRED[profile.argmin()])


def _draw_weights(run: Run, weights: dict[str, Floats]) -> None:
    *maps, profiles = run.panels(len(weights) + 1)
    for axes, (title, each) in zip(maps, weights.items(), strict=True):
        axes.pcolormesh(PREFERRED, range(RANKS), _by_cell(each), cmap="RdBu_r", vmin=-0.006, vmax=0.006)
        axes.set(title=title, xlabel="preferred direction [deg]", ylabel="rank in sensitivity")
        profiles.plot(PREFERRED, _by_cell(each).mean(axis=0), label=title)
    profiles.set(xlabel="preferred direction [deg]", ylabel="mean weight")


@experiment(MODEL)
def coarse_learning(run: Run) -> list[Check]:
    """Lapses vanish within thousands of trials. The threshold goes on falling over tens of thousands."""
    accuracy = _accuracy(_probe(run, _train(run.seed)))
    lapses, thresholds = 1 - accuracy[:, -1], np.array([_threshold(row) for row in accuracy])
    lapse_axes, threshold_axes = run.panels(2)
    _draw_course(lapse_axes, lapses, "lapse rate")
    _draw_course(threshold_axes, thresholds, "threshold coherence")
    lapse_axes.axhline(lapses[0], color="grey", linestyle=":", label="learning rate 0")
    return [
        Check("lapse rate at 5,000 trials", lapses[5], below=0.02),
        Check("threshold at 20,000 trials, over 5,000", thresholds[-1] / thresholds[5], below=2 / 3),
        Check("threshold at 20,000 trials", thresholds[-1], below=0.2),
        Check("control: lapse rate with the first weights", lapses[0], 0.3, 0.7),
    ]


@experiment(MODEL)
def pooling_weights(run: Run) -> list[Check]:
    """The weights become positive near 0 degrees and negative near 180, and largest on sensitive cells."""
    first, last = _train(run.seed)[[0, -1]]
    _draw_weights(run, {"first": first, "trained": last})

    # Signed towards each cell's own side. Plain sizes would mostly measure what is left of the random start.
    start, end = (_by_cell(weights) @ np.cos(np.radians(PREFERRED)) for weights in (first, last))
    top = end[-_QUARTER:].mean()
    positive, negative = _peaks(last)
    return [
        Check("positive peak, off 0 [deg]", abs(positive), below=20.5),
        Check("negative peak, off 180 [deg]", 180 - abs(negative), below=20.5),
        Check("top quarter's weight over the bottom's", top / abs(end[:_QUARTER].mean()), above=2),
        Check("control: its first weight over its last", abs(start[-_QUARTER:].mean()) / top, below=0.15),
    ]


@experiment(MODEL)
def fine_learning(run: Run) -> list[Check]:
    """To tell +10 degrees from -10, the weights peak on the flanks, where the tuning is steepest."""
    fine, coarse = _train(run.seed, FINE, 7e-7)[-1], _train(run.seed)[-1]
    _draw_weights(run, {"fine task": fine, "coarse task": coarse})
    positive, negative = _peaks(fine)
    return [
        Check("positive peak [deg]", positive, 25, 60.5),
        Check("negative peak [deg]", negative, -60.5, -25),
        Check("control: coarse task's peak, off 0 [deg]", abs(_peaks(coarse)[0]), below=20.5),
    ]


@experiment(MODEL)
def learning_specificity(run: Run) -> list[Check]:
    """What is learned on one axis of motion helps less the further the axis is turned."""
    axes, weights = run.panels(1), _train(run.seed)[-1:]
    accuracy = {turn: _accuracy(_probe(run, weights, turn))[0] for turn in (0, 30, 60, 90)}
    for turn, curve in accuracy.items():
        axes.semilogx(COHERENCES[1:], curve[1:], "o-", label=f"turned {turn} degrees")
    axes.set(xlabel="coherence", ylabel="share correct")
    return [
        Check(
            "threshold at 60 degrees, over 0", _threshold(accuracy[60]) / _threshold(accuracy[0]), above=1.5
        ),
        Check("control: correct at 90 degrees and 25.6%", accuracy[90][4], 0.35, 0.65),
    ]


def _roc_area(first: Floats, second: Floats) -> float:
    """The chance that one of `first` exceeds one of `second`. A tie counts half."""
    first, second = np.sort(first), np.sort(second)
    beaten = second.searchsorted(first, "left") + second.searchsorted(first, "right")
    return float(beaten.mean()) / (2 * len(second))


def _choice_probabilities(run: Run, weights: Floats) -> Floats:
    """For the cells near 0, 90, 180 and -90 degrees: the ROC area between their counts before each choice."""
    observer = Observer(run.seed)
    near = np.array([degrees_apart(PREFERRED, way) <= 10 for way in (0, 90, 180, -90)])
    columns = np.nonzero(near)[1]
    counts, choices = [], []
    for _ in range(5000 if run.quick else 10_000):
        responses = observer.cells.respond(0.0, 0.0, 1.0)
        counts.append(responses.reshape(RANKS, -1)[:, columns])
        choices.append(observer.decide(float(weights @ responses)) > 0)
    by_cell, chose_first = np.reshape(counts, (len(counts), -1)).T, np.array(choices)
    areas = np.array([_roc_area(cell[chose_first], cell[~chose_first]) for cell in by_cell])
    return areas.reshape(RANKS, len(near), -1).mean(axis=2).T


@experiment(MODEL)
def choice_probability(run: Run) -> list[Check]:
    """With training, single cells come to predict the choice a little, and the most sensitive do so most."""
    on_axis, across = {}, {}
    axes = run.panels(1)
    for name, weights in zip(("before", "after"), _train(run.seed)[[0, -1]], strict=True):
        ahead, left, behind, right = _choice_probabilities(run, weights)
        on_axis[name], across[name] = (ahead + 1 - behind) / 2, (left + right) / 2
        axes.plot(on_axis[name], label=f"on the trained axis, {name}")
    axes.plot(across["after"], color="grey", label="90 degrees away, after")
    axes.set(xlabel="rank in sensitivity", ylabel="choice probability")
    top, bottom = on_axis["after"][-_QUARTER:].mean(), on_axis["after"][:_QUARTER].mean()
    return [  # each margin is about two standard errors
        Check("rise in the top quarter", top - on_axis["before"][-_QUARTER:].mean(), above=0.005),
        Check("top quarter less bottom quarter", top - bottom, above=0.005),
        Check("mean on the trained axis", on_axis["after"].mean(), 0.5, 0.56),
        Check("control: mean 90 degrees away", across["after"].mean(), 0.49, 0.51),
    ]


@experiment(MODEL)
def lip_response(run: Run) -> list[Check]:
    """The pooled response grows steeper in coherence with training, as LIP's does, while MT's stays."""
    signed = np.outer([1, -1], COHERENCES).ravel()
    order = np.argsort(signed)
    means = _probe(run, _train(run.seed)).mean(axis=2).reshape(len(signed), -1)
    slopes = np.polyfit(signed, means, 1)[0]
    responses, course = run.panels(2)
    for block in (0, 1, 5, 20):
        responses.plot(signed[order], means[order, block], "o-", label=f"trial {TRIALS[block]:,}")
    responses.set(xlabel="signed coherence", ylabel="mean pooled response")
    course.plot(TRIALS, slopes)
    course.set(xlabel="trial", ylabel="slope")
    return [
        Check("slope at 20,000 trials, over 1,000", slopes[-1] / slopes[1], above=2),
        Check("control: first weights' slope, over the last", abs(slopes[0] / slopes[-1]), below=0.1),
    ]
