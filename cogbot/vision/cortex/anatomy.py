"""The areas and their links, as published.

`mt`, `decision`, `hue` and `orientation` are the network of 2011. `component` and `pattern` are the sharper
MT of 2014. The front end differs in scale from the authors', so each path has one gain of ours.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cogbot.errors import InputError
from cogbot.geometry.arrays import Floats
from cogbot.vision.cortex import v1

DIRECTIONS = np.arange(8) * math.tau / 8  # [rad]; MT's channels run through these within each speed
HEADINGS = np.array([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
COMPONENT_SPEEDS = (1.5, 0.125, 9.0)  # [px a frame]
NORMALS = np.arange(4) * math.pi / 4  # [rad], across the stripes that each orientation cell prefers
HUES = ("red", "yellow", "green", "cyan", "blue", "magenta")
POOL, INHIBITORY_POOL = 50, 10  # decision cells to a direction
EDGE = 9  # [px] over which a link that fades does so
NETWORK_2011 = ("mt", "decision", "hue", "orientation")

# Each gives its path's preferred stimulus 20-40 Hz.
_MT_GAINS = {1: 0.3, 2: 0.07, 4: 0.016}  # by k, the weight on a filter's lean into time
_PATTERN_GAIN, _ORIENTATION_GAIN, _HUE_GAIN = 0.4, 0.14, 2.5
_FAINTEST = 0.01  # share of its peak at which a link's Gaussian is cut off


class Area(NamedTuple):
    channels: int  # cells at each place
    cell: str | None  # one of izhikevich.CELLS, or None for Poisson sources
    spacing: int | None = 1  # [px] between places; None is one place for the whole picture
    inhibits: bool = False
    slow: bool = True  # it has NMDA and GABAb beside AMPA and GABAa

    def shape(self, size: tuple[int, int]) -> tuple[int, int, int]:
        """Rows, columns and channels, for a picture of (width, height)."""
        width, height = (1, 1) if self.spacing is None else (-(-side // self.spacing) for side in size)
        return height, width, self.channels


@dataclass(frozen=True)
class Link:
    """Two cells r pixels apart are joined with a chance, and then by a weight.

    Both are (source channel, target channel) tables, which fall as exp(-falloff r^2). A chance above 1 is
    a certain synapse that is stronger in proportion.
    """

    source: str
    target: str
    chance: Floats
    weight: Floats
    chance_falloff: float = 0.0
    weight_falloff: float = 0.0
    fades: bool = False  # towards the picture's edge

    def offsets(self, size: tuple[int, int]) -> tuple[Floats, Floats]:
        """[px] from each source to each target, along y and along x; NaN where it is out of reach."""
        source, target = AREAS[self.source], AREAS[self.target]
        falloff = self.chance_falloff + self.weight_falloff
        reach = math.sqrt(-math.log(_FAINTEST) / falloff) if falloff else 0.0
        tables = []
        for sources, targets in zip(source.shape(size)[:2], target.shape(size)[:2], strict=True):
            if source.spacing is None or target.spacing is None:
                tables.append(np.zeros((sources, targets)))
            else:
                apart = target.spacing * np.arange(targets) - source.spacing * np.arange(sources)[:, None]
                tables.append(np.where(np.abs(apart) <= reach, apart, np.nan))
        return tables[0], tables[1]

    def source_gains(self, size: tuple[int, int]) -> Floats:
        """On the weights from each of the source's places."""
        height, width, _ = AREAS[self.source].shape(size)
        if self.fades:
            rows, columns = np.ogrid[:height, :width]
            inside = np.minimum(np.minimum(rows, height - 1 - rows), np.minimum(columns, width - 1 - columns))
            return np.minimum(1.0, inside / EDGE)
        # The published weights onto a pool are for 32x32, and a larger picture must not saturate it.
        pooled = AREAS[self.target].spacing is None and AREAS[self.source].spacing is not None
        return np.full((height, width), 32**2 / (height * width) if pooled else 1.0)

    def at(self, squared_distances: Floats) -> tuple[Floats, Floats]:
        """The chance, at most 1, and the weight, as (distance, source channel, target channel)."""
        chance = np.multiply.outer(np.exp(-self.chance_falloff * squared_distances), self.chance)
        weight = np.multiply.outer(np.exp(-self.weight_falloff * squared_distances), self.weight)
        return np.minimum(1.0, chance), weight * np.maximum(1.0, chance)

    def moments(self, size: tuple[int, int]) -> tuple[Floats, Floats, Floats]:
        """Were the synapses drawn: their number onto one cell of each target channel, and the mean and the
        variance of their summed weight."""
        (rows, row_pairs), (columns, column_pairs) = (
            np.unique(table[np.isfinite(table)] ** 2, return_counts=True) for table in self.offsets(size)
        )
        chance, weight = self.at(np.add.outer(rows, columns).ravel())
        pairs = np.outer(row_pairs, column_pairs).ravel() / math.prod(AREAS[self.target].shape(size)[:2])
        weight = weight * self.source_gains(size).max()
        terms = chance, chance * weight, chance * (1 - chance) * weight**2
        number, mean, variance = (pairs @ term.sum(axis=1) for term in terms)
        return number, mean, variance


