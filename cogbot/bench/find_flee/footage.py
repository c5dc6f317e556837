"""Things cut from real clips: taught on six frames, and shown in others."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.bench.figure import Figure
from cogbot.bench.find_flee.stage import Stage, cluttered
from cogbot.errors import InputError
from cogbot.files.clips import Clip, find_clips
from cogbot.files.video import read_frames
from cogbot.geometry.arrays import Image

_CUTTINGS, _TAUGHT, _SHOWN = 40, 6, 8  # of each clip
_PEER = "nearest colour histogram, given the true box"


def run(folder: Path) -> Iterator[Figure]:
    """Each clip's thing is the good one once, and the bad one once. The other clips give the strangers."""
    things = [cuttings(clip) for clip in tqdm(find_clips(folder), "cutting", disable=None, leave=False)]
    things = [each for each in things if len(each) >= _TAUGHT + _SHOWN]
    if len(things) < 3:
        raise InputError(f"the behave benchmark needs three clips of {_TAUGHT + _SHOWN} frames in {folder}")
    right, ignored, peer_known, peer_strange = [], [], [], []
    for seed in tqdm(range(len(things)), "teaching", disable=None, leave=False):
        stage = Stage(Behaviour(), cluttered(seed), seed)
        pair = seed, (seed + len(things) // 2) % len(things)
        good, bad = (
            [things[index][i] for i in stage.random.permutation(len(things[index]))] for index in pair
        )
        taught = []
        for both in zip(good[:_TAUGHT], bad[:_TAUGHT], strict=True):
            for picture, reward in zip(both, (1.0, -1.0), strict=True):
                stage.meet(picture, [reward])
                taught.append(_histogram(picture, stage))
        for side, (pictures, action) in enumerate(((good, "find"), (bad, "flee"))):
            for picture in pictures[_TAUGHT : _TAUGHT + _SHOWN]:
                right.append(stage.response(picture) == action)
                likeness = np.dot(taught, _histogram(picture, stage))
                peer_known.append(likeness.max() * (likeness.argmax() % 2 == side))
        for index in sorted(set(range(len(things))) - set(pair))[:20]:
            picture = things[index][stage.random.integers(len(things[index]))]
            ignored.append(stage.response(picture) == "explore")
            peer_strange.append(np.dot(taught, _histogram(picture, stage)).max())
    # With hindsight, the peer's threshold is set to pass over the target's share of strangers.
    threshold = np.percentile(peer_strange, 95)
    peer = [100 * np.mean(np.greater(each, threshold)) for each in (peer_known, peer_strange)]
    yield Figure("behave: real things right, after 6 rewards", "%", 100 * np.mean(right), peer[0], _PEER)
    yield Figure("behave: real strangers ignored", "%", 100 * np.mean(ignored), 100 - peer[1], _PEER)


def cuttings(clip: Clip) -> list[Image]:
    chosen, found = set(np.linspace(0, len(clip.boxes) - 1, _CUTTINGS).astype(int)), []
    for index, ((_, image), box) in enumerate(zip(read_frames(clip.video), clip.boxes, strict=False)):
        if index in chosen and np.isfinite(box).all():
            x, y, w, h = box.round().astype(int)
            found.append(image[max(0, y) : max(0, y + h), max(0, x) : max(0, x + w)].copy())
    return [cutting for cutting in found if min(cutting.shape[:2]) >= 6]


def _histogram(picture: Image, stage: Stage) -> np.ndarray:
    """The root of a hue and saturation histogram, under the stage's present light."""
    lit = cv2.cvtColor(cv2.transform(picture, np.diag(stage.light)), cv2.COLOR_BGR2HSV)
    counts = cv2.calcHist([lit], [0, 1], None, [16, 8], [0, 180, 0, 256]).ravel()
    return np.sqrt(counts / counts.sum())
