import re
import subprocess
import sys
from pathlib import Path

import pytest

from cogbot.nodes.plan import plan
from cogbot.settings import graphs
from cogbot.settings.tables import generated_files

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("path", generated_files())
def test_the_written_files_are_in_step_with_the_declarations(path):
    assert (ROOT / path).read_text() == generated_files()[path], "run `make reference`"


@pytest.mark.parametrize("name", graphs.NAMES)
def test_each_graph_has_a_launch_file(name):
    assert f'describe("{name}")' in (ROOT / "launch" / f"{name}.launch.py").read_text()


@pytest.mark.parametrize("name", graphs.NAMES)
def test_uncommenting_a_whole_config_file_changes_nothing_on_a_real_robot(name, tmp_path):
    text = (ROOT / "config" / f"{name}.yaml").read_text()
    (tmp_path / "all.yaml").write_text(re.sub(r"(?m)^    # ", "    ", text))

    def settings(**given):
        processes = plan(name, {"robot": "external", **given})
        return [graphs.every_node()[process.node].parse(process.parameters) for process in processes]

    assert settings(params_file=str(tmp_path / "all.yaml")) == settings()
    assert settings(params_file=str(ROOT / "config" / f"{name}.yaml")) == settings()


@pytest.mark.parametrize("name", graphs.NAMES)
def test_nodes_that_share_a_name_agree_on_its_type_and_range(name):
    graph = graphs.graph(name)
    for node in graph.nodes:
        for key, one in node.declared().items():
            shared = graph.settings[key]
            assert (type(one.default), one.within, one.choices) == (
                type(shared.default),
                shared.within,
                shared.choices,
            )


def test_planning_a_graph_loads_neither_numpy_nor_ros():
    script = (
        "import sys, cogbot.settings.tables as tables, cogbot.nodes.plan as plan;"
        "tables.reference(); plan.plan('pursuit', {});"
        "print({'numpy', 'numba', 'cv2', 'rclpy'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"
