"""The only way from a controller to the wheels. It is small, so that it can run on the robot itself."""

import math
from collections.abc import Iterator

from geometry_msgs.msg import Twist
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from cogbot.nodes.node import ERROR, WARN, CogbotNode, Problem, Pulse
from cogbot.nodes.velocity import TICK, Wheels
from cogbot.settings import topics
from cogbot.settings.nodes import DeadmanSettings


class DeadmanNode(CogbotNode[DeadmanSettings]):
    """Passes requests on, within the limits, and stops the base when they cease."""

    settings_class = DeadmanSettings
    traffic = "stops"

    def __init__(self) -> None:
        super().__init__()
        self._wheels = Wheels(self, self.settings) if self.settings.drive else None
        self._enabled = True
        self._requests = Pulse()
        self._rolling = False
        self._heartbeat = self.create_publisher(Bool, topics.DRIVE_MOVING, 1)
        # Best effort, as a request that is sent again is already old.
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(Twist, topics.DRIVE_REQUEST, self._on_request, newest)
        self.create_service(SetBool, topics.DRIVE_ENABLE, self._on_enable)
        self.every(TICK, self._tick)

    def stop(self) -> None:
        if self._wheels is not None:
            self._wheels.stop_for_good()

    def problems(self) -> Iterator[Problem]:
        if self._wheels is None:
            yield WARN, "the base stays still without drive:=true"
        elif self._requests.count and not self._wheels.connected:
            yield ERROR, f"no base listens to {self.resolve_topic_name(topics.CMD_VEL)}"
        if not self._enabled:
            yield WARN, f"the base is stopped until {self.resolve_service_name(topics.DRIVE_ENABLE)} is true"

    def readings(self) -> dict[str, object]:
        return {"requests [Hz]": self._requests.rate(), "moving": self._rolling}

    def _on_request(self, request: Twist) -> None:
        self._requests.beat()
        speed, turn_rate = request.linear.x, request.angular.z
        sound = math.isfinite(speed) and math.isfinite(turn_rate)
        if self._wheels is None or not (self._enabled and sound and (speed or turn_rate)):
            self._halt()
            return
        if not self._wheels.moving:
            self._heartbeat.publish(Bool(data=True))  # first, so that the controller owes a stop if we die
        self._rolling = True
        fastest, sharpest = self.settings.max_speed, self.settings.max_turn_rate
        self._wheels.roll(min(max(speed, -fastest), fastest), min(max(turn_rate, -sharpest), sharpest))

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._enabled = request.data
        if not request.data:
            self._halt()
        response.success = self._wheels is not None or not request.data
        response.message = "" if response.success else "start with drive:=true to let the base move"
        return response

    def _halt(self) -> None:
        if self._rolling and self._wheels is not None:
            self._wheels.stop()
        self._rolling = False

    def _tick(self) -> None:
        if self._requests.silence > self.settings.stale_after:
            self._rolling = False
        if self._wheels is not None:
            if not self._rolling:
                self._wheels.stop()
            self._wheels.match_base()
        self._heartbeat.publish(Bool(data=self._wheels is not None and self._wheels.moving))


NODE = DeadmanNode
