"""cogbot's tracker beside OpenCV's CSRT, KCF and MOSSE, on one thread each."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import cv2
import numpy as np
from tqdm import tqdm

from cogbot import vision
from cogbot.bench.figure import Data, Figure
from cogbot.bench.tracking import films, hiding, peers
from cogbot.bench.tracking.films import Film, Shot
from cogbot.bench.tracking.scores import Pass
from cogbot.files.clips import find_clips
from cogbot.geometry.box import Box

_US = "cogbot"
_HIDDEN_FOR = (1.0, 2.0, 3.0)  # [s]
_SWAPS = 4

Passes = dict[str, list[Pass]]  # by tracker, one for each film


def run(data: Data) -> Iterator[Figure]:
    clips = films.BUILT_IN
    if data.clips is not None:
        clips = {clip.name: partial(films.recorded, clip) for clip in find_clips(data.clips)}
    trackers = {_US: peers.cogbot, **peers.installed()}
    if len(trackers) == 1:
        return
    cv2.setNumThreads(1)
    vision.warm_up()

    def play(title: str, chosen: Iterable[Film]) -> Passes:
        passes: Passes = {name: [] for name in trackers}
        for film in tqdm(list(chosen), title, leave=False, disable=None):
            for name, start in trackers.items():
                passes[name].append(Pass.of(start, film()))
        return passes

    whole = play("clips", clips.values())
    for index, clip in enumerate(clips):
        one = {name: passes[index : index + 1] for name, passes in whole.items()}
        yield from _figures(f"success on {clip}", "AUC", one, _success)
    yield from _figures("success, mean over clips", "AUC", whole, _success)
    yield from _figures("CPU time a frame", "ms", whole, _cpu)

    sizes = play("sizes", [partial(_resized, size) for size in ((1920, 1080), (640, 480))])
    yield from _figures("time at 1920x1080 over 640x480", "ratio", sizes, lambda p: p[0].cpu / p[1].cpu)

    trials = [
        partial(hiding.hidden, film, way, _HIDDEN_FOR[(index + turn) % len(_HIDDEN_FOR)], index)
        for index, film in enumerate(clips.values())
        for turn, way in enumerate(hiding.WAYS.values())
    ]
    hidden = play("hiding", trials)
    yield from _figures("seen or not seen is right", "% of frames", hidden, _verdicts)
    if any(each.recovery is not None for each in hidden[_US]):
        yield from _figures("back on target in 0.5 s", "% of trials", hidden, _recoveries)

    swaps = play("look-alikes", [partial(films.swap, seed) for seed in range(_SWAPS)])
    yield from _figures("taken by a look-alike", "% of trials", swaps, _fooled)


def _figures(name: str, unit: str, passes: Passes, score: Callable[[list[Pass]], float]) -> Iterator[Figure]:
    for peer in passes:
        if peer != _US:
            yield Figure(f"tracker: {name}", unit, score(passes[_US]), score(passes[peer]), peer)


def _resized(size: tuple[int, int]) -> Iterator[Shot]:
    factors = np.tile(np.divide(size, films.CAMERA.camera.size), 2)
    for shot in itertools.islice(films.approach(1), 90):
        box = shot.box and Box(*(factors * shot.box).tolist())
        yield Shot(shot.time, np.asarray(cv2.resize(shot.image, size), np.uint8), box)


def _success(passes: list[Pass]) -> float:
    return float(np.mean([each.success for each in passes]))


def _cpu(passes: list[Pass]) -> float:
    return 1000 * sum(each.cpu for each in passes) / sum(len(each.times) for each in passes)


def _verdicts(passes: list[Pass]) -> float:
    return 100 * float(np.concatenate([each.verdicts for each in passes]).mean())


def _recoveries(passes: list[Pass]) -> float:
    return 100 * float(np.mean([each.recovery <= 0.5 for each in passes if each.recovery is not None]))


def _fooled(passes: list[Pass]) -> float:
    return 100 * float(np.mean([each.fooled for each in passes]))
