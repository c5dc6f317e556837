"""From a graph's name and a user's arguments to the processes that run it."""

import difflib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cogbot.errors import InputError, unknown
from cogbot.files.parameters import read_parameter_file
from cogbot.settings import graphs, topics
from cogbot.settings.arguments import ROS_NAME, SIMULATORS, Arguments, user_path
from cogbot.settings.declaration import Value
from cogbot.settings.hardware import SwivelSettings, robot_defaults
from cogbot.settings.nodes import CameraSettings, DeadmanSettings, DriverSettings, ReportSettings

_LIST = "cogbot run --list"
_RCLPYS_OWN = ("start_type_description_service",)  # which `ros2 param dump` writes too


@dataclass(frozen=True)
class Process:
    node: str
    namespace: str
    parameters: dict[str, Value]
    remappings: dict[str, str]

    @property
    def ros_arguments(self) -> list[str]:
        rules = {"__ns": self.namespace} if self.namespace else {}
        words = [("-r", f"{old}:={new}") for old, new in (rules | self.remappings).items()]
        # JSON is YAML, and its quotes keep a camera called 0 from turning into a number.
        words += [
            ("-p", f"{name}:={json.dumps(value, ensure_ascii=False)}")
            for name, value in self.parameters.items()
        ]
        return [word for pair in words for word in pair]


def parse_assignments(words: Iterable[str]) -> dict[str, str]:
    """`name:=value` words. The flags that `ros2 run` wants before them may stay."""
    given = {}
    for word in words:
        if word in ("--ros-args", "-r", "--remap", "-p", "--param"):
            continue
        name, _, value = word.partition(":=")
        if not (name and value):
            raise InputError(f"an argument is name:=value; got {word!r}{_respelled(word)}")
        if word.encode(errors="replace").decode() != word:
            raise InputError(f"ROS takes only UTF-8 text; got {os.fsencode(word)!r}")
        given["namespace" if name == "__ns" else name] = value
    return given


def _respelled(word: str) -> str:
    """For `--params-file` and `scene=eight`."""
    typed = re.fullmatch(r"--([\w-]+)(?:=(.+))?|([\w/]+)[=:]([^=].*)", word)
    return (
        f"; write {(typed[1] or typed[3]).replace('-', '_')}:={typed[2] or typed[4] or '...'}"
        if typed
        else ""
    )


def plan(name: str, given: Mapping[str, str]) -> list[Process]:
    """`given` holds arguments, parameters and remapped topics. It overrides the file and the defaults."""
    graph = graphs.graph(name)
    declared = graph.settings
    for key in given:
        if key not in declared and key not in graph.topics:
            if others := [other for other in graphs.NAMES if key in graphs.graph(other).settings]:
                raise InputError(f"{key} is an argument of {' and '.join(others)}, and not of {name}")
            raise unknown("argument", key, [*declared, *graph.topics], _LIST)
    chosen = {key: declared[key].parse(key, value) for key, value in given.items() if key in declared}

    simulated = chosen.get("robot", Arguments.robot) in SIMULATORS
    namespace = str(chosen.get("namespace", "sim" if simulated else "")).strip("/")
    if "params_file" in chosen:
        from_file = _file_values(user_path(str(chosen["params_file"])), graph, namespace)
        chosen = from_file | chosen
    arguments = Arguments.parse(chosen)
    if (arguments.robot in SIMULATORS) != simulated:
        raise InputError(f"give robot:={arguments.robot} as an argument; a file cannot choose the robot")

    values: dict[str, Value] = {"robot": arguments.robot, **graph.all_defaults}
    if simulated:
        values |= {"drive": True, "scene": "" if arguments.camera else graph.scene}
        values |= graph.simulated_defaults
    if arguments.robot == "gazebo":
        if chosen.get("use_sim_time") is False:
            raise InputError("Gazebo keeps its own time, so use_sim_time cannot be false")
        # Silence is timed by the wall clock, and a slow world is no fault of the robot's.
        values |= {"use_sim_time": True, "sonar": False, "stale_after": 1.0}
    values = robot_defaults(values | chosen) | values | chosen

    nodes = [node for node in graph.nodes if node.wanted(values)]
    if not any(issubclass(node, DriverSettings) for node in nodes):
        nodes = [node for node in nodes if node is not DeadmanSettings]
    if values.get("camera_info_url") and CameraSettings not in nodes:
        raise InputError("camera_info_url needs camera:= on a real robot; a driver takes its own")
    awaited = [node.node for node in nodes if node in (*graph.controllers, ReportSettings)]
    awaited += [graph.simulator.node] * (arguments.robot == "gazebo")  # it takes seconds to start
    values.setdefault("awaited_nodes", ",".join(awaited))

    remappings = _remappings(graph, given)
    processes = []
    for node in nodes:
        node.parse(values)  # so that a fault is named once, before anything starts
        own = {key: value for key, value in values.items() if key in node.declared() or key == "use_sim_time"}
        if node.node == "pursuit" and values.get("scene") and arguments.target not in ("auto", "none"):
            own["target"] = "none"  # only the simulator knows where the scene's box is in the camera
        names = remappings
        if SwivelSettings in nodes and node in graph.controllers:  # the swivel shares the base out
            names = names | {topics.DRIVE_REQUEST: names.get(topics.SWIVEL_REQUEST, topics.SWIVEL_REQUEST)}
        processes.append(Process(node.node, namespace and f"/{namespace}", own, names))
    return processes


