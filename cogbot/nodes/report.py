"""Watches a run, and writes its report."""

import contextlib
import signal
from pathlib import Path

from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import Float32, Float32MultiArray, String

from cogbot.geometry.arrays import Image
from cogbot.nodes.glances import Glance, Glances
from cogbot.nodes.inputs import listen
from cogbot.nodes.messages import to_pose
from cogbot.nodes.node import LATCHED, CogbotNode
from cogbot.nodes.truth import TruthFile
from cogbot.report.run import Report
from cogbot.settings import topics
from cogbot.settings.arguments import SIMULATORS
from cogbot.settings.graphs.behave import ACTION, MODULATORS, REWARD
from cogbot.settings.nodes import ReportSettings
from cogbot.sim import baselines, score
from cogbot.sim.record import Record, Shot
from cogbot.sim.spec import HEADS


class ReportNode(CogbotNode[ReportSettings]):
    settings_class = ReportSettings

    def __init__(self) -> None:
        super().__init__()
        self._record = Record()
        self._last_frame = 0.0
        self._truth = TruthFile(self.settings.report) if self.settings.robot in SIMULATORS else None

    def start(self) -> None:
        settings = self.settings
        inputs = [Path(source).expanduser() for source in (settings.scene, settings.camera) if source]
        title = f"cogbot: {Path(settings.scene).name or f'{settings.robot} robot'}"
        title += ", in Gazebo" * (settings.robot == "gazebo")
        self._on_footage = any(path.exists() for path in inputs)
        self._report = Report(Path(settings.report).expanduser(), title, inputs)
        Glances(self, self._on_glance)
        if self._truth is not None:
            self._truth.discard()
        else:
            listen(self, Odometry, topics.ODOM, self._on_odometry)
            listen(self, PointStamped, topics.SEEN, self._on_seen)
            listen(self, PointStamped, topics.POSITION, self._on_seen)
        listen(self, PointStamped, topics.MEETING, self._on_meeting)
        self.create_subscription(String, topics.MODE, self._on_mode, LATCHED)
        conduct, now = self._report.conduct, self.now
        listen(self, Float32MultiArray, MODULATORS, lambda sent: conduct.levels.append((now(), *sent.data)))
        listen(self, Float32, REWARD, lambda sent: conduct.rewards.append((now(), sent.data)))
        self.create_subscription(
            String, ACTION, lambda sent: conduct.actions.append((now(), sent.data)), LATCHED
        )

    def stop(self) -> None:
        if not self.started:
            return
        record, peers = self._record, {}
        scene_started = any(mode not in ("calibrating", "halted") for _, mode in record.modes)
        if self._truth is not None and scene_started:
            self._truth.take_into(record, self._last_frame)  # the simulator outlives pursuit by a moment
        window = score.FOOTAGE if self._on_footage else None
        if not self.interrupted and not record.base:
            # Tuning them takes a second or more. Ctrl-C gives them up, and still leaves a report.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            with contextlib.suppress(KeyboardInterrupt):
                peers = baselines.follow_truth(record, HEADS[self.settings.sim_head], window)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        print(self._report.finish(record, window, peers))

    def _on_glance(self, glance: Glance, image: Image) -> None:
        if self._record.start is None and glance.mode == "tracking":
            self._record.start = glance.arrived
        self._last_frame = glance.arrived
        self._record.note_sighting(glance)
        self._report.add(Shot.of(glance.arrived, image, glance))

    def _on_mode(self, message: String) -> None:
        if now := self.now():
            self._record.note_mode(now, message.data)

    def _on_odometry(self, message: Odometry) -> None:
        if pose := to_pose(message):
            self._record.base.add(self.now(), pose[:2])

    def _on_seen(self, message: PointStamped) -> None:
        if self._record.base:
            self._record.quarry.add(self.now(), (message.point.x, message.point.y))

    def _on_meeting(self, message: PointStamped) -> None:
        self._record.meetings.add(self.now(), (message.point.x, message.point.y))


NODE = ReportNode
