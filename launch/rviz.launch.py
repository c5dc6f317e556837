"""RViz, beside a graph that is running: `ros2 launch cogbot rviz.launch.py`."""

from cogbot.nodes.rviz import describe


def generate_launch_description():
    return describe()
