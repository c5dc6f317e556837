"""CARL's neuromodulated network: four sensory sheets, three modulatory areas, and Find and Flee.

Every unit follows s <- rho s + (1 - rho) sigmoid(0.1 I). The modulators' mean level, nm, multiplies sensory
and inhibitory input and leaves lateral excitation alone. At rest nm is 1 and nothing wins. In a burst it is
about 7: one stimulus wins, and while a reward lasts the weights from its sheet learn.
"""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cogbot.compiling import compiled
from cogbot.geometry.arrays import Floats
from cogbot.neurons.plasticity import hebb, slide_threshold
from cogbot.neurons.rates import sigmoid

Action = Literal["explore", "find", "flee"]

AREAS = ("vta", "raphe", "basal_forebrain", "find", "flee")
VTA, RAPHE, FOREBRAIN, FIND, FLEE = range(len(AREAS))
MODULATORS = {"dopamine": VTA, "serotonin": RAPHE, "acetylcholine": FOREBRAIN}
CHANNELS, AREA_UNITS = 4, 100
CAMERA = (30, 40)  # units in each channel's camera sheet; 2x2 of them feed one unit of its sensory sheet
ROWS, COLUMNS = CAMERA[0] // 2, CAMERA[1] // 2
REWARD_STEPS = 22  # for which one reward drives the Good or the Bad area
CEILINGS = np.array([40.0, 40.0, 30.0, 8.0, 8.0])  # of the plastic weights into each area

_SHEET_UNITS = ROWS * COLUMNS
_LEVELS = 250  # lateral weights are bytes, in steps of 1 / _LEVELS, so that all of them fit in the cache
_COMMITTED = 0.75  # the lead of Find over Flee, or the reverse, that makes an action


def disc(row: float, column: float, radius: float = 8.0) -> Floats:
    """A stimulus for one camera sheet, in its units."""
    rows, columns = np.ogrid[: CAMERA[0], : CAMERA[1]]
    return (np.hypot(rows + 0.5 - row, columns + 0.5 - column) <= radius).astype(float)


class Network:
    """`weights[channel, area, unit]` are plastic, and shared across a sheet's positions.

    A lesioned area is held at 0.
    """

    def __init__(self, seed: int = 0, lesions: Iterable[str] = (), learning_rate: float = 0.5) -> None:
        random = np.random.default_rng(seed)
        self.learning_rate = learning_rate
        self.lesions = tuple(lesions)
        self.first_weights = random.uniform(0.5, 1.0, (CHANNELS, len(AREAS), AREA_UNITS))
        self.weights = self.first_weights.copy()
        self.excitatory, self.inhibitory = _wire(random)
        self.sheets = np.zeros((CHANNELS, _SHEET_UNITS), np.float32)
        self.areas = np.zeros((len(AREAS), AREA_UNITS))
        self._thresholds = np.zeros_like(self.areas)

    @property
    def lesions(self) -> tuple[str, ...]:
        return tuple(area for area, intact in zip(AREAS, self._intact, strict=True) if not intact)

    @lesions.setter
    def lesions(self, areas: tuple[str, ...]) -> None:
        if not set(areas) <= set(AREAS):
            raise ValueError(f"cannot lesion {', '.join(areas)}; the areas are {', '.join(AREAS)}")
        self._intact = np.array([area not in areas for area in AREAS], float)

    @property
    def levels(self) -> Floats:
        """The mean activity of each of AREAS, 0 to 1."""
        return self.areas.sum(axis=1) / AREA_UNITS

    @property
    def action(self) -> Action:
        find, flee = self.levels[[FIND, FLEE]]
        if flee - find > _COMMITTED or min(find, flee) > _COMMITTED:
            return "flee"
        return "find" if find - flee > _COMMITTED else "explore"

    def rest(self) -> None:
        """Clears all activity, and keeps the weights."""
        for state in (self.sheets, self.areas, self._thresholds):
            state.fill(0)

    def step(self, camera: Floats, reward: int = 0, plastic: bool = True) -> None:
        """`camera` is (CHANNELS, *CAMERA), 0 to 1. `reward` is +1 while Good is active, -1 for Bad, or 0."""
        levels = self.levels
        gain = max(1.0, 10 * (float(levels[:FIND].sum()) / len(MODULATORS)))
        peaks = np.partition(self.sheets, -10, axis=1)[:, -10:].sum(axis=1, dtype=float) / 10
        _step_sheets(
            self.sheets.reshape(-1), camera, self.excitatory, self.inhibitory,
            np.einsum("cau,au->c", self.weights[:, :FOREBRAIN], self.areas[:FOREBRAIN]) / AREA_UNITS,
            70 * (levels[VTA] + levels[RAPHE]) * (1 - abs(reward)), gain,
        )  # fmt: skip
        _step_areas(self.areas, self.weights, peaks, _shared_drives(levels, gain, reward), self._intact, gain)
        if plastic:
            rate = self.learning_rate if reward and gain > 2 else 0.0
            _learn(self.weights, self.first_weights, self._thresholds, self.areas, peaks, rate)


