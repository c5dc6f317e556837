"""`cogbot predict` and the report of a run, small and large, in CPU time."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from cogbot.bench.figure import Figure
from cogbot.files.video import VideoWriter
from cogbot.geometry.box import Box
from cogbot.nodes.runner import python_environment
from cogbot.report.overlay import annotated
from cogbot.report.run import Report
from cogbot.sim import paths
from cogbot.sim.record import Record, Shot, Trace

_ROWS, _SHORT = 50_000, 25  # of a long file, and of each of its tracks when it has many
_FRAMES = 150
_COPY = """
import pathlib, sys
from cogbot.files.tracks import read_tracks, write_forecasts
tracks = read_tracks(pathlib.Path(sys.argv[1]))
write_forecasts(pathlib.Path(sys.argv[2]), tracks, tracks.positions, tracks.times)
"""
_COPYING = "reading and writing the rows alone"


def _cpu_seconds(*words: object) -> float:
    before = os.times()
    environment = python_environment() | {"OPENBLAS_NUM_THREADS": "1"}  # as `cogbot` sets for itself
    subprocess.run([sys.executable, *map(str, words)], env=environment, check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def predicting() -> Iterator[Figure]:
    """Whole commands, with their start, on a wander."""
    path, times = paths.wander(1.0, 1), np.arange(_ROWS) / 30
    seen = np.array([path(stamp) for stamp in times]) + np.random.default_rng(0).normal(0, 0.01, (_ROWS, 2))
    with tempfile.TemporaryDirectory() as scratch:
        table, out, plot = (Path(scratch, name) for name in ("track.csv", "out.csv", "plot.png"))
        predict = "-m", "cogbot", "predict", table, "--horizon", 0.5, "--out", out
        for name, rows, length in (
            ("10 rows", 10, 10),
            (f"{_ROWS:,} rows", _ROWS, _ROWS),
            (f"{_ROWS // _SHORT:,} tracks of {_SHORT} rows", _ROWS, _SHORT),
        ):
            columns = np.c_[np.arange(_ROWS) // length, times, seen][:rows]
            np.savetxt(table, columns, "%.9g", ",", header="track,t,x,y", comments="")
            seconds = _cpu_seconds(*predict)
            yield Figure(f"predict: {name}", "s", seconds, _cpu_seconds("-c", _COPY, table, out), _COPYING)
            if rows == 10:
                plotted = _cpu_seconds(*predict, "--plot", plot)
                yield Figure(f"predict: {name}, --plot", "s", plotted, seconds, "without the plot")


def reporting() -> Iterator[Figure]:
    """A run's video as it goes on, and then the rest of its report."""
    random = np.random.default_rng(0)
    noise = random.integers(0, 255, (480, 640 + _FRAMES, 3), np.uint8)
    room = np.asarray(cv2.GaussianBlur(noise, (0, 0), 2), np.uint8)
    box, particles = Box(300, 200, 40, 40), random.normal((320, 220), 10, (1000, 2))
    shots = [
        Shot(index / 30, room[:, index : index + 640], "tracking", box, particles, particles[0])
        for index in range(_FRAMES)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        images = [annotated(shot, shot.time) for shot in shots]
        with VideoWriter(Path(scratch, "bare.mp4"), 30) as film:
            began = time.process_time()
            for image in images:
                film.write(image)
            bare = 1e3 * (time.process_time() - began) / _FRAMES
        report, began = Report(Path(scratch), "bench"), time.process_time()
        for shot in shots:
            report.add(shot)
        drawn = 1e3 * (time.process_time() - began) / _FRAMES
        report.finish(_record(1.0))  # which also loads the fonts
        yield Figure("report: video, a frame", "ms", drawn, bare, "encoding alone")
        hour, short = (_finishing(Path(scratch), _record(duration)) for duration in (3600.0, 18.0))
        yield Figure("report: plots and page for an hour", "s", hour, short, "those for 18 s")


def _finishing(folder: Path, record: Record) -> float:
    began = time.process_time()
    Report(folder, "bench").finish(record)
    return time.process_time() - began


def _record(duration: float) -> Record:
    """A chase, with the head and the base both following, logged at 100 Hz."""
    times = np.arange(0.0, duration, 0.01)
    path = np.c_[np.sin(3 * times), np.cos(2.1 * times)] / 3
    late, true = Trace(times + 0.02, path), Trace(times, path)
    return Record(start=0.0, gaze=late, target=true, base=late, quarry=true, modes=[(0.0, "tracking")])
