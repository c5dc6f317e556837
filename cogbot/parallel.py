"""Independent trials on every core. Not for anything that is timed, as busy cores slow each other."""

import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from tqdm import tqdm

Result = TypeVar("Result")

_MOST_WORKERS = 8  # each takes about 300 MB


def on_all_cores(
    trial: Callable[..., Result], cases: Iterable[tuple[Any, ...]], label: str
) -> Generator[Result, None, None]:
    """`trial(*case)` for each case, in order, with progress on a terminal. Both must pickle."""
    cases = list(cases)
    workers = min(len(os.sched_getaffinity(0)), len(cases), _MOST_WORKERS)
    progress = functools.partial(tqdm, desc=label, total=len(cases), disable=None, leave=False)
    if workers < 2:
        yield from progress(trial(*case) for case in cases)
        return
    # A fork would copy the locks of ROS's and OpenCV's threads.
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_parent) as pool:
        yield from progress(pool.map(trial, *zip(*cases, strict=True)))


def _end_with_parent() -> None:
    """On Ctrl-C without a traceback, and also if the parent is killed."""

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, args=[multiprocessing.parent_process()], daemon=True).start()
