"""Waits for a node's messages and timers, at a fraction of the cost of rclpy's executor.

That executor builds a new wait set and a coroutine for each callback. At 120 callbacks a second it costs as
much as tracking does. It still serves what is rare: services, their replies, and QoS warnings.
"""

import time
from typing import TYPE_CHECKING, Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.guard_condition import GuardCondition
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.subscription import Subscription
from rclpy.timer import Timer

if TYPE_CHECKING:
    from cogbot.nodes.node import CogbotNode

_WARNINGS_EVERY = 1.0  # [s]
_WaitSet: Any = rclpy_implementation.WaitSet


class Unattended(ReentrantCallbackGroup):
    """Marks a subscription that wakes nobody, and is read by its owner."""


class _Rare(SingleThreadedExecutor):
    def can_execute(self, entity: Any) -> bool:
        return not isinstance(entity, Subscription | Timer | GuardCondition) and super().can_execute(entity)


def deliver(node: "CogbotNode[Any]", subscription: Any) -> bool:
    """Calls back with the subscription's oldest message. False if there is none."""
    taken = subscription.handle.take_message(subscription.msg_type, False)
    if taken is not None:
        message, node.message_info = taken
        subscription.callback(message)
    return taken is not None


class Loop:
    def __init__(self, node: "CogbotNode[Any]") -> None:
        self._node = node
        self._rare = _Rare()
        self._rare.add_node(node)
        self._rare_due = 0.0
        self._sizes: tuple[int, ...] = ()
        self._wait_set: Any = None

    def turn(self, patience: float | None = None) -> None:
        """Waits up to `patience` [s] for anything to do, and does all that is ready: messages first."""
        node = self._node
        subscriptions = [one for one in node.subscriptions if type(one.callback_group) is not Unattended]
        others: tuple[Any, ...] = node.guards, node.timers, node.clients, node.services
        guards, timers, clients, services = map(list, others)
        wait_set = self._fill(subscriptions, guards, timers, clients, services)
        wait_set.wait(-1 if patience is None else int(1e9 * patience))
        ready = wait_set.get_ready_entities
        if heard := ready("subscription"):
            for subscription in [one for one in subscriptions if one.handle.pointer in heard]:
                if subscription in node.subscriptions:  # one callback may close another's
                    deliver(node, subscription)
        for guard in guards:
            if guard.handle.pointer in ready("guard_condition"):
                guard.callback()
        for timer in timers:
            if timer.handle.is_timer_ready():
                timer.handle.call_timer()
                timer.callback()
        if ready("service") or (clients and ready("client")) or time.monotonic() > self._rare_due:
            self._rare_due = time.monotonic() + _WARNINGS_EVERY
            self._rare.spin_once(timeout_sec=0)

    def close(self) -> None:
        self._rare.shutdown()

    def _fill(self, *groups: list[Any]) -> Any:
        sizes = tuple(map(len, groups))
        if sizes != self._sizes:
            self._sizes = sizes
            self._wait_set = _WaitSet(*sizes, 0, self._node.context.handle)  # and no QoS events
        into = self._wait_set
        into.clear_entities()
        adders = (
            into.add_subscription,
            into.add_guard_condition,
            into.add_timer,
            into.add_client,
            into.add_service,
        )
        for add, group in zip(adders, groups, strict=True):
            for entity in group:
                add(entity.handle)
        return into
