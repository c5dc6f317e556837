"""The pictures of a run."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullLocator

from cogbot.files.atomic import atomic_path
from cogbot.geometry.arrays import Floats, Image
from cogbot.report.figures import COGBOT
from cogbot.sim import score
from cogbot.sim.record import Record

BLUE, INK, _PALE = "#0b74de", "#1d2430", "#c5cad3"
_PEERS = ("#b0569c", "#e08a00")
_MOST_POINTS = 4000  # on a line
_LONGEST_LINK = 0.25  # [s]; a line breaks at a longer gap
_WHOLE_RUN = (0.0, math.inf)


def add_axes(figure: Figure, place: tuple[float, float, float, float], label: str = "") -> Axes:
    axes = figure.add_axes(place)
    for side, spine in axes.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=_PALE)
    axes.tick_params(color=_PALE, labelcolor=INK, labelsize=9)
    axes.set_title(label, loc="left", fontsize=10, color=INK, fontweight="bold", pad=5)
    return axes


def _line(axes: Axes, times: Floats, radians: Floats, **style: object) -> None:
    stride = 1 + len(times) // _MOST_POINTS
    times, degrees = times[::stride], np.degrees(radians[::stride])
    degrees[1:][np.diff(times) > stride * _LONGEST_LINK] = np.nan
    axes.plot(times, degrees)[0].set(**style)


def save(figure: Figure, path: Path) -> None:
    with atomic_path(path) as scratch:
        FigureCanvasAgg(figure).print_png(scratch, pil_kwargs={"compress_level": 3})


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
        _line(axes, target.times - start, target.values[:, column], color=_PALE, linewidth=5, label=name)
        _line(axes, gaze.times - start, gaze.values[:, column], color=BLUE, linewidth=1.3, label="gaze")
    for name, run in reversed(runs.items()):
        times, angles = score.errors(run, _WHOLE_RUN)
        width = 1.3 if name == COGBOT else 0.9
        _line(error, times - start, angles, color=colours[name], linewidth=width, label=name)
    end = max(float(target.times[-1]) - start, 0.1)
    error.axvspan(window[0], min(window[1], end), color=_PALE, alpha=0.25, linewidth=0, label="scored")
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
        above.plot(*record.meetings.values.T, ".", color=_PEERS[1], markersize=3, label="meeting points")
    for trace, name, colour in ((record.quarry, "target", INK), (record.base, "robot", BLUE)):
        if trace:
            above.plot(*trace.values.T, "o-", color=colour, markevery=[0], label=f"{name}, from the dot")
    above.set_aspect("equal", "datalim")
    if record.quarry:
        times, quarry = record.quarry.times, record.quarry.values
        base = record.base.at(times)
        distances = np.linalg.norm(quarry - base, axis=1)
        ends = np.array([base[distances.argmin()], quarry[distances.argmin()]])
        above.plot(*ends.T, "x:", color=_PEERS[0], markersize=9, markeredgewidth=2, label="closest approach")
        apart = add_axes(figure, (0.6, 0.1, 0.385, 0.82), "Distance to the target [m]")
        apart.plot(times - (times[0] if record.start is None else record.start), distances, color=BLUE)
        apart.set_ylim(bottom=0)
        apart.set_xlabel("Seconds since the target was chosen", fontsize=9, color=INK)
    above.legend(loc="best", frameon=False, fontsize=9)
    save(figure, path)
