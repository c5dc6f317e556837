"""`finder:=cortex`, over real rclpy."""

import math

import pytest
from geometry_msgs.msg import PolygonStamped
from ros_helpers import diagnosed, publisher

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.nodes.plan import plan
from cogbot.settings import topics
from cogbot.sim import score
from cogbot.sim.spec import REFERENCE


def test_the_cortex_runs_only_when_it_is_the_finder():
    def nodes(**given):
        return [process.node for process in plan("pursuit", given)]

    assert "cortex" in nodes()
    assert "cortex" in nodes(finder="cortex", target="none")
    assert "cortex" not in nodes(target="none")
    assert "cortex" not in nodes(finder="difference")


@pytest.mark.parametrize("stamps", ["exposure", "zero"])
def test_the_node_finds_the_target_that_pursuit_then_follows_and_a_bad_offer_is_only_reported(stamps):
    words = "run", "pursuit", "robot:=external", "use_sim_time:=true", "finder:=cortex"
    with rig(REFERENCE.but(stamps=stamps), use_sim_time=True, scene="wander") as robot, Command(*words):
        offers = robot.watch(PolygonStamped, topics.OFFER)
        assert robot.until(lambda: robot.mode == "tracking" and offers)
        robot.run_for(2)
        began, offered = robot.robot.scene_time, len(offers)
        robot.run_for(1)

        assert math.degrees(score.error(robot.record, (began, math.inf))) < 4
        assert len(offers) == offered  # it rests while there is a target
        assert robot.until(lambda: robot.count_subscribers(topics.GLANCE) == 1, 20)  # the rig's own

        stranger = publisher(robot, PolygonStamped, topics.OFFER)
        stranger.publish(PolygonStamped())
        diagnosed(robot, "two corners")
        assert robot.mode == "tracking"
