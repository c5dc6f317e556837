"""Khoei, Masson and Perrinet: the flash-lag effect and its kin, from a prediction across a 100 ms delay."""

import math
from dataclasses import replace

import numpy as np

from cogbot.experiments.experiment import Check, Run, experiment
from cogbot.experiments.movies import DELAY, FIELD, FRAMES, Movie, Viewing, watch
from cogbot.vision.condensation import TRAVEL

MODEL = "motion"
_DOT, _FLASH = Movie(), Movie(speed=0, shown=range(47, 52))
_WHOLE, _PAST_MIDDLE = 90, 60  # [frames] to watch
_MIDDLE = slice(48, 53)
_END = 0.58  # where the dot vanishes


@experiment(MODEL)
def flash_lag(run: Run) -> list[Check]:
    """A moving dot is seen ahead of a flash in the same place, by about its speed times the delay."""
    dot, flash = watch(run, _DOT, _WHOLE), watch(run, _FLASH, _PAST_MIDDLE)
    control = watch(run, _DOT, _WHOLE, "position")
    titles = "dot", "flash", "dot, position only"
    for axes, title, viewing in zip(run.panels(3), titles, (dot, flash, control), strict=True):
        viewing.draw(axes, title, viewing.target)
    sharpest = int(flash.target.spread.argmin())
    seen = slice(sharpest - 2, sharpest + 3)
    return [
        Check("the dot's lead", dot.lead(dot.target)[seen].mean(), 0.14, 0.22),
        Check("the flash's position", flash.target.position[seen].mean(), -0.06, 0.06),
        Check("control: lead with position only", control.lead(control.target)[seen].mean(), below=0.05),
        Check("control: lead with no delay", dot.lead(dot.source)[seen].mean(), below=0.05),
    ]


@experiment(MODEL)
def flash_lag_speed(run: Run) -> list[Check]:
    """The lead grows in proportion to the speed. At the top speed the estimate spreads."""
    speeds, rows = np.array([1, 2, 3, 3.75]), []
    for speed in speeds:
        half = math.floor(0.8 / (TRAVEL * speed))
        dot = watch(run, Movie(speed=speed, shown=range(50 - half, 51 + half)), _MIDDLE.stop)
        rows.append([dot.lead(dot.target), dot.target.spread, dot.lead(dot.source)])
    leads, spreads, undelayed = np.array(rows)[..., _MIDDLE].mean(axis=-1).T
    axes, expected = run.panels(1), TRAVEL * DELAY * speeds
    axes.errorbar(speeds, leads, spreads, fmt="o", capsize=3, label="lead and spread")
    axes.plot(speeds, expected, "k:", label="speed x delay")
    axes.plot(speeds, undelayed, "s-", label="no delay")
    axes.set(xlabel="speed [image widths/s]", ylabel="lead")
    return [
        *(
            Check(f"lead over speed x delay, at {speeds[i]:g}", leads[i] / expected[i], 0.8, 1.2)
            for i in range(3)
        ),
        Check("spread at 3.75, over that at 1", spreads[-1] / spreads[0], above=1),
        Check("control: largest lead with no delay", undelayed.max(), below=0.05),
    ]


@experiment(MODEL)
def flash_initiated(run: Run) -> list[Check]:
    """The Fröhlich effect: a dot that appears in motion is first seen ahead of where it started."""
    dot, control = watch(run, _DOT, _WHOLE), watch(run, _DOT, _WHOLE, "position")
    leads = []
    for axes, title, viewing in zip(run.panels(2), ("dot", "position only"), (dot, control), strict=True):
        sharp = np.flatnonzero(viewing.target.spread < 0.2)[:1]
        leads.append(viewing.lead(viewing.target)[sharp].sum() if len(sharp) else math.nan)
        viewing.draw(axes, title, viewing.target)
        axes.plot(sharp, viewing.target.position[sharp], "o", color="orange", label="first seen")
        axes.set(xlim=(14, 36), ylim=(-1, 0.2))
    return [
        Check("lead when first seen", leads[0], above=0.05),
        Check("over the standard lead", leads[0] / dot.lead(dot.target)[_MIDDLE].mean(), below=1),
        Check("control: lead with position only", leads[1], below=0.05),
    ]


