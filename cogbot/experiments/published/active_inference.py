"""Perrinet, Adams and Friston: eye movements as active inference, with delays. Nothing here is random."""

import math
from typing import Any

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.gaze.free_energy import (
    BIN,
    DEGREES,
    HIERARCHICAL,
    INITIATION,
    PERIOD,
    SMOOTH,
    Pursuit,
    Variant,
    pursue,
)
from cogbot.geometry.arrays import Floats

MODEL = "active-inference"
_BINS = np.arange(1, 97)
_SWEEP = np.where(_BINS > 16, 1 - np.exp(-((_BINS - 16) ** 2) / 50), 0)[:64]
_SINE = np.where(_BINS > 16, -np.sin(math.tau * _BINS / PERIOD), 0)
_HEMI_SINE = np.exp(4 * (_SINE - 1))


def _draw(axes: Any, title: str, pursuit: Pursuit) -> None:
    times = 1e3 * BIN * _BINS[: len(pursuit.eye)]
    axes.plot(times, DEGREES * pursuit.target, "k--", label="target")
    axes.plot(times, DEGREES * pursuit.eye, label="eye")
    axes.plot(times, DEGREES * pursuit.lag, linewidth=0.8, label="lag")
    axes.set(title=title, xlabel="time [ms]", ylabel="angle [°]")


def _half_height(angles: Floats) -> float:
    """[ms] at which a rise first passes half of its last value."""
    return 1e3 * BIN * float(np.interp(angles[-1] / 2, np.maximum.accumulate(angles), _BINS[: len(angles)]))


def _swings(pursuit: Pursuit) -> tuple[float, float]:
    """The lag's range, early and late."""
    return float(np.ptp(pursuit.lag[32:48])), float(np.ptp(pursuit.lag[48:64]))


def _onset_ratios(run: Run, stimulus: Floats, variants: dict[str, Variant]) -> list[float]:
    """Draws each variant, and returns its lag at the second cycle's onset over that at the first."""
    ratios = []
    for axes, (title, variant) in zip(run.panels(len(variants)), variants.items(), strict=True):
        pursuit = pursue(variant, stimulus, math.exp(8))
        # Signed, as the largest absolute lag comes on the target's return.
        first, second = DEGREES * pursuit.lag[16:24].max(), DEGREES * pursuit.lag[48:56].max()
        overall = DEGREES * math.sqrt(np.mean(pursuit.lag[48:80] ** 2))
        lags = f"onset lag {first:.2f}°, then {second:.2f}°\nRMS lag in the second cycle {overall:.2f}°"
        _draw(axes, f"{title}\n{lags}", pursuit)
        ratios.append(second / first)
    return ratios


@experiment(MODEL)
def pursuit_initiation(run: Run) -> list[Check]:
    """The eye follows a sweep about 64 ms behind, and settles near 95% of it."""
    moving, paralysed = (pursue(INITIATION, _SWEEP, gain) for gain in (math.exp(2), 0))
    for axes, title, pursuit in zip(run.panels(2), ("reflex", "no reflex"), (moving, paralysed), strict=True):
        _draw(axes, title, pursuit)
    return [
        Check("delay at half height [ms]", _half_height(moving.eye) - _half_height(moving.target), 48, 80),
        Check("final angle over the target's", moving.eye[-1] / moving.target[-1], 0.85, 1),
        Check("control: largest angle with no reflex", np.abs(paralysed.eye).max(), below=0.001),
    ]


@experiment(MODEL)
def pursuit_delays(run: Run) -> list[Check]:
    """An uncompensated sensory or motor delay of 32 ms makes the eye ring. Both together make it unstable."""
    cases = {"compensated": (0, 0), "sensory delay": (2, 0), "motor delay": (0, 2), "both": (2, 2)}
    swings = {}
    for axes, (title, delays) in zip(run.panels(4), cases.items(), strict=True):
        pursuit = pursue(INITIATION, _SWEEP, math.exp(2), *delays)
        swings[title] = _swings(pursuit)
        _draw(axes, title, pursuit)
    checks = []
    for title in ("sensory delay", "motor delay"):
        early, late = swings[title]
        checks.append(Check(f"{title}: early swing", early, above=0.1))
        checks.append(Check(f"{title}: late swing over early", late / early, below=1))
    return [
        *checks,
        Check("both: late swing over early", swings["both"][1] / swings["both"][0], above=2),
        Check("control: late swing when compensated", swings["compensated"][1], below=0.01),
    ]


@experiment(MODEL)
def pursuit_contrast(run: Run) -> list[Check]:
    """At higher contrast the eye lags less, yet believes that it lags more."""
    levels = np.arange(2, 9)
    pursuits = [pursue(INITIATION, _SWEEP, math.exp(4), retinal_precision=math.exp(n)) for n in levels]
    true, believed = np.array([(each.lag.max(), each.believed_lag.max()) for each in pursuits]).T
    axes = run.panels(1)
    axes.plot(levels, DEGREES * true, "o-", label="true")
    axes.plot(levels, DEGREES * believed, "o-", label="believed")
    axes.set(xlabel="log precision of the retina", ylabel="peak lag [°]")
    return [
        Check("least fall of the true lag at a step", -np.diff(true).max(), above=0),
        Check("believed lag at 8, over that at 2", believed[-1] / believed[0], above=1),
        Check("control: gap between them at 8", abs(true[-1] - believed[-1]), below=0.01),
    ]


@experiment(MODEL)
def smooth_pursuit(run: Run) -> list[Check]:
    """If gaze and target are believed to share a hidden cause, the eye lags less in a sine's second cycle."""
    ratios = _onset_ratios(run, _SINE, {"smooth": SMOOTH, "initiation": INITIATION})
    return [
        Check("second onset lag over first", ratios[0], below=0.85),
        Check("control: the initiation model's", ratios[1], above=1),
    ]


@experiment(MODEL)
def anticipation(run: Run) -> list[Check]:
    """With an oscillator above it, the eye anticipates a half-sine's second onset. That compares two cycles
    of one model; the figure also compares the two models."""
    ratios = _onset_ratios(run, _HEMI_SINE, {"with oscillator": HIERARCHICAL, "without": SMOOTH})
    return [
        Check("second onset lag over first", ratios[0], below=0.8),
        Check("control: with no oscillator", ratios[1], 0.97, 1.03),
    ]
