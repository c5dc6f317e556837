"""What pursuit believes, drawn for RViz before the camera."""

import importlib.util
from itertools import pairwise
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA, String

from cogbot.errors import InputError
from cogbot.geometry.view import HeadView
from cogbot.nodes import glances
from cogbot.nodes.inputs import listen
from cogbot.nodes.messages import to_header, to_point
from cogbot.nodes.node import CogbotNode
from cogbot.settings import topics
from cogbot.settings.watching import MarkerSettings

if importlib.util.find_spec("visualization_msgs") is None:
    raise InputError("markers need visualization_msgs; install it, or cogbot's `ros` extra")

from visualization_msgs.msg import Marker, MarkerArray

_DEPTH = 1.0  # [m] of the image plane that they are drawn on, as one camera gives no range
_LIFETIME = Duration(nanosec=300_000_000)
_WHITE, _GREY, _GREEN, _BLUE = (1.0, 1.0, 1.0), (0.6, 0.64, 0.7), (0.24, 1.0, 0.24), (0.16, 0.82, 1.0)
_ROUND_A_BOX = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


class MarkerNode(CogbotNode[MarkerSettings]):
    settings_class = MarkerSettings

    def start(self) -> None:
        self._markers = self.create_publisher(MarkerArray, topics.MARKERS, 1)
        listen(self, String, topics.GLANCE, self._on_glance)

    def _on_glance(self, message: String) -> None:
        if self._markers.get_subscription_count():
            glance = glances.from_message(message)
            self._markers.publish(MarkerArray(markers=markers_of(glance, self.settings.camera_frame)))


def markers_of(glance: glances.Glance, frame: str) -> list[Any]:
    """In the camera's optical frame at the exposure, so that RViz places them by the pose of that moment."""
    view, sighting = glance.view, glance.sighting
    header = to_header(glance.arrived if glance.exposure is None else glance.exposure, frame)

    def marker(name: str, kind: int, size: float, colour: tuple[float, ...], points: ArrayLike = ()) -> Any:
        made = Marker(header=header, ns=name, type=kind, lifetime=_LIFETIME)
        made.points = [to_point(point) for point in np.reshape(points, (-1, 3))]
        made.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
        # RViz warns of a scale that a kind of marker does not use.
        for axis in {Marker.TEXT_VIEW_FACING: "z", Marker.POINTS: "xy", Marker.SPHERE_LIST: "xyz"}.get(
            kind, "x"
        ):
            setattr(made.scale, axis, size)
        return made

    label = marker("mode", Marker.TEXT_VIEW_FACING, 0.08, _WHITE)
    label.text, label.pose.position.y = glance.mode, -0.15
    if view is None:
        return [label]
    corners = _on_plane(view, _ROUND_A_BOX * view.lens.size)
    edges = [end for near, far in pairwise(corners) for end in (0 * near, near, near, far)]
    markers = [label, marker("view", Marker.LINE_LIST, 0.002, _GREY, edges)]
    if sighting is not None:
        outline = sighting.box[:2] + _ROUND_A_BOX * sighting.box[2:]
        markers.append(marker("estimate", Marker.LINE_STRIP, 0.006, _WHITE, _on_plane(view, outline)))
        particles = _on_plane(view, view.pixel(sighting.particles))
        markers.append(marker("particles", Marker.POINTS, 0.005, _GREEN, particles))
    if glance.prediction is not None:
        ahead = _on_plane(view, view.pixel(glance.prediction[None]))
        markers.append(marker("forecast", Marker.SPHERE_LIST, 0.04, _BLUE, ahead))
    return markers


def _on_plane(view: HeadView, pixels: ArrayLike) -> np.ndarray:
    points = view.lens.points(pixels)
    return _DEPTH * np.column_stack([points, np.ones(len(points))])


NODE = MarkerNode
