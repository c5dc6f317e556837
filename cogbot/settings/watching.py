"""The parameters of the nodes that show a run as it happens."""

from collections.abc import Mapping
from dataclasses import dataclass

from cogbot.settings.declaration import Settings, Value, setting
from cogbot.settings.nodes import CameraSettings


@dataclass(frozen=True)
class PageSettings(Settings):
    node = "page"

    view_port: int = setting(
        0, "Of the live page. 0 is 8642 or, if that is taken, any free port.", within=(0, 65535)
    )

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return bool(values.get("view"))


@dataclass(frozen=True)
class MarkerSettings(Settings):
    node = "markers"

    show_markers: bool = setting(False, "Start this node. `rviz.launch.py` starts one of its own.")
    camera_frame: str = CameraSettings.like("camera_frame")

    @classmethod
    def wanted(cls, values: Mapping[str, Value]) -> bool:
        return bool(values.get("show_markers"))
