"""Whether a Law-Gold readout can learn, from a few rewards, to tell two things apart by their rates."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.neurons.law_gold import taught
from cogbot.sim import textures
from cogbot.vision.cortex import v1

DIFFERENCES = ("hue", "stripes", "motion")
Features = Callable[[list[Image], Box], Floats]
_SIDE = 96  # [px]


def accuracy(features: Features, difference: str, rewards: int = 20, tests: int = 30, seed: int = 0) -> float:
    """The share of new sightings that are told right, after one pass over the rewarded ones."""
    random = np.random.default_rng(seed)
    labels = np.arange(rewards + tests) % 2 == 0
    seen = np.array([features(*_sighting(difference, bool(label), random)) for label in labels])
    spread = seen[:rewards].std(axis=0)
    seen = (seen - seen[:rewards].mean(axis=0)) / (spread + 0.3 * spread.mean())
    seen = np.column_stack([seen, np.ones(len(seen))])
    readout = taught(seen[:rewards], labels[:rewards])
    return float(np.mean((seen[rewards:] @ readout.weights > 0) == labels[rewards:]))


def _sighting(difference: str, first: bool, random: np.random.Generator) -> tuple[list[Image], Box]:
    """A striped ball over clutter. The two kinds differ in one way, and size, light and speed vary."""
    hue = (20 if first or difference != "hue" else 80) + random.normal(0, 8)  # [deg]
    normal = (0 if first or difference != "stripes" else math.pi / 4) + random.normal(0, 0.1)
    heading = (0 if first or difference != "motion" else math.pi) + random.normal(0, 0.3)
    velocity = random.uniform(0.2, 1.5) * np.array([math.cos(heading), math.sin(heading)])  # [px a frame]
    radius, light, phase = random.uniform(14, 26), random.uniform(0.5, 1.0), random.uniform(0, math.tau)
    colour = cv2.cvtColor(np.array([[(hue % 360, 0.7, 255 * light)]], np.float32), cv2.COLOR_HSV2BGR)
    wall, images = textures.clutter(int(random.integers(2**31)), _SIDE, 40), []
    for frame in np.arange(v1.FRAMES) - v1.FRAMES // 2:
        y, x = np.indices((_SIDE, _SIDE)) + 0.5 - _SIDE / 2 - frame * velocity[::-1, None, None]
        stripes = 0.7 + 0.3 * np.sin(8 * (x * math.cos(normal) + y * math.sin(normal)) / radius + phase)
        inside = np.hypot(x, y)[..., None] < radius
        images.append(np.where(inside, colour * stripes[..., None], wall).astype(np.uint8))
    return images, Box.around(_SIDE / 2 + random.normal(0, 2, 2), (2 * radius,) * 2)
