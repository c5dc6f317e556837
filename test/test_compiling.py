import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import cogbot

KERNEL = """
from cogbot.compiling import compiled
{imports}

@compiled()
def answer():
    return {expression}
"""
REPORT = "from cogbot.kernel import answer; print(answer(), sum(answer.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    """A cogbot of one kernel."""
    folder = tmp_path / "cogbot"
    (folder / "deep").mkdir(parents=True)
    shutil.copy(Path(cogbot.__file__).with_name("compiling.py"), folder)
    (folder / "__init__.py").touch()
    (folder / "kernel.py").write_text(KERNEL.format(imports="", expression="1"))
    return folder


def run(package, script=REPORT, **variables):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("NUMBA_", "XDG_"))}
    return subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=package.parent,
        env=inherited | variables,
        capture_output=True,
        text=True,
        check=True,
    )


def test_an_upgrade_that_changes_only_what_a_kernel_imports_compiles_it_again(package):
    (package / "deep/__init__.py").touch()
    (package / "deep/middle.py").write_text("from cogbot.gains import GAIN\nTWICE = 2 * GAIN")
    (package / "gains.py").write_text("GAIN = 1")
    imports = "from cogbot.deep import (\n    middle,\n)"
    (package / "kernel.py").write_text(KERNEL.format(imports=imports, expression="middle.TWICE"))
    assert run(package).stdout == "2 0\n"
    (package / "unrelated.py").touch()
    assert run(package).stdout == "2 1\n"

    (package / "gains.py").write_text("GAIN = 3")

    assert run(package).stdout == "6 0\n"


def test_a_read_only_install_keeps_its_kernels_in_the_home_folder(package, tmp_path):
    (package / "__pycache__").touch()  # a file in the folder's place stops even root
    run(package, HOME=str(tmp_path))

    again = run(package, HOME=str(tmp_path))

    assert (again.stdout, again.stderr) == ("1 1\n", "")


def test_with_nowhere_to_write_kernels_still_run_and_one_line_says_what_to_set(package):
    (package / "__pycache__").touch()
    with (package / "kernel.py").open("a") as source:
        source.write("@compiled()\ndef another():\n    pass")

    result = run(package, HOME=os.devnull)

    assert result.stdout == "1 0\n"
    assert len(result.stderr.splitlines()) == 1
    assert "NUMBA_CACHE_DIR" in result.stderr


def test_kernels_run_as_plain_python_for_a_debugger(package):
    script = "from cogbot.kernel import answer; print(answer())"

    assert run(package, script, NUMBA_DISABLE_JIT="1").stdout == "1\n"


def test_only_the_first_run_says_that_it_compiles(package):
    script = f"import logging; logging.basicConfig(); logging.getLogger('cogbot').setLevel('INFO')\n{REPORT}"

    first, second = run(package, script), run(package, script)

    assert (first.stderr.count("compiling kernels"), second.stderr) == (1, "")