# Each area comes after all that feed it.
AREAS = {
    "v1_colour": Area(len(v1.OPPONENTS), None),
    "v1_motion": Area(v1.SCALES * v1.FILTERS, None),
    "hue_inhibitory": Area(len(HUES), "fast", inhibits=True, slow=False),
    "hue": Area(len(HUES), "regular", slow=False),
    "orientation_inhibitory": Area(len(NORMALS), "fast", 2, inhibits=True),
    "orientation": Area(len(NORMALS), "regular"),
    "mt_inhibitory": Area(3 * len(DIRECTIONS), "fast", 2, inhibits=True),
    "mt": Area(3 * len(DIRECTIONS), "regular"),
    "decision_inhibitory": Area(INHIBITORY_POOL * len(DIRECTIONS), "fast", None, inhibits=True),
    "decision": Area(POOL * len(DIRECTIONS), "regular", None),
    # These relay a negative weight, so they must answer as the cells that they inhibit do.
    "component_inhibitory": Area(3 * len(DIRECTIONS), "regular", inhibits=True),
    "component": Area(3 * len(DIRECTIONS), "regular"),
    "pattern_inhibitory": Area(len(DIRECTIONS), "fast", inhibits=True),
    "pattern": Area(len(DIRECTIONS), "regular"),
}

_ALIKE = np.cos(np.subtract.outer(DIRECTIONS, DIRECTIONS)).round(12)
_WITH, _AGAINST = np.maximum(0, _ALIKE), np.maximum(0, -_ALIKE)


def _at_every_scale(table: Floats) -> Floats:
    return np.tile(table, (v1.SCALES, 1))


def _from_first_speed(table: Floats) -> Floats:
    return np.vstack([table, 0 * table, 0 * table])


def _hue_links() -> list[Link]:
    #                    red yellow green cyan blue magenta
    weights = np.array([(0.1, 0.0, 0.0, 0.0, 0.0, 0.15),  # R-G
                        (0.0, 0.0, 0.1, 0.15, 0.0, 0.0),  # G-R
                        (0.0, 0.0, 0.0, 0.15, 0.1, 0.15),  # B-Y
                        (0.0, 0.2, 0.0, 0.0, 0.0, 0.0)])  # Y-B  # fmt: skip
    joined = np.sign(weights)
    rivals = np.roll(np.eye(len(HUES)), 2, 0) + np.roll(np.eye(len(HUES)), 4, 0)
    return [
        Link("v1_colour", "hue", joined, _HUE_GAIN * weights, 3, 3),
        Link("v1_colour", "hue_inhibitory", joined, _HUE_GAIN * 0.1 * joined, 3, 3),
        Link("hue_inhibitory", "hue", rivals, 0.3 * rivals, 1, 1),
    ]


