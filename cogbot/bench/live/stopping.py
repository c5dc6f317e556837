"""Trials of a moving base: something goes wrong, and the time to a zero `cmd_vel` is taken."""

import contextlib
import math
import os
import signal
import time
from collections.abc import Callable, Iterator
from typing import Any

from geometry_msgs.msg import PointStamped, Twist
from std_msgs.msg import Float64MultiArray

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import Rig, rig
from cogbot.nodes.messages import to_stamped_point
from cogbot.settings import topics
from cogbot.sim.base import Odometry
from cogbot.sim.camera import Frame

NODES = ("pursuit", "intercept", "deadman")
_GIVE_UP = 5.0  # [s]


class Chase:
    """`cogbot run intercept` drives a rig after a position that it will never reach."""

    def __init__(self, robot: Rig, command: Command) -> None:
        self.robot, self.command = robot, command
        self.lured = True
        self.fault_time = math.inf
        self.velocities = robot.watch(Twist, topics.CMD_VEL)
        self.goals = robot.watch(Float64MultiArray, topics.HEAD_COMMANDS)
        self._lure = robot.create_publisher(PointStamped, topics.POSITION, 1)
        robot.every(0.07, self._show_lure)

    @property
    def moving(self) -> bool:
        return bool(self.velocities) and not _is_zero(self.velocities[-1][1])

    def get_going(self) -> None:
        """Until the base has been driven for a moment."""

        def steady() -> bool:
            return len(self.velocities) > 5 and not any(_is_zero(twist) for _, twist in self.velocities[-5:])

        self.velocities.clear()
        self.robot.expect(steady, self.command, "the base never moved")

    def time_to_stop(self, fault: Callable[[], object]) -> float:
        """[s] from `fault` to the zero after which the base gets nothing else; infinite if there is none."""
        self.get_going()
        self.velocities.clear()
        self.fault_time = time.time()
        fault()
        while self.robot.until(lambda: bool(self.velocities) and not self.moving, _GIVE_UP):
            self.robot.run_for(0.2)
            if not self.moving:
                last_move = max((when for when, twist in self.velocities if not _is_zero(twist)), default=0.0)
                return min(when for when, _ in self.velocities if when > last_move) - self.fault_time
        return math.inf

    def stale(self, what: str) -> float:
        """Cuts `odometry`, `frames` or the `target`, or freezes one of NODES; then puts it right again."""
        if what in NODES:
            delay = self.kill(what, signal.SIGSTOP)
            self.command.signal_all(signal.SIGCONT)
        elif what == "target":
            delay = self.time_to_stop(lambda: setattr(self, "lured", False))
        else:
            delay = self.time_to_stop(
                lambda: self.robot.cut.add({"odometry": Odometry, "frames": Frame}[what])
            )
        self.lured, self.robot.cut = True, set()
        return delay

    def kill(self, node: str, number: int) -> float:
        """Of one of NODES, or of `cogbot run` itself."""
        self.get_going()
        pid = self.command.process.pid if node == "run" else self.command.nodes()[node]
        return self.time_to_stop(lambda: os.kill(pid, number))

    def _show_lure(self) -> None:
        if self.lured:
            self._lure.publish(to_stamped_point(self.robot.now(), "odom", (500.0, 0.0, 0.0)))


def _is_zero(twist: Any) -> bool:
    return not (twist.linear.x or twist.angular.z)


@contextlib.contextmanager
def chase(*words: str, camera: bool = True) -> Iterator[Chase]:
    """Use it within `private_domain`."""
    with (
        rig(scene="circling") as robot,
        Command("run", "intercept", "robot:=external", "drive:=true", *words) as command,
    ):
        robot.cut = set() if camera else {Frame}
        yield Chase(robot, command)