@experiment(MODEL)
def flash_terminated(run: Run) -> list[Check]:
    """When the dot vanishes its lead collapses: it is not seen beyond its end."""
    dot, control = watch(run, _DOT, _WHOLE), watch(run, _DOT, _WHOLE, unchallenged=range(79, FRAMES))
    for axes, title, viewing in zip(run.panels(2), ("dot", "no challengers"), (dot, control), strict=True):
        viewing.draw(axes, title, viewing.target)
        axes.plot(viewing.target.position, ".", color="orange", label="mean")
        axes.set(xlim=(68, 86), ylim=(-0.2, 1))
    before, after, spread = slice(76, 79), slice(81, 84), dot.target.spread
    return [
        Check("lead before the end", dot.lead(dot.target)[before].mean(), above=0.1),
        Check("then, distance past the end", dot.target.position[after].mean() - _END, -0.06, 0.06),
        Check("spread after, over before", spread[after].mean() / spread[before].mean(), above=2),
        Check("control: position with no challengers", control.target.position[after].mean(), above=0.7),
    ]


@experiment(MODEL)
def flash_reversal(run: Run) -> list[Check]:
    """When the dot reverses, the estimate overshoots the turn and then jumps to the new path."""
    dot = watch(run, Movie(reverses=True), 70)
    left, right = run.panels(2)
    dot.draw(left, "pushed to the present", dot.target)
    dot.draw(right, "source layer", dot.source)
    present = dot.movie.path[DELAY:]
    left.plot(range(20, 70), present[20:70], "k:", label="where the dot is by now")
    return [
        Check("overshoot", dot.target.position[40:60].max(), above=0.1),
        Check("miss of the new path at frame 58", abs(dot.target.position[58] - present[58]), below=0.08),
        Check("control: the source layer's overshoot", dot.source.position[40:60].max(), below=0.05),
    ]


@experiment(MODEL)
def flash_contrast(run: Run) -> list[Check]:
    """At low contrast a moving dot stays sharp while a flash is lost. A shorter flash is vaguer."""
    faint = replace(_DOT, brightness=0.5)
    viewings = {
        "faint dot": watch(run, faint, _PAST_MIDDLE),
        "faint dot, no prediction": watch(run, faint, _PAST_MIDDLE, "none"),
        "faint flash": watch(run, replace(_FLASH, brightness=0.5), _PAST_MIDDLE),
        "flash of 3 frames": watch(run, replace(_FLASH, shown=range(48, 51)), _PAST_MIDDLE),
        "flash of 5 frames": watch(run, _FLASH, _PAST_MIDDLE),
    }
    panels = run.panels(2)
    for label, viewing in viewings.items():
        panels[int("faint" not in label)].plot(viewing.target.spread, label=label)
    for axes in panels:
        axes.set(xlabel="input frame (10 ms each)", ylabel="spread", ylim=(0, 0.65))
    dot, control, flash, short, long = (viewing.target.spread for viewing in viewings.values())
    return [
        Check("the faint dot's spread in mid-path", dot[_MIDDLE].mean(), below=0.3),
        Check("the faint flash's least spread", flash.min(), above=0.45),
        Check("least spread of 3 frames, over 5", short.min() / long.min(), above=1),
        Check("control: the faint dot's, with no prediction", control[_MIDDLE].mean(), above=0.45),
    ]


@experiment(MODEL)
def path_anticipation(run: Run) -> list[Check]:
    """A cell on the dot's path responds before the dot arrives, and more so after a longer approach."""
    viewings: dict[str, Viewing] = {
        f"from frame {first}": watch(run, Movie(shown=range(first, 80)), _PAST_MIDDLE) for first in (47, 40)
    }
    viewings["from frame 20"] = watch(run, _DOT, _WHOLE)
    viewings["from 20, position only"] = watch(run, _DOT, _WHOLE, "position")
    axes, frames = run.panels(1), np.arange(38, _PAST_MIDDLE)
    arrival = 50 + FIELD / TRAVEL - DELAY  # the input frame that is newest as the dot gets there
    for label, viewing in viewings.items():
        axes.plot(10 * (frames - arrival), viewing.in_field[frames], label=label)
    axes.axvline(-20, color="0.5", linestyle=":")
    axes.set(xlabel="time from the dot's arrival [ms]", ylabel="belief in the cell's field", ylim=(0, 1))
    short, medium, long, control = (viewing.in_field[48] for viewing in viewings.values())
    return [
        Check("medium path's response, less the short's", medium - short, above=0),
        Check("long path's, less the medium's", long - medium, above=0),
        Check("long path's response, 20 ms early", long, above=0.3),
        Check("control: with position only", control, below=0.05),
    ]
