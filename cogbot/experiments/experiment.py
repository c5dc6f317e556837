"""What an experiment is, and how its verdict is reached."""

import importlib
import inspect
import io
import math
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from cogbot.experiments import published
from cogbot.files.atomic import atomic_path
from cogbot.parallel import on_all_cores


@dataclass(frozen=True)
class Check:
    """A measured value, and the bounds that it must lie strictly between. NaN fails."""

    label: str
    value: float
    above: float = -math.inf
    below: float = math.inf

    @property
    def holds(self) -> bool:
        return bool(self.above < self.value < self.below)

    @property
    def bounds(self) -> str:
        sides = (("over", self.above), ("under", self.below))
        return " and ".join(f"{word} {bound:.3g}" for word, bound in sides if math.isfinite(bound))


@dataclass(frozen=True)
class Run:
    """What an experiment is given. The quick form takes fewer samples, and keeps every bound."""

    seed: int
    quick: bool
    figure: Figure

    def panels(self, count: int) -> Any:
        """A row of axes to draw on."""
        self.figure.set_size_inches(1 + 3.8 * count, 3.8)
        return self.figure.subplots(1, count)


@dataclass(frozen=True)
class Experiment:
    name: str
    model: str
    claim: str
    measure: Callable[[Run], list[Check]]

    def run(self, seed: int = 0, quick: bool = False) -> tuple[list[Check], Figure]:
        figure = Figure(constrained_layout=True)
        checks = self.measure(Run(seed, quick, figure))
        figure.suptitle(
            f"{self.name}: {'holds' if all(check.holds for check in checks) else 'does not hold'}"
        )
        for axes in figure.axes:
            if axes.get_legend_handles_labels()[0]:
                axes.legend(fontsize="small")
        return checks, figure


def experiment(model: str) -> Callable[[Callable[[Run], list[Check]]], Experiment]:
    """The function's name, with hyphens, names the experiment. Its docstring is the published claim."""

    def declare(measure: Callable[[Run], list[Check]]) -> Experiment:
        claim = " ".join((inspect.getdoc(measure) or "").split())
        return Experiment(measure.__name__.replace("_", "-"), model, claim, measure)

    return declare


def reproduce(names: Sequence[str], seed: int, folder: Path) -> Iterator[list[Check]]:
    """Each experiment's checks, in order. Its figure goes to NAME.png in `folder`."""
    with closing(on_all_cores(_drawn, [(name, seed) for name in names], "experiments")) as results:
        for name in names:
            with atomic_path(folder / f"{name}.png") as scratch:
                checks, picture = next(results)
                scratch.write_bytes(picture)
            yield checks


def _drawn(name: str, seed: int) -> tuple[list[Check], bytes]:
    (checks, figure), picture = catalogue()[name].run(seed), io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return checks, picture.getvalue()


def catalogue() -> dict[str, Experiment]:
    modules = (
        importlib.import_module(f"{published.__name__}.{found.name}")
        for found in pkgutil.iter_modules(published.__path__)
    )
    members = (member for module in modules for member in vars(module).values())
    return {member.name: member for member in members if isinstance(member, Experiment)}
