"""Pursuit, intercept and behave in the real Gazebo."""

from collections.abc import Iterator

from tqdm import tqdm

from cogbot.bench.figure import Data, Figure, leave_out
from cogbot.errors import InputError
from cogbot.nodes.runner import require_rclpy
from cogbot.sim.gazebo.server import find_gz


def run(data: Data) -> Iterator[Figure]:
    try:
        require_rclpy()
        gz = find_gz()
    except InputError as error:
        leave_out("the gazebo benchmark", error)
        return
    from cogbot.bench.gazebo import runs

    for figures in tqdm(
        (runs.pursuit(gz), runs.intercept(), runs.behave()), "gazebo", disable=None, leave=False
    ):
        yield from figures
