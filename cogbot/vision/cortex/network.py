"""The running network.

No link leads back, so each area runs through a whole frame at once, while its cells are in the cache.
"""

import math
from collections import deque
from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from cogbot.errors import InputError
from cogbot.neurons.izhikevich import CELLS, Cell
from cogbot.vision.cortex import anatomy, kernels, v1
from cogbot.vision.cortex.anatomy import AREAS
from cogbot.vision.cortex.kernels import BITS, Cells, Integers, Spikes
from cogbot.vision.cortex.wiring import NOISE_PLACES, aligned, project, scatter
from cogbot.vision.patch import Singles

FRAME_TIME = 100  # [ms] for which the published model holds a frame
SIDES = (8, 256)  # [px], the least and the most
REST = -70.0  # [mV]
_LONGEST = 1000  # [ms] in one call, whose spikes are all kept


class Cortex:
    """The `areas` of anatomy.AREAS that are named, and those that feed them, on a grid of (width, height)."""

    def __init__(
        self, size: tuple[int, int] = (32, 32), areas: Iterable[str] = anatomy.NETWORK_2011, seed: int = 0
    ) -> None:
        if not all(SIDES[0] <= side <= SIDES[1] for side in size):
            raise InputError(f"each side of the cortex is {SIDES[0]} to {SIDES[1]} pixels; got {size}")
        self.size = size
        self.shapes = {name: AREAS[name].shape(size) for name in anatomy.feeding(areas)}
        self.links = [link for link in anatomy.LINKS if link.target in self.shapes]
        self._random = np.random.default_rng(seed)
        self._sheets = {name: _Sheet(name, size, self._random) for name in self.shapes if AREAS[name].cell}
        self._greys: deque[Singles] = deque(maxlen=v1.FRAMES)
        self._spikes: dict[str, Spikes] = {}
        self.reset()

    @property
    def neurons(self) -> int:
        """Without the decision pools, as the papers count."""
        return sum(math.prod(shape) for name, shape in self.shapes.items() if AREAS[name].spacing)

    @property
    def synapses(self) -> float:
        """As many as the links stand for."""
        return sum(
            link.moments(self.size)[0].mean() * math.prod(self.shapes[link.target]) for link in self.links
        )

    def reset(self) -> None:
        """Brings every cell to rest, and forgets the frames."""
        self._greys.clear()
        self._spikes = {name: _room(0, 0) for name in self.shapes}
        for sheet in self._sheets.values():
            sheet.reset()

    def prime(self, picture: Singles) -> None:
        """Gives the motion filters a frame, without running. It is BGR or grey, in 0..1."""
        if picture.shape not in (self.size[::-1], (*self.size[::-1], 3)) or picture.dtype.kind != "f":
            width, height = self.size
            raise InputError(f"give {width}x{height} floats in 0..1; got {picture.dtype} {picture.shape}")
        picture = picture.astype(np.float32)
        grey = (
            picture
            if picture.ndim == 2
            else np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.float32)
        )
        self._greys.extend([grey] * (1 if self._greys else v1.FRAMES))

    def see(self, picture: Singles, duration: int = FRAME_TIME) -> None:
        """Holds a frame for `duration` [ms]. Motion is seen four frames late."""
        self.run(self.v1_rates(picture), duration)

    def v1_rates(self, picture: Singles) -> dict[str, Singles]:
        """Takes in a frame as `prime` does, and returns what `run` needs."""
        self.prime(picture)
        rates = {}
        if "v1_motion" in self.shapes:
            rates["v1_motion"] = v1.motion_rates(np.array(self._greys))
        if "v1_colour" in self.shapes:
            colours = picture if picture.ndim == 3 else np.dstack([picture] * 3)
            rates["v1_colour"] = v1.colour_rates(colours.astype(np.float32))
        return rates

    def run(self, rates: Mapping[str, Singles], duration: int) -> None:
        """Runs for `duration` [ms], with each V1 area firing at its `rates` [Hz]."""
        if not 1 <= duration <= _LONGEST:
            raise InputError(f"a frame lasts 1 to {_LONGEST} ms; got {duration}")
        if missing := self.shapes.keys() - self._sheets.keys() - rates.keys():
            raise InputError(f"give the rates of {' and '.join(sorted(missing))}")
        for name, shape in self.shapes.items():
            if name in self._sheets:
                self._spikes[name] = self._sheets[name].run(self._spikes, duration)
            else:
                self._spikes[name] = self._draw(rates[name], shape, duration)

    def counts(self, area: str) -> Integers:
        """Each cell's spikes in the last run."""
        spikes = self._last_spikes(area)
        counts = np.zeros(self.shapes[area], np.int32)
        kernels.tally(spikes, counts)
        return counts

    def spikes(self, area: str) -> tuple[Integers, Integers]:
        """The time [ms] into the last run of each spike, and its cell's (row, column, channel)."""
        cells, starts = self._last_spikes(area)
        times = np.arange(len(starts) - 1, dtype=np.int32).repeat(np.diff(starts))
        return times, cells[: len(times), None] >> np.array([2 * BITS, BITS, 0], np.int32) & 2**BITS - 1

    def shift(self, right: int, down: int) -> None:
        """Moves the cells' activity across the grid [px], to stay with a picture that has moved."""
        for sheet in self._sheets.values():
            sheet.shift(right, down)

    def _last_spikes(self, area: str) -> Spikes:
        if area not in self.shapes:
            raise InputError(f"this cortex has no area {area!r}; it has {', '.join(self.shapes)}")
        return self._spikes[area]

    def _draw(self, rates: Singles, shape: tuple[int, int, int], duration: int) -> Spikes:
        rates = np.ascontiguousarray(rates, np.float32)
        if rates.shape != shape or not (
            rates.min() >= 0 and (total := float(rates.sum())) <= 1000 * rates.size
        ):
            raise InputError(f"V1 takes {shape} rates of 0 to 1000 Hz, from finite pictures")
        expected = total * duration / 1000
        room = round(expected + 6 * math.sqrt(expected)) + 32
        while True:
            spikes, waits = _room(room, duration), self._random.standard_exponential(room, np.float32)
            if kernels.draw(rates, waits, np.empty(room, np.int32), np.empty(room, np.int32), spikes) >= 0:
                return spikes


