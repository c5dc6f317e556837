"""Runs the acceptance test in pursuit's place."""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from std_msgs.msg import Header

from cogbot.errors import InputError
from cogbot.gaze import warm_up
from cogbot.gaze.acceptance import Acceptance
from cogbot.geometry.arrays import Image
from cogbot.nodes.head import BodySensors, HeadGoals, gaze_for
from cogbot.nodes.inputs import Frames
from cogbot.nodes.messages import to_seconds
from cogbot.nodes.node import CogbotNode
from cogbot.report.acceptance import write_acceptance
from cogbot.settings.nodes import PursuitSettings


@dataclass(frozen=True)
class AcceptSettings(PursuitSettings):
    node = "accept"


class AcceptNode(CogbotNode[Any]):
    settings_class = AcceptSettings

    def __init__(self) -> None:
        super().__init__()
        self._folder = Path(self.settings.report).expanduser()
        try:  # before the head moves
            self._folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise InputError(f"cannot write a report in {self._folder}: {error.strerror}") from error
        kind, head = gaze_for(self.settings)
        self._test: Any = Acceptance(lambda: kind(**head), **head)
        self._goals = HeadGoals(self)
        self._stage, self._found_head = "", False

    def prepare(self) -> None:
        warm_up()

    def ready(self) -> bool:
        return bool(self.now())

    def start(self) -> None:
        self._body = BodySensors(self, self._test)
        Frames(self, self._on_frame)
        self.create_timer(1 / self.settings.command_rate, self._send_goal)

    def stop(self) -> None:
        outcome = self._test.outcome
        if outcome is None:
            print("cogbot: the test was cut short, so there is no report", file=sys.stderr)
            self.status = self.status or 130
            return
        print(
            write_acceptance(
                self._folder, outcome, f"robot:={self.settings.robot} head:={self.settings.head}"
            )
        )
        self.status = int(not outcome.passed)

    def _on_frame(self, header: Header, image: Image, arrived: float) -> None:
        self._body.read()
        self._test.frame(to_seconds(header.stamp), image, arrived)
        self._send_goal()

    def _send_goal(self) -> None:
        self._body.read()
        heard = self._goals.heard
        self._found_head = self._found_head or self._body.settled(heard)
        self._test.enabled = self._found_head and heard
        if (goal := self._test.command(self.now())) is not None:
            self._goals.send(goal)
        if self._test.mode != self._stage:
            self._stage = self._test.mode
            print(f"Now: {self._stage}", flush=True)
        if self._test.outcome is not None:
            self.finish()


NODE = AcceptNode
