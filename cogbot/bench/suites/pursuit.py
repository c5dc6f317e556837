"""Gaze error and head acceleration on the reference head, beside PID and Kalman + lead."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from cogbot.bench import csrt_follower
from cogbot.bench.closed_loop import follow, geometric_mean, in_degrees
from cogbot.bench.figure import Data, Figure, leave_out
from cogbot.errors import InputError
from cogbot.files.clips import Clip, find_clips
from cogbot.files.video import frame_rate, read_frames
from cogbot.geometry.arrays import Floats
from cogbot.geometry.view import bearings_of
from cogbot.parallel import on_all_cores
from cogbot.sim import baselines, lockstep, scenes, score
from cogbot.sim.baselines import KALMAN, PID
from cogbot.sim.record import Record, Trace
from cogbot.sim.robot import TICK, Robot
from cogbot.sim.screen import Footage
from cogbot.sim.spec import REFERENCE

SCENES = ("pendulum", "eight", "half-sine", "wander", "bounce", "occluder", "look-alike")
_SMOOTH = ("pendulum", "eight")  # the head should accelerate little more than these targets do
_ABLATED = SCENES[:4]
_ABLATIONS: dict[str, dict[str, Any]] = {
    "no anticipation": {"anticipation": False},
    "no delay compensation": {"delay_compensation": False},
}
_ACCELERATION = "deg/s^2"


def run(data: Data) -> Iterator[Figure]:
    # A bad clip is refused before any work is done.
    trials = {clip: _trial(clip) for clip in find_clips(data.clips)} if data.clips else {}
    for figures in on_all_cores(_scene_figures, [(name,) for name in SCENES], "scenes"):
        yield from figures
    if trials and csrt_follower.available():
        yield from footage(trials)
    elif trials:
        leave_out("footage", "CSRT needs opencv-contrib-python-headless")


def _scene_figures(name: str) -> list[Figure]:
    return list(built_in(name))


def built_in(name: str) -> Iterator[Figure]:
    window, record = score.BUILT_IN, follow(scenes.built_in(name))
    error, acceleration = score.error(record, window), score.acceleration(record, window)
    peers = baselines.follow_truth(record, REFERENCE, window)
    for law, peer in peers.items():
        yield in_degrees(f"{name}: gaze error", error, score.error(peer, window), law)
    label = f"{name}: head acceleration"
    yield in_degrees(label, acceleration, score.acceleration(peers[KALMAN], window), KALMAN, _ACCELERATION)
    if name in _SMOOTH:
        own = score.acceleration(record, window, record.target)
        yield in_degrees(label, acceleration, own, "the target's own", _ACCELERATION)
    if name in _ABLATED:
        for ablation, options in _ABLATIONS.items():
            without = score.error(follow(scenes.built_in(name), **options), window)
            yield in_degrees(f"{name}: gaze error", error, without, f"cogbot, {ablation}")


def _scene(clip: Clip) -> Footage:
    return Footage(read_frames(clip.video), clip.boxes, frame_rate(clip.video))


def _trial(clip: Clip) -> baselines.Trial:
    """The clip's true bearings, for tuning."""
    scene, path = _scene(clip), Trace()
    for time in np.arange(0, scene.labelled, TICK).tolist():
        if target := scene.target(time):
            path.add(time, bearings_of(target))
    if np.count_nonzero(path.times > score.FOOTAGE[0]) < 10:
        raise InputError(f"{clip.name} is too short: its first second is not scored, and no boxes follow")
    return baselines.Trial(path, 0.0)


def _runs(clip: Clip, gains: dict[str, Floats]) -> dict[str, Record]:
    duration = _scene(clip).labelled
    kinds = {"cogbot": {}, **_ABLATIONS}
    runs = {name: follow(_scene(clip), duration=duration, **options) for name, options in kinds.items()}
    for law in gains:
        follower = csrt_follower.CsrtFollower(law, gains[law], REFERENCE.camera.lens)
        runs[law] = lockstep.run(follower, Robot(_scene(clip)), duration)
    return runs


def footage(trials: dict[Clip, baselines.Trial]) -> Iterator[Figure]:
    """The baselines have one set of gains for all clips."""
    window = score.FOOTAGE
    gains = {law: baselines.tune(law, list(trials.values()), window) for law in (PID, KALMAN)}
    runs: dict[str, list[Record]] = {name: [] for name in ("cogbot", *gains, *_ABLATIONS)}
    for clip, records in zip(
        trials, on_all_cores(_runs, [(clip, gains) for clip in trials], "clips"), strict=True
    ):
        for name, record in records.items():
            runs[name].append(record)
        for law in gains:
            ours, theirs = (score.error(runs[name][-1], window) for name in ("cogbot", law))
            yield in_degrees(f"{clip.name}: gaze error", ours, theirs, f"CSRT + {law}")

    error = {name: geometric_mean(score.error(run, window) for run in each) for name, each in runs.items()}
    shake = {name: geometric_mean(score.acceleration(run, window) for run in runs[name]) for name in runs}
    for law in gains:
        on_truth = geometric_mean(trial.error(law, gains[law], window) for trial in trials.values())
        yield in_degrees("footage: gaze error", error["cogbot"], error[law], f"CSRT + {law}")
        yield in_degrees("footage: gaze error", error["cogbot"], on_truth, f"{law}, told the true bearings")
        yield in_degrees(
            "footage: head acceleration", shake["cogbot"], shake[law], f"CSRT + {law}", _ACCELERATION
        )
    for ablation in _ABLATIONS:
        yield in_degrees("footage: gaze error", error["cogbot"], error[ablation], f"cogbot, {ablation}")
