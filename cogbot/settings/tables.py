"""The declarations as text. `python -m cogbot.settings.tables` rewrites config/ and docs/reference.md."""

import importlib
import json
import math
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path

from cogbot import capacity
from cogbot.settings import graphs
from cogbot.settings.arguments import Arguments
from cogbot.settings.declaration import Setting, Value

_WRITTEN_BY = "Written by `make reference` from the declarations in cogbot/settings."
_NOT_FOR_FILES = ("awaited_nodes", "calibrate_only")
_INTRODUCTION = f"""\
# Arguments, parameters and topics

<!-- {_WRITTEN_BY} -->

```sh
ros2 launch cogbot NAME.launch.py [name:=value ...]
cogbot run NAME [name:=value ...]
```

Both start the same graph. `cogbot run` needs only rclpy, and only it has a true exit status: 0 at the end of
the run or on Ctrl-C, 2 for bad input and 1 for any other failure.

A `name` is any argument, parameter or topic on this page: `pan_limits:=-1,1` sets a parameter, and
`camera/image_raw:=/front/image` remaps a topic. An unknown name is an error. Parameters are read once, at the
start.

In a `params_file`, a section is `/**`, a node's name or its full name. A bare name holds in every namespace.
Nodes that have a parameter of the same name share its value. `config/` holds a file for each graph to start
from, and the output of `ros2 param dump` serves too.
"""


def as_text(value: Value) -> str:
    """As it is typed after `:=`."""
    if isinstance(value, tuple):
        return ",".join(map(as_text, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _accepted(one: Setting) -> str:
    low, high = one.within
    if math.isfinite(low):
        lowest, highest = (as_text(round(bound, 4)) for bound in one.within)
        amount = f"{highest if math.isfinite(high) else lowest} {one.unit}".strip()
        return f"{lowest} to {amount}" if math.isfinite(high) else f"{amount} or more"
    return ", ".join(f"`{choice}`" for choice in one.choices) or one.unit


def _table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(header)
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, ["---"] * len(titles), *rows))


def _settings_table(declared: Mapping[str, Setting]) -> str:
    rows = (
        (f"`{name}`", f"`{as_text(one.default)}`".replace("``", ""), _accepted(one), one.meaning)
        for name, one in declared.items()
    )
    return _table(("Name", "Default", "Values", "Meaning"), rows)


def _assignments(values: Mapping[str, Value]) -> str:
    return ", ".join(f"`{name}:={as_text(value)}`" for name, value in values.items())


def _limits_table() -> str:
    declared = graphs.graph("intercept").settings
    refused = "Refused before the run starts"
    rows = (
        (
            "Image size",
            f"1 to {capacity.LONGEST_SIDE} px a side",
            "Refused from its header. A node drops the frame, and says so on `/diagnostics`",
        ),
        ("Frame rate of a video", f"Up to {capacity.FASTEST_FRAMES} Hz", "Refused within its first frames"),
        (
            "Frame rate of a camera",
            "5 Hz or more",
            "A second's silence halts the head. Of frames that come too fast, the newest is used",
        ),
        ("`command_rate`", _accepted(declared["command_rate"]), refused),
        ("`forecast_horizon`", _accepted(declared["forecast_horizon"]), refused),
        ("Horizon of `cogbot predict` and `Forecaster`", f"Under {capacity.LONGEST_HORIZON:g} s", "Refused"),
    )
    return _table(("What", "Limit", "Past it"), rows)


def reference() -> str:
    every = {name: graphs.graph(name) for name in graphs.NAMES}
    graph_rows = (
        (
            f"`{name}`",
            str(importlib.import_module(f"{graphs.__name__}.{name}").__doc__),
            _assignments(graph.all_defaults),
            _assignments({"scene": graph.scene, **graph.simulated_defaults}),
        )
        for name, graph in every.items()
    )
    parts = [
        _INTRODUCTION,
        "## Graphs\n",
        _table(("Name", "Job", "Its own defaults", "Defaults in the simulator"), graph_rows),
        "## Arguments\n",
        _settings_table(Arguments.declared()),
        "## Limits\n",
        _limits_table(),
        "## Parameters\n",
    ]
    for name, node in graphs.every_node().items():
        own = {key: one for key, one in node.declared().items() if key not in Arguments.declared()}
        if own:
            parts += [f"### The `{name}` node\n", _settings_table(own)]
    topic_rows = (
        (
            f"`{topic}`",
            topic.kind,
            topic.way,
            ", ".join(name for name, graph in every.items() if topic in graph.topics),
            topic.meaning,
        )
        for topic in dict.fromkeys(topic for graph in every.values() for topic in graph.topics)
    )
    parts += ["## Topics and services\n", _table(("Name", "Type", "Way", "Graphs", "Meaning"), topic_rows)]
    return "\n".join(parts)


def parameter_file(name: str) -> str:
    graph = graphs.graph(name)
    lines = [
        f"# Copy this file, uncomment what you change, and run `cogbot run {name} params_file:=FILE`.",
        f"# {_WRITTEN_BY}",
        "/**:",
        "  ros__parameters:",
    ]
    for key, one in graph.settings.items():
        if key not in Arguments.declared() and key not in _NOT_FOR_FILES:
            meaning = f"{one.meaning} [{one.unit}]" if one.unit else one.meaning
            lines += ["", *(f"    ## {line}" for line in textwrap.wrap(meaning, 100))]
            lines.append(f"    # {key}: {json.dumps(graph.all_defaults.get(key, one.default))}")
    return "\n".join(lines) + "\n"


def generated_files() -> dict[str, str]:
    """By path from the project's root."""
    files = {f"config/{name}.yaml": parameter_file(name) for name in graphs.NAMES}
    return {"docs/reference.md": reference(), **files}


if __name__ == "__main__":
    for path, text in generated_files().items():
        Path(path).write_text(text, encoding="utf-8")
