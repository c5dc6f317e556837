"""Publishes a device, a video file or a stream."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sensor_msgs.msg import CameraInfo, Image

from cogbot.capacity import check_image_size
from cogbot.errors import InputError
from cogbot.files.cameras import read_camera_file
from cogbot.geometry.lens import Lens
from cogbot.hardware.camera import Camera
from cogbot.nodes import images
from cogbot.nodes.inputs import SILENT
from cogbot.nodes.messages import to_header
from cogbot.nodes.node import ERROR, CogbotNode, Problem, Pulse
from cogbot.settings import topics
from cogbot.settings.arguments import user_path
from cogbot.settings.nodes import CameraSettings


class CameraNode(CogbotNode[CameraSettings]):
    """Starts with its first subscriber, which so sees a file's first frame, and ends with the file."""

    settings_class = CameraSettings
    traffic = "sends frames"

    def prepare(self) -> None:
        self._camera = Camera(self.settings.camera)
        height, width = self._camera.first_image.shape[:2]
        check_image_size(width, height)
        url = self.settings.camera_info_url
        self._info = _camera_info(user_path(url.removeprefix("file://")), (width, height)) if url else None

    def start(self) -> None:
        self._frames = Pulse()
        self._publisher = self.create_publisher(Image, topics.IMAGE, 1)  # reliable, or large frames are lost
        if self._info is not None:
            self._infos = self.create_publisher(CameraInfo, topics.CAMERA_INFO, 1)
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
            if self._info is not None:
                self._info.header = header
                self._infos.publish(self._info)
            self._frames.beat()
        if ended:
            self.finish()


def _camera_info(path: Path, size: tuple[int, int]) -> CameraInfo:
    if (known := Lens.load(path).size) != size:
        raise InputError(
            f"{path} is for {known[0]}x{known[1]}, and the camera gives {size[0]}x{size[1]}; "
            "calibrate it at that size"
        )
    matrix, (width, height), distortion, model = read_camera_file(path)
    info = CameraInfo(width=width, height=height, distortion_model=model, d=distortion)
    info.k, info.r = np.array(matrix), np.eye(3).ravel()
    info.p = np.column_stack([np.reshape(matrix, (3, 3)), np.zeros(3)]).ravel()
    return info


NODE = CameraNode
