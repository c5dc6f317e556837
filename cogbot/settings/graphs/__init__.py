"""One module for each graph, with a `GRAPH`. Its docstring says what the graph does."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field

from cogbot.errors import unknown
from cogbot.settings import topics
from cogbot.settings.arguments import Arguments
from cogbot.settings.declaration import Setting, Settings, Value
from cogbot.settings.hardware import ServoSettings, SwivelSettings
from cogbot.settings.nodes import (
    CameraSettings,
    CortexSettings,
    DeadmanSettings,
    DriverSettings,
    PursuitSettings,
    ReportSettings,
    SimulatorSettings,
)
from cogbot.settings.watching import MarkerSettings, PageSettings

NAMES = sorted(found.name for found in pkgutil.iter_modules(__path__))


@dataclass(frozen=True)
class Graph:
    """What a graph adds to pursuit. A controller with `DriverSettings` brings the dead-man with it."""

    scene: str  # the simulator's default
    controllers: tuple[type[Settings], ...] = ()
    own_topics: tuple[topics.Topic, ...] = ()
    defaults: Mapping[str, Value] = field(default_factory=dict)
    simulated_defaults: Mapping[str, Value] = field(default_factory=dict)
    simulator: type[SimulatorSettings] = SimulatorSettings

    @property
    def drives(self) -> bool:
        return any(issubclass(controller, DriverSettings) for controller in self.controllers)

    @property
    def all_defaults(self) -> dict[str, Value]:
        """A base must not drive at a guessed range."""
        return {**({"assumed_range": 0.0} if self.drives else {}), **self.defaults}

    @property
    def nodes(self) -> tuple[type[Settings], ...]:
        """Every node that the graph may start."""
        drivers = DeadmanSettings, ServoSettings, SwivelSettings
        watchers = ReportSettings, PageSettings, MarkerSettings
        deciders = PursuitSettings, CortexSettings, *self.controllers
        return (*deciders, *drivers, CameraSettings, self.simulator, *watchers)

    @property
    def topics(self) -> tuple[topics.Topic, ...]:
        return topics.PURSUIT + topics.BASE + topics.WATCHING + self.own_topics

    @property
    def settings(self) -> dict[str, Setting]:
        """Every argument and parameter."""
        declared = Arguments.declared()
        for node in self.nodes:
            declared |= {name: one for name, one in node.declared().items() if name not in declared}
        return declared


def graph(name: str) -> Graph:
    if name not in NAMES:
        raise unknown("graph", name, NAMES)
    return importlib.import_module(f"{__name__}.{name}").GRAPH


def every_node() -> dict[str, type[Settings]]:
    return {node.node: node for name in NAMES for node in graph(name).nodes}


def every_parameter() -> set[str]:
    return {"use_sim_time", *(name for node in every_node().values() for name in node.declared())}
