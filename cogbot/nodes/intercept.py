"""The echo-state node: the target's positions in; its forecast, the meeting point and a velocity out."""

import math
from collections.abc import Iterator

import numpy as np
from geometry_msgs.msg import PointStamped, PoseStamped
from nav_msgs.msg import Path

from cogbot.behaviour.intercept import Guidance, Interceptor, warm_up
from cogbot.behaviour.steering import STOP, BaseLimits
from cogbot.geometry.poses import Pose
from cogbot.nodes.driver import BaseDriver
from cogbot.nodes.inputs import SILENT, listen
from cogbot.nodes.messages import to_header, to_point, to_seconds, to_stamped_point
from cogbot.nodes.node import WARN, CogbotNode, Problem, Pulse
from cogbot.settings import topics
from cogbot.settings.graphs.intercept import InterceptSettings

_PERIOD = 0.04  # [s] between decisions
_FORECAST_STEP = 0.1  # [s]
_OWN_CLOCK = (-0.1, 1.0)  # [s] from a stamp to its arrival; outside this, the sensor's clock is not ours


class InterceptNode(CogbotNode[InterceptSettings]):
    """Works on the clock of the target's sensor, so that forecasts are stamped as its positions are."""

    settings_class = InterceptSettings
    traffic = "small"

    def prepare(self) -> None:
        warm_up()

    def start(self) -> None:
        settings = self.settings
        limits = BaseLimits(
            settings.max_speed,
            settings.max_acceleration,
            settings.max_turn_rate,
            settings.max_turn_acceleration,
        )
        # A sensor that falls silent gets a moment more than odometry, in which the camera takes over.
        timeout = settings.stale_after + _PERIOD
        self._interceptor = Interceptor(
            Guidance(settings.guidance, limits, settings.base_delay, settings.stand_off, timeout)
        )
        self._horizons = np.arange(0.0, settings.forecast_horizon + _FORECAST_STEP / 2, _FORECAST_STEP)
        self._sensor, self._camera = Pulse(), Pulse()
        self._frame = settings.odom_frame
        self._clock_lead = 0.0  # [s] by which our clock is ahead of the sensor's
        self._forecast_due = False
        self._forecasts = self.create_publisher(Path, topics.FORECAST, 1)
        self._meetings = self.create_publisher(PointStamped, topics.MEETING, 1)
        listen(self, PointStamped, topics.POSITION, self._on_position, 20)
        listen(self, PointStamped, topics.SEEN, self._on_seen, 5)
        self._base = BaseDriver(self, settings)
        self.create_timer(_PERIOD, self._decide)

    def stop(self) -> None:
        if self.started:
            self._base.stop()

    def problems(self) -> Iterator[Problem]:
        yield from self._base.problems()
        if (
            min(self._sensor.silence, self._camera.silence) > SILENT
            and self._base.pursuit_mode != "calibrating"
        ):
            yield (
                WARN,
                f"no target on {' or '.join(map(self.resolve_topic_name, (topics.POSITION, topics.SEEN)))}",
            )
        if self._clock_lead:
            yield WARN, "the target's stamps are not on this clock, so its sensor's delay is taken as zero"

    def readings(self) -> dict[str, object]:
        readings = {"positions [Hz]": self._sensor.rate(), "sightings [Hz]": self._camera.rate()}
        if self._interceptor.forecaster.stamp is not None:
            readings["sigma at 1 s [m]"] = float(self._interceptor.forecaster.predict(1.0).sigma)
            shares = self._interceptor.forecaster.shares(1.0)
            readings |= {f"share of {member}": float(share) for member, share in shares.items()}
        return {**readings, **self._base.readings()}

    def _on_position(self, message: PointStamped) -> None:
        if self._observe(topics.POSITION, message):
            self._sensor.beat()

    def _on_seen(self, message: PointStamped) -> None:
        self._camera.beat()
        if self._sensor.silence > self.settings.stale_after:
            self._observe(topics.SEEN, message)

    def _observe(self, topic: str, message: PointStamped) -> bool:
        settings, point, arrival = self.settings, message.point, self.arrival()
        frame, position = (
            message.header.frame_id or settings.odom_frame,
            np.array([point.x, point.y, point.z]),
        )
        if frame not in (settings.odom_frame, settings.base_frame):
            wanted = f"{settings.odom_frame} or {settings.base_frame}"
            self.complain(f"{self.resolve_topic_name(topic)} is in frame {frame!r}; publish it in {wanted}")
            return False
        if not (arrival and math.isfinite(position.sum())):
            return False
        stamp = to_seconds(message.header.stamp) or arrival - self._clock_lead
        earliest, latest = _OWN_CLOCK
        if not earliest < arrival - stamp - self._clock_lead < latest:
            self._clock_lead = 0.0 if earliest < arrival - stamp < latest else arrival - stamp
        if frame == settings.base_frame and self._base.pose is not None:
            frame, position = (
                settings.odom_frame,
                self._base.poses.at(stamp + self._clock_lead).to_odom(position),
            )
        self._interceptor.observe(stamp, position)
        self._frame, self._forecast_due = frame, True
        return True

    def _decide(self) -> None:
        base, interceptor, now = self._base, self._interceptor, self.now() - self._clock_lead
        # Without odometry the robot is its own origin: there is a meeting point, though nothing is driven.
        measured = now if base.pose is None else base.measured_at - self._clock_lead
        interceptor.odometry(measured, base.pose or Pose(), (base.speed, base.turn_rate))
        base.send(*(interceptor.command(now) or STOP))
        if not self._forecast_due:
            return
        self._forecast_due = False
        if (meeting := interceptor.meeting) is not None:
            self._meetings.publish(to_stamped_point(meeting.stamp, self._frame, meeting.position))
        if (last := interceptor.forecaster.stamp) is not None and self._forecasts.get_subscription_count():
            path = Path(header=to_header(last, self._frame))
            for horizon, position in zip(
                self._horizons, interceptor.forecaster.path(self._horizons), strict=True
            ):
                pose = PoseStamped(header=to_header(last + horizon, self._frame))
                pose.pose.position = to_point(position)
                path.poses.append(pose)
            self._forecasts.publish(path)


NODE = InterceptNode
