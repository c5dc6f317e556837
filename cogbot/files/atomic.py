"""Files that appear whole or not at all."""

import errno
import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from cogbot.errors import InputError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/")


def check_outputs(inputs: Iterable[Path], outputs: Mapping[str, Path | None]) -> None:
    """Refuses an output that is an input, or another output. `outputs` are by their options' names."""
    given = {option: path for option, path in outputs.items() if path is not None}
    if len(set(map(os.path.realpath, given.values()))) < len(given):
        raise InputError(f"{' and '.join(given)} name the same file")
    for source, output in itertools.product(inputs, filter(Path.is_file, given.values())):
        if source.exists() and output.samefile(source):
            raise InputError(f"{output} is an input; choose another name for the output")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path with the same suffix, which becomes `path` if the block ends without an error.

    A link is followed, and a file keeps its permissions. A pipe or a device is written to, not replaced.
    """
    with _writing(path):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        stream = str(path).startswith(_OPEN_FILES) or (path.exists() and not path.is_file())
        target = Path(os.path.realpath(path))
        folder = Path(tempfile.gettempdir()) if stream else target.parent
        scratch = folder / f".{path.stem[:48]}.{os.urandom(4).hex()}.partial{path.suffix}"
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
        scratch.touch(0o600 if stream else 0o666, exist_ok=False)
    try:
        try:
            yield scratch
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise InputError(f"cannot write {path}: {error.strerror}") from error
            raise
        with _writing(path), scratch.open("rb") as written:
            if stream:
                with path.open("ab") as sink:
                    shutil.copyfileobj(written, sink)
                return
            os.fsync(written.fileno())  # or a power cut could leave the new name on an empty file
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
