"""Whole commands, as a user's shell would time them."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from cogbot.bench.figure import TARGET, Data, Figure
from cogbot.bench.tracking import films
from cogbot.files.clips import find_clips
from cogbot.files.video import VideoWriter, frame_count
from cogbot.geometry.box import Box
from cogbot.nodes.runner import python_environment

_SIZES = (160, 120), (640, 480), (1280, 720), (1920, 1080)
_DURATION = 15.0  # [s] of each video
_DECODE = """
import sys
from cogbot.files.video import read_frames
for _ in read_frames(sys.argv[1]): pass
"""
_COPY = """
import pathlib, sys
from cogbot.files.video import VideoWriter, read_frames
with VideoWriter(pathlib.Path(sys.argv[2]), 30, every_core=True) as film:
    for _, image in read_frames(sys.argv[1]): film.write(image)
"""
# One thread, as `cogbot` sets for itself. And a bare decoder would lose a third of its time to page faults,
# as glibc hands each large frame's memory back.
_EVEN_TERMS = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_TRIM_THRESHOLD_": "200000000",
    "MALLOC_MMAP_THRESHOLD_": "30000000",
}


def _seconds(*words: object, runs: int = 1) -> float:
    """The median wall time of `python WORDS...`."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        own = {} if "cogbot" in words else _EVEN_TERMS
        command = [sys.executable, *map(str, words)]
        subprocess.run(command, env=python_environment() | own, check=True, capture_output=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def starts() -> Iterator[Figure]:
    bare = _seconds("-c", "pass", runs=9)
    for name, words in (
        ("cogbot --help", ("-m", "cogbot", "--help")),
        ("import cogbot", ("-c", "import cogbot")),
    ):
        seconds = _seconds(*words, runs=9)
        yield Figure(f"speed: {name}", "s", seconds, 0.2, TARGET)
        yield Figure(f"speed: {name}", "s", seconds, bare, "Python alone")


def tracking(data: Data) -> Iterator[Figure]:
    """The time a frame leaves out the start, which is timed on a video of one frame."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        table, render = folder / "track.csv", folder / "track.mp4"

        def track(video: Path, box: Box, *more: object, runs: int = 1) -> float:
            return _seconds("-m", "cogbot", "track", video, "--box", box, "--out", table, *more, runs=runs)

        still, box = _film(folder / "still.mp4", _SIZES[0], 0.0)
        track(still, box)  # compiles
        our_start, their_start = track(still, box, runs=5), _seconds("-c", _DECODE, still, runs=5)
        yield Figure("speed: track, start", "s", our_start, their_start, "decoding alone")

        def a_frame(name: str, frames: int, ours: float, theirs: float, peer: str) -> Figure:
            ours, theirs = 1e3 * (ours - our_start) / frames, 1e3 * (theirs - their_start) / frames
            return Figure(f"speed: track {name}, a frame", "ms", ours, theirs, peer)

        for size in tqdm(_SIZES, "videos", disable=None, leave=False):
            video, box = _film(folder / "film.mp4", size, _DURATION)
            name, frames = "{}x{}".format(*size), frame_count(video) or 0
            yield a_frame(name, frames, track(video, box), _seconds("-c", _DECODE, video), "decoding alone")
            drawn, copied = track(video, box, "--render", render), _seconds("-c", _COPY, video, render)
            yield a_frame(f"{name} --render", frames, drawn, copied, "decoding and encoding alone")

        if clips := find_clips(data.clips) if data.clips else []:
            ours = [track(clip.video, Box(*clip.boxes[0])) for clip in tqdm(clips, disable=None, leave=False)]
            theirs = [_seconds("-c", _DECODE, clip.video) for clip in clips]
            length = round(np.mean([frame_count(clip.video) or len(clip.boxes) for clip in clips]))
            yield a_frame(
                "on the clips", length, float(np.mean(ours)), float(np.mean(theirs)), "decoding alone"
            )


def _film(path: Path, size: tuple[int, int], duration: float) -> tuple[Path, Box]:
    """A video of a card that comes and goes, and the card's first box. It has one frame at least."""
    head = films.CAMERA.but(size=size, noise=0.0)
    first = next(films.approach(7, head))
    assert first.box is not None
    with VideoWriter(path, head.delivery.rate, every_core=True) as film:
        film.write(first.image)
        for shot in films.approach(7, head, duration):
            film.write(shot.image)
    return path, first.box
