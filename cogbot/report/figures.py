"""The numbers of a run, for the page, the terminal and JSON."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from cogbot.sim import score
from cogbot.sim.record import Record

COGBOT = "cogbot"
Figures = dict[str, Any]


def _degrees(radians: float) -> float | None:
    return math.degrees(radians) if math.isfinite(radians) else None


def figures_of(record: Record, window: score.Window, baselines: Mapping[str, Record]) -> Figures:
    """What a run cannot tell is None."""
    times, _ = score.errors(record, window)
    start = record.start or 0.0
    gaze, _ = record.pursuit
    followers = {
        name: {
            "error_deg": _degrees(score.error(run, window)),
            "acceleration_deg_s2": _degrees(score.acceleration(run, window)),
        }
        for name, run in {COGBOT: record, **baselines}.items()
    }
    end = max((trace.times[-1] for trace in (gaze, record.gaze, record.commands) if trace), default=start)
    return {
        "against": "truth" if record.has_truth else "estimate",
        "window_s": [float(times[0] - start), float(times[-1] - start)] if len(times) else None,
        "followers": followers,
        "target_acceleration_deg_s2": _degrees(score.acceleration(record, window, record.target)),
        "seconds_in_mode": _seconds_in_mode(record, float(end)),
        "closest_approach": _closest_approach(record),
    }


def _seconds_in_mode(record: Record, end: float) -> dict[str, float]:
    seconds: dict[str, float] = {}
    ends = [time for time, _ in record.modes[1:]] + [end]
    for (since, mode), until in zip(record.modes, ends, strict=False):
        seconds[mode] = seconds.get(mode, 0.0) + max(0.0, until - since)
    return seconds


def _closest_approach(record: Record) -> dict[str, float] | None:
    if not record.base or not record.quarry:
        return None
    times = record.quarry.times
    distances = np.linalg.norm(record.quarry.values - record.base.at(times), axis=1)
    nearest = distances.argmin()
    start = times[0] if record.start is None else record.start
    return {"distance_m": float(distances[nearest]), "time_s": float(times[nearest] - start)}


def headline(figures: Figures) -> str:
    """What the error is, and when it was measured."""
    if figures["window_s"] is None:
        return "No gaze error: no target was followed for long enough to score."
    first, last = figures["window_s"]
    measure = "the true target" if figures["against"] == "truth" else "the target as the camera saw it"
    return f"RMS gaze error against {measure}, {first:.0f} to {last:.0f} s after it was chosen"


def summary(figures: Figures) -> str:
    lines = [headline(figures)]
    for name, scores in figures["followers"].items():
        if scores["error_deg"] is not None:
            lines.append(f"  {name:<14} {scores['error_deg']:7.3f} deg")
    if approach := figures["closest_approach"]:
        lines.append(f"Closest approach: {approach['distance_m']:.2f} m, after {approach['time_s']:.1f} s")
    return "\n".join(lines)
