"""Users' small files, with each failure in one line."""

from pathlib import Path
from typing import Any

import yaml

from cogbot.errors import InputError

_LARGEST = 64_000_000  # [bytes]; past it, this is a video or a bag that was named by mistake


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > _LARGEST:
        raise InputError(f"cannot read {path}: it is over {_LARGEST // 10**6} MB, so not this kind of file")
    return content


def parse_yaml(path: Path, content: bytes, loader: type[yaml.BaseLoader] = yaml.BaseLoader) -> Any:
    """Every value stays text, and tags are passed over."""
    try:
        return yaml.load(content, loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}" if error.problem_mark else "its end"
        raise InputError(f"{path} is not YAML at {line}: {error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: save it as UTF-8 text") from error
