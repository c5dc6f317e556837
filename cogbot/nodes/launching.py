"""A graph as `ros2 launch` takes it."""

import signal
import sys
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, EmitEvent, OpaqueFunction, Shutdown
from launch.events.process import SignalProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from cogbot.nodes.plan import parse_assignments, plan
from cogbot.settings import graphs
from cogbot.settings.arguments import Arguments
from cogbot.settings.tables import as_text

_LAUNCHS_OWN = ("launch-prefix", "launch-prefix-filter", "sigterm_timeout", "sigkill_timeout", "emulate_tty")


def describe(name: str) -> LaunchDescription:
    # An empty default marks an argument as not given, so that it does not override `params_file`.
    arguments = [
        DeclareLaunchArgument(
            key, default_value="", description=f"{one.meaning} [{as_text(one.default) or 'unset'}]"
        )
        for key, one in Arguments.declared().items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_nodes, args=[name])])


def _nodes(context: LaunchContext, name: str) -> list[Node]:
    graph = graphs.graph(name)
    known = {*graph.settings, *graph.topics}
    given = {key: value for key, value in context.launch_configurations.items() if key in known and value}
    # The command line is ours to check, unless it belongs to a launch file that includes this one.
    launched = [Path(word) for word in sys.argv if word.endswith(f"{name}.launch.py")]
    if launched and (launched[0].is_file() or "cogbot" in sys.argv):
        typed = parse_assignments(context.argv)
        given |= {key: value for key, value in typed.items() if key not in _LAUNCHS_OWN}

    def end_the_others(event: Any, _: LaunchContext) -> Any:
        ended.append(event.action)
        if context.is_shutdown:
            return None
        if event.returncode:
            return Shutdown(reason=f"{event.action.name} failed")
        others = [node for node in nodes if node not in ended] if len(ended) == 1 else []
        return EmitEvent(
            event=SignalProcess(signal_number=signal.SIGTERM, process_matcher=others.__contains__)
        )

    ended: list[Node] = []
    nodes = [
        Node(
            package="cogbot",
            executable="cogbot",
            exec_name=process.node,
            arguments=["node", process.node],
            ros_arguments=process.ros_arguments,
            output="screen",
            on_exit=end_the_others,
        )
        for process in plan(name, given)
    ]
    return nodes
