"""The report of an acceptance test: a page, its plots, and the checks as JSON."""

import json
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from cogbot.files.atomic import atomic_path
from cogbot.gaze.acceptance import Outcome
from cogbot.report.run import html_page, html_table
from cogbot.report.style import BLUE, INK, add_axes, save

PAGE, PLOTS, CHECKS = "acceptance.html", "acceptance.png", "acceptance.json"
_FORMAT_VERSION = 1
_CAPTION = (
    "Angles are measured in the image, against a feature of the room, and drawn when each frame arrived. "
    "Steps are drawn one total delay after they were sent. The patterned square is the virtual target."
)


def write_acceptance(folder: Path, outcome: Outcome, robot: str) -> str:
    """Returns the verdicts as text, for the terminal."""
    verdict = "PASS" if outcome.passed else "FAIL"
    rows = [(one.name, "ok" if one.passed else "FAIL", one.measured, one.needed) for one in outcome.checks]
    fixes = [f"{one.name.capitalize()}: {one.fix}" for one in outcome.checks if not one.passed]
    parts = [f"<h1>{verdict}: acceptance test of {escape(robot)}</h1>"]
    if fixes:
        parts += ["<h2>What to fix</h2><ul>", *(f"<li>{escape(fix)}</li>" for fix in fixes), "</ul>"]
    parts += ["<h2>Checks</h2>", html_table(("Check", "Result", "Measured", "Needed"), rows)]
    if outcome.traces:
        _plot(folder / PLOTS, outcome)
        parts.append(f'<h2>Motion</h2><p>{_CAPTION}</p><img src="{PLOTS}" alt="Steps, pursuit and the stop">')
    else:
        (folder / PLOTS).unlink(missing_ok=True)  # an earlier test's
    for order, calibration in zip(("First", "Second"), outcome.calibrations, strict=False):
        parts.append(f"<h2>{order} calibration</h2><pre>{escape(calibration.describe())}</pre>")
    with atomic_path(folder / CHECKS) as scratch:
        fields = {"passed": outcome.passed, "checks": [one._asdict() for one in outcome.checks]}
        scratch.write_text(json.dumps({"format_version": _FORMAT_VERSION, **fields}, indent=1))
    with atomic_path(folder / PAGE) as scratch:
        scratch.write_text(html_page(f"cogbot accept: {verdict}", parts), "utf-8")
    lines = [
        f"{result:<5} {name:<35} {measured:<14} needs {needed}" for name, result, measured, needed in rows
    ]
    return "\n".join([*lines, *fixes, f"{verdict}. Report: {folder / PAGE}"])


def _plot(path: Path, outcome: Outcome) -> None:
    figure = Figure((12, 5.6), dpi=100)
    titles = {"steps": ("steps and holding", "goal"), "pursuit": ("pursuit, then a stop", "virtual target")}
    for (name, trace), left in zip(outcome.traces.items(), (0.04, 0.4), strict=False):
        for index, (axis, bottom) in enumerate((("Pan", 0.57), ("Tilt", 0.09))):
            axes = add_axes(figure, (left, bottom, 0.32, 0.36), f"{axis} [°]: {titles[name][0]}")
            asked, turned = np.degrees(trace[:, 3 + index]), np.degrees(trace[:, 1 + index])
            axes.plot(trace[:, 0], asked, "--", color=INK, linewidth=0.9, label=titles[name][1])
            axes.plot(trace[:, 0], turned, color=BLUE, linewidth=1.5, label="camera")
            reach = 1.45 * max(1.0, np.abs([asked, turned]).max())
            axes.set(ylim=(-reach, reach), xlabel="time [s]" * index)
            if name == "pursuit" and outcome.stopped_at is not None:
                axes.axvspan(outcome.stopped_at, trace[-1, 0], color=INK, alpha=0.07, linewidth=0)
            if not index:
                axes.legend(frameon=False, ncol=2, loc="upper left", fontsize=9, borderaxespad=0)
    if outcome.picture is not None:
        axes = add_axes(figure, (0.75, 0.5, 0.24, 0.43), "The last frame before the stop")
        axes.imshow(outcome.picture[..., ::-1] if outcome.picture.ndim == 3 else outcome.picture, cmap="gray")
        axes.set_axis_off()
    save(figure, path)
