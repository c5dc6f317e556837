"""The README and docs/, against the code."""

import ast
import pkgutil
import re
import shlex
from pathlib import Path

import pytest

from cogbot import cli
from cogbot.bench import suites
from cogbot.experiments.experiment import catalogue
from cogbot.settings import graphs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SUITES = {found.name for found in pkgutil.iter_modules(suites.__path__)}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def blocks(page, language):
    return [code for tag, code in FENCED.findall(page.read_text()) if tag == language]


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def shell_lines(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return [shlex.split(line, comments=True) for line in text.splitlines()]


@each([page for page in PAGES if blocks(page, "python")])
def test_the_python_examples_run_in_order_and_their_assertions_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {})


@each(PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)

    assert broken == []


@each(PAGES)
def test_every_source_file_that_is_named_exists(page):
    sources = [
        f"/{path.relative_to(ROOT)}"
        for top in ("cogbot", "launch", "test")
        for path in ROOT.glob(f"{top}/**/*.py")
    ]
    named = set(re.findall(r"`([\w/]+\.py)`", prose(page))) - {"setup.py", "hardware/servos/name.py"}

    assert [name for name in named if not any(source.endswith(f"/{name}") for source in sources)] == []


@each(PAGES)
def test_every_command_line_parses(page):
    for words in shell_lines(page):
        if words[:1] == ["cogbot"] and "NAME" not in words:
            names = getattr(cli._parse(words[1:]), "names", [])

            assert set(names) <= set(SUITES if words[1] == "bench" else catalogue()), words


@each(PAGES)
def test_every_argument_is_declared(page):
    launch_files = "".join(
        path.read_text() for path in [*ROOT.glob("launch/*.py"), ROOT / "cogbot/nodes/rviz.py"]
    )
    known = {"name", "arg"} | set(re.findall(r'"(\w+)"', launch_files))
    for graph in map(graphs.graph, graphs.NAMES):
        known |= {*graph.settings, *graph.topics}

    assert set(re.findall(r"([a-z][\w/]*):=", page.read_text())) - known == set()


def test_every_message_in_troubleshooting_is_one_that_cogbot_gives():
    trees = (ast.parse(path.read_text()) for path in ROOT.glob("cogbot/**/*.py"))
    texts = "\n".join(
        str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)
    )
    messages = re.findall(r"^\| `([^`]+)`", (ROOT / "docs/troubleshooting.md").read_text(), re.MULTILINE)
    parts = [part.strip(" :") for message in messages for part in message.split("...")]

    assert parts
    assert [part for part in parts if part not in texts] == []


@pytest.mark.parametrize(
    ("name", "listed"), [("benchmarks.md", SUITES), ("experiments.md", set(catalogue()))]
)
def test_every_benchmark_and_experiment_has_its_row(name, listed):
    assert set(re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs" / name).read_text(), re.MULTILINE)) == listed


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in PAGES[0].read_text()] == []
