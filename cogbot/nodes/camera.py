"""Publishes a device, a video file or a stream."""

import time
from collections.abc import Iterator

from sensor_msgs.msg import Image

from cogbot.hardware.camera import Camera
from cogbot.nodes import images
from cogbot.nodes.inputs import SILENT
from cogbot.nodes.messages import to_header
from cogbot.nodes.node import ERROR, CogbotNode, Problem, Pulse
from cogbot.settings import topics
from cogbot.settings.nodes import CameraSettings


class CameraNode(CogbotNode[CameraSettings]):
    """Starts with its first subscriber, which so sees a file's first frame, and ends with the file."""

    settings_class = CameraSettings

    def prepare(self) -> None:
        self._camera = Camera(self.settings.camera)

    def start(self) -> None:
        self._frames = Pulse()
        self._publisher = self.create_publisher(Image, topics.IMAGE, 1)  # reliable, or large frames are lost
        self._arrival = self.create_guard_condition(self._publish)
        self._waiting = self.every(0.05, self._play_if_heard)

    def stop(self) -> None:
        if self.started:
            self._camera.close()

    def problems(self) -> Iterator[Problem]:
        if self._frames.count and self._frames.silence > SILENT:
            yield ERROR, f"camera {self._camera.name} gives no frames; trying to open it again"

    def readings(self) -> dict[str, object]:
        return {"source": self._camera.name, "frames [Hz]": self._frames.rate()}

    def _play_if_heard(self) -> None:
        if self._publisher.get_subscription_count():
            self._waiting.cancel()
            self._camera.play(self._wake)

    def _wake(self) -> None:
        if self.status is None:
            self._arrival.trigger()

    def _publish(self) -> None:
        ended, capture = self._camera.ended, self._camera.take()
        if capture is not None:
            header = to_header(self.now() - (time.monotonic() - capture.read_at), self.settings.camera_frame)
            self._publisher.publish(images.to_message(capture.image, header))
            self._frames.beat()
        if ended:
            self.finish()


NODE = CameraNode