class _Sheet:
    """One area's cells, and the links onto them."""

    def __init__(self, name: str, size: tuple[int, int], random: np.random.Generator) -> None:
        self._area, self._random = AREAS[name], random
        links = [link for link in anatomy.LINKS if link.target == name]
        self._projections = [(link.source, project(link, size)) for link in links]
        rows, columns, channels = self._shape = self._area.shape(size)
        kind = Cell(*np.array(CELLS[str(self._area.cell)], np.float32))
        self._rest = np.array([REST, REST * kind.recovery_coupling, 0, 0, 0, 0], np.float32)
        row, column, channel = np.indices(self._shape, np.int32).reshape(3, -1)
        self._cells = Cells(
            kind, np.float32(self._area.slow), tuple(aligned(row.shape) for _ in self._rest),
            *scatter(links, size, random), aligned((2, rows, columns * channels)),
            (row << BITS | column) << BITS | channel,
        )  # fmt: skip
        self._room = 4 * len(row)

    def reset(self) -> None:
        for values, rest in zip(self._cells.state, self._rest, strict=True):
            values.fill(rest)

    def shift(self, right: int, down: int) -> None:
        if self._area.spacing is not None:
            right, down = round(right / self._area.spacing), round(down / self._area.spacing)
            for values, rest in zip(self._cells.state, self._rest, strict=True):
                slide(values.reshape(self._shape), right, down, rest)

    def run(self, arriving: Mapping[str, Spikes], duration: int) -> Spikes:
        inputs = [(projection, arriving[source]) for source, projection in self._projections]
        if len(inputs) == 1:  # every area then has the same type, and the kernel is compiled once
            inputs.append((inputs[0][0], _room(0, duration)))
        noise_starts = self._area.channels * self._random.integers(
            NOISE_PLACES, size=duration, dtype=np.int32
        )
        spikes, step = _room(self._room, duration), 0
        while (
            step := kernels.run(self._cells, (inputs[0], inputs[1]), noise_starts, spikes, step)
        ) < duration:
            self._room *= 2
            spikes = Spikes(np.resize(spikes.cells, self._room), spikes.starts)
        return spikes


def slide(values: Singles, right: int, down: int, rest: float = 0.0) -> None:
    """Moves a map across itself, and leaves `rest` behind."""
    (to_y, from_y), (to_x, from_x) = _overlap(down, values.shape[0]), _overlap(right, values.shape[1])
    kept = values[from_y, from_x].copy()
    values.fill(rest)
    values[to_y, to_x] = kept


def _room(spikes: int, duration: int) -> Spikes:
    return Spikes(np.empty(spikes, np.int32), np.zeros(duration + 1, np.int32))


def _overlap(by: int, side: int) -> tuple[slice, slice]:
    """Where values go, and where they come from."""
    by = max(-side, min(side, by))
    return slice(max(0, by), side + min(0, by)), slice(max(0, -by), side - max(0, by))
