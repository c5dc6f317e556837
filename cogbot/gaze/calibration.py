"""What has been measured about one head."""

import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from cogbot.files.state import load_state, save_state
from cogbot.gaze.joint import Encoder, Servo
from cogbot.gaze.mounting import Mounting
from cogbot.geometry.lens import Lens

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Uncertainty:
    """One standard deviation, for the worse joint."""

    delay: float  # [s]
    natural_frequency: float  # [rad/s]
    damping: float
    slack: float  # [rad]
    focal_length: float  # [px]


@dataclass(frozen=True)
class Calibration:
    """Joints are in the order of a goal. Without encoders, `camera_delay` includes their common dead time."""

    image_size: tuple[int, int]  # [px]
    slides: tuple[tuple[float, ...], ...]  # [px/rad]; the scenery's (right, down) motion for each joint
    servos: tuple[Servo, ...]
    encoders: tuple[Encoder, ...]  # none, or one a joint
    has_tilt: bool  # without, the second joint's numbers are stand-ins
    camera_delay: float  # [s], from exposure to arrival
    misfit: float  # the share of the scenery's motion that the model leaves unexplained
    uncertainty: Uncertainty
    pan_sign: float | None = None  # known once a base has turned under the head; see Mounting
    stamp_offset: float | None = None  # [s], stamp minus exposure; new at each launch, so never saved

    def __post_init__(self) -> None:
        slides = np.array(self.slides, float)
        if slides.shape != (2, 2) or not 1 < abs(np.linalg.det(slides)) < math.inf:
            raise ValueError("its slides are not those of two joints")
        if len(self.servos) != 2 or sorted(encoder.index for encoder in self.encoders) not in ([], [0, 1]):
            raise ValueError("it does not describe two joints")
        signs = {encoder.sign for encoder in self.encoders} | {self.pan_sign}
        if not (signs <= {1, -1, None} and math.isfinite(self.camera_delay) and 0 <= self.misfit < 1):
            raise ValueError("a sign, the delay or the misfit is out of range")

    @property
    def total_delay(self) -> float:
        """[s], from sending a goal to the arrival of a frame that shows the head starting to move."""
        return self.camera_delay + sum(servo.dead_time for servo in self.servos) / 2

    @property
    def focal_length(self) -> float:
        """[px] for each radian of a goal, at the middle of the image."""
        return math.sqrt(np.linalg.norm(self.slides, axis=1).prod())

    def lens(self) -> Lens:
        return Lens.pinhole(self.focal_length, self.image_size)

    def mounting(self, lens: Lens) -> Mounting:
        slides = np.array(self.slides).T / lens.focal_length
        gains = np.linalg.norm(slides, axis=0)
        if self.encoders and np.abs(gains - 1).max() < 0.03:
            slides /= gains  # an encoder's radian is truer than the fit's
        return Mounting.explain(slides, self.pan_sign, self.has_tilt)

    def save(self, path: Path | str) -> None:
        fields = asdict(self)
        del fields["stamp_offset"]
        save_state(Path(path), FORMAT_VERSION, fields)

    @classmethod
    def load(cls, path: Path | str) -> "Calibration":
        return load_state(Path(path), FORMAT_VERSION, cls._from_fields)

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> "Calibration":
        width, height = fields["image_size"]
        return cls(
            image_size=(int(width), int(height)),
            slides=tuple(tuple(map(float, slide)) for slide in fields["slides"]),
            servos=tuple(Servo(**servo) for servo in fields["servos"]),
            encoders=tuple(
                Encoder(int(one["index"]), float(one["sign"]), bool(one["sees_slack"]))
                for one in fields["encoders"]
            ),
            has_tilt=bool(fields["has_tilt"]),
            camera_delay=float(fields["camera_delay"]),
            misfit=float(fields["misfit"]),
            uncertainty=Uncertainty(**{name: float(value) for name, value in fields["uncertainty"].items()}),
            pan_sign=fields["pan_sign"],
        )

    def with_servo(self, index: int, servo: Servo) -> "Calibration":
        return replace(self, servos=(*self.servos[:index], servo, *self.servos[index + 1 :]))

    def describe(self) -> str:
        lens, spread = self.lens(), self.uncertainty
        mounting = self.mounting(lens)
        rows = {"total delay": f"{1e3 * self.total_delay:.1f} +- {1e3 * spread.delay:.1f} ms"}
        if self.encoders:
            rows["camera delay"] = f"{1e3 * self.camera_delay:.1f} ms, from exposure to arrival"
            if self.stamp_offset is not None:
                rows["stamp offset"] = f"{1e3 * self.stamp_offset:+.1f} ms, from exposure to stamp"
        rows["encoders"] = "in use" if self.encoders else "none that fit; angles are in commanded radians"
        rows["focal length"] = f"{self.focal_length:.1f} +- {spread.focal_length:.1f} px"
        rows["field of view"] = f"{math.degrees(lens.field_of_view):.1f} deg, for a lens with no distortion"
        rows["camera roll"] = f"{math.degrees(mounting.roll):+.1f} deg" + ", mirrored" * mounting.mirrored
        for axis, name in enumerate(("pan", "tilt")[: 1 + self.has_tilt]):
            index = 1 - axis if mounting.swapped else axis
            servo = self.servos[index]
            direction = "reversed" if mounting.signs[axis] < 0 else "normal"
            rows[f"{name} axis"] = f"{('first', 'second')[index]} number of a goal, {direction}"
            rows[f"{name} servo"] = (
                (f"dead time {1e3 * servo.dead_time:.1f} ms, " if self.encoders else "")
                + f"{servo.natural_frequency:.1f} +- {spread.natural_frequency:.1f} rad/s, "
                f"damping {servo.damping:.2f} +- {spread.damping:.2f}, "
                f"backlash {math.degrees(servo.slack):.2f} +- {math.degrees(spread.slack):.2f} deg"
            )
        rows["unexplained"] = f"{self.misfit:.1%} of the image's motion"
        return "\n".join(f"{name:<14} {value}" for name, value in rows.items())
