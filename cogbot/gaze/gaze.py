"""Frames and joint angles in, goals for a pan-tilt head out."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from cogbot import forecast, vision
from cogbot.errors import InputError, as_number
from cogbot.gaze.attention import Attention, Preference
from cogbot.gaze.calibration import Calibration
from cogbot.gaze.calibrator import Calibrator
from cogbot.gaze.frames import Frame
from cogbot.gaze.head import Body, Head
from cogbot.gaze.inputs import Inputs
from cogbot.gaze.joint import Joint
from cogbot.gaze.limits import Limits
from cogbot.gaze.refinement import Refiner
from cogbot.gaze.steering import Steering
from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView
from cogbot.vision import Sighting
from cogbot.vision.patch import checked_image, size_of


def warm_up() -> None:
    """Compiles every kernel, or loads it from the cache, so that no frame waits for one."""
    joint = Joint()
    joint.rest_at(0.0, 0.0)
    joint.send(0.1, 0.0)
    joint.angles(np.zeros(1))
    vision.warm_up()
    forecast.warm_up()


class Gaze:
    """Measures a pan-tilt head by wiggling it, and then keeps it pointed at a target.

    Give it every frame and reading. Call `command` after each frame and about 100 times a second, and
    send each goal that it returns at once: it counts on those goals to know where the head is going.
    Times are in seconds. `arrived` is on the clock of `command`; stamps may be on any other.

    With `auto_target` it follows the most coherent moving thing, found by itself or, without `own_finder`,
    by whoever calls `offer`. Switch `delay_compensation` or `anticipation` off to see what it is worth.
    """

    def __init__(
        self,
        camera_matrix: ArrayLike | None = None,
        limits: Limits | None = None,
        calibration: Calibration | None = None,
        *,
        has_tilt: bool = True,
        auto_target: bool = False,
        own_finder: bool = True,
        delay_compensation: bool = True,
        anticipation: bool = True,
    ) -> None:
        if not isinstance(limits, Limits | None) or not isinstance(calibration, Calibration | None):
            raise InputError(
                "give limits as a cogbot.gaze.Limits, and calibration as a cogbot.gaze.Calibration"
            )
        if camera_matrix is not None and np.array(camera_matrix, object).size != 9:
            raise InputError("a camera matrix is 3x3, as OpenCV gives it")
        self.enabled = True
        self.prefer: Preference | None = None  # picks among several moving things, for `auto_target`
        self._camera_matrix, self._limits, self._saved = camera_matrix, limits or Limits(), calibration
        members = forecast.ALL if anticipation else forecast.KINEMATIC
        self._attention = Attention(members, auto_target, own_finder)
        self._body = Body(has_tilt)
        self._inputs = Inputs(self._body)
        self._steering = Steering(self._body, self._limits, delay_compensation)
        self._size: tuple[int, int] | None = None
        self._lens: Lens | None = None
        self._calibrator: Calibrator | None = None
        self._head: Head | None = None
        self._refiner: Refiner | None = None
        self._unchecked: Frame | None = None  # by the refiner
        self._answered = False  # whether a goal has been asked for since the newest frame
        self._frames_used = 0
        self._was_stopped = False

    def frame(self, stamp: float, image: Image, arrived: float | None = None) -> None:
        image = checked_image(image)
        stamp, size = as_number("a stamp", stamp), size_of(image)
        self._check_calibration()
        if size != self._size:
            self._start_over(size)
        time = self._inputs.frame(stamp, arrived)
        if time is None:
            return
        self._frames_used += 1
        if self._calibrator is not None:
            self._calibrator.wiggle.frame(time, image)
        self._unchecked, self._answered = self._attention.see(stamp, time, image, self.prefer), False

    def joints(self, stamp: float, angles: Iterable[float], arrived: float | None = None) -> None:
        """An encoder reading, (pan, tilt) [rad]. NaN stands for a joint that was not read."""
        pan, tilt = _pair(angles, "a reading of the joints")
        tilt = tilt if self._body.has_tilt else 0 * pan
        self._inputs.joints(as_number("a stamp", stamp), (pan, tilt), arrived)

    def base(self, stamp: float, yaw: float, arrived: float | None = None) -> None:
        """The heading [rad] of the base that the head rides on, from its odometry."""
        self._inputs.base(as_number("a stamp", stamp), as_number("a yaw", yaw), arrived)

    def camera(self, lens: Lens) -> None:
        """The camera's own calibration. It is used for images of its size, from now on."""
        if not isinstance(lens, Lens):
            raise InputError(f"a lens is a cogbot.geometry.lens.Lens; got {type(lens).__name__}")
        known = self._lens is not None and np.array_equal(self._lens.optics, lens.optics)
        self._lens = lens
        if self._head is not None and lens.size == self._size and not known:
            self._use(Head(self._body, self._head.calibration, self._head.exposure_lead, lens))

    def select(self, box: Iterable[float], stamp: float | None = None) -> None:
        """Follows `box` of the newest frame, or of the one with `stamp`. Zero size means the thing there."""
        self._attention.select(box, stamp)

    def detection(self, stamp: float, box: Iterable[float]) -> None:
        """The target's box in the frame with `stamp`, however late. The first one chooses the target."""
        self._attention.detection(stamp, box)

    def offer(self, stamp: float, box: Iterable[float], *others: Iterable[float]) -> None:
        """Moving things that something else found in the frame with `stamp`, the likeliest target first."""
        self._attention.offer(stamp, (box, *others), self.prefer)

    def release(self) -> None:
        """Drops the target. The head stays where it is."""
        self._attention.belief = None
        self._steering.halt()

    def look(self, bearing: Iterable[float]) -> None:
        """Where to point while there is no target: (pan, tilt) [rad] from the base, whatever the wiring."""
        pair = _pair(bearing, "a bearing")
        if not all(map(math.isfinite, pair)):
            raise InputError(f"the bearing {pair} is not finite")
        self._steering.look(np.array(pair))

    def command(self, now: float) -> tuple[float, float] | None:
        """The (pan, tilt) [rad] to send now, or None to hold."""
        if self._answered:
            self._check_calibration()
        self._answered = True
        rewound = self._inputs.tick(as_number("the time", now))
        now = self._inputs.timeline.now
        stopped = not self.enabled or self._stale_input() is not None
        if self._calibrator is not None and (rewound or (self._was_stopped and not stopped)):
            self._calibrator.restart()
        if rewound and self._attention.belief is not None:
            self._attention.belief.forget_motion()
        self._was_stopped = stopped
        if stopped or not self._inputs.frames_began:
            return None
        if self._calibrator is not None:
            return self._calibrate(self._calibrator, now)
        assert self._head is not None
        return self._steering.command(now, self._head, self._attention.belief)

    @property
    def mode(self) -> str:
        """calibrating, idle, tracking, coasting, searching or halted."""
        if not self.enabled or self.fault is not None:
            return "halted"
        if self._head is None:
            return "calibrating"
        return "idle" if self._attention.belief is None else self._attention.belief.mode

    @property
    def fault(self) -> str | None:
        """Why the head is halted, unless the user halted it."""
        return self._stale_input() or (self._calibrator.fault if self._calibrator else None)

    @property
    def calibration(self) -> Calibration | None:
        """As measured at this start and refined since; None until then."""
        if self._head is None:
            return None
        lead, inputs = self._head.exposure_lead, self._inputs
        return replace(
            self._head.calibration,
            camera_delay=lead + inputs.frame_wait,
            stamp_offset=inputs.stamp_offset(lead),
        )

    @property
    def sighting(self) -> Sighting | None:
        """The target in the newest frame."""
        return None if self._attention.belief is None else self._attention.belief.sighting

    @property
    def view(self) -> HeadView | None:
        """Where the camera pointed in the newest frame."""
        return self._attention.view

    @property
    def exposure(self) -> float | None:
        """When the newest frame was taken, on the clock of `command`."""
        if self._head is None:
            return None
        return self._inputs.camera.time - self._head.exposure_lead - (self._inputs.timeline.shift or 0.0)

    @property
    def prediction(self) -> Floats | None:
        """Where the target is expected when the last goal acts, as a bearing in the world."""
        return self._steering.prediction if self.mode in ("tracking", "coasting") else None

    @property
    def counts(self) -> dict[str, int]:
        return {
            "frames used": self._frames_used,
            "targets chosen": self._attention.targets_chosen,
            "frames with odd stamps": self._inputs.camera.dropped,
            "readings with odd stamps": self._inputs.dropped_readings,
        }

    def _stale_input(self) -> str | None:
        if self._inputs.frames_began and self._inputs.frames_stale(patient=self._head is None):
            return "the camera has stopped sending frames"
        if self._head is not None and self._head.calibration.encoders and self._inputs.encoders_stale():
            return "the joints have stopped reporting their angles"
        return None

    def _start_over(self, size: tuple[int, int]) -> None:
        """Another size of image is another camera, which has to be measured."""
        if self._camera_matrix is not None and self._size is None and np.any(self._camera_matrix):
            self._lens = Lens.from_camera_info(self._camera_matrix, size)
        self._size, self._head, self._refiner = size, None, None
        self._attention.start_over(size)
        self._calibrator = Calibrator(self._inputs, self._limits, size, self._saved)

    def _calibrate(self, calibrator: Calibrator, now: float) -> tuple[float, float] | None:
        goal = calibrator.goal(now)
        sent = None if goal is None else self._steering.send(now, goal)
        if calibrator.result is not None and self._size is not None:
            calibration, lead = calibrator.result.calibration, calibrator.result.exposure_lead
            lens = self._lens if self._lens is not None and self._lens.size == self._size else None
            self._calibrator, self._refiner = None, Refiner(self._size, now)
            self._steering.rest = calibrator.home
            self._use(Head(self._body, calibration, lead, lens))
        return sent

    def _use(self, head: Head | None) -> None:
        if head is not self._head:
            self._head = head
            self._attention.use(head)

    def _check_calibration(self) -> None:
        """Against the newest frame. It can wait until that frame's goal has gone out."""
        frame, self._unchecked = self._unchecked, None
        head, refiner, inputs, seen = self._head, self._refiner, self._inputs, self.sighting
        if frame is None or head is None or refiner is None or self._size is None:
            return
        head = refiner.refine(head, frame.time, frame.picture, seen.box if seen else None)
        self._steering.feel(inputs.timeline.now, inputs.frame_interval)
        stalled_at = refiner.stalled_pose(head, seen.box) if seen else None
        if stalled_at is not None:
            self._calibrator = Calibrator(inputs, self._limits, self._size, head.calibration)
            self._calibrator.recover_from_stall(stalled_at, inputs.timeline.now)
        self._use(head if stalled_at is None else None)


def _pair(numbers: Iterable[float], what: str) -> tuple[float, float]:
    try:
        pan, tilt = map(float, numbers)
    except (TypeError, ValueError):
        raise InputError(f"{what} is two numbers, pan and tilt; got {numbers!r}") from None
    return pan, tilt
