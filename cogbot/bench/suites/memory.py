"""The attractor network beside a nearest-neighbour lookup: five known targets come back half hidden."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from cogbot.bench.figure import Data, Figure, leave_out
from cogbot.files.clips import Clip, find_clips
from cogbot.files.video import read_frames
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.sim import textures
from cogbot.vision.memory import TargetMemory
from cogbot.vision.memory.namer import INTERVAL
from cogbot.vision.patch import Pose, cut

_KNOWN = 5
_ROUNDS = 3  # in each of which every target is among the known ones once
_RETURNS = 12  # of each known target, in a round
_STRANGE_RETURNS = 4
_BOX_ERROR = 0.05  # of its size, at most, in place and in scale
_SIZE = 48  # [px], of a target in its crop, which is twice as wide
_WHOLE = Box(_SIZE / 2, _SIZE / 2, _SIZE, _SIZE)
_AWAY = 1.0  # [s] between the last view learned and the first return


class Target(NamedTuple):
    followed: list[Image]  # crops
    later: list[Image]


def run(data: Data) -> Iterator[Figure]:
    random = np.random.default_rng(0)
    yield from _figures("built-in", balls(random), random)
    if data.clips is not None:
        clips = tqdm(find_clips(data.clips), "reading", unit="clip", disable=None, leave=False)
        films = [_crops(clip) for clip in clips]
        for source, way in (("footage", 1), ("footage backwards", -1)):
            targets = [target for film in films if (target := _split(film[::way])).later]
            if len(targets) <= _KNOWN:
                leave_out("memory on footage", f"it takes {_KNOWN + 1} clips of over 2 s")
                return
            yield from _figures(source, targets, random)


def balls(random: np.random.Generator) -> list[Target]:
    """Three patterns in each of five colours, so each has look-alikes. Light, roll and background vary."""

    def view(ball: Image) -> Image:
        middle = (len(ball) - 1) / 2
        warp = cv2.getRotationMatrix2D((middle, middle), random.uniform(-15, 15), 1)
        small = cv2.resize(
            cv2.warpAffine(ball, warp, ball.shape[:2]), (_SIZE, _SIZE), interpolation=cv2.INTER_AREA
        )
        layer = np.pad(small, ((_SIZE // 2,) * 2, (_SIZE // 2,) * 2, (0, 0)))
        disc = np.hypot(*(np.indices(layer.shape[:2]) + 0.5 - _SIZE))[..., None] < _SIZE / 2
        scene = np.where(disc, layer, _wall(random)) * random.uniform(0.8, 1.2)
        return np.clip(scene + random.normal(0, 3, scene.shape), 0, 255).astype(np.uint8)

    colours = [textures.ORANGE, (200, 90, 40), (60, 170, 70), (150, 60, 170), (140, 140, 140)]
    patterns = [textures.clutter(seed, 128, 36, colour, 60) for seed, colour in enumerate(3 * colours)]
    return [Target(*([view(ball) for _ in range(count)] for count in (15, 30))) for ball in patterns]


def _crops(clip: Clip) -> list[tuple[float, Image]]:
    return [
        (stamp, cut(image, Pose.of(Box(*box)), np.full(2, float(_SIZE)), (2 * _SIZE, 2 * _SIZE)))
        for (stamp, image), box in zip(read_frames(clip.video), clip.boxes, strict=False)
        if np.isfinite(box).all()
    ]


def _split(film: list[tuple[float, Image]]) -> Target:
    """The target is followed through the first half, and comes back anywhere in the second."""
    followed, last = [], math.inf
    for stamp, crop in film[: len(film) // 2]:
        if abs(stamp - last) >= INTERVAL:
            followed.append(crop)
            last = stamp
    return Target(
        followed, [crop for stamp, crop in film[len(film) // 2 :] if _AWAY <= abs(stamp - last) < math.inf]
    )


@cache
def _clutter() -> Image:
    return textures.clutter(0, 1024, 2500)


def _wall(random: np.random.Generator) -> Image:
    x, y = random.integers(len(_clutter()) - 2 * _SIZE, size=2)
    return _clutter()[y : y + 2 * _SIZE, x : x + 2 * _SIZE]


def _comeback(target: Target, hidden: bool, tight: bool, random: np.random.Generator) -> tuple[Image, Box]:
    """Clutter covers any one side. The box spans the target, or if `tight` only what shows of it."""
    crop, box = target.later[random.integers(len(target.later))].copy(), np.array(_WHOLE)
    if hidden:
        axis, far = random.integers(2, size=2)
        covered = (np.indices(crop.shape[:2])[1 - axis] >= _SIZE) == far
        crop[covered] = _wall(random)[covered]
        if tight:
            box[2 + axis] /= 2
            box[axis] += (1 - far) * _SIZE / 2
    place, scale = random.uniform(-_BOX_ERROR, _BOX_ERROR, (2, 2))
    return crop, Box.around(box[:2] + box[2:] * (0.5 + place), box[2:] * (1 + scale))


def _figures(source: str, targets: list[Target], random: np.random.Generator) -> Iterator[Figure]:
    orders = [random.permutation(len(targets)) for _ in range(_ROUNDS)]
    groups = [np.roll(order, -i)[:_KNOWN] for order in orders for i in range(0, len(targets), _KNOWN)]
    outcomes: dict[tuple[str, str], list[list[float]]] = defaultdict(lambda: [[], []])
    for group in tqdm(groups, source, unit="group", disable=None, leave=False):
        memories = TargetMemory("attractor"), TargetMemory("lookup")
        for memory in memories:
            for index in group:
                for crop in targets[index].followed:
                    memory.remember(crop, _WHOLE, str(index))
        strangers = [index for index in random.permutation(len(targets)) if index not in group][: 2 * _KNOWN]
        trials = [
            (label, str(index), _comeback(targets[index], True, tight, random))
            for label, tight in (("half hidden, known", False), ("half boxed, known", True))
            for index in group
            for _ in range(_RETURNS)
        ] + [
            ("strangers rejected", None, _comeback(targets[index], turn > 1, turn > 2, random))
            for index in strangers
            for turn in range(_STRANGE_RETURNS)
        ]
        for label, truth, (crop, box) in trials:
            for column, memory in enumerate(memories):
                start = time.process_time()
                name = memory.recognise(crop, box)
                outcomes["CPU a recall", "ms"][column].append(1e3 * (time.process_time() - start))
                outcomes[label, "%"][column].append(100 * (name == truth))
    for (label, unit), (network, lookup) in sorted(outcomes.items(), key=lambda item: item[0][1]):
        means = float(np.mean(network)), float(np.mean(lookup))
        yield Figure(f"attractor, {source}: {label}", unit, *means, "nearest-neighbour lookup (default)")
