"""The picture of `cogbot predict`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cogbot.files.tracks import Tracks
from cogbot.forecast.replay import outcomes
from cogbot.geometry.arrays import Floats
from cogbot.report.style import BLUE, INK, PALE, save

_MOST_ROWS = 3000  # more would be a smear


def plot_forecasts(path: Path, tracks: Tracks, positions: Floats, sigmas: Floats, horizon: float) -> None:
    """The end of the longest track from above and axis by axis, and each miss beside its sigma."""
    by_track = tracks.rows_by_track()
    longest = max(by_track, key=len)
    rows = longest[-_MOST_ROWS:]
    times, seen, forecast = tracks.times[rows], tracks.positions[rows], positions[rows]
    seen = np.where(np.abs(seen) < 1e30, seen, np.nan)
    misses = np.linalg.norm(forecast - outcomes(times, seen, horizon), axis=1)

    figure = Figure(figsize=(12, 6.5), dpi=110, layout="constrained")
    names = [*"xyz"[: seen.shape[1]], "miss"]
    panels = figure.subplot_mosaic([["above", name] for name in names], gridspec_kw={"width_ratios": (2, 3)})
    panels["above"].plot(*seen.T[:2], color=INK, linewidth=1.2, label="observed")
    panels["above"].plot(*forecast.T[:2], ".", color=BLUE, markersize=2.5, label="forecast")
    panels["above"].set(xlabel="x", ylabel="y")
    panels["above"].set_aspect("equal", "datalim")
    panels["above"].legend(frameon=False, markerscale=3)
    for name, observed, foreseen in zip(names, seen.T, forecast.T, strict=False):
        panels[name].plot(times, observed, color=INK, linewidth=1.2)
        panels[name].plot(times + horizon, foreseen, color=BLUE, linewidth=0.9)
        panels[name].sharex(panels["miss"])
        panels[name].tick_params(labelbottom=False)
    panels["miss"].fill_between(times + horizon, 2 * sigmas[rows], color=PALE, linewidth=0, label="2 sigma")
    panels["miss"].plot(times + horizon, misses, color=BLUE, linewidth=0.9, label="miss")
    panels["miss"].set_xlabel("time since the first row [s]; a forecast is drawn at the time that it is for")
    panels["miss"].legend(frameon=False, ncol=2, loc="upper right")
    for name, panel in panels.items():
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_ylabel("y" if name == "above" else name)

    title = f"{horizon:g} s ahead"
    if len(by_track) > 1:
        title += f", on the longest of {len(by_track)} tracks"
    if len(rows) < len(longest):
        title += f", for the last {len(rows)} of {len(longest)} rows"
    settled = misses[len(rows) // 4 :]
    settled = settled[np.isfinite(settled)]
    if len(settled):
        title += f": RMS miss {np.sqrt(np.mean(settled**2)):.3g} after the first quarter"
        # The first forecasts would flatten the rest.
        panels["miss"].set_ylim(0.0, 1.6 * settled.max() or None)
    figure.suptitle(title, color=INK, fontweight="bold")
    save(figure, path)
