"""Pursuit against a rig: what it costs, how soon it answers each frame, and how well it follows."""

import contextlib
import json
import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from std_msgs.msg import Float64MultiArray, String

from cogbot.bench.live import csrt_node
from cogbot.bench.live.processes import Command, private_domain
from cogbot.bench.live.rig import Rig, rig
from cogbot.geometry.arrays import Floats
from cogbot.nodes import glances
from cogbot.settings import topics
from cogbot.sim import score
from cogbot.sim.record import Record
from cogbot.sim.spec import HeadSpec


class Run(NamedTuple):
    record: Record
    cores: float  # of CPU time, in all of the controller's processes
    delays: Floats  # [ms] for each frame that was answered
    unused: float  # [%] of the frames

    def delay(self, percentile: float) -> float:
        return float(np.percentile(self.delays, percentile)) if len(self.delays) else math.inf


def pursuit(cores: Collection[int] = ()) -> Command:
    return Command("run", "pursuit", "robot:=external", cores=cores)


def reach_tracking(robot: Rig, command: Command) -> None:
    robot.selects = True
    robot.expect(lambda: robot.mode == "tracking", command, "pursuit never began")


def cores_used(robot: Rig, command: Command, span: float) -> float:
    used = command.cpu_time()
    robot.run_for(span)
    return (command.cpu_time() - used) / span


def watch(robot: Rig, command: Command, span: float = score.BUILT_IN[1]) -> Run:
    """A frame's time runs from before it is published until its glance arrives, which follows its goal."""
    heard = robot.watch(String, topics.GLANCE)
    reach_tracking(robot, command)
    robot.frames_sent.clear()
    cores = cores_used(robot, command, span)
    sent = dict(robot.frames_sent)
    robot.run_for(0.5)
    answered = {round(glances.from_message(message).stamp, 5): arrival for arrival, message in heard}
    delays = [1e3 * (answered[stamp] - when) for stamp, when in sent.items() if stamp in answered]
    return Run(robot.record, cores, np.array(delays), 100 * (1 - len(delays) / len(sent)))


@contextlib.contextmanager
def pursued(
    head: HeadSpec | None = None, *, cores: Collection[int] = (), compressed: bool = False, **scene: Any
) -> Iterator[tuple[Rig, Command]]:
    with private_domain(), rig(head, **scene) as robot:
        if compressed:
            robot.compress()
        with pursuit(cores) as command:
            yield robot, command


def csrt_and_pid(head: HeadSpec, span: float, **scene: Any) -> float:
    """The cores that the peer uses."""
    with private_domain(), rig(head, **scene) as robot:
        goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        robot.until(lambda: robot.frame)
        assert robot.frame is not None
        camera = {"focal_length": head.camera.lens.focal_length, "size": head.camera.size}
        arguments = {"box": robot.robot.box_in(robot.frame), **camera}
        with Command(json.dumps(arguments), module=csrt_node.__name__) as command:
            robot.expect(lambda: len(goals) > 10, command, "the peer never began")
            robot.start_scene()
            return cores_used(robot, command, span)
