"""What pursuit made of each frame, for the nodes that work beside it."""

import functools
import json
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from std_msgs.msg import Header, String

from cogbot.geometry.arrays import Floats, Image
from cogbot.geometry.box import Box
from cogbot.geometry.lens import Lens
from cogbot.geometry.view import HeadView
from cogbot.nodes.inputs import Frames, listen
from cogbot.nodes.messages import to_seconds
from cogbot.nodes.node import CogbotNode
from cogbot.settings import topics
from cogbot.vision.sighting import SEEN

_MOST_PARTICLES = 150
_KEPT = 8  # frames or glances that wait for their other half


class Seen(NamedTuple):
    """The part of a `Sighting` that is sent."""

    box: Box
    confidence: float
    bearing: Floats
    particles: Floats  # thinned

    @property
    def seen(self) -> bool:
        return self.confidence >= SEEN


class Glance(NamedTuple):
    """Named as `Gaze` names them. Times are on pursuit's clock, except the frame's own `stamp`."""

    stamp: float
    arrived: float
    exposure: float | None
    mode: str
    view: HeadView | None  # its bearings are in the odometry frame; None until the head is measured
    sighting: Seen | None
    prediction: Floats | None


def to_message(stamp: float, arrived: float, gaze: Any) -> String:
    """Of a `Gaze` that has just taken the frame with `stamp`."""
    view, sighting = gaze.view, gaze.sighting
    fields = {"stamp": stamp, "arrived": arrived, "exposure": gaze.exposure, "mode": gaze.mode}
    fields["prediction"] = gaze.prediction
    if view is not None:
        fields["view"] = view.heading, view.mount
        fields["lens"] = view.lens.matrix.ravel(), view.lens.size, view.lens.distortion, view.lens.model
    if sighting is not None:
        # As text, the particles would take longer to write and to read than all the rest.
        particles = sighting.particles[:: 1 + len(sighting.particles) // _MOST_PARTICLES].astype("<f4")
        fields["sighting"] = sighting.box, sighting.confidence, sighting.bearing, particles.tobytes().hex()
    return String(data=json.dumps(fields, default=lambda array: array.tolist()))


def from_message(message: String) -> Glance:
    fields = json.loads(message.data)
    view = sighting = None
    if "view" in fields:
        (heading, mount), (matrix, size, distortion, model) = fields["view"], fields["lens"]
        view = HeadView(_lens(tuple(matrix), tuple(size), tuple(distortion), model), heading, np.array(mount))
    if "sighting" in fields:
        box, confidence, bearing, particles = fields["sighting"]
        cloud = np.frombuffer(bytes.fromhex(particles), "<f4").astype(float).reshape(-1, 2)
        sighting = Seen(Box(*box), confidence, np.array(bearing), cloud)
    prediction = None if fields["prediction"] is None else np.array(fields["prediction"])
    times = fields["stamp"], fields["arrived"], fields["exposure"]
    return Glance(*times, fields["mode"], view, sighting, prediction)


@functools.lru_cache(maxsize=1)
def _lens(
    matrix: tuple[float, ...], size: tuple[int, int], distortion: tuple[float, ...], model: str
) -> Lens:
    return Lens(np.reshape(matrix, (3, 3)), size, np.array(distortion), model)


class Glances:
    """Calls back with each frame and pursuit's glance at it, whichever of the two comes first.

    While `wanted` says no, the camera is not even subscribed to, as each reader costs it a copy.
    """

    def __init__(
        self,
        node: CogbotNode[Any],
        callback: Callable[[Glance, Image], object],
        wanted: Callable[[Glance], bool] = lambda _: True,
    ) -> None:
        self._node, self._callback, self._wanted = node, callback, wanted
        self._frames: Frames | None = None
        self._images: deque[tuple[float, Image]] = deque(maxlen=_KEPT)
        self._glances: deque[Glance] = deque(maxlen=_KEPT)
        self._subscription = listen(node, String, topics.GLANCE, self._on_glance)

    def close(self) -> None:
        self._close_frames()
        self._node.destroy_subscription(self._subscription)

    def _close_frames(self) -> None:
        if self._frames is not None:
            self._frames.close()
        self._frames = None
        self._images.clear()

    def _on_glance(self, message: String) -> None:
        glance = from_message(message)
        if not self._wanted(glance):
            self._close_frames()
            return
        # Not sooner: a video file starts with its first subscriber, which has to be pursuit.
        self._frames = self._frames or Frames(self._node, self._on_frame)
        self._glances.append(glance)
        self._pair()

    def _on_frame(self, header: Header, image: Image, _: float) -> None:
        self._images.append((to_seconds(header.stamp), image))
        self._pair()

    def _pair(self) -> None:
        images = dict(self._images)
        for glance in reversed(self._glances):
            if glance.stamp in images:
                while self._glances.popleft() is not glance:
                    pass
                while self._images.popleft()[1] is not images[glance.stamp]:
                    pass
                self._callback(glance, images[glance.stamp])
                return
