"""What the behave graph felt and did."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cogbot.neurons.carl import MODULATORS
from cogbot.report.style import PALE, add_axes, outline, save

_GOOD, _BAD, _EFFORT = "#1a9850", "#d73027", "#566072"
_ACTIONS = {"flee": _BAD, "explore": PALE, "find": _GOOD}


@dataclass
class Conduct:
    """Each row starts with its time [s]."""

    levels: list[tuple[float, ...]] = field(default_factory=list)  # of each of MODULATORS
    actions: list[tuple[float, str]] = field(default_factory=list)  # each change
    rewards: list[tuple[float, float]] = field(default_factory=list)


def plot_conduct(path: Path, conduct: Conduct) -> None:
    times, *levels = np.array(conduct.levels).T
    start, end = times[0], max(times[-1], times[0] + 1)
    figure = Figure(figsize=(12, 5.5))
    actions = add_axes(figure, (0.06, 0.72, 0.92, 0.2), "Action, with rewards (▲) and punishments (▼)")
    ends = [time for time, _ in conduct.actions[1:]] + [end]
    for row, (name, colour) in enumerate(_ACTIONS.items()):
        spells = zip(conduct.actions, ends, strict=False)
        bars = [(time - start, until - time) for (time, action), until in spells if action == name]
        actions.broken_barh(bars, (row - 0.35, 0.7), color=colour)
    for sign, marker, colour in ((1, "^", _GOOD), (-1, "v", _BAD)):
        given = [time - start for time, value in conduct.rewards if sign * value > 0]
        actions.plot(given, [3] * len(given), marker, color=colour)
    actions.set(xlim=(0, end - start), ylim=(-0.6, 3.5), yticks=range(3), yticklabels=list(_ACTIONS))
    for row, (name, level, colour) in enumerate(zip(MODULATORS, levels, (_GOOD, _BAD, _EFFORT), strict=True)):
        axes = add_axes(figure, (0.06, 0.5 - 0.205 * row, 0.92, 0.115), name.capitalize())
        shown = outline(level)
        axes.fill_between(times[shown] - start, level[shown], color=colour, linewidth=0)
        axes.set(xlim=(0, end - start), ylim=(0, 1.05), yticks=(0, 1))
    axes.set_xlabel("time [s]")
    save(figure, path)
