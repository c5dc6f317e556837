"""CPU time of the models, and of the whole graph."""

import importlib.util
import time
from collections.abc import Callable, Iterator

import numpy as np

from cogbot.bench.figure import TARGET, Figure, leave_out
from cogbot.neurons import carl
from cogbot.neurons.direction_cells import PREFERRED, RANKS, Observer

_SPAN = 15.0  # [s] over which the graph's load is measured


def _milliseconds(work: Callable[[], object], repeats: int = 500) -> float:
    work()
    began = time.process_time()
    for _ in range(repeats):
        work()
    return 1e3 * (time.process_time() - began) / repeats


def models() -> Iterator[Figure]:
    """Each peer does only the model's largest part, in plain NumPy."""
    network, camera = carl.Network(), np.zeros((carl.CHANNELS, *carl.CAMERA))
    camera[0] = carl.disc(15, 20)
    ours = _milliseconds(lambda: network.step(camera, reward=1))
    links = np.concatenate([network.excitatory, network.inhibitory]).astype(np.float32)
    peer = _milliseconds(lambda: links @ network.sheets.ravel())
    yield Figure("behave: one step of the network", "ms", ours, peer, "NumPy, its lateral sums alone")

    observer, random, shape = Observer(0), np.random.default_rng(0), (RANKS, len(PREFERRED))
    by_rank, by_direction = np.eye(shape[0]), np.eye(shape[1])
    ours = _milliseconds(lambda: observer.practise((0.0, 180.0), 7e-8))
    peer = _milliseconds(
        lambda: by_rank @ random.normal(size=shape) @ by_direction + random.normal(size=shape)
    )
    yield Figure("behave: one Law-Gold trial, 7,200 cells", "ms", ours, peer, "NumPy, its shared noise alone")


def graph() -> Iterator[Figure]:
    """Every process of `cogbot run behave robot:=external drive:=true`, as it finds a moving ball."""
    if importlib.util.find_spec("rclpy") is None:
        leave_out("the behave graph's load", "it needs rclpy")
        return
    from std_msgs.msg import Float32, String

    from cogbot.bench.live.processes import Command, private_domain
    from cogbot.bench.live.rig import rig
    from cogbot.settings.graphs.behave import ACTION, REWARD

    words = "run", "behave", "robot:=external", "drive:=true"
    with private_domain(), rig(scene="circling", image_width=640) as robot, Command(*words) as command:
        rewards, actions = robot.create_publisher(Float32, REWARD, 1), robot.watch(String, ACTION)
        robot.until(lambda: robot.mode == "tracking" or command.ended)
        robot.run_for(1.0)
        rewards.publish(Float32(data=1.0))
        if not robot.until(lambda: any(sent.data == "find" for _, sent in actions), 20):
            raise RuntimeError(f"the behave graph never found anything\n{command.stdout}{command.stderr}")
        began, used = time.monotonic(), command.cpu_time()
        robot.run_for(_SPAN)
        load = (command.cpu_time() - used) / (time.monotonic() - began)
    yield Figure("behave: the whole graph at 640x480", "cores", load, 1, TARGET)
