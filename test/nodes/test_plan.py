import pytest
import yaml

from cogbot.errors import InputError
from cogbot.nodes.plan import parse_assignments, plan
from cogbot.settings.nodes import PursuitSettings


def planned(*words, graph="pursuit"):
    return {process.node: process for process in plan(graph, parse_assignments(words))}


@pytest.fixture
def with_file(tmp_path):
    def plan_with(text, *words):
        (tmp_path / "robot.yaml").write_text(text)
        return planned(f"params_file:={tmp_path / 'robot.yaml'}", *words)

    return plan_with


def test_the_simulator_keeps_to_its_own_namespace_and_a_real_robot_has_none():
    assert {process.namespace for process in planned().values()} == {"/sim"}
    assert {name: one.namespace for name, one in planned("robot:=external", "target:=none").items()} == {
        "pursuit": ""
    }
    assert planned("namespace:=/")["simulator"].namespace == ""


def test_a_camera_gets_a_node_on_a_real_robot_and_hangs_before_the_simulated_head():
    assert planned("robot:=external", "camera:=0")["camera"].parameters["camera"] == "0"
    assert "camera" not in planned("camera:=0")
    assert planned("camera:=0")["simulator"].parameters["scene"] == ""


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("sceen:=eight", "did you mean 'scene'"),
        ("pan_limit:=-1,1", "did you mean 'pan_limits'"),
        ("camera/image:=/front", "did you mean 'camera/image_raw'"),
        ("robot:=webots", "choose from dynamixel, external"),
        ("robot:=externl", "did you mean 'external'"),
        ("duration:=soon", "duration takes numbers"),
        ("duration:=-1", "at least 0"),
        ("duration:=nan", "finite"),
        ("duration:=inf", "finite"),
        ("drive:=maybe", "true or false"),
        ("target:=1,2,3", "x,y,w,h"),
        ("target:=1,2,-3,4", "negative"),
        ("pan_limits:=1,-1", "lowest goal, then the highest"),
        ("pan_limits:=-75,75", "rad"),
        ("namespace:=2fast", "a letter first"),
        ("odom:=my-odom", "no topic name"),
        ("params_file:=missing.yaml", "cannot read missing.yaml"),
        ("report:=caf\udce9", "UTF-8"),
        ("target:=", "name:=value"),
        ("scene=eight", "name:=value"),
        (f"report:={__file__}", "is a file"),
    ],
)
def test_a_wrong_argument_is_named_in_one_line(word, cause):
    with pytest.raises(InputError, match=cause) as raised:
        planned(word)

    assert "\n" not in str(raised.value)


def test_a_scene_on_a_real_robot_is_refused_rather_than_ignored():
    with pytest.raises(InputError, match="needs robot:=sim"):
        planned("robot:=external", "scene:=eight")


def test_the_compressed_topic_follows_a_remapped_camera():
    pursuit = planned("--ros-args", "-r", "camera/image_raw:=/front/image")["pursuit"]

    assert pursuit.remappings["camera/image_raw/compressed"] == "/front/image/compressed"


@pytest.mark.parametrize("section", ["/**", "pursuit", "/pursuit", "/**/pursuit", "/left/pursuit", "/*/*"])
def test_limits_in_a_file_hold_in_a_namespace(with_file, section):
    nodes = with_file(f"{section}:\n  ros__parameters:\n    pan_limits: [-1, 5e-1]", "namespace:=left")

    assert nodes["pursuit"].parameters["pan_limits"] == (-1.0, 0.5)


def test_an_argument_beats_a_full_name_which_beats_a_wildcard_and_other_robots_are_left_alone(with_file):
    text = """
left:
  pursuit: {ros__parameters: {head_speed: 2, pan_joint: neck}}
/right/pursuit: {ros__parameters: {head_speed: 3}}
/**: {ros__parameters: {head_speed: 1, command_rate: 50}}
controller_manager: {ros__parameters: {update_rate: 100}}
"""
    nodes = with_file(text, "namespace:=left", "command_rate:=60")

    assert nodes["pursuit"].parameters["head_speed"] == 2
    assert nodes["pursuit"].parameters["command_rate"] == 60
    assert nodes["simulator"].parameters["pan_joint"] == "neck"


def test_two_files_pasted_into_one_both_hold(with_file):
    part = "/**:\n  ros__parameters:\n    {}\n".format
    text = part("pan_limits: [-1, 1]\n    head_speed: 1") + part("head_speed: 2") + part("# nothing")

    given = with_file(text)["pursuit"].parameters

    assert (given["pan_limits"], given["head_speed"]) == ((-1, 1), 2)


def test_a_dump_of_a_running_nodes_parameters_is_a_parameter_file(with_file):
    values = {name: one.default for name, one in PursuitSettings.declared().items()}
    values |= {"head_speed": 2.0, "use_sim_time": False, "start_type_description_service": True}

    nodes = with_file(yaml.safe_dump({"/pursuit": {"ros__parameters": values}}), "robot:=external")

    assert PursuitSettings.parse(nodes["pursuit"].parameters) == PursuitSettings(head_speed=2.0)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**: {ros__parameters: {pan_limit: [-1, 1]}}", "did you mean 'pan_limits'"),
        ("persuit: {ros__parameters: {head_speed: 1}}", "did you mean 'pursuit'"),
        ("head_speed: 1", "ros__parameters"),
        ("pursuit: {ros_parameters: {head_speed: 1}}", "ros__parameters"),
        ("/other/pursuit: {ros__parameters: {head_speed: 1}}", "no section"),
        ("/**: {ros__parameters: {head_speed: fast}}", "takes numbers"),
        ("/**: {ros__parameters: {robot: external}}", "as an argument"),
        ("/**: [", "not YAML"),
        ("/**:\n\tros__parameters: {}", "line 2"),
        ("/**: {ros__parameters: {pan_joint: {tilt_joint: b}}}", "indentation"),
        ("/**: {ros__parameters: {view: true}}", "view:=... as an argument"),
        ("pursuit: {ros__parameters: {baud: 9600}}", "under `servos:`"),
        ("pursuit: {ros__parameters: {pan_joint: a}}\nsimulator: {ros__parameters: {pan_joint: b}}", "both"),
    ],
)
def test_a_file_that_would_not_do_what_it_says_is_refused(with_file, text, cause):
    with pytest.raises(InputError, match=cause):
        with_file(text)
