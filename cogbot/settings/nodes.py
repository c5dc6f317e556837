"""The parameters of the nodes that graphs share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cogbot.errors import InputError
from cogbot.settings.arguments import BUSES, SIMULATORS, Arguments, target_box
from cogbot.settings.declaration import Settings, Value, setting

_TURN = (-math.tau, math.tau)


@dataclass(frozen=True)
class FrameSettings(Settings):
    """A namespace does not reach frame names, so a second robot needs its own."""

    base_frame: str = setting("base_link", "The frame that the head stands on.")
    odom_frame: str = setting("odom", "The frame of `odom`, in which targets are placed on a moving base.")


@dataclass(frozen=True)
class HeadSettings(FrameSettings):
    head: str = Arguments.like("head")
    pan_joint: str = setting("pan_joint", "The joint that turns left.")
    tilt_joint: str = setting("tilt_joint", "The joint that turns down.")
    tilt_first: bool = setting(False, "Send [tilt, pan], for a controller that lists its joints so.")

    @property
    def axes(self) -> tuple[str, ...]:
        return () if self.head == "none" else tuple(self.head.split("-"))

    def each(self, what: str) -> list[Any]:
        """`pan_what` and `tilt_what`, for the joints that the head has."""
        return [getattr(self, f"{axis}_{what}") for axis in self.axes]


@dataclass(frozen=True)
class PursuitSettings(HeadSettings):
    node = "pursuit"

    robot: str = Arguments.like("robot", default="external")
    target: str = Arguments.like("target")
    state_dir: str = Arguments.like("state_dir")
    duration: float = Arguments.like("duration")
    report: str = Arguments.like("report")
    record: str = Arguments.like("record")
    finder: str = setting(
        "auto",
        "What looks for moving things: the spiking cortex as a node, or frame differencing within pursuit. "
        "`auto` is the cortex for `target:=auto`, and differencing otherwise.",
        choices=("auto", "cortex", "difference"),
    )
    pan_limits: tuple[float, float] = setting(
        (-1.3089, 1.3089),
        "The lowest and highest goal: 75°, or 45° on a servo bus.",
        unit="rad",
        within=_TURN,
    )
    tilt_limits: tuple[float, float] = setting(
        (-0.7853, 0.7853),
        "The lowest and highest goal: 45°, or 30° on a servo bus.",
        unit="rad",
        within=_TURN,
    )
    head_speed: float = setting(5.2359, "The fastest that a goal may move.", unit="rad/s", within=(0.1, 50))
    max_turn_rate: float = setting(1.0, "Of the base.", unit="rad/s", within=(0.01, 20))
    command_rate: float = setting(
        90.0, "Of head goals, counted from each frame's own.", unit="Hz", within=(10, 500)
    )
    delay_compensation: bool = setting(True, "Predict across the loop's delay.")
    anticipation: bool = setting(True, "Learn motion that repeats.")
    memory: str = setting(
        "lookup", "How a target that comes back is recognised.", choices=("lookup", "attractor", "none")
    )
    calibrate_only: bool = setting(False, "Measure the head afresh, print the result and stop.")
    detection_class: str = setting("", "Follow only detections of this `class_id`.")
    detection_id: str = setting("", "Follow only the detection with this `id`.")
    camera_position: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0),
        "Of the head's pivot: forward and left of the base frame, and above the floor. "
        "A height above 0 gives the range of things on the floor.",
        unit="m",
        within=(-100, 100),
    )
    camera_pitch: float = setting(
        0.0, "How far the camera looks down when the tilt joint reads zero.", unit="rad", within=(-1.5, 1.5)
    )
    target_height: float = setting(
        0.0, "The target's own height. Above 0, range comes from its size.", unit="m", within=(0, 100)
    )
    assumed_range: float = setting(
        1.0,
        "Where `target/seen` puts a target of unknown range; 0 publishes nothing then. "
        "Graphs that drive default to 0.",
        unit="m",
        within=(0, 1000),
    )
    awaited_nodes: str = setting(
        "", "Nodes, with commas between, that must listen to `pursuit/mode` first. Graphs set this."
    )

    def __post_init__(self) -> None:
        target_box(self.target)
        for name, (low, high) in (("pan_limits", self.pan_limits), ("tilt_limits", self.tilt_limits)):
            if low >= high:
                raise InputError(f"{name} is the lowest goal, then the highest; got {low:g},{high:g}")
        if self.pan_joint == self.tilt_joint:
            raise InputError(f"pan_joint and tilt_joint are both {self.pan_joint!r}")


@dataclass(frozen=True)
class CortexSettings(Settings):
    node = "cortex"

    target: str = Arguments.like("target")

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        finder = values.get("finder", PursuitSettings.finder)
        return finder == "cortex" or (finder == "auto" and values.get("target", cls.target) == "auto")


@dataclass(frozen=True)
class CameraSettings(Settings):
    node = "camera"

    camera: str = Arguments.like("camera", default="0")
    camera_frame: str = setting("camera_optical_frame", "The `frame_id` of images.")
    camera_info_url: str = setting(
        "",
        "The lens of `camera`, as the YAML file that ROS's camera_calibration or OpenCV's sample writes: "
        "a path or a file:// URL. It is published as `camera/camera_info`.",
    )

    def __post_init__(self) -> None:
        if "://" in self.camera_info_url and not self.camera_info_url.startswith("file://"):
            raise InputError(f"camera_info_url is a path or a file:// URL; got {self.camera_info_url}")

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return bool(values.get("camera")) and values["robot"] != "sim"


@dataclass(frozen=True)
class SimulatorSettings(HeadSettings):
    node = "simulator"

    robot: str = Arguments.like("robot")
    scene: str = Arguments.like("scene")
    camera: str = Arguments.like("camera")
    target: str = Arguments.like("target")
    report: str = Arguments.like("report")
    camera_frame: str = CameraSettings.like("camera_frame")
    sim_head: str = setting(
        "reference", "The reference head, or a fast eye with human delays.", choices=("reference", "eye")
    )
    sim_bus: str = setting(
        "none",
        "Put the simulated head behind an emulated servo bus, and drive it with that bus's real driver.",
        choices=("none", *BUSES),
    )
    port: str = Arguments.like("port")
    image_width: int = setting(320, "Of the simulated 4:3 camera.", unit="px", within=(64, 1920))
    sonar: bool = setting(False, "Give a simulated base a sonar, which publishes `target/position`.")
    seed: int = setting(0, "Of the simulator's noise and random paths.", within=(0, 2**31))
    gz: str = setting(
        "", "Gazebo's `gz` program. By default, that of `make gazebo`, or else the one on PATH."
    )
    real_time_factor: float = setting(
        1.0, "The fastest that Gazebo runs. Lower it on a slow computer.", within=(0.2, 1.0)
    )

    def __post_init__(self) -> None:
        if self.robot == "gazebo" and self.sim_head != "reference":
            raise InputError(
                f"Gazebo has only the reference head; sim_head:={self.sim_head} needs robot:=sim"
            )

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return values["robot"] in SIMULATORS


@dataclass(frozen=True)
class ReportSettings(Settings):
    node = "report"

    report: str = Arguments.like("report", default="report")
    robot: str = PursuitSettings.like("robot")
    scene: str = Arguments.like("scene")
    camera: str = Arguments.like("camera")
    sim_head: str = SimulatorSettings.like("sim_head")

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return bool(values.get("report"))


@dataclass(frozen=True)
class BaseSettings(FrameSettings):
    """For every node that moves or stops the base."""

    drive: bool = Arguments.like("drive")
    max_speed: float = setting(0.2, "Of the base.", unit="m/s", within=(0.01, 10))
    max_turn_rate: float = PursuitSettings.like("max_turn_rate")
    stale_after: float = setting(
        0.25, "Silence of frames, odometry or decisions that stops the base.", unit="s", within=(0.1, 5)
    )
    enable_stamped_cmd_vel: str = setting(
        "auto",
        "Whether `cmd_vel` is TwistStamped. `auto` reads the type that the base subscribes to.",
        choices=("auto", "true", "false"),
    )


@dataclass(frozen=True)
class DeadmanSettings(BaseSettings):
    node = "deadman"

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return not values.get("remote_deadman")


@dataclass(frozen=True)
class DriverSettings(BaseSettings):
    """For a controller that drives through the dead-man."""

    remote_deadman: bool = setting(False, "Start no dead-man, as `cogbot node deadman` runs on the robot.")
