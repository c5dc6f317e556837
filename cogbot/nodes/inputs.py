"""Subscriptions that hear a publisher whatever its QoS."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as ImageMessage
from std_msgs.msg import Header

from cogbot.errors import InputError
from cogbot.files.encodings import Decoder
from cogbot.geometry.arrays import Image
from cogbot.nodes.loop import Unattended, deliver
from cogbot.nodes.node import ERROR, LATCHED, CogbotNode, Problem, Pulse
from cogbot.settings import topics

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

SILENT = 1.0  # [s] without a message, after which an input is reported


def _quiet() -> Any:
    """The default handlers warn of each mismatch in QoS, which a `Listener` mends by itself."""
    return SubscriptionEventCallbacks(use_default_callbacks=False)


def listen(
    node: CogbotNode[Any],
    kind: type,
    topic: str,
    callback: Callable[[Any], None],
    depth: int = 1,
    reliability: ReliabilityPolicy = ReliabilityPolicy.BEST_EFFORT,
) -> Any:
    """Best effort matches every publisher, and suits small messages that keep coming."""
    qos = QoSProfile(depth=depth, reliability=reliability)
    return node.create_subscription(kind, topic, callback, qos, event_callbacks=_quiet())


class Mailbox:
    """A quick stream of small messages, which is read when it is needed and never wakes the loop.

    The loop takes one message each time round, and so falls behind such a stream on a busy computer.
    """

    def __init__(
        self,
        node: CogbotNode[Any],
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        depth: int,
        latched: bool = False,
    ) -> None:
        self._node, self._depth = node, depth
        qos = LATCHED if latched else QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription: Any = node.create_subscription(
            kind, topic, callback, qos, callback_group=Unattended(), event_callbacks=_quiet()
        )

    def empty(self) -> None:
        """Calls back with each message that has come."""
        for _ in range(self._depth):
            if not deliver(self._node, self._subscription):
                return

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)


class Listener:
    """For messages that are large or come once: reliable while every publisher is, and else best effort."""

    def __init__(
        self, node: CogbotNode[Any], kind: type, topic: str, callback: Callable[[Any], None], depth: int = 1
    ) -> None:
        self._node, self._topic = node, topic
        self._listen = lambda reliability: listen(node, kind, topic, callback, depth, reliability)
        self._subscription: Any = None
        self._match_publishers()
        node.chores.append(self._match_publishers)

    def close(self) -> None:
        self._node.chores.remove(self._match_publishers)
        self._node.destroy_subscription(self._subscription)

    def _match_publishers(self) -> None:
        if self._subscription is not None and not self._node.count_publishers(self._subscription.topic_name):
            return  # as on most topics; counting is far quicker than asking
        offered = {
            one.qos_profile.reliability for one in self._node.get_publishers_info_by_topic(self._topic)
        }
        lossy = ReliabilityPolicy.BEST_EFFORT in offered
        wanted = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        if self._subscription is not None:
            if not offered or self._subscription.qos_profile.reliability == wanted:
                return
            self._node.destroy_subscription(self._subscription)
        self._subscription = self._listen(wanted)


class Frames:
    """The camera's newest frame, raw or else compressed. `callback` gets header, image and arrival time."""

    def __init__(self, node: CogbotNode[Any], callback: Callable[[Header, Image, float], object]) -> None:
        self.pulse = Pulse()  # of the frames that could be decoded
        self._node, self._callback = node, callback
        self._decoder, self._raw_pulse = Decoder(), Pulse()
        self._opened = time.monotonic()
        self._compressed: Listener | None = None
        self._raw = Listener(node, ImageMessage, topics.IMAGE, self._on_raw)
        node.chores.append(self._choose_transport)

    def close(self) -> None:
        self._node.chores.remove(self._choose_transport)
        for listener in filter(None, (self._raw, self._compressed)):
            listener.close()

    def problems(self) -> Iterator[Problem]:
        if min(self.pulse.silence, time.monotonic() - self._opened) > SILENT:
            yield ERROR, f"no frames on {self._node.resolve_topic_name(topics.IMAGE)}"

    def _choose_transport(self) -> None:
        # A driver that offers both compresses only while someone listens, so listen only when needed.
        raw_is_due = self._raw_pulse.silence < SILENT or (
            time.monotonic() - self._opened < SILENT and self._node.get_publishers_info_by_topic(topics.IMAGE)
        )
        if raw_is_due and self._compressed is not None:
            self._compressed.close()
            self._compressed = None
        elif not raw_is_due and self._compressed is None:
            self._compressed = Listener(self._node, CompressedImage, topics.COMPRESSED, self._on_compressed)

    def _on_raw(self, message: ImageMessage) -> None:
        if self._take(message):
            self._raw_pulse.beat()

    def _on_compressed(self, message: CompressedImage) -> None:
        if self._raw_pulse.silence > SILENT:
            self._take(message)

    def _take(self, message: ImageMessage | CompressedImage) -> bool:
        arrived = self._node.arrival()
        try:
            image = self._decoder.decode(message)
        except InputError as error:
            self._node.complain(str(error), ERROR)
            return False
        self.pulse.beat()
        self._callback(message.header, image, arrived)
        return True
