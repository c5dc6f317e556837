"""Each measurement is `cogbot run NAME robot:=gazebo`, with nothing configured and nothing remembered."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogbot.behaviour.find_flee import store
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.bench.figure import Figure
from cogbot.bench.gazebo.kalman import kalman_in_gazebo
from cogbot.bench.live.processes import Command, private_domain
from cogbot.errors import InputError
from cogbot.settings import graphs
from cogbot.sim import arena, score
from cogbot.sim.baselines import KALMAN

_REACHED = 0.1  # [m] beyond the stand-off


def _run(folder: Path, graph: str, duration: float) -> tuple[dict[str, Any], str]:
    """The report's figures, and what the run printed."""
    words = "robot:=gazebo", f"duration:={duration}", f"report:={folder}", f"state_dir:={folder}"
    with Command("run", graph, *words) as command:
        if command.process.wait():
            raise InputError(f"{graph} failed in Gazebo: {' '.join(command.stderr.split())}")
        return json.loads((folder / "figures.json").read_text()), command.stdout


def pursuit(gz: Path) -> Iterator[Figure]:
    with private_domain() as folder:
        figures, _ = _run(folder, "pursuit", 24)
    peer = math.degrees(score.error(kalman_in_gazebo(graphs.graph("pursuit").scene, gz), score.BUILT_IN))
    error = figures["followers"]["cogbot"]["error_deg"]
    yield Figure("gazebo: gaze error, pendulum", "deg", math.inf if error is None else error, peer, KALMAN)


def intercept() -> Iterator[Figure]:
    with private_domain() as folder:
        figures, _ = _run(folder, "intercept", 22)
    limit = float(graphs.graph("intercept").simulated_defaults["stand_off"]) + _REACHED  # type: ignore[arg-type]
    closest = figures["closest_approach"]["distance_m"]
    yield Figure("gazebo: intercept, closest approach", "m", closest, limit, "the limit")


def behave() -> Iterator[Figure]:
    with private_domain() as folder:
        _, printed = _run(folder, "behave", 60)
        kinds = [kind for path in folder.rglob(store.FILE_NAME) for kind in store.load(path)]
    chooser = Chooser()
    for action, worth in (("find", 1), ("flee", -1)):
        colours = {kind.colour for kind in kinds if chooser.verdict(kind) == action}
        right = colours & {name for name, (_, its_worth) in arena.BALLS.items() if its_worth == worth}
        name = f"gazebo: behave, colours rightly learned as {action}"
        yield Figure(name, "count", len(right), len(colours - right), "wrongly")
    good, bad = map(int, re.findall(r"(?i)reached (\d+) good things, and (\d+) bad", printed)[0])
    yield Figure("gazebo: behave, good things reached", "count", good, bad, "bad things")
