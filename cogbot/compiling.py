"""The decorator of every kernel: numba's `njit`, with a cache that is never stale and never required."""

import functools
import hashlib
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit  # noqa: TID251
from numba.core import event

_ROOT = Path(__file__).parents[1]
# Parsing each file with `ast` would add a tenth of a second to every start.
_IMPORT = re.compile(rb"^(?:from|import) (cogbot[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)

_COMPILING = "compiling kernels for this computer, once; that may take half a minute"


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compiles a function at its first call, with `njit`'s options, and keeps the result on disk."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            kernel: Any = njit(cache=True, **options)(function)
        except RuntimeError:  # neither the install nor the home folder can be written
            _warn_once()
            return njit(**options)(function)
        if hasattr(kernel, "py_func"):  # NUMBA_DISABLE_JIT leaves a plain function
            # numba's own stamp covers one file, though it builds in the constants and kernels of others.
            kernel._cache._cache_file._source_stamp = _stamp(Path(function.__code__.co_filename))
        return kernel

    return decorate


class _FirstCompilation(event.Listener):
    """Says why the caller waits. A kernel that comes from the cache raises no such event."""

    said = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("cogbot."):
            self.said = True
            logging.getLogger("cogbot.progress").info(_COMPILING)

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


@functools.cache
def _warn_once() -> None:
    logging.getLogger(__name__).warning(
        "cogbot: no folder can keep the compiled kernels, so every start is slow; set NUMBA_CACHE_DIR to one"
    )


@functools.cache
def _stamp(source: Path) -> list[bytes]:
    """The digests of `source`, and of every file of cogbot that it imports, however indirectly."""
    reached = [source]
    for path in reached:
        reached += _read(path)[1].difference(reached)
    return sorted(_read(path)[0] for path in reached)


@functools.cache
def _read(source: Path) -> tuple[bytes, set[Path]]:
    """A file's digest, and the files of cogbot that it imports."""
    text = source.read_bytes()
    imported = set()
    for module, names in _IMPORT.findall(text):
        place = _ROOT.joinpath(*module.decode().split("."))
        for stem in (place, *(place / name for name in re.findall(r"\w+", names.decode()))):
            imported |= {path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()}
    return hashlib.sha256(text).digest(), imported
