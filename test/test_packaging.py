import ast
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cogbot.cli import libraries

ROOT = Path(__file__).parents[1]
SETUP = (ROOT / "setup.py").read_text()
MANIFEST = ElementTree.parse(ROOT / "package.xml")
KEYS = {element.text for element in MANIFEST.iter("exec_depend")}

# Each library's module, its name on PyPI, and its rosdep key, if it has one that serves every distro.
LIBRARIES = {
    "aiohttp": ("aiohttp", "python3-aiohttp"),
    "av": ("av", None),
    "cv2": ("opencv-contrib-python-headless", "python3-opencv"),
    "dynamixel_sdk": ("dynamixel-sdk", "dynamixel_sdk"),
    "matplotlib": ("matplotlib", "python3-matplotlib"),
    "numba": ("numba", None),
    "numpy": ("numpy", "python3-numpy"),
    "PIL": ("pillow", "python3-pil"),
    "rosbags": ("rosbags", None),
    "scipy": ("scipy", "python3-scipy"),
    "scservo_sdk": ("ftservo-python-sdk", None),
    "serial": ("pyserial", "python3-serial"),
    "tqdm": ("tqdm", "python3-tqdm"),
    "yaml": ("pyyaml", "python3-yaml"),
}
PEERS = {"brian2", "reservoirpy"}  # a benchmark leaves out the rows of one that is missing


def files_in(folder):
    return {path for path in (ROOT / folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts}


def without(module, *words):
    """`cogbot WORDS...` on a Python that lacks `module`."""
    script = (
        f"import sys; sys.modules[{module!r}] = None; from cogbot.cli import main; sys.exit(main({words!r}))"
    )
    return subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)


def test_a_wheel_built_from_the_sdist_holds_every_file(tmp_path):
    pytest.importorskip("wheel")

    def build(kind, source):
        script = f"from setuptools import build_meta; build_meta.build_{kind}({str(tmp_path)!r})"
        subprocess.run([sys.executable, "-c", script], cwd=source, check=True, capture_output=True)

    made = shutil.ignore_patterns(
        ".*", "__pycache__", "*.egg-info", "build", "install", "log", "runs", "docs"
    )
    build("sdist", shutil.copytree(ROOT, tmp_path / "clone", ignore=made))
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sdist.extraction_filter = lambda member, _: member
        sdist.extractall(tmp_path / "sdist")
    build("wheel", next((tmp_path / "sdist").iterdir()))

    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        modes = {one.filename.split(".data/data/")[-1]: one.external_attr >> 16 for one in wheel.infolist()}
    wanted = {str(path.relative_to(ROOT)) for path in files_in("cogbot")}
    for folder in ("config", "launch", "rviz"):
        wanted |= {f"share/cogbot/{path.relative_to(ROOT)}" for path in files_in(folder)}
    wanted |= {"share/ament_index/resource_index/packages/cogbot", "share/cogbot/package.xml"}
    assert wanted - modes.keys() == set()
    assert modes["lib/cogbot/cogbot"] & 0o111 == 0o111


def test_whatever_is_imported_is_declared_to_pip_and_to_rosdep():
    imported = set()
    for path in (ROOT / "cogbot").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    imported -= {"cogbot", *PEERS, *sys.stdlib_module_names}
    from_pip = re.search(r"venv/bin/pip install (.*)", (ROOT / "docs/install.md").read_text())[1].split()

    assert imported - KEYS - LIBRARIES.keys() == set()
    assert LIBRARIES.keys() <= imported
    for package, key in LIBRARIES.values():
        assert f'"{package}>=' in SETUP
        assert key in KEYS or package in from_pip


def test_doctor_names_each_library_as_pip_knows_it():
    for module in (*libraries.NEEDED, *libraries.FOR_ONE_FEATURE):
        assert f"pip install {LIBRARIES[module][0]}`" in libraries.cure(module)


def test_rosdep_is_never_asked_to_run_pip_which_ubuntu_forbids():
    assert [key for key in KEYS if key.endswith("-pip")] == []


def test_pip_and_ros_see_one_version():
    assert f'version="{MANIFEST.findtext("version")}"' in SETUP


@pytest.mark.parametrize(
    "command", ["run pursuit", "run behave", "run intercept", "node deadman", "calibrate", "accept"]
)
def test_without_ros_a_command_that_needs_it_says_in_one_line_what_to_install(command):
    result = without("rclpy", *command.split())

    assert (result.returncode, result.stdout) == (2, "")
    assert re.fullmatch(r"cogbot: .*source ROS 2, or install .*\n", result.stderr)


def test_a_library_that_colcon_left_out_is_named_in_one_line():
    result = without("numba", "bench", "forecast", "--json")

    assert result.returncode == 2
    assert re.fullmatch(r"cogbot: .*pip install numba.*\n", result.stderr)


def test_doctor_fails_an_install_without_ros_and_gives_the_cure():
    result = without("rclpy", "doctor")

    assert (result.returncode, result.stderr) == (1, "")
    assert re.search(r"(?m)^FAIL .*source ROS 2, or install", result.stdout)
