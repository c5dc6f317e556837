"""ROS 2 parameter files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from cogbot.errors import InputError
from cogbot.files.reading import parse_yaml, read_bytes


class _Loader(yaml.BaseLoader):
    """A section that is written twice holds both parts, as in ROS. PyYAML would drop the first."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[Any, Any] = {}
        for pair in node.value:
            _merge(mapping, super().construct_mapping(yaml.MappingNode(node.tag, [pair]), deep))
        return mapping


def _merge(earlier: dict[Any, Any], later: dict[Any, Any]) -> None:
    for key, value in later.items():
        if isinstance(earlier.get(key), dict) and isinstance(value or {}, dict):
            _merge(earlier[key], value or {})
        else:
            earlier[key] = value


def read_parameter_file(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each section's node pattern, such as `/**/pursuit`, and its parameters with their values as text."""
    return list(_sections(path, parse_yaml(path, read_bytes(path), _Loader) or {}, ""))


def _sections(path: Path, branch: object, pattern: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(branch, dict):
        raise InputError(f"{path}: put {pattern[1:] or 'parameters'} under `/**:` and `ros__parameters:`")
    for key, value in branch.items():
        if key == "ros__parameters" and pattern and isinstance(value or {}, dict):
            yield pattern, value or {}
        else:
            yield from _sections(path, value, f"{pattern}/{key.strip('/')}")
