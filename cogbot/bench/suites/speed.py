"""The whole product's speed, through the command line and ROS 2. It wants a quiet computer."""

import importlib.util
from collections.abc import Iterator

from cogbot.bench import commands
from cogbot.bench.figure import Data, Figure, leave_out


def run(data: Data) -> Iterator[Figure]:
    yield from commands.starts()
    yield from commands.tracking(data)
    if importlib.util.find_spec("rclpy") is None:
        leave_out("speed over ROS 2", "it needs rclpy")
        return
    from cogbot.bench.live import load

    yield from load.first_run()
    yield from load.beside_csrt(data)
    yield from load.cameras()
    yield from load.shared_core()