def _orientation_links() -> list[Link]:
    across = np.abs(v1.AXES[:, :2] @ [np.cos(NORMALS), np.sin(NORMALS)])
    match = _at_every_scale(np.maximum(0, 2 * across - 1) * (v1.AXES[:, 2:] < 0.3))
    others = 1 - np.eye(len(NORMALS))
    return [
        Link("v1_motion", "orientation", match, _ORIENTATION_GAIN * 0.036 * match, 1 / 6, fades=True),
        Link(
            "v1_motion", "orientation_inhibitory", match, _ORIENTATION_GAIN * 0.008 * match, 1 / 6, fades=True
        ),
        Link("orientation_inhibitory", "orientation", others, 0.04 * others, 1 / 3),
    ]


def _mt_links() -> list[Link]:
    by_speed = [np.maximum(0, k * v1.AXES[:, 2:] - v1.AXES[:, :2] @ HEADINGS) / 1.4 for k in _MT_GAINS]
    match = _at_every_scale(np.hstack(by_speed))
    weights = match * np.repeat(list(_MT_GAINS.values()), len(DIRECTIONS))
    opposed = np.kron(np.eye(3), _AGAINST)
    return [
        Link("v1_motion", "mt", match, 0.009 * weights, 1 / 6, 1 / 6),
        Link("v1_motion", "mt_inhibitory", match, 0.006 * weights, 1 / 6, 1 / 6),
        Link("mt_inhibitory", "mt", 0.16 * opposed, 0.08 * opposed, 1 / 3),
    ]


def _decision_links() -> list[Link]:
    to_pools, to_inhibitory = (_from_first_speed(_WITH.repeat(pool, 1)) for pool in (POOL, INHIBITORY_POOL))
    opposed = _AGAINST.repeat(INHIBITORY_POOL, 0).repeat(POOL, 1)
    return [
        Link("mt", "decision", 0.2 * to_pools, 0.0032 * to_pools),
        Link("mt", "decision_inhibitory", 0.2 * to_inhibitory, 0.002 * to_inhibitory),
        Link("decision_inhibitory", "decision", opposed, 0.004 * np.sign(opposed)),
    ]


def _component_links() -> list[Link]:
    """Energy along any axis is a fixed mix of that along V1's 28, as both are of degree 6 in the axis."""
    by_speed = []
    for speed, scale in zip(COMPONENT_SPEEDS, (0.07, 0.08, 0.04), strict=True):
        axes = np.vstack([HEADINGS, np.full(len(DIRECTIONS), -speed)]).T / math.hypot(1, speed)
        by_speed.append(scale * np.linalg.solve(v1.monomials(v1.AXES, 6).T, v1.monomials(axes, 6).T))
    weights = _at_every_scale(np.hstack(by_speed))
    paired = np.eye(weights.shape[1])
    return [
        Link("v1_motion", "component", (weights > 0).astype(float), np.maximum(0, weights)),
        Link("v1_motion", "component_inhibitory", (weights < 0).astype(float), np.maximum(0, -weights)),
        Link("component_inhibitory", "component", paired, 0.15 * paired),
    ]


def _pattern_links() -> list[Link]:
    paired = np.eye(len(DIRECTIONS))
    along, against, own = (_from_first_speed(table) for table in (_WITH, _AGAINST, paired))
    falloff = 1 / (2 * 3**2)
    return [
        Link("component", "pattern", np.sign(along), _PATTERN_GAIN * 0.013 * along, 0, falloff),
        Link(
            "component", "pattern_inhibitory", np.sign(against), _PATTERN_GAIN * 0.0065 * against, 0, falloff
        ),
        Link("component", "pattern_inhibitory", own, 0.05 * own),
        Link("pattern_inhibitory", "pattern", paired, 0.15 * paired),
    ]


LINKS = [
    *_hue_links(),
    *_orientation_links(),
    *_mt_links(),
    *_decision_links(),
    *_component_links(),
    *_pattern_links(),
]


def feeding(names: Iterable[str]) -> list[str]:
    """These areas and all that they depend on, in the order of AREAS."""
    needed = set(names)
    if not needed or not needed <= set(AREAS):
        raise InputError(f"choose areas from {', '.join(AREAS)}; got {sorted(needed)}")
    for name in reversed(AREAS):
        if name in needed:
            needed.update(link.source for link in LINKS if link.target == name)
    return [name for name in AREAS if name in needed]
