"""The simulated robot, with Gazebo in place of its camera, servos and wheels."""

import functools
import heapq
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from cogbot.geometry.arrays import Floats
from cogbot.geometry.view import bearings_of, rays
from cogbot.sim.base import BaseSpec, Odometry
from cogbot.sim.camera import Frame, Viewpoint
from cogbot.sim.gazebo import world
from cogbot.sim.gazebo.puppet import Puppet
from cogbot.sim.gazebo.server import GazeboError, Link, Relay, Server
from cogbot.sim.robot import TICK, Joints, Message, Robot
from cogbot.sim.sonar import SonarSpec
from cogbot.sim.spec import HeadSpec
from cogbot.sim.world import Room, Thing

Bridge = Callable[[Server, Path, Mapping[str, str]], Link]

_PATIENCE = 0.02  # [s] of wall time, in one wait for a step
_FIRST_FRAME = 120.0  # [s] of wall time; shaders compile at the first start
_TRUTH_LAG = 3 * TICK  # [s], by which all topics have told of a step
_KEPT = 256  # readings of each topic
_SLACK = 1e-6  # [s]


class GazeboRobot(Robot):
    """Gazebo keeps the time: `wait` for its next step, and `advance` to that.

    Its camera and servos have no delay of their own, so frames and goals are held back by those of `head`.
    """

    def __init__(
        self,
        scene: Room,
        head: HeadSpec,
        base: BaseSpec | None = None,
        sonar: SonarSpec | None = None,
        *,
        gz: Path,
        seed: int = 0,
        real_time_factor: float = 1.0,
        bridge: Bridge = Relay,
    ) -> None:
        super().__init__(scene, head, base, sonar, seed=seed, now=0.0)
        self.wheel_angles: dict[str, float] = {}  # [rad], by joint
        self._heard: dict[str, deque[tuple[float, Any]]] = defaultdict(lambda: deque(maxlen=_KEPT))
        self._unsent: list[Message] = []
        self._commands: list[tuple[float, int, str, Sequence[float]]] = []  # a heap, by when each is due
        self._command_count = 0
        self._noted = 0.0
        self._puppets = [
            Puppet(functools.partial(self._planned, thing), scene.has_floor) for thing in scene.things
        ]
        self._moving = [False] * len(self._puppets)
        self._began = time.monotonic()
        self.server = Server(gz)
        self._stepping = False
        path = world.write_world(self.server.folder, scene, head.camera.size, real_time_factor)
        self._link = bridge(self.server, path, world.channels(scene))

    def close(self) -> None:
        self.server.close()

    def warm_up(self) -> bool:
        """Call it until it is true, when frames have begun. What comes meanwhile is dropped."""
        now = self.wait()
        if not (self._in_flight and self._heard[world.JOINTS] and self._heard[world.ROBOT_TRUTH]):
            if time.monotonic() - self._began > _FIRST_FRAME:
                raise GazeboError(f"Gazebo has sent no frame: {self.server.last_words()}")
            return False
        self.advance(now)
        return True

    def wait(self) -> float:
        """Gazebo's time, after its next step or a moment without one."""
        if not self._stepping:
            self._link.step()
            self._stepping = True
        readings = self._link.receive(_PATIENCE)
        if not readings:
            self.server.check()
        for topic, stamp, values in readings:
            self._take(topic, stamp, values)
        steps = self._heard[world.JOINTS]
        return steps[-1][0] if steps else self.now

    @property
    def next_event(self) -> float:
        """The end of Gazebo's next step, which this waits for."""
        while (now := self.wait()) <= self.now:
            pass
        return now

    def start(self) -> float:
        self._noted = self.now - TICK
        return super().start()

    def point(self, now: float, goal: Sequence[float] | Floats) -> None:
        for topic, angle in zip((world.PAN, world.TILT), goal, strict=True):
            self._command(now + self.head.servos.dead_time, topic, [angle])

    def drive(self, now: float, speed: float, turn_rate: float) -> None:
        if self.wheels and math.isfinite(speed + turn_rate):
            self._command(now + self.wheels.spec.dead_time, world.WHEELS, [speed, 0.0, 0.0, turn_rate])

    def advance(self, now: float) -> list[Message]:
        self.now = now
        due = {}
        while self._commands and self._commands[0][0] <= now + _SLACK:
            _, _, topic, values = heapq.heappop(self._commands)
            due[topic] = values
        for topic, values in due.items():
            self._link.send(topic, values)
        self._move_things()
        messages, self._unsent = self._unsent, []
        while self._in_flight and self._in_flight[0].arrived <= now + _SLACK:
            frame = self._in_flight.popleft()
            self._truths[frame] = frame.stamp, self._viewpoint_at(frame.stamp)
            messages.append(frame)
        if self._sonar:
            messages += self._sonar.advance(now)
        if self.wheels:
            self.wheels.truth = _odometry(*self._heard[world.ROBOT_TRUTH][-1], self.wheels.truth.yaw)
        self._noted = max(self._noted, now - _KEPT * TICK / 2)
        while self.record is not None and self._noted + TICK <= now - _TRUTH_LAG + _SLACK:
            self._noted += TICK
            self._note_truth(self.record, self._noted, self._viewpoint_at(self._noted))
        return messages

    @property
    def _next_exposure(self) -> float:
        return self.now

    def _take(self, topic: str, stamp: float, values: Any) -> None:
        if topic == world.CAMERA:
            width, height, data = values
            image: Any = cv2.cvtColor(
                np.frombuffer(data, np.uint8).reshape(height, width, 3), cv2.COLOR_RGB2BGR
            )
            self._in_flight.append(Frame(stamp, image, stamp + self.head.delivery.delay))
            return
        self._heard[topic].append((stamp, values))
        if topic == world.JOINTS:
            self._stepping = False
            self.wheel_angles = {name: angle for name, angle in values.items() if "wheel" in name}
            self._unsent.append(Joints(stamp, (values["pan_joint"], values["tilt_joint"])))
        elif topic == world.ODOMETRY and self.wheels:
            self.wheels.odometry = _odometry(stamp, values, self.wheels.odometry.yaw)
            self._unsent.append(self.wheels.odometry)

    def _command(self, due: float, topic: str, values: Sequence[float]) -> None:
        self._command_count += 1
        heapq.heappush(self._commands, (due, self._command_count, topic, values))

    def _planned(self, thing: Thing, when: float) -> Sequence[float]:
        return thing.centre(self._scene_time_at(when))

    def _move_things(self) -> None:
        for index, puppet in enumerate(self._puppets):
            if heard := self._heard[world.truth_topic(index)]:
                stamp, values = heard[-1]
                velocity = puppet.velocity(self.now, stamp, np.array(values[:3]))
                if velocity.any() or self._moving[index]:
                    self._link.send(world.velocity_topic(index), [*velocity, 0.0])
                self._moving[index] = bool(velocity.any())

    def _reading_at(self, topic: str, when: float) -> Any:
        heard = self._heard[topic]
        return next((values for stamp, values in reversed(heard) if stamp <= when + _SLACK), heard[0][1])

    def _target_at(self, time: float) -> Sequence[float] | None:
        topic = world.truth_topic(0)
        return self._reading_at(topic, time)[:3] if self._heard[topic] else None

    def _viewpoint_at(self, when: float) -> Viewpoint:
        """From where the physics has the base, which may rock and slip."""
        pose, joints = self._reading_at(world.ROBOT_TRUTH, when), self._reading_at(world.JOINTS, when)
        in_base = np.array(
            [(0.0, 0.0, BaseSpec.head_height), rays((joints["pan_joint"], joints["tilt_joint"]))]
        )
        mast, axis = Rotation.from_quat(pose[3:7]).apply(in_base)
        pan, tilt = bearings_of(axis).tolist()
        if self.wheels:
            pan = self.wheels.truth.yaw + math.remainder(pan - self.wheels.truth.yaw, math.tau)
        return Viewpoint(self._scene_time_at(when), tuple((pose[:3] + mast).tolist()), (pan, tilt))


def _odometry(stamp: float, values: Sequence[float], last_yaw: float) -> Odometry:
    x, y, _, *turn, speed, turn_rate = values
    forward = Rotation.from_quat(turn).as_matrix()[:, 0]
    yaw = last_yaw + math.remainder(math.atan2(forward[1], forward[0]) - last_yaw, math.tau)
    return Odometry(stamp, x, y, yaw, speed, turn_rate)
