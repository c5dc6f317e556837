"""The pictures of a run."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullLocator

from cogbot.geometry.arrays import Floats, Image
from cogbot.report.figures import COGBOT
from cogbot.report.style import BLUE, INK, MOST_POINTS, PALE, add_axes, outline, save
from cogbot.sim import score
from cogbot.sim.record import Record

_PEERS = ("#b0569c", "#e08a00")
_LONGEST_LINK = 0.25  # [s]; a line breaks at a longer gap
_WHOLE_RUN = (0.0, math.inf)


def _line(axes: Axes, times: Floats, radians: Floats, **style: object) -> None:
    shown = outline(radians)
    degrees = np.degrees(radians[shown])
    gaps_before = np.searchsorted(np.flatnonzero(np.diff(times) > _LONGEST_LINK), shown)
    degrees[1:][np.diff(gaps_before) > 0] = np.nan
    axes.plot(times[shown], degrees)[0].set(**style)


def plot_pursuit(
    path: Path, record: Record, window: score.Window, baselines: Mapping[str, Record], still: Image | None
) -> None:
    """A frame and each follower's RMS error, beside pan, tilt and error against time."""
    figure, start = Figure((12, 6.2), dpi=110), record.start or 0.0
    runs = {COGBOT: record, **baselines}
    colours = dict(zip(runs, (BLUE, *_PEERS), strict=False))
    if still is not None:
        frame = add_axes(figure, (0.015, 0.31, 0.36, 0.63), "What the camera delivers, late")
        frame.imshow(still[..., ::-1])
        frame.set_axis_off()
        frame.set_anchor("N")
    _bars(add_axes(figure, (0.105, 0.06, 0.27, 0.19), "RMS gaze error"), runs, colours, window)

    gaze, target = record.pursuit
    pan = add_axes(figure, (0.43, 0.70, 0.555, 0.24), "Pan [°]")
    tilt = add_axes(figure, (0.43, 0.46, 0.555, 0.15), "Tilt [°]")
    error = add_axes(figure, (0.43, 0.085, 0.555, 0.285), "Gaze error [°]")
    for column, axes in enumerate((pan, tilt)):
        name = "target" if record.has_truth else "target, as seen"
        _line(axes, target.times - start, target.values[:, column], color=PALE, linewidth=5, label=name)
        _line(axes, gaze.times - start, gaze.values[:, column], color=BLUE, linewidth=1.3, label="gaze")
    for name, run in reversed(runs.items()):
        times, angles = score.errors(run, _WHOLE_RUN)
        width = 1.3 if name == COGBOT else 0.9
        _line(error, times - start, angles, color=colours[name], linewidth=width, label=name)
    end = max(float(target.times[-1]) - start, 0.1)
    error.axvspan(window[0], min(window[1], end), color=PALE, alpha=0.25, linewidth=0, label="scored")
    error.set_ylim(bottom=0)
    error.set_xlabel("Seconds since the target was chosen", fontsize=9, color=INK)
    for axes in (pan, tilt, error):
        axes.set_xlim(0, end)
        axes.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    for axes in (pan, error):
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncol=4, frameon=False, fontsize=9)
    save(figure, path)


def _bars(axes: Axes, runs: Mapping[str, Record], colours: Mapping[str, str], window: score.Window) -> None:
    errors = {name: math.degrees(score.error(run, window)) for name, run in runs.items()}
    errors = dict(
        sorted((item for item in errors.items() if math.isfinite(item[1])), key=lambda item: item[1])
    )
    bars = axes.barh(list(errors), list(errors.values()), 0.62, color=[colours[name] for name in errors])
    labels = [f"{error:.{2 if error >= 0.1 else 3}f}°" for error in errors.values()]
    axes.bar_label(bars, labels, padding=4, fontsize=10, color=INK)
    axes.set(xlim=(0, 1.22 * max([*errors.values(), 0.01])), ylim=(2.5, -0.5))
    axes.xaxis.set_major_locator(NullLocator())
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0, labelsize=10)


def plot_chase(path: Path, record: Record) -> None:
    """The robot's and the target's paths from above, beside the distance between them."""
    figure = Figure((12, 5), dpi=110)
    above = add_axes(figure, (0.05, 0.1, 0.48, 0.82), "The chase from above [m]")
    if record.meetings:
        meetings = record.meetings.values[:: 1 + len(record.meetings) // MOST_POINTS]
        above.plot(*meetings.T, ".", color=_PEERS[1], markersize=3, label="meeting points")
    for trace, name, colour in ((record.quarry, "target", INK), (record.base, "robot", BLUE)):
        if trace:
            # Lines between the few points that stand for a long path would cut across it.
            stride = 1 + len(trace) // (4 * MOST_POINTS)
            x, y = trace.values[::stride].T
            above.plot(x, y, "-" if stride == 1 else ".", color=colour, markersize=1)
            above.plot(x[0], y[0], "o-", color=colour, label=f"{name}, from the dot")
    above.set_aspect("equal", "datalim")
    if record.quarry:
        times, quarry = record.quarry.times, record.quarry.values
        base = record.base.at(times)
        distances = np.linalg.norm(quarry - base, axis=1)
        ends = np.array([base[distances.argmin()], quarry[distances.argmin()]])
        above.plot(*ends.T, "x:", color=_PEERS[0], markersize=9, markeredgewidth=2, label="closest approach")
        apart = add_axes(figure, (0.6, 0.1, 0.385, 0.82), "Distance to the target [m]")
        shown, start = outline(distances), times[0] if record.start is None else record.start
        apart.plot(times[shown] - start, distances[shown], color=BLUE)
        apart.set_ylim(bottom=0)
        apart.set_xlabel("Seconds since the target was chosen", fontsize=9, color=INK)
    above.legend(loc="best", frameon=False, fontsize=9)
    save(figure, path)
