"""A floor of good, bad and neutral balls, and a teacher who watches the robot among them."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from cogbot.sim import textures
from cogbot.sim.base import Odometry
from cogbot.sim.camera import Frame
from cogbot.sim.robot import Robot
from cogbot.sim.scenes import FLOOR_REACH
from cogbot.sim.world import Path, Room, Thing

# Each ball's colour (BGR), and its worth before any reversal.
BALLS = {
    "green": ((50, 190, 50), 1),
    "red": ((40, 40, 215), -1),
    "blue": ((210, 80, 40), 0),
    "yellow": ((40, 205, 220), 1),
    "magenta": ((195, 50, 200), -1),
}
DIAMETER = 0.25  # [m]
REACH = 0.8  # [m]; a ball this near is reached, and then moves elsewhere
_PROWL = 0.12  # [m/s] of a bad ball, towards the robot
_STAY = 20.0  # [s] in one place, at most
_FARTHEST = 4.0  # [m]
_NOTICED, _AGAIN = 0.4, 3.0  # [s] of the robot's gaze before the teacher acts, and between two remarks


def remark(worth: int, action: str) -> int:
    """What the teacher says on seeing the robot look at a thing: its worth, unless the action is right."""
    return 0 if action == {1: "find", -1: "flee"}.get(worth) else worth


@dataclass(eq=False)
class Ball:
    thing: Thing
    worth: int
    place: tuple[float, float] = (0.0, 0.0)  # [m]
    placed: float = 0.0  # [s]
    watched_since: float = math.inf
    remarked: float = -math.inf


class _Floor(Room):
    """No one ball is the target."""

    def target(self, time: float) -> None:
        return None


class Arena:
    """The teacher answers 0.3 to 1 s late, and presses the wrong button in a share `slips` of cases.

    `gathered` counts the good balls reached, less the bad ones. At `reversal` [s], good and bad swap.
    """

    def __init__(self, seed: int = 0, reversal: float = math.inf, slips: float = 0.0) -> None:
        self._random = np.random.default_rng([seed, 6])
        self._reversal, self._slips = reversal, slips
        self._time = 0.0
        self._rewards: list[tuple[float, float]] = []  # a heap, by the time at which each is sent
        self.good_reached = self.bad_reached = 0
        self.balls: list[Ball] = []
        for index, (colour, worth) in enumerate(BALLS.values()):
            texture = textures.ball(colour, seed + index, contrast=25)
            self.balls.append(Ball(Thing(texture, (DIAMETER, DIAMETER), self._path(index)), worth))
            self._move(self.balls[-1], Odometry(0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
        self.scene = _Floor(
            [ball.thing for ball in self.balls], textures.wall(seed), FLOOR_REACH, textures.carpet(seed)
        )
        self.scene.lighting = lambda time: (
            1 + 0.2 * math.sin(time / 7) + 0.04 * np.sin(time / np.array([3, 4, 5]))
        )

    @property
    def gathered(self) -> int:
        return self.good_reached - self.bad_reached

    def watch(self, robot: Robot, frame: Frame, action: str) -> list[float]:
        """Moves the balls on, and returns the rewards that are due. Call it with each frame."""
        assert robot.wheels is not None
        base, interval, self._time = robot.wheels.truth, robot.scene_time - self._time, robot.scene_time
        width, height = robot.head.camera.size
        for ball in self.balls:
            worth = ball.worth if self._time < self._reversal else -ball.worth
            box = robot.box_in(frame, ball.thing)
            watched = box is not None and math.dist(box.centre, (width / 2, height / 2)) < 0.08 * width
            ball.watched_since = min(ball.watched_since, self._time) if watched else math.inf
            distance = math.dist(ball.place, (base.x, base.y))
            teacher_is_ready = self._time > max(ball.watched_since + _NOTICED, ball.remarked + _AGAIN)
            if worth and distance < REACH:
                self.good_reached += worth > 0
                self.bad_reached += worth < 0
                self._say(worth * watched, late=False)
                self._move(ball, base)
            elif teacher_is_ready and remark(worth, action):
                self._say(worth, late=True)
                ball.remarked = self._time
            elif not watched and (distance > _FARTHEST or self._time - ball.placed > _STAY):
                self._move(ball, base)
            elif worth < 0:
                share = _PROWL * interval / distance
                x, y = ball.place
                ball.place = x + share * (base.x - x), y + share * (base.y - y)
        due = []
        while self._rewards and self._rewards[0][0] <= self._time:
            due.append(heapq.heappop(self._rewards)[1])
        return due

    def _path(self, index: int) -> Path:
        return lambda _: self.balls[index].place

    def _say(self, reward: int, late: bool) -> None:
        if reward:
            sign = -1.0 if self._random.random() < self._slips else 1.0
            heapq.heappush(self._rewards, (self._time + late * self._random.uniform(0.3, 1.0), sign * reward))

    def _move(self, ball: Ball, base: Odometry) -> None:
        """To somewhere before the robot, clear of the other balls."""
        for _ in range(20):
            distance, bearing = self._random.uniform(2.0, 3.2), base.yaw + self._random.uniform(-1.5, 1.5)
            ball.place = base.x + distance * math.cos(bearing), base.y + distance * math.sin(bearing)
            if all(math.dist(ball.place, other.place) > 1.0 for other in self.balls if other is not ball):
                break
        ball.placed, ball.watched_since = self._time, math.inf
