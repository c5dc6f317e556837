"""The graphs over real ROS 2, in real time, beside their limits. It wants a quiet computer."""

import importlib.util
from collections.abc import Iterator

from cogbot.bench.figure import Data, Figure, leave_out


def run(data: Data) -> Iterator[Figure]:
    if importlib.util.find_spec("rclpy") is None:
        leave_out("the live benchmark", "it needs rclpy")
        return
    from cogbot.bench.live import figures

    yield from figures.start_up()
    yield from figures.speed()
    yield from figures.against_lockstep("pendulum")
    yield from figures.against_lockstep("wander")
    yield from figures.stops()
