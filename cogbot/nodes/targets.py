"""The target's topics: who chooses it, and where it is."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import cv2
from geometry_msgs.msg import PointStamped, PolygonStamped
from sensor_msgs.msg import Image as ImageMessage
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import Empty, Header

from cogbot.errors import InputError
from cogbot.gaze import Gaze
from cogbot.geometry.arrays import Image
from cogbot.geometry.box import Box
from cogbot.geometry.poses import PoseHistory
from cogbot.geometry.ranging import Rangefinder
from cogbot.nodes import images
from cogbot.nodes.detections import DetectionPicker
from cogbot.nodes.inputs import Listener
from cogbot.nodes.messages import boxes_from_corners, from_corners, to_region, to_seconds, to_stamped_point
from cogbot.nodes.node import WARN, CogbotNode, Problem
from cogbot.settings import topics
from cogbot.settings.arguments import target_box
from cogbot.settings.nodes import PursuitSettings

_SEEN_COLOUR, _UNSEEN_COLOUR = (80, 255, 80), (60, 60, 255)  # BGR


class TargetChoice:
    """The `target` argument, `target/select`, `target/release` and the user's own detector.

    It listens from the node's first moment, and keeps a box that comes before the first frame.
    """

    def __init__(self, node: CogbotNode[PursuitSettings]) -> None:
        self._node = node
        self._gaze: Gaze | None = None  # from the first frame on
        self._first_box = target_box(node.settings.target)
        self._early_box: Box | None = None
        self._chosen = False  # by the user or the detector, and not by `auto`
        self._picker = DetectionPicker(node.settings.detection_class, node.settings.detection_id)
        Listener(node, RegionOfInterest, topics.SELECT, self._on_select)
        Listener(node, PolygonStamped, topics.SELECT_STAMPED, self._on_stamped_select)
        Listener(node, Empty, topics.RELEASE, self._on_release)
        Listener(node, PolygonStamped, topics.OFFER, self._on_offer)
        try:
            from vision_msgs.msg import Detection2DArray
        except ImportError:
            self._reads_detections = False
        else:
            self._reads_detections = True
            Listener(node, Detection2DArray, topics.DETECTIONS, self._on_detections)

    def after_frame(self, gaze: Gaze, stamp: float, size: tuple[int, int]) -> None:
        self._size = size
        if self._gaze is None and gaze.counts["frames used"]:
            self._gaze = gaze
            if self._first_box is not None:
                gaze.select(self._first_box)  # a wrong argument ends the run; a wrong message does not
                self._chosen = True
            if self._early_box is not None:
                self._select(gaze, self._early_box)
        if gaze.sighting is not None:
            self._picker.note(stamp, gaze.sighting.box)

    def problems(self) -> Iterator[Problem]:
        if not self._reads_detections and self._node.get_publishers_info_by_topic(topics.DETECTIONS):
            yield WARN, f"install vision_msgs to read {self._node.resolve_topic_name(topics.DETECTIONS)}"

    def _on_select(self, region: RegionOfInterest) -> None:
        box = Box(region.x_offset, region.y_offset, region.width, region.height)
        if self._gaze is None:
            self._early_box = box
        else:
            self._select(self._gaze, box)

    def _select(self, gaze: Gaze, box: Box) -> None:
        with self._reporting(topics.SELECT):
            gaze.select(box)
            self._note_choice()

    def _note_choice(self) -> None:
        self._chosen = True
        self._picker.forget()

    @contextlib.contextmanager
    def _reporting(self, topic: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._node.complain(f"{self._node.resolve_topic_name(topic)}: {error}")

    def _on_stamped_select(self, corners: PolygonStamped) -> None:
        gaze, stamp = self._gaze, to_seconds(corners.header.stamp)
        with self._reporting(topics.SELECT_STAMPED):
            if gaze is None:
                raise InputError("there is no frame yet to select a target in")
            box = Box.checked(from_corners(corners), self._size)
            # As a first detection, it is also taken from a frame whose picture is no longer kept.
            gaze.release()
            gaze.detection(stamp, box)
            if gaze.sighting is None:
                raise InputError("that frame is unknown, or the head has since turned away")
            self._note_choice()

    def _on_offer(self, corners: PolygonStamped) -> None:
        with self._reporting(topics.OFFER):
            if self._gaze is not None:
                self._gaze.offer(to_seconds(corners.header.stamp), *boxes_from_corners(corners))

    def _on_release(self, _: Empty) -> None:
        self._early_box, self._chosen = None, False
        self._picker.forget()
        if self._gaze is not None:
            self._gaze.release()

    def _on_detections(self, message: Any) -> None:
        gaze, stamp = self._gaze, to_seconds(message.header.stamp)
        if gaze is None:
            return
        free = not self._chosen or gaze.mode in ("idle", "searching")
        box = self._picker.pick(stamp, message.detections, free)
        if box is None:
            return
        if not self._chosen:
            gaze.release()
        try:
            gaze.detection(stamp, box)
        except InputError:
            self._node.complain(
                f"{self._node.resolve_topic_name(topics.DETECTIONS)} has boxes outside the image"
            )
        self._chosen = gaze.sighting is not None


class TargetNews:
    """`target/box`, `target/seen` and `target/image`, after each frame."""

    def __init__(self, node: CogbotNode[PursuitSettings]) -> None:
        self._node, settings = node, node.settings
        self._rangefinder = Rangefinder(
            settings.camera_position, settings.camera_pitch, settings.target_height, settings.assumed_range
        )
        self._boxes = node.create_publisher(RegionOfInterest, topics.BOX, 1)
        self._places = node.create_publisher(PointStamped, topics.SEEN, 1)
        self._pictures = node.create_publisher(ImageMessage, topics.TARGET_IMAGE, 1)

    def publish(self, gaze: Gaze, header: Header, image: Image, poses: PoseHistory) -> None:
        sighting, size = gaze.sighting, (image.shape[1], image.shape[0])
        seen = sighting is not None and sighting.seen
        if sighting is not None and seen:
            self._boxes.publish(to_region(sighting.box, size))
            if self._places.get_subscription_count():
                self._place(gaze, sighting.box, poses)
        if self._pictures.get_subscription_count():
            picture: Any = image.copy() if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
            if sighting is not None:
                region, colour = to_region(sighting.box, size), _SEEN_COLOUR if seen else _UNSEEN_COLOUR
                rectangle = region.x_offset, region.y_offset, region.width, region.height
                cv2.rectangle(picture, rectangle, colour, math.ceil(size[0] / 400))
            self._pictures.publish(images.to_message(picture, header))

    def _place(self, gaze: Gaze, box: Box, poses: PoseHistory) -> None:
        view, exposure, settings = gaze.view, gaze.exposure, self._node.settings
        if view is None or exposure is None:
            return
        position = self._rangefinder.locate(box, view, poses.at(exposure))
        if position is None:
            self._node.complain(
                "the target has no range; set target_height, or camera_position if it is on the floor"
            )
            return
        frame = settings.base_frame if poses.newest is None else settings.odom_frame
        self._places.publish(to_stamped_point(exposure, frame, position))
