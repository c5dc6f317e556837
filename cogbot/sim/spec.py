"""What a simulated head is made of, and what can be wrong with it."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from cogbot.geometry.arrays import Floats
from cogbot.geometry.lens import Lens

NEVER = math.inf


@dataclass(frozen=True)
class CameraSpec:
    """How the picture is formed."""

    size: tuple[int, int] = (320, 240)  # [px]
    view: float = math.radians(50)  # [rad] from left to right, before distortion
    distortion: tuple[float, ...] = ()  # plumb_bob coefficients
    roll: float = 0.0  # [rad] about the optical axis; pi is upside down
    mirrored: bool = False
    offset: tuple[float, float, float] = (0.0, 0.0, 0.0)  # [m] forward, left and up from the axes' crossing
    shutter: float = 0.0  # [s] of motion blur, centred on the exposure
    noise: float = 0.0  # [grey levels] RMS
    exposure_swing: float = 0.0  # brightness swings by this share, every 1.7 s
    covered: tuple[float, float] = (NEVER, NEVER)  # [s] of scene time, from and until
    burnt_in_clock: bool = False
    has_camera_info: bool = True

    @property
    def lens(self) -> Lens:
        pinhole = Lens.pinhole(self.size[0] / 2 / math.tan(self.view / 2), self.size)
        return replace(pinhole, distortion=np.array(self.distortion, float))

    @property
    def mount(self) -> Floats:
        """As `HeadView` takes it."""
        cos, sin = math.cos(self.roll), math.sin(self.roll)
        return np.array([[cos, -sin], [sin, cos]]) * (-1.0 if self.mirrored else 1.0, 1.0)


@dataclass(frozen=True)
class DeliverySpec:
    """When frames arrive, and what their stamps say."""

    rate: float = 30.0  # [Hz]
    delay: float = 0.1  # [s] from exposure to arrival
    jitter: float = 0.0  # [s] either way, uniform; frames stay in order
    delay_step: tuple[float, float] = (NEVER, 0.0)  # [s]: from this scene time, this much more delay
    dropped: float = 0.0  # share of frames
    stamps: Literal["exposure", "arrival", "zero", "frozen"] = "exposure"
    stamp_offset: float = 0.0  # [s]; below zero is early
    bad_stamps: float = 0.0  # share of stamps that are zero, repeated or out of order


@dataclass(frozen=True)
class ServoSpec:
    """Position servos: dead time, then a second-order lag with a top speed."""

    dead_time: float = 0.05  # [s]
    natural_frequency: float = 25.0  # [rad/s]
    damping: float = 0.8
    top_speed: float = math.radians(300)  # [rad/s]
    backlash: float = 0.0  # [rad] of free play from side to side, which the encoders do not see
    signs: tuple[int, int] = (1, 1)  # of pan and tilt; -1 is reversed
    swapped: bool = False  # the first joint tilts and the second pans
    stuck: bool = False
    has_encoders: bool = True
    encoder_step: float = 0.0  # [rad]


@dataclass(frozen=True)
class HeadSpec:
    camera: CameraSpec = CameraSpec()
    delivery: DeliverySpec = DeliverySpec()
    servos: ServoSpec = ServoSpec()

    def but(self, **changes: Any) -> "HeadSpec":
        """This head with some fields of its parts changed: `REFERENCE.but(delay=0.19, roll=math.pi)`."""
        parts = {
            name: replace(part, **{key: changes.pop(key) for key in vars(part) if key in changes})
            for name, part in vars(self).items()
        }
        if changes:
            raise TypeError(f"a head has no {', '.join(changes)}")
        return HeadSpec(**parts)

    @property
    def total_delay(self) -> float:
        """[s]: the camera's delay and the servos' dead time."""
        return self.delivery.delay + self.servos.dead_time


REFERENCE = HeadSpec()
EYE = REFERENCE.but(
    rate=60.0, delay=0.05, dead_time=0.04, natural_frequency=120.0, damping=1.0, top_speed=math.radians(700)
)
HEADS = {"reference": REFERENCE, "eye": EYE}


def random_head(seed: int) -> HeadSpec:
    """A head with 20-400 ms of total delay, a 30-110 degree view, 10-60 Hz and up to 1 degree of play."""
    random = np.random.default_rng([seed, 1])

    def chance(share: float) -> bool:
        return bool(random.random() < share)

    total_delay, camera_share = random.uniform(0.02, 0.4), random.uniform(0.4, 0.8)
    return REFERENCE.but(
        delay=total_delay * camera_share,
        dead_time=total_delay * (1 - camera_share),
        view=math.radians(random.uniform(30, 110)),
        rate=random.uniform(10, 60),
        backlash=math.radians(random.uniform(0, 1)),
        natural_frequency=random.uniform(12, 40),
        damping=random.uniform(0.5, 1.1),
        top_speed=math.radians(random.uniform(200, 500)),
        signs=(-1 if chance(0.3) else 1, -1 if chance(0.3) else 1),
        swapped=chance(0.1),
        roll=random.normal(0, math.radians(2)) + math.pi * chance(0.2),
        mirrored=chance(0.1),
        has_encoders=chance(0.75),
        encoder_step=math.tau / 4096,
        has_camera_info=chance(0.5),
        stamps="arrival" if chance(0.25) else "exposure",
        stamp_offset=random.uniform(-1.0, 0.15) * chance(0.3),
        jitter=random.uniform(0, 0.003),
        noise=random.uniform(0, 3),
    )
