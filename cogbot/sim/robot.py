"""The simulated robot: goals in, sensor messages out."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import bearings_of
from cogbot.sim.base import Base, BaseSpec, Odometry
from cogbot.sim.camera import Camera, Delivery, Frame, Viewpoint
from cogbot.sim.record import Record
from cogbot.sim.servos import Servos
from cogbot.sim.sonar import Echo, Sonar, SonarSpec
from cogbot.sim.spec import REFERENCE, HeadSpec
from cogbot.sim.world import Scene, Thing

TICK = 0.01  # [s] between readings of the encoders, and between samples of the truth
_TICKS_PER_ODOMETRY = 2


class Joints(NamedTuple):
    stamp: float
    position: tuple[float, float]  # [rad]


Message = Frame | Joints | Odometry | Echo


class Robot:
    """A head, perhaps on a base, in a scene that stands still until `start`.

    `now` is the caller's clock at power-on. The truth is for scorers alone: it goes to `record`, if that is
    set, and is told by `box_in`, `exposure_of` and `wheels.truth`.
    """

    def __init__(
        self,
        scene: Scene,
        head: HeadSpec = REFERENCE,
        base: BaseSpec | None = None,
        sonar: SonarSpec | None = None,
        *,
        seed: int = 0,
        now: float = 1000.0,
    ) -> None:
        self.scene, self.head, self.now = scene, head, now
        self.record: Record | None = None
        self.wheels = Base(base, now) if base else None
        self._servos = Servos(head.servos, scene.first_heading(), now)
        self._camera = Camera(head.camera, seed)
        self._delivery = Delivery(head.delivery, seed, now)
        self._sonar = Sonar(sonar, self._echo_source, seed, now) if sonar else None
        self._epoch, self._started = now, math.inf
        self._ticks = self._exposures = 0
        self._in_flight: deque[Frame] = deque()
        self._truths: WeakKeyDictionary[Frame, tuple[float, Viewpoint]] = WeakKeyDictionary()

    @property
    def lens(self) -> Lens | None:
        """What camera_info says, if there is any."""
        return self.head.camera.lens if self.head.camera.has_camera_info else None

    @property
    def camera_matrix(self) -> Floats | None:
        """camera_info's `k`, which counts pixels from the first one's centre."""
        lens = self.lens
        return None if lens is None else lens.matrix - [(0, 0, 0.5), (0, 0, 0.5), (0, 0, 0)]

    @property
    def scene_time(self) -> float:
        return self._scene_time_at(self.now)

    @property
    def next_event(self) -> float:
        """Until this time, `advance` has nothing to do."""
        arrival = self._in_flight[0].arrived if self._in_flight else math.inf
        echo = self._sonar.next_arrival if self._sonar else math.inf
        return min(self._next_tick, self._next_exposure, arrival, echo)

    def start(self) -> float:
        """Sets the scene going, if it is not yet, at the next exposure. Returns that time."""
        self._started = min(self._started, self._next_exposure)
        if self.record is not None:
            self.record.start = self._started
        return self._started

    def point(self, now: float, goal: Sequence[float] | Floats) -> None:
        self._servos.command(now, goal)

    def drive(self, now: float, speed: float, turn_rate: float) -> None:
        if self.wheels:
            self.wheels.command(now, speed, turn_rate)

    def advance(self, now: float) -> list[Message]:
        """Runs up to `now`, and returns what arrived meanwhile, in order."""
        messages: list[Message] = []
        while (event := self.next_event) <= now:
            self.now = event
            self._servos.advance(event)
            if self.wheels:
                self.wheels.advance(event)
            if event == self._next_tick:
                messages += self._tick()
            if event == self._next_exposure:
                self._expose()
            while self._in_flight and self._in_flight[0].arrived <= event:
                messages.append(self._in_flight.popleft())
            if self._sonar:
                messages += self._sonar.advance(event)
        return messages

    def exposure_of(self, frame: Frame) -> float:
        return self._truths[frame][0]

    def box_in(self, frame: Frame, thing: Thing | None = None) -> Box | None:
        """The true box of the target, or of another thing. It may be hidden, or outside the image."""
        _, viewpoint = self._truths[frame]
        eye = self._camera.eye(viewpoint)
        outline = (thing or self.scene).outline(viewpoint.scene_time, eye)
        if outline is None:
            return None
        pixels = self._camera.view(viewpoint).pixel(bearings_of(outline - eye))
        return Box(*pixels.min(axis=0).tolist(), *np.ptp(pixels, axis=0).tolist())

    @property
    def _next_tick(self) -> float:
        return self._epoch + self._ticks * TICK

    @property
    def _next_exposure(self) -> float:
        return self._epoch + self._exposures / self.head.delivery.rate

    def _scene_time_at(self, time: float) -> float:
        return max(0.0, time - self._started)

    def _target_at(self, time: float) -> Sequence[float] | None:
        return self.scene.target(self._scene_time_at(time))

    def _echo_source(self, time: float) -> Sequence[float]:
        return self._target_at(time) or (math.nan,) * 3

    def _viewpoint(self, ahead: float = 0.0) -> Viewpoint:
        """`ahead` [s] is a moment either way, within which turning is taken as steady."""
        (pan, tilt), (pan_rate, tilt_rate) = self._servos.heading, self._servos.velocity
        pivot = 0.0, 0.0, 0.0
        if self.wheels:
            base = self.wheels.truth
            pivot = base.x, base.y, self.wheels.spec.head_height
            pan, pan_rate = pan + base.yaw, pan_rate + base.turn_rate
        heading = pan + ahead * pan_rate, tilt + ahead * tilt_rate
        return Viewpoint(self._scene_time_at(self.now + ahead), pivot, heading)

    def _tick(self) -> list[Message]:
        messages: list[Message] = []
        if self.head.servos.has_encoders:
            messages.append(Joints(self.now, self._servos.reading))
        if self.wheels and self._ticks % _TICKS_PER_ODOMETRY == 0:
            messages.append(self.wheels.odometry)
        if self.record is not None:
            self._note_truth(self.record, self.now, self._viewpoint())
        self._ticks += 1
        return messages

    def _note_truth(self, record: Record, time: float, viewpoint: Viewpoint) -> None:
        record.gaze.add(time, viewpoint.heading)
        if self.wheels:
            record.base.add(time, viewpoint.pivot[:2])
        target = self._target_at(time)
        if target is not None:
            x, y, z = (target - self._camera.eye(viewpoint)).tolist()
            pan = viewpoint.heading[0] + math.remainder(math.atan2(y, x) - viewpoint.heading[0], math.tau)
            record.target.add(time, (pan, math.atan2(-z, math.hypot(x, y))))
            if self.wheels:
                record.quarry.add(time, target[:2])

    def _expose(self) -> None:
        self._exposures += 1
        times = self._delivery.schedule(self.now, self.scene_time)
        if times is not None:
            frame = Frame(times[0], self._camera.expose(self.scene, self.now, self._viewpoint), times[1])
            self._truths[frame] = self.now, self._viewpoint()
            self._in_flight.append(frame)