def _wire(random: np.random.Generator) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Excitation is Gaussian within a sheet. Between sheets, each kind of link joins one pair in four."""
    rows, columns = np.divmod(np.arange(_SHEET_UNITS), COLUMNS)
    near = np.exp(-((rows[:, None] - rows) ** 2 + (columns[:, None] - columns) ** 2) / (2 * 5.0**2))
    np.fill_diagonal(near, 0.0)
    between = np.kron(1 - np.eye(CHANNELS), np.full_like(near, 0.25))

    def draw(chances: NDArray[np.floating]) -> NDArray[np.uint8]:
        strengths = random.integers(round(0.8 * _LEVELS), _LEVELS, chances.shape, np.uint8, endpoint=True)
        return strengths * (random.random(chances.shape, np.float32) < chances)

    return draw(between + np.kron(np.eye(CHANNELS), near)), draw(between)


def _shared_drives(levels: Floats, gain: float, reward: int) -> Floats:
    """The input to each area through its all-to-all links, which reduce to the other areas' means."""
    vta, raphe, forebrain, find, flee = levels.tolist()
    taught = 200.0 * reward
    return np.array(
        [
            gain * (taught - 20 * raphe) + 15 * forebrain,
            gain * (-taught - 20 * vta) + 15 * forebrain,
            gain * abs(taught),
            gain * (taught + 15 * vta - 20 * flee),
            gain * (-taught + 15 * raphe - 20 * find),
        ]
    )


@compiled(fastmath=True)
def _step_sheets(
    units: NDArray[np.float32],
    camera: Floats,
    excitatory: NDArray[np.uint8],
    inhibitory: NDArray[np.uint8],
    feedback: Floats,
    suppression: float,
    gain: float,
) -> None:
    before = units.copy()
    for unit in range(len(units)):
        excitation = inhibition = np.float32(0)
        for source in range(len(units)):
            excitation += np.float32(excitatory[unit, source]) * before[source]
            inhibition += np.float32(inhibitory[unit, source]) * before[source]
        channel, row, column = unit // _SHEET_UNITS, unit % _SHEET_UNITS // COLUMNS * 2, unit % COLUMNS * 2
        seen = 0.0
        for corner in range(4):
            seen += camera[channel, row + corner // 2, column + corner % 2] / 4
        gated = seen * (60 + 2 * feedback[channel]) - 0.2 * inhibition / _LEVELS - suppression
        drive = -40 + 0.1 * excitation / _LEVELS + gain * gated
        units[unit] = 0.5 * before[unit] + 0.5 * sigmoid(0.1 * drive)


@compiled()
def _step_areas(
    areas: Floats, weights: Floats, peaks: Floats, shared: Floats, intact: Floats, gain: float
) -> None:
    for area in range(len(areas)):
        for unit in range(AREA_UNITS):
            drive = -35 + shared[area]
            for channel in range(CHANNELS):
                drive += gain * weights[channel, area, unit] * peaks[channel]
            areas[area, unit] = intact[area] * (0.1 * areas[area, unit] + 0.9 * sigmoid(0.1 * drive))


@compiled()
def _learn(
    weights: Floats, first: Floats, thresholds: Floats, areas: Floats, peaks: Floats, rate: float
) -> None:
    for area in range(len(areas)):
        for unit in range(AREA_UNITS):
            # Rewards are rare, so a free threshold would sink to 0 and nothing could be unlearned.
            excess = areas[area, unit] - max(thresholds[area, unit], 0.5)
            for channel in range(CHANNELS):
                weight = weights[channel, area, unit]
                weight += 1e-5 * (first[channel, area, unit] - weight) + hebb(rate, peaks[channel], excess)
                weights[channel, area, unit] = min(CEILINGS[area], max(0.0, weight))
            thresholds[area, unit] = slide_threshold(0.001, thresholds[area, unit], areas[area, unit])
