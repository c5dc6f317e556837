"""A follower and a simulated robot, stepped together as fast as they compute."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.sim.base import Odometry
from cogbot.sim.camera import Frame
from cogbot.sim.record import Record, Shot
from cogbot.sim.robot import TICK, Joints, Robot

PATIENCE = 12.0  # [s] for calibration
Film = Callable[[Shot], None]


class Follower(Protocol):
    """The part of `Gaze` that closes the loop."""

    @property
    def mode(self) -> str: ...

    def joints(self, stamp: float, position: tuple[float, float], /) -> Any: ...

    def frame(self, stamp: float, image: Image, /, arrived: float) -> Any: ...

    def base(self, stamp: float, yaw: float, /) -> Any: ...

    def select(self, box: Box, /) -> Any: ...

    def command(self, now: float, /) -> Sequence[float] | Floats | None: ...


class Lockstep:
    """Asks for a command at 100 Hz and after each frame. `film` is given each `Shot` of a `Gaze`."""

    def __init__(self, follower: Follower, robot: Robot, *, film: Film | None = None) -> None:
        self.follower, self.robot = follower, robot
        self.record = robot.record = Record()
        self.frame: Frame | None = None  # the newest
        self._film = film
        self._epoch, self._ticks = robot.now, 0

    def step(self) -> None:
        """On to the robot's next event."""
        now, new_frame = self.robot.next_event, None
        for message in self.robot.advance(now):
            if isinstance(message, Joints):
                self.follower.joints(*message)
            elif isinstance(message, Odometry):
                self.follower.base(message.stamp, message.yaw)
            elif isinstance(message, Frame):
                self.follower.frame(message.stamp, message.image, arrived=message.arrived)
                self.frame = new_frame = message
        ticked = now >= self._epoch + self._ticks * TICK
        self._ticks += ticked
        if ticked or new_frame:
            goal = self.follower.command(now)
            if goal is not None:
                self.robot.point(now, goal)
                self.record.commands.add(now, goal)
            self.record.note_mode(now, self.follower.mode)
        if new_frame and self._film and self.record.start is not None:
            self.record.note_sighting(self.follower)
            self._film(Shot.of(now, new_frame.image, self.follower))

    def calibrate(self) -> None:
        """Until there is a frame and the follower is no longer calibrating, or for PATIENCE."""
        deadline = self.robot.now + PATIENCE
        while (self.frame is None or self.follower.mode == "calibrating") and self.robot.now < deadline:
            self.step()

    def select(self) -> None:
        """Shows the follower the target's true box in the newest frame."""
        box = self.robot.box_in(self.frame) if self.frame else None
        if box is not None:
            self.follower.select(box)

    def run_until(self, scene_time: float) -> Record:
        """Starts the scene if need be. Footage may end sooner."""
        self.robot.start()
        while self.robot.scene_time < min(scene_time, self.robot.scene.duration):
            self.step()
        return self.record


def run(follower: Follower, robot: Robot, duration: float = 18.0, *, film: Film | None = None) -> Record:
    """Lets the follower calibrate, selects the target, and follows it for `duration` [s]."""
    loop = Lockstep(follower, robot, film=film)
    loop.calibrate()
    loop.select()
    return loop.run_until(duration)
