"""The report of a run: a page, its pictures, a video and the figures as JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from html import escape
from pathlib import Path

from cogbot.errors import InputError
from cogbot.files.atomic import atomic_path
from cogbot.files.video import VideoWriter
from cogbot.report.figures import Figures, figures_of, headline, summary
from cogbot.report.modulators import Conduct, plot_conduct
from cogbot.report.overlay import annotated
from cogbot.report.plots import plot_chase, plot_pursuit
from cogbot.sim import score
from cogbot.sim.record import Record, Shot

FILES = PAGE, VIDEO, PURSUIT, CHASE, CONDUCT, FIGURES = (
    "index.html",
    "run.mp4",
    "pursuit.png",
    "chase.png",
    "modulators.png",
    "figures.json",
)
_FORMAT_VERSION = 1
_RATE = 30.0  # [Hz] of the video
_LONGEST_PAUSE = 1.0  # [s] of video for a gap in the frames
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2430; max-width: 1200px }
body { margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin-bottom: 0 }
h2 { font-size: 1.1rem; margin-top: 2rem }
p { color: #566072; max-width: 48rem }
img, video { max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-bottom: 1.5rem }
th, td { padding: .3rem 1.5rem .3rem 0; border-bottom: 1px solid #dde1e8; text-align: right }
th:first-child, td:first-child { text-align: left }
"""


class Report:
    """Takes shots while a run goes on, so that `finish` is quick however long it was.

    `inputs` are files that the run reads; a folder in which one would be overwritten is refused.
    """

    def __init__(self, folder: Path, title: str, inputs: Iterable[Path] = ()) -> None:
        for path in inputs:
            if path.resolve() in [(folder / name).resolve() for name in FILES]:
                raise InputError(f"the report would overwrite {path}; choose another folder")
        self._folder, self._title = folder, title
        self._files = ExitStack()
        self._page = self._files.enter_context(atomic_path(folder / PAGE))
        self._video: VideoWriter | None = None
        self._newest = self._elapsed = self._lead = 0.0
        self._written = 0
        self.conduct = Conduct()  # for the caller to fill, in a run that learns from reward
        self._still: tuple[Shot, float] | None = None

    def add(self, shot: Shot) -> None:
        """Shots are repeated or left out, so that the video plays in real time."""
        if self._video is None:
            self._video = self._files.enter_context(VideoWriter(self._folder / VIDEO, _RATE))
            self._newest = shot.time
        self._elapsed += min(max(shot.time - self._newest, 0.0), _LONGEST_PAUSE)
        self._newest = shot.time
        due = round(self._elapsed * _RATE) + 1
        if due > self._written:
            image = annotated(shot, self._elapsed)
            for _ in range(due - self._written):
                self._video.write(image)
            self._written = due
        # The still is a recent shot in which the prediction stands well clear of the estimate.
        lead = (
            0.0
            if shot.box is None or shot.prediction is None
            else math.dist(shot.box.centre, shot.prediction)
        )
        self._lead *= 0.99
        if lead >= self._lead and (shot.mode == "tracking" or not self._lead):
            self._still, self._lead = (shot, self._elapsed), lead

    def finish(
        self,
        record: Record,
        window: score.Window | None = None,
        baselines: Mapping[str, Record] | None = None,
    ) -> str:
        """Writes everything, and returns a few lines for the terminal."""
        window, baselines = window or score.window_for(record), baselines or {}
        with self._files:
            figures, pictures = figures_of(record, window, baselines), []
            if self.conduct.levels:
                plot_conduct(self._folder / CONDUCT, self.conduct)
                pictures.append(f'<img src="{CONDUCT}" alt="Actions, rewards and modulators against time">')
            if record.base:
                plot_chase(self._folder / CHASE, record)
                pictures.append(f'<img src="{CHASE}" alt="The chase from above">')
            if record.start is not None and record.pursuit[1]:
                still = annotated(*self._still) if self._still else None
                plot_pursuit(self._folder / PURSUIT, record, window, baselines, still)
                pictures.append(f'<img src="{PURSUIT}" alt="Gaze and target against time">')
            with atomic_path(self._folder / FIGURES) as scratch:
                fields = {"format_version": _FORMAT_VERSION, "title": self._title, **figures}
                scratch.write_text(json.dumps(fields, indent=1, allow_nan=False))
            page = _page(self._title, figures, pictures, self._video is not None)
            self._page.write_text(page, "utf-8", "replace")
        return f"{summary(figures)}\nReport: {self._folder / PAGE}"


def html_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    return f"<table>\n{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"


def _number(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def _page(title: str, figures: Figures, pictures: list[str], has_video: bool) -> str:
    parts = [f"<h1>{escape(title)}</h1>"]
    if approach := figures["closest_approach"]:
        parts.append(
            f"<p>Closest approach: {approach['distance_m']:.2f} m, after {approach['time_s']:.1f} s.</p>"
        )
    parts += [*pictures, "<h2>Figures</h2>", f"<p>{headline(figures)}</p>"]
    if figures["window_s"] is not None:
        rows = [
            (name, _number(scores["error_deg"], 3), _number(scores["acceleration_deg_s2"], 0))
            for name, scores in figures["followers"].items()
        ]
        if figures["target_acceleration_deg_s2"] is not None:
            rows.append(("the target itself", "", _number(figures["target_acceleration_deg_s2"], 0)))
        parts.append(html_table(("Follower", "Gaze error [°]", "RMS acceleration [°/s²]"), rows))
    if len(figures["followers"]) > 1:
        parts.append(
            "<p>The baselines are simulated on the same path, with the same delays and servos. They are told"
            " those delays and the target's true bearing, and an optimiser tunes them for this path."
            " cogbot has only the camera's pictures.</p>"
        )
    if modes := figures["seconds_in_mode"]:
        parts.append(
            html_table(("Mode", "Time [s]"), ((mode, _number(time, 1)) for mode, time in modes.items()))
        )
    if has_video:
        parts.append(
            "<h2>Video</h2><p>Each frame is old when it arrives. The box is where the target was then;"
            " the ring is where the head is being sent, to meet it.</p>"
            f'<video src="{VIDEO}" controls muted loop></video>'
        )
    return html_page(title, parts)


def html_page(title: str, parts: Iterable[str]) -> str:
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    return "\n".join(
        [
            '<!doctype html><html lang="en">',
            head,
            f"<title>{escape(title)}</title>",
            f"<style>{_STYLE}</style>",
            *parts,
            "</html>\n",
        ]
    )
