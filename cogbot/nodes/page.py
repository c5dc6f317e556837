"""Carries a run to the live page, and the page's clicks to the robot."""

import os
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PolygonStamped
from std_msgs.msg import Float32, String
from std_srvs.srv import SetBool

from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.geometry.view import angle_between
from cogbot.nodes.glances import Glance, Glances
from cogbot.nodes.inputs import listen
from cogbot.nodes.messages import to_corners
from cogbot.nodes.node import LATCHED, OK, CogbotNode
from cogbot.report.live.board import Board
from cogbot.report.live.server import PageServer
from cogbot.settings import topics
from cogbot.settings.graphs.behave import ACTION, REWARD
from cogbot.settings.watching import PageSettings
from cogbot.sim.record import Shot

_NICENESS = 5  # the loop comes first on a busy computer, yet Stop must not starve
_PATIENCE = 2.0  # [s] for a service's reply


class PageNode(CogbotNode[PageSettings]):
    """A process of its own, so that no browser can hold up the loop."""

    settings_class = PageSettings

    def start(self) -> None:
        os.nice(_NICENESS)
        self._board = board = Board(self.get_namespace().strip("/"))
        self._selections = self.create_publisher(PolygonStamped, topics.SELECT_STAMPED, 1)
        self._rewards = self.create_publisher(Float32, REWARD, 10)
        self._switches: dict[str, Any] = {
            "head": self.create_client(SetBool, topics.PURSUIT_ENABLE),
            "base": self.create_client(SetBool, topics.DRIVE_ENABLE),
        }
        self._server = PageServer(board, self, self.settings.view_port)
        Glances(self, self._on_glance)
        listen(self, DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, 20)
        self.create_subscription(String, topics.MODE, lambda mode: setattr(board, "mode", mode.data), LATCHED)
        self.create_subscription(String, ACTION, lambda act: setattr(board, "action", act.data), LATCHED)
        self.chores.append(self._find_learner)
        self.get_logger().info(f"the live page is at {self._server.url}")

    def select(self, stamp: float, box: Box) -> str:
        if not self._selections.get_subscription_count():
            return "Pursuit is not listening."
        self._selections.publish(to_corners(stamp, box))
        return "Sent that box as the target." if box.w else "Sent that point as the target."

    def reward(self, value: float) -> str:
        self._rewards.publish(Float32(data=value))
        return (
            f"Sent a reward of {value:+.0f}." if self._board.takes_rewards else "Nothing learns from rewards."
        )

    def enable(self, moving: bool) -> str:
        """Says only what each part has confirmed."""
        has_base = self._switches["base"].service_is_ready() or self.get_publishers_info_by_topic(
            topics.DRIVE_REQUEST
        )
        calls = {
            part: switch.call_async(SetBool.Request(data=moving))
            for part, switch in self._switches.items()
            if part == "head" or has_base
        }
        deadline = time.monotonic() + _PATIENCE
        while not all(call.done() for call in calls.values()) and time.monotonic() < deadline:
            time.sleep(0.005)
        sentences = []
        for part, call in calls.items():
            if not call.done():
                self._switches[part].remove_pending_request(call)
                sentences.append(f"The {part} did not answer" + ("." if moving else ", and may still move."))
            elif not call.result().success:
                sentences.append(f"The {part} stays still: {call.result().message}.")
            else:
                sentences.append(f"The {part} {'may move' if moving else 'is stopped'}.")
        return " ".join(sentences)

    def _find_learner(self) -> None:
        self._board.takes_rewards = bool(self.get_publishers_info_by_topic(ACTION))

    def _on_glance(self, glance: Glance, image: Image) -> None:
        sighting, error = glance.sighting, None
        seen = sighting is not None and sighting.seen
        if sighting is not None and seen and glance.view is not None:
            error = float(angle_between(glance.view.heading, sighting.bearing))
        self._board.post(glance.stamp, Shot.of(glance.arrived, image, glance), seen, error)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.hardware_id == self.hardware_id:
                problem = "" if status.level == OK else status.message
                readings = {pair.key: pair.value for pair in status.values}
                self._board.note(status.name.rpartition("/")[2], problem, readings)


NODE = PageNode
