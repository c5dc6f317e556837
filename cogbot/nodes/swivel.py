"""Turns the base to pursuit's goals, for a robot whose camera is fixed."""

import math
from collections.abc import Iterator

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Float64MultiArray

from cogbot.gaze.swivel import Swivel
from cogbot.nodes.driver import BaseDriver
from cogbot.nodes.inputs import Mailbox, listen
from cogbot.nodes.messages import to_pose
from cogbot.nodes.node import ERROR, CogbotNode, Problem, Pulse
from cogbot.settings import topics
from cogbot.settings.hardware import SwivelSettings

_PERIOD = 0.02  # [s] between turn rates
_GOAL_LASTS = 0.15  # [s]


class SwivelNode(CogbotNode[SwivelSettings]):
    """While a graph's controller drives, the base is the controller's, and the camera goes where it does."""

    settings_class = SwivelSettings
    traffic = "small"

    def start(self) -> None:
        self._swivel = Swivel(self.settings.max_turn_rate)
        self._driver = BaseDriver(self, self.settings, turns_to_calibrate=True)
        self._odometry = Mailbox(self, Odometry, topics.ODOM, self._on_odometry, 50)
        self._goal_box: Mailbox | None = None
        self._goal, self._goal_came = 0.0, -math.inf
        self._request, self._requests = (0.0, 0.0), Pulse()
        listen(self, Twist, topics.SWIVEL_REQUEST, self._on_request)
        self.create_timer(_PERIOD, self._turn)
        self.chores.append(self._listen_once_able)

    def stop(self) -> None:
        if self.started:
            self._driver.stop()

    def problems(self) -> Iterator[Problem]:
        if not self.settings.drive:
            yield ERROR, "head:=none turns the base to follow, and so needs drive:=true"
        yield from self._driver.problems()

    def readings(self) -> dict[str, object]:
        return {**self._driver.readings(), "lag [ms]": 1e3 * self._swivel.lag, "gain": self._swivel.gain}

    def _listen_once_able(self) -> None:
        """Pursuit starts to measure as soon as someone takes its goals."""
        linked = self.get_subscriptions_info_by_topic(topics.CMD_VEL) and self.count_publishers(
            topics.CMD_VEL
        )
        if self._goal_box is None and self.settings.drive and linked and self._driver.hindrance is None:
            self._goal_box = Mailbox(self, Float64MultiArray, topics.SWIVEL_GOAL, self._on_goal, 20)

    def _turn(self) -> None:
        self._odometry.empty()
        if self._goal_box is not None:
            self._goal_box.empty()
        now = self.now()
        driven = any(self._request) and self._requests.silence < self.settings.stale_after
        follows = 0 <= now - self._goal_came < _GOAL_LASTS and not driven and self._driver.hindrance is None
        turn_rate = self._swivel.turn_rate(now, self._goal if follows else None)
        self._driver.send(*(self._request if driven else (0.0, turn_rate)))

    def _on_odometry(self, message: Odometry) -> None:
        if (pose := to_pose(message)) is not None:
            self._swivel.odometry(self.arrival(), pose.yaw)

    def _on_goal(self, message: Float64MultiArray) -> None:
        if len(message.data) == 1:
            self._goal, self._goal_came = message.data[0], self.arrival()

    def _on_request(self, message: Twist) -> None:
        self._requests.beat()
        self._request = message.linear.x, message.angular.z


NODE = SwivelNode
