"""`python relay.py WORLD SOCKET` runs Gazebo a step at a time, and carries its topics as plain values.

Gazebo's bindings load only under Gazebo's own Python, so this file imports nothing of cogbot's.
"""

import contextlib
import functools
import importlib
import importlib.util
import os
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

STEP = "step"
_RELEASES = [  # Ionic and Harmonic
    ("gz.sim9", "gz.transport14", "gz.msgs11"),
    ("gz.sim8", "gz.transport13", "gz.msgs10"),
]
_TYPES = {"image": "Image", "joints": "Model", "odometry": "Odometry", "angle": "Double", "velocity": "Twist"}


def _plain(kind: str, message: Any) -> Any:
    if kind == "image":
        return message.width, message.height, message.data
    if kind == "joints":
        return {joint.name: joint.axis1.position for joint in message.joint}
    at, turn, twist = message.pose.position, message.pose.orientation, message.twist
    return at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w, twist.linear.x, twist.angular.z


def _fields(kind: str, values: Any) -> dict[str, Any]:
    if kind == "angle":
        return {"data": values[0]}
    return {"linear": dict(zip("xyz", values[:3], strict=True)), "angular": {"z": values[3]}}


def main(world: str, connection: Connection) -> None:
    found = importlib.util.find_spec("gz") and [one for one in _RELEASES if importlib.util.find_spec(one[0])]
    if not found:
        sys.exit(f"{sys.executable} has no Python bindings for Gazebo Ionic or Harmonic")
    simulator, transport, messages = found[0]
    types = {
        kind: getattr(importlib.import_module(f"{messages}.{name.lower()}_pb2"), name)
        for kind, name in _TYPES.items()
    }
    node, lock = importlib.import_module(transport).Node(), threading.Lock()
    kinds, publishers = connection.recv(), {}

    def forward(topic: str, message: Any) -> None:
        stamp = message.header.stamp.sec + message.header.stamp.nsec / 1e9
        with lock, contextlib.suppress(OSError):
            connection.send((topic, stamp, _plain(kinds[topic], message)))

    for topic, kind in kinds.items():
        if kind in ("angle", "velocity"):
            publishers[topic] = node.advertise(topic, types[kind])
        else:
            node.subscribe(types[kind], topic, functools.partial(forward, topic))
    fixture = importlib.import_module(simulator).TestFixture(world)
    fixture.finalize()
    with contextlib.suppress(EOFError, OSError):
        while True:
            topic, values = connection.recv()
            if topic != STEP:
                publishers[topic].publish(types[kinds[topic]](**_fields(kinds[topic], values)))
            elif not fixture.server().run(True, 1, False):  # blocking, one step, not paused
                break
    os._exit(0)  # Gazebo's threads would call into a Python that is shutting down


if __name__ == "__main__":
    main(sys.argv[1], Connection(int(sys.argv[2])))
