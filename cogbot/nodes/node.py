"""What every node shares: parameters, diagnostics, and a life that always ends in `stop`."""

import gc
import math
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, ClassVar, Generic, NoReturn

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from cogbot.errors import InputError, unknown
from cogbot.nodes.loop import Loop
from cogbot.nodes.middleware import Traffic, joining, start_ros
from cogbot.nodes.runner import STOP_SIGNALS
from cogbot.settings import graphs, topics
from cogbot.settings.arguments import state_folder
from cogbot.settings.declaration import AnySettings

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
Problem = tuple[bytes, str]  # a level, and a text that stays the same while the problem does

_CLOCK_LAG = 0.5  # [s], at most; a stamp further ahead is on another clock
_COMPLAINT_LASTS = 3.0  # [s]
_STALL = 0.7  # [s] without a turn of the loop


class CogbotNode(Node, Generic[AnySettings]):
    """`prepare` runs on a thread, so that a node answers while it compiles. Then come `start` and `stop`."""

    settings_class: ClassVar[Any]
    traffic: ClassVar[Traffic] = "takes frames"

    def __init__(self) -> None:
        with joining(self.traffic):
            super().__init__(self.settings_class.node)
        self.settings: AnySettings = self._declare_settings()
        self.on_sim_time = bool(self.get_parameter("use_sim_time").value)
        self.hardware_id = f"cogbot{self.get_namespace().rstrip('/')}"
        self.chores: list[Callable[[], None]] = []  # done ten times a second
        self.started = False
        self.message_info: dict[str, Any] = {}  # of the message being handled, where the middleware tells it
        self.interrupted = False  # by Ctrl-C or another node's failure, before the run's own end
        self.status: int | None = None  # of the process, once the node is to stop
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._complaints: dict[Problem, float] = {}
        self._awake = Pulse()
        self._logged: set[Problem] = set()
        self._diagnostics = self.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        self.every(1.0, self._diagnose)
        self.every(0.1, self._do_chores)  # Python also runs signal handlers only when the loop wakes

    def prepare(self) -> None:
        """Slow work that touches nothing of ROS."""

    def ready(self) -> bool:
        """Asked again and again after `prepare`, until the node may start."""
        return True

    def start(self) -> None:
        """Subscribes to the inputs that needed `prepare`."""

    def stop(self) -> None:
        """Runs after a signal or a crash too, while messages can still be sent."""

    def problems(self) -> Iterator[Problem]:
        yield from ()

    def readings(self) -> dict[str, object]:
        """For `/diagnostics`, once a second."""
        return {}

    def finish(self, status: int = 0) -> None:
        """Ends this node, and with it the graph."""
        if self.status is None:
            self.status = status

    def now(self) -> float:
        """[s]; 0 until `/clock` arrives, on simulated time."""
        # ROS time is then the system's, and rclpy takes twenty times as long to tell it.
        return self.get_clock().now().nanoseconds / 1e9 if self.on_sim_time else time.time()

    @property
    def knows_arrival(self) -> bool:
        """Whether the middleware has timed the message now being handled. Not all do."""
        return bool(not self.on_sim_time and self.message_info.get("received_timestamp"))

    def arrival(self, stamp: float = 0.0) -> float:
        """When the message now being handled reached this process, as `now` counts.

        A message may overtake `/clock`. Its `stamp`, if given, then tells the time.
        """
        if self.on_sim_time and 0 < self.now() < stamp < self.now() + _CLOCK_LAG:
            return stamp
        now = self.now()
        return min(self.message_info["received_timestamp"] / 1e9, now) if self.knows_arrival else now

    def every(self, period: float, callback: Callable[[], None]) -> Any:
        """A timer on the steady clock, which runs on when simulated time pauses."""
        return self.create_timer(period, callback, clock=self._steady_clock)

    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        """One that drops a message, and says so, if the middleware times out on a starved computer."""
        publisher = super().create_publisher(*arguments, **options)
        send = publisher.publish

        def publish(msg: Any) -> None:
            try:
                send(msg)
            except RuntimeError:  # rclpy's RCLError is one, and has no public name
                self.complain(
                    f"a message on {publisher.topic_name} was dropped; the computer may be overloaded"
                )

        publisher.publish = publish  # type: ignore[method-assign,unused-ignore]
        return publisher

    def complain(self, text: str, level: bytes = WARN) -> None:
        """Reports a passing problem, such as one bad message."""
        self._complaints[level, text] = time.monotonic()
        if len(self._complaints) > 20:
            del self._complaints[next(iter(self._complaints))]

    def state_folder(self, state_dir: str, robot: str) -> Path:
        return state_folder(state_dir, robot, self.get_namespace())

    def _declare_settings(self) -> AnySettings:
        # rclpy has no public list of the parameters that were given but not declared.
        given = {name: one.value for name, one in self._parameter_overrides.items()}
        for name in given:
            if name not in graphs.every_parameter() and not name.startswith(("qos_overrides.", "start_type")):
                raise unknown("parameter", name, self.settings_class.declared())
        settings = self.settings_class.parse(given)
        for name, one in self.settings_class.declared().items():
            value = getattr(settings, name)
            meaning = f"{one.meaning} [{one.unit}]" if one.unit else one.meaning
            self.declare_parameter(
                name,
                list(value) if isinstance(value, tuple) else value,
                ParameterDescriptor(description=meaning, read_only=True),
                ignore_override=True,
            )
        return settings

    def _do_chores(self) -> None:
        self._awake.beat()
        for chore in list(self.chores):
            if chore in self.chores:  # one may close another
                chore()

    def _diagnose(self) -> None:
        if self.started and self._awake.silence > _STALL:
            return  # messages are waiting unread, and their topics would seem silent
        recent = time.monotonic() - _COMPLAINT_LASTS
        self._complaints = {problem: when for problem, when in self._complaints.items() if when > recent}
        problems = [*(self.problems() if self.started else ()), *self._complaints]
        for level, text in problems:
            if (level, text) not in self._logged and level == ERROR:
                self.get_logger().error(text)
            elif (level, text) not in self._logged:
                self.get_logger().warning(text)
        self._logged = set(problems)
        readings = self.readings() if self.started else {}
        status = DiagnosticStatus(
            level=max((level for level, _ in problems), default=OK),
            name=self.get_fully_qualified_name(),
            hardware_id=self.hardware_id,
            message="; ".join(text for _, text in problems) or ("ok" if self.started else "compiling"),
            values=[KeyValue(key=key, value=_as_text(value)) for key, value in readings.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)


class Pulse:
    """When an input last arrived and how often, by the steady clock."""

    def __init__(self) -> None:
        self.count = 0
        self._last = -math.inf
        self._counted = time.monotonic(), 0

    def beat(self) -> None:
        self.count += 1
        self._last = time.monotonic()

    @property
    def silence(self) -> float:
        """[s]; infinite before the first message."""
        return time.monotonic() - self._last

    def rate(self) -> float:
        """[Hz] since the last call."""
        (then, count), self._counted = self._counted, (time.monotonic(), self.count)
        return (self.count - count) / max(1e-3, self._counted[0] - then)


def _as_text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def run_node(node_class: type[CogbotNode[Any]], words: Sequence[str]) -> NoReturn:
    """The whole of a node's process."""
    status = 1
    try:
        start_ros(words, node_class.traffic)
        status = _live(node_class())
    except InputError as error:
        print(f"cogbot: {error}", file=sys.stderr)
        status = 2
    except Exception:  # noqa: BLE001 - the exit below must not swallow the cause
        traceback.print_exc()
    finally:
        rclpy.try_shutdown()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)  # a thread may still be compiling, or waiting for a camera


def _live(node: CogbotNode[Any]) -> int:
    def on_signal(number: int, _: object) -> None:
        node.interrupted |= number != signal.SIGTERM
        node.finish()

    def prepare() -> None:
        try:
            node.prepare()
            prepared.set_result(None)
        except Exception as error:  # noqa: BLE001 - raised again on the main thread
            prepared.set_exception(error)

    for number in STOP_SIGNALS:
        signal.signal(number, on_signal)
    loop, prepared = Loop(node), Future[None]()
    threading.Thread(target=prepare, daemon=True).start()
    try:
        while node.status is None and not (prepared.done() and (prepared.exception() or node.ready())):
            loop.turn(0.02)
        if node.status is None:
            prepared.result()
            gc.freeze()  # or each full collection would walk all of numba, and stall the loop
            node.start()
            node.started = True
        while node.status is None:
            loop.turn()
    finally:
        node.stop()
    return node.status
