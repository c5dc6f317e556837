"""Carries frames to a `Gaze`, and its goals to the head."""

import math
import statistics
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Vector3Stamped
from std_msgs.msg import Header, String
from std_srvs.srv import SetBool

from cogbot.gaze import Calibration, Gaze, warm_up
from cogbot.geometry.arrays import Image
from cogbot.geometry.view import bearings_of, wrap
from cogbot.nodes import glances
from cogbot.nodes.calibrations import calibration_file
from cogbot.nodes.head import BodySensors, HeadGoals, gaze_for
from cogbot.nodes.inputs import Frames, Listener
from cogbot.nodes.memory import TargetNames
from cogbot.nodes.messages import to_seconds
from cogbot.nodes.node import ERROR, LATCHED, WARN, CogbotNode, Problem, Pulse
from cogbot.nodes.targets import TargetChoice, TargetNews
from cogbot.settings import topics
from cogbot.settings.nodes import CortexSettings, PursuitSettings

_STALL = 0.15  # [s] between goals
_DISCOVERY_PATIENCE = 6.0  # [s] for the camera and the head to show up


class PursuitNode(CogbotNode[PursuitSettings]):
    settings_class = PursuitSettings
    _recorder: Any = None

    def __init__(self) -> None:
        super().__init__()
        settings = self.settings
        self._mode = "calibrating"
        self._modes = self.create_publisher(String, topics.MODE, LATCHED)
        self._modes.publish(String(data=self._mode))
        self._file = calibration_file(self.state_folder(settings.state_dir, settings.robot))
        saved = self._file.load(Calibration.load)
        kind, head = gaze_for(settings)
        self._gaze: Gaze = (self._recorded(kind) if settings.record else kind)(
            **head,
            calibration=None if settings.calibrate_only else saved,
            auto_target=settings.target == "auto",
            own_finder=not CortexSettings.wanted(vars(settings)),
            delay_compensation=settings.delay_compensation,
            anticipation=settings.anticipation,
        )
        self._ticks = Pulse()
        self._enabled = True
        self._found_head = self._headless = self._calibrated = False
        self._frame_times: deque[float] = deque(maxlen=60)  # [s] from a frame's arrival to its goal
        self._goals, self._choice, self._news = HeadGoals(self), TargetChoice(self), TargetNews(self)
        self._names = TargetNames(self, self._gaze)
        self.create_service(SetBool, topics.PURSUIT_ENABLE, self._on_enable)

    def _recorded(self, kind: type[Gaze]) -> Callable[..., Any]:
        from cogbot.gaze.replay import Recorder  # rosbags is slow to load

        def make(**options: Any) -> Recorder:
            names = self.settings.each("joint") or [self.settings.base_frame]
            self._recorder = Recorder(Path(self.settings.record).expanduser(), kind, names, **options)
            return self._recorder

        return make

    def prepare(self) -> None:
        warm_up()
        self._names.prepare()

    def ready(self) -> bool:
        listening = {
            one.node_name
            for one in self.get_subscriptions_info_by_topic(topics.MODE)
            if one.node_namespace == self.get_namespace()
        }
        return set(filter(None, self.settings.awaited_nodes.split(","))) <= listening

    def start(self) -> None:
        self._began, self._began_by_clock = time.monotonic(), self.now()
        # Not sooner: this publisher shows the other nodes that pursuit has loaded.
        self._glances = self.create_publisher(String, topics.GLANCE, 1)
        self._body = BodySensors(self, self._gaze)
        self._frames = Frames(self, self._on_frame)
        Listener(self, Vector3Stamped, topics.LOOK, self._on_look)
        # A timer sends goals too, so that the head keeps moving between frames and through a dropped one.
        self._timer = self.create_timer(1 / self.settings.command_rate, self._on_tick)
        self.chores.append(self._keep_house)

    def stop(self) -> None:
        self._names.stop()
        if self._gaze.calibration is not None:
            self._file.save(self._gaze.calibration.save)  # as refined while tracking
        if self.settings.calibrate_only and self.interrupted and not self._calibrated:
            self.status = 130
        if self._recorder is not None:
            self._recorder.close()

    def problems(self) -> Iterator[Problem]:
        if not self.now():
            yield ERROR, "use_sim_time is true, and nothing has come on /clock"
        for part in (self._frames, self._goals, self._body, self._choice, self._names):
            yield from part.problems()
        if self._gaze.fault is not None:
            yield ERROR, self._gaze.fault
        if self._recorder is not None and self._recorder.trouble:
            yield ERROR, self._recorder.trouble
        if self._file.trouble is not None:
            yield WARN, self._file.trouble

    def readings(self) -> dict[str, object]:
        gaze = self._gaze
        readings: dict[str, object] = {"mode": self._mode, "frames [Hz]": self._frames.pulse.rate()}
        readings |= {"goals [Hz]": self._goals.pulse.rate(), **self._body.readings(), **gaze.counts}
        if self._frame_times:
            readings["frame to goal [ms]"] = 1e3 * statistics.median(self._frame_times)
        if gaze.calibration is not None:
            readings["total delay [ms]"] = 1e3 * gaze.calibration.total_delay
            readings["camera delay [ms]"] = 1e3 * gaze.calibration.camera_delay
            if gaze.calibration.stamp_offset is not None:
                readings["stamp offset [ms]"] = 1e3 * gaze.calibration.stamp_offset
        if gaze.sighting is not None:
            readings["confidence"] = float(gaze.sighting.confidence)
        return readings

    def _on_frame(self, header: Header, image: Image, arrived: float) -> None:
        if not arrived:  # simulated time has not begun
            return
        stamp = to_seconds(header.stamp)
        self._body.read()
        self._gaze.frame(stamp, image, arrived)
        self._choice.after_frame(self._gaze, stamp, (image.shape[1], image.shape[0]))
        self._send_goal()
        self._timer.reset()  # this goal stands in for a tick
        self._frame_times.append(self.now() - arrived)
        self._body.image_size = image.shape[1], image.shape[0]
        self._news.publish(self._gaze, header, image, self._body.poses)
        if self._glances.get_subscription_count():
            self._glances.publish(glances.to_message(stamp, arrived, self._gaze))
        self._names.after_frame(image, arrived)

    def _on_tick(self) -> None:
        # After a stall in this process, a frame may still be on its way, and the camera would seem silent.
        if self._ticks.silence > _STALL:
            self._ticks.beat()
        else:
            self._body.read_for_goal(tracking=self._mode == "tracking")
            self._send_goal()

    def _send_goal(self) -> None:
        self._ticks.beat()
        now = self.now()
        self._gaze.enabled = self._enabled and self._head_is_there()
        goal = self._gaze.command(now) if now else None
        if goal is not None:
            self._goals.send(goal)
        self._announce_mode()

    def _head_is_there(self) -> bool:
        """Until discovery has found its encoders, a head would be taken to be at zero, and sent there.

        Goals that nobody takes would leave a head without encoders somewhere other than it is thought to be.
        """
        heard = self._goals.heard
        self._found_head = self._found_head or self._body.settled(heard)
        return self._found_head and heard

    def _announce_mode(self) -> None:
        mode = self._gaze.mode if self._enabled else "halted"
        if self._enabled and not self._found_head:
            mode = "halted" if self._headless else "calibrating"
        if mode != self._mode:
            self._mode = mode
            self._modes.publish(String(data=mode))

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._enabled = self._gaze.enabled = request.data
        self._announce_mode()
        response.success = True
        return response

    def _on_look(self, message: Vector3Stamped) -> None:
        direction, frame = (message.vector.x, message.vector.y, message.vector.z), message.header.frame_id
        frames = self.settings.base_frame, self.settings.odom_frame
        if frame not in ("", *frames) or not 0 < math.hypot(*direction) < math.inf:
            self.complain(
                f"{self.resolve_topic_name(topics.LOOK)} needs a direction in {' or '.join(frames)}"
            )
            return
        pan, tilt = bearings_of(direction)
        if frame == self.settings.odom_frame and self._body.poses.newest is not None:
            pan = wrap(pan - self._body.poses.newest.yaw)
        self._gaze.look((pan, tilt))

    def _keep_house(self) -> None:
        running, calibrated = time.monotonic() - self._began, self._gaze.view is not None
        if calibrated and not self._calibrated and (calibration := self._gaze.calibration):
            saved = self._file.save(calibration.save)
            if self.settings.calibrate_only:
                if self.settings.robot == "sim":
                    print("This is the simulated head. For your own, add robot:=external.")
                print(
                    calibration.describe(),
                    f"Saved in {self._file.path}" if saved else self._file.trouble,
                    sep="\n",
                )
                self.finish(0 if saved else 1)
            else:
                self.get_logger().info(f"measured the head: {1e3 * calibration.total_delay:.0f} ms of delay")
        self._calibrated = calibrated
        has_frames, overdue = self._gaze.counts["frames used"] > 0, running > _DISCOVERY_PATIENCE
        self._headless = overdue and has_frames and not self._found_head
        hopeless = self._gaze.fault or self._headless or (overdue and not has_frames)
        if self.settings.calibrate_only and not self._calibrated and hopeless:
            causes = "; ".join(text for level, text in self.problems() if level == ERROR)
            print(f"cogbot: the head was not measured: {causes}", file=sys.stderr)
            self.finish(1)
        if self.settings.robot == "gazebo":  # whose time may pass much more slowly
            running = self.now() - self._began_by_clock
        if 0 < self.settings.duration <= running:
            self.finish()


NODE = PursuitNode
