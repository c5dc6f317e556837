"""`target/name`, over real rclpy."""

from ros_helpers import diagnosed, publisher
from std_msgs.msg import Empty, String

from cogbot.bench.live.processes import Command
from cogbot.bench.live.rig import rig
from cogbot.nodes.node import LATCHED
from cogbot.settings import topics
from cogbot.vision.memory import TargetMemory


def test_a_target_is_named_known_again_and_kept_for_the_next_run(state_home):
    file = state_home / "cogbot/external/targets.json"
    file.parent.mkdir(parents=True)
    file.write_text("{half")
    words = "run", "pursuit", "robot:=external", "use_sim_time:=true", "target:=none", "memory:=attractor"
    with rig(use_sim_time=True) as robot, Command(*words):
        names, robot.selects = [], True
        robot.create_subscription(String, topics.NAME, lambda name: names.append(name.data), LATCHED)
        assert robot.until(lambda: len(names) == 2)
        diagnosed(robot, "targets.json is damaged")
        robot.run_for(1)
        publisher(robot, Empty, topics.RELEASE).publish(Empty())
        assert robot.until(lambda: len(names) == 3)
        robot.select_target()
        assert robot.until(lambda: len(names) == 4)

        assert names == ["", "target-1", "", "target-1"]
        box, image = robot.robot.box_in(robot.frame), robot.frame.image

    memory = TargetMemory()
    memory.load(file)
    assert (memory.names, memory.recognise(image, box)) == (["target-1"], "target-1")
    assert file.with_name("targets.json.aside-1").read_text() == "{half"
