"""A camera: how it forms a picture, and how its frames reach the computer."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.view import HeadView
from cogbot.sim.render import Renderer
from cogbot.sim.spec import CameraSpec, DeliverySpec
from cogbot.sim.world import Scene

_BLUR_SAMPLES = 5
_SWING_PERIOD = 1.7  # [s]
_NOISE_SHIFTS = 2**16


class Viewpoint(NamedTuple):
    """The truth about one instant."""

    scene_time: float
    pivot: tuple[float, float, float]  # [m], where the head's axes cross
    heading: tuple[float, float]  # [rad], the optical axis's bearing in the world


@dataclass(frozen=True, eq=False)
class Frame:
    stamp: float
    image: Image
    arrived: float


class Camera:
    def __init__(self, spec: CameraSpec, seed: int) -> None:
        self._spec = spec
        self._lens, self._mount = spec.lens, spec.mount
        self._renderer = Renderer(self._lens)
        self._random = np.random.default_rng([seed, 5])
        # Each frame's noise is a slice of one long draw, which is far cheaper than drawing anew.
        length = 3 * math.prod(spec.size) + _NOISE_SHIFTS if spec.noise else 0
        self._noise = np.round(spec.noise * self._random.standard_normal(length)).astype(np.int16)

    def view(self, viewpoint: Viewpoint) -> HeadView:
        return HeadView(self._lens, viewpoint.heading, self._mount)

    def eye(self, viewpoint: Viewpoint) -> Floats:
        """Where the lens is [m]."""
        (x, y, z), (pan, tilt), (forward, left, up) = viewpoint.pivot, viewpoint.heading, self._spec.offset
        level = forward * math.cos(tilt) + up * math.sin(tilt)
        x += level * math.cos(pan) - left * math.sin(pan)
        y += level * math.sin(pan) + left * math.cos(pan)
        return np.array([x, y, z + up * math.cos(tilt) - forward * math.sin(tilt)])

    def expose(self, scene: Scene, now: float, viewpoint: Callable[[float], Viewpoint]) -> Image:
        """`viewpoint` takes the time from the middle of the exposure."""
        spec, middle = self._spec, viewpoint(0.0)
        image: Image
        if spec.covered[0] <= middle.scene_time < spec.covered[1]:
            image = np.full((*spec.size[::-1], 3), 6, np.uint8)
        elif spec.shutter:
            offsets = spec.shutter * ((np.arange(_BLUR_SAMPLES) + 0.5) / _BLUR_SAMPLES - 0.5)
            total = np.sum([self._render(scene, viewpoint(offset)) for offset in offsets], 0, np.uint16)
            image = np.asarray((total + _BLUR_SAMPLES // 2) // _BLUR_SAMPLES, np.uint8)
        else:
            image = self._render(scene, middle)

        exposure = 1 + spec.exposure_swing * math.sin(math.tau * now / _SWING_PERIOD)
        gains = [exposure * gain for gain in scene.light(middle.scene_time)]
        if gains != [1, 1, 1]:
            cv2.transform(image, np.diag(gains), image)
        if spec.noise:
            noise = self._noise[self._random.integers(_NOISE_SHIFTS) :][: image.size].reshape(image.shape)
            cv2.add(image, noise, image, dtype=cv2.CV_8U)
        if spec.burnt_in_clock:
            scale = spec.size[0] / 640
            for colour, thickness in (((0, 0, 0), 4), ((255, 255, 255), 1)):
                text, corner = f"CAM 1  {now % 1e4:08.2f}", (6, round(36 * scale))
                cv2.putText(image, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, thickness)
        return image

    def _render(self, scene: Scene, viewpoint: Viewpoint) -> Image:
        eye, rotation = self.eye(viewpoint), self.view(viewpoint).optical_to_world
        return self._renderer.render(scene.pictures(viewpoint.scene_time, eye), eye, rotation)


class Delivery:
    """Decides which frames are lost, when the rest arrive and how they are stamped."""

    def __init__(self, spec: DeliverySpec, seed: int, now: float) -> None:
        self._spec = spec
        self._random = np.random.default_rng([seed, 6])
        self._epoch = self._arrived = now
        self._stamps = deque([now + spec.stamp_offset], maxlen=3)

    def schedule(self, exposure: float, scene_time: float) -> tuple[float, float] | None:
        """The stamp and the arrival time, or None for a frame that is lost."""
        spec = self._spec
        loss, jitter, spoiling = self._random.random(3).tolist()
        if loss < spec.dropped:
            return None
        step_time, step = spec.delay_step
        delay = spec.delay + spec.jitter * (2 * jitter - 1) + (step if scene_time >= step_time else 0.0)
        self._arrived = max(self._arrived, exposure + max(0.0, delay))
        if spec.stamps == "zero":
            return 0.0, self._arrived
        if spoiling < spec.bad_stamps:
            zero_repeat_or_straggler = 0.0, self._stamps[-1], self._stamps[0] - 0.5 / spec.rate
            return zero_repeat_or_straggler[self._random.integers(3)], self._arrived
        times = {"exposure": exposure, "arrival": self._arrived, "frozen": self._epoch}
        self._stamps.append(times[spec.stamps] + spec.stamp_offset)
        return self._stamps[-1], self._arrived
