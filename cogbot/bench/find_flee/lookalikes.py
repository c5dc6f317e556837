"""A good and a bad thing of one colour, which differ only in a faint marking."""

from collections.abc import Iterator

import numpy as np
from tqdm import tqdm

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.find_flee.kinds import Discriminator
from cogbot.behaviour.find_flee.looks import Look, describe
from cogbot.bench.figure import Figure
from cogbot.bench.find_flee.stage import Stage, cluttered, hue
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box

_LESSONS = 4


def twins(degrees: float, contrast: float = 0.08) -> tuple[Image, Image]:
    """Two tiles with stripes, level on one and upright on the other."""
    shades = 1 - contrast * (np.arange(48) // 8 % 2)
    level = (np.tile(hue(degrees), (48, 48, 1)) * shades[:, None, None]).astype(np.uint8)
    return level, level.transpose(1, 0, 2).copy()


def run() -> Iterator[Figure]:
    right = []
    for seed in tqdm(range(8), "look-alikes", disable=None, leave=False):
        stage, (good, bad) = Stage(Behaviour(), cluttered(seed), seed), twins(45 * seed)
        for _ in range(_LESSONS):
            stage.meet(good, [1.0])
            stage.meet(bad, [-1.0])
        for _ in range(4):
            right += [stage.response(good) == "find", stage.response(bad) == "flee"]
    name = f"behave: look-alikes right, after {_LESSONS} rewards"
    yield Figure(name, "%", 100 * np.mean(right), 50, "chance, as one channel serves both")

    ours, *peers = 100 * np.mean([_readouts(seed) for seed in range(40)], axis=0)
    for peer, peer_name in zip(peers, ("nearest mean", "logistic regression"), strict=True):
        yield Figure("behave: Law-Gold readout, markings in noise", "%", ours, peer, peer_name)


def _readouts(seed: int) -> Floats:
    """The share that each of three classifiers gets right, from the same few looks."""
    random = np.random.default_rng(seed)

    def glimpse(picture: Image) -> Look:
        lit = picture * random.uniform(0.65, 1.15) * random.uniform(0.94, 1.06, 3)
        noisy = np.clip(lit + random.normal(0, 8, picture.shape), 0, 255).astype(np.uint8)
        return describe(noisy, Box(random.uniform(0, 4), random.uniform(0, 4), 44, 44))

    sides = np.array([[glimpse(each) for _ in range(_LESSONS + 10)] for each in twins(9 * seed, 0.03)])
    taught, shown = sides[:, :_LESSONS], np.concatenate(sides[:, _LESSONS:])
    centre, labels = taught.mean(axis=(0, 1)), np.repeat([1.0, 0.0], _LESSONS)
    features, weights = np.concatenate(taught) - centre, np.zeros(len(centre))
    for _ in range(300):
        weights += 2 * ((labels - 1 / (1 + np.exp(-features @ weights))) @ features - 1e-3 * weights)
    readout = Discriminator(*taught)
    said_first = [
        [readout.is_first(look) for look in shown],
        (shown - centre) @ (taught[0].mean(axis=0) - centre) > 0,
        (shown - centre) @ weights > 0,
    ]
    return np.mean(np.equal(said_first, np.repeat([True, False], 10)), axis=1)
