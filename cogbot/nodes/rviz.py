"""RViz, the markers and the robot's description, as `ros2 launch` takes them."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from cogbot.settings.arguments import SIMULATORS, Arguments
from cogbot.settings.watching import MarkerSettings

_ARGUMENTS = {
    "robot": ("gazebo", "As in the graph. A simulated robot is drawn from cogbot's description."),
    "namespace": ("", "As in the graph: `sim` in both simulators, and otherwise none."),
    "use_sim_time": ("", "As in the graph: true in Gazebo, and otherwise false."),
    "fixed_frame": ("base_link", "`odom` shows a base's travel."),
    "camera_frame": (MarkerSettings.camera_frame, "The camera's optical frame."),
}


def describe() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in _ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes)])


def _nodes(context: LaunchContext) -> list[Node]:
    given = {name: value for name in _ARGUMENTS if (value := context.launch_configurations[name])}
    arguments, share = Arguments.parse(given), Path(get_package_share_directory("cogbot"))
    simulated = arguments.robot in SIMULATORS
    clock = {"use_sim_time": arguments.use_sim_time or arguments.robot == "gazebo"}
    shared = {
        "namespace": "/" + given.get("namespace", "sim" if simulated else "").strip("/"),
        # A simulated robot's frames stay in its namespace, clear of a real robot's of the same names.
        "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")] if simulated else [],
    }
    layout = ["-d", str(share / "rviz" / "cogbot.rviz"), "-f", given["fixed_frame"]]
    markers = [clock, {"camera_frame": given["camera_frame"]}]
    nodes = [
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=layout,
            parameters=[clock],
            on_exit=Shutdown(),
            **shared,
        ),
        Node(
            package="cogbot", executable="cogbot", arguments=["node", "markers"], parameters=markers, **shared
        ),
    ]
    if simulated:  # a real robot publishes its own description
        description = ParameterValue((share / "urdf" / "robot.urdf").read_text(), value_type=str)
        name, parameters = "robot_state_publisher", [clock, {"robot_description": description}]
        nodes.append(Node(package=name, executable=name, parameters=parameters, **shared))
    return nodes
