"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cogbot.errors import InputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which replaces `path` if the block ends without an error."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    scratch = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())  # or a power cut could leave the new name on an empty file
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