def _remappings(graph: graphs.Graph, given: Mapping[str, str]) -> dict[str, str]:
    remappings = {old: new for old, new in given.items() if old in graph.topics}
    for old, new in remappings.items():
        if not ROS_NAME.fullmatch(new):
            raise InputError(f"{old}:={new} is no topic name; use letters, digits, _ and /")
    if topics.IMAGE in remappings:
        remappings.setdefault(topics.COMPRESSED, f"{remappings[topics.IMAGE]}/compressed")
    return remappings


def _file_values(path: Path, graph: graphs.Graph, namespace: str) -> dict[str, Value]:
    """What a parameter file says to this graph.

    ROS would silently skip a section `pursuit:` once the node has a namespace, and the head's limits with
    it. Here a bare node name holds in every namespace, and a full name overrides it.
    """
    nodes = {node.node: node for node in graph.nodes}
    ranked: dict[str, tuple[int, object]] = {}
    sections = read_parameter_file(path)
    applies = False
    for pattern, parameters in sections:
        last = pattern.rpartition("/")[2]
        if last not in graphs.every_node() and difflib.get_close_matches(last, nodes, cutoff=0.85):
            raise unknown(f"node in {path}", last, nodes)
        matcher = "".join(
            {"**": "(/[^/]+)*", "*": "/[^/]+"}.get(p, re.escape(f"/{p}")) for p in pattern[1:].split("/")
        )
        full_names = (f"/{namespace}/{node}".replace("//", "/") for node in nodes)
        if pattern[1:] not in nodes and not any(re.fullmatch(matcher, full) for full in full_names):
            continue
        applies = True
        known = {"use_sim_time", *nodes[last].declared()} if last in nodes else graphs.every_parameter()
        rank = sum("*" not in part for part in pattern[1:].split("/")) + (last in nodes)
        for name, value in parameters.items():
            if name not in known and name not in _RCLPYS_OWN:
                raise _misplaced(name, f"{pattern} in {path}", known, graph)
            earlier_rank, earlier = ranked.get(name, (-1, None))
            if earlier_rank == rank and earlier != value:
                raise InputError(f"{path} sets {name} to both {earlier} and {value}; all nodes share it")
            if rank > earlier_rank:
                ranked[name] = rank, value
    if sections and not applies:
        raise InputError(f"{path} has no section for {', '.join(nodes)} or /** in namespace /{namespace}")
    declared = graph.settings
    try:
        return {key: declared[key].parse(key, value) for key, (_, value) in ranked.items() if key in declared}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _misplaced(name: str, section: str, known: Iterable[str], graph: graphs.Graph) -> InputError:
    owners = [node.node for node in graph.nodes if name in node.declared()]
    if owners:
        return InputError(f"{name} is no parameter of {section}; put it under `{owners[0]}:` or `/**:`")
    if name in graph.settings or name in graph.topics:
        return InputError(f"{name} is no parameter of {section}; give {name}:=... as an argument")
    return unknown(f"parameter of {section}", name, known, _LIST)
