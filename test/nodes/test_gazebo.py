"""What `robot:=gazebo` does before it needs Gazebo; test/gazebo has the rest."""

import math
from xml.etree import ElementTree

import pytest
from ros_helpers import finished

from cogbot.bench.live.rig import rig
from cogbot.errors import InputError
from cogbot.nodes.plan import plan
from cogbot.settings import graphs
from cogbot.settings.nodes import PursuitSettings
from cogbot.sim import scenes
from cogbot.sim.base import BaseSpec
from cogbot.sim.gazebo import world
from cogbot.sim.spec import REFERENCE


@pytest.mark.parametrize("name", graphs.NAMES)
def test_every_graph_runs_in_the_simulators_namespace_on_simulated_time(name):
    processes = plan(name, {"robot": "gazebo"})

    assert graphs.graph(name).simulator.node in [process.node for process in processes]
    assert {(one.namespace, one.parameters["use_sim_time"]) for one in processes} == {("/sim", True)}
    assert not any(one.parameters.get("sonar") for one in processes)


@pytest.mark.parametrize("given", [{"use_sim_time": "false"}, {"camera": "0"}, {"sim_head": "eye"}])
def test_what_gazebo_cannot_do_is_refused_by_name(given):
    with pytest.raises(InputError, match=next(iter(given))):
        plan("pursuit", {"robot": "gazebo", **given})


def test_a_missing_gazebo_is_named_in_one_line(tmp_path):
    status, _, error = finished("run", "pursuit", "robot:=gazebo", f"gz:={tmp_path}/gz")

    assert (status, len(error.splitlines())) == (2, 1)
    assert f"{tmp_path}/gz" in error


def test_the_description_is_of_the_head_and_base_that_the_truth_and_the_defaults_assume():
    robot = ElementTree.parse(world.DESCRIPTION)
    pan, tilt = (robot.find(f"joint[@name='{axis}_joint']") for axis in ("pan", "tilt"))

    assert pan.find("origin").get("xyz") == f"0 0 {BaseSpec.head_height}"
    assert float(robot.findtext(".//horizontal_fov")) == pytest.approx(REFERENCE.camera.view)
    assert float(robot.findtext(".//update_rate")) == REFERENCE.delivery.rate
    assert float(robot.findtext(".//max_linear_velocity")) == BaseSpec.top_speed
    for joint, goals in ((pan, PursuitSettings.pan_limits), (tilt, PursuitSettings.tilt_limits)):
        assert max(goals) < float(joint.find("limit").get("upper")) < math.pi


@pytest.mark.parametrize("scene", ["occluder", "circling", "blank"])
def test_a_world_has_every_topic_that_is_bridged_and_every_file_that_it_names(scene, tmp_path):
    room, folder = scenes.built_in(scene), tmp_path / "a & b"
    folder.mkdir()

    written = ElementTree.parse(world.write_world(folder, room, (64, 48), 1.0))

    elements = [*written.iter(), *ElementTree.parse(folder / "robot.urdf").iter()]
    assert {one.text for one in elements if one.tag.endswith("topic")} == set(world.channels(room))
    assert all((folder / one.text).is_file() for one in elements if one.tag in ("uri", "albedo_map"))


def test_a_reading_that_overtakes_the_clock_arrives_at_its_stamp_unless_its_clock_is_another():
    with rig(use_sim_time=True) as node:
        assert node.until(node.now)
        now = node.now()

        assert [node.arrival(now + ahead) for ahead in (-0.1, 0.05, 37)] == [now, now + 0.05, now]
