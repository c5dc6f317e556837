"""ROS 2 parameter files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from cogbot.errors import InputError


def read_parameter_file(path: Path) -> list[tuple[str, dict[str, Any]]]:
    """Each section's node pattern, such as `/**/pursuit`, and its parameters with their values as text."""
    try:
        document = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}") from error
    return list(_sections(path, document or {}, ""))


def _sections(path: Path, branch: object, pattern: str) -> Iterator[tuple[str, dict[str, Any]]]:
    if not isinstance(branch, dict):
        raise InputError(f"{path}: put {pattern[1:] or 'parameters'} under `/**:` and `ros__parameters:`")
    for key, value in branch.items():
        if key == "ros__parameters" and pattern and isinstance(value or {}, dict):
            yield pattern, value or {}
        else:
            yield from _sections(path, value, f"{pattern}/{key.strip('/')}")
