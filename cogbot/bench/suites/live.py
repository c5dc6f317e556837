"""The graphs over real ROS 2, in real time, beside their limits. It wants a quiet computer."""

import importlib.util
import sys
from collections.abc import Iterator

from cogbot.bench.figure import Data, Figure


def run(data: Data) -> Iterator[Figure]:
    if importlib.util.find_spec("rclpy") is None:
        print("cogbot: the live benchmark is left out, as it needs rclpy", file=sys.stderr)
        return
    from cogbot.bench.live import figures

    yield from figures.start_up()
    yield from figures.speed()
    yield from figures.against_lockstep("pendulum")
    yield from figures.against_lockstep("wander")
    yield from figures.stops()
