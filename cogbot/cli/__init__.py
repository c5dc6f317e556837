"""The `cogbot` command.

Each module of `commands` is one subcommand, with `add_arguments(parser)` and `run(arguments) -> status`.
Its docstring is its help. It imports anything heavy inside `run`, so that `--help` stays quick.
"""

import argparse
import errno
import importlib
import itertools
import os
import pkgutil
import re
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from cogbot.cli import commands, libraries
from cogbot.errors import InputError, unknown

# The libraries read these as they load.
_ENVIRONMENT = {
    # Thread pools only spin on matrices and images this small.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "OPENCV_FOR_THREADS_NUM": "1",
    # OpenCV and its FFmpeg would add their own lines to ours, for a missing camera or a damaged image.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
}


class _Parser(argparse.ArgumentParser):
    """Fails in one line. A mistyped option is named first, as it also leaves the right one missing."""

    words: Sequence[str] = ()

    def error(self, message: str) -> NoReturn:
        options = self._option_string_actions
        for word in itertools.takewhile("--".__ne__, self.words):
            name = word.partition("=")[0]
            if re.fullmatch(r"--?[a-zA-Z][\w-]*", name) and not any(one.startswith(name) for one in options):
                raise unknown(f"option of {self.prog}", name, options)
        raise InputError(f"{message}; see `{self.prog} --help`")


def _parse(words: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="cogbot", description="Predictive look, follow, flee and intercept for robots.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{found.name}")
        subparser = subparsers.add_parser(found.name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    if not words:
        raise InputError(f"name a command: {', '.join(subparsers.choices)}")
    if words[0] in subparsers.choices:
        parser, words = subparsers.choices[words[0]], words[1:]
    elif not words[0].startswith("-"):
        raise unknown("command", words[0], subparsers.choices)
    parser.words = words
    return parser.parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    for variable, value in _ENVIRONMENT.items():
        os.environ.setdefault(variable, value)
    try:
        arguments = _parse(sys.argv[1:] if argv is None else argv)
        if argv is None:  # a program that calls this has its own logging
            _show_progress(arguments)
        status = arguments.run(arguments)
        print(end="", flush=True)  # here, and not as Python exits, where a failure is a traceback
        return status
    except InputError as error:
        return _refuse(str(error))
    except ModuleNotFoundError as error:
        if (cure := libraries.cure(error.name or "")) is None:
            raise
        return _refuse(f"this Python has no {error.name}; {cure}")
    except BrokenPipeError:  # as after `| head`
        _drop_output()
        return 128 + signal.SIGPIPE
    except OSError as error:
        if error.filename is not None:
            return _refuse(f"cannot use {error.filename}: {error.strerror}")
        if error.errno != errno.ENOSPC:
            raise
        _drop_output()
        return _refuse(f"cannot write the output: {error.strerror}")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _show_progress(arguments: argparse.Namespace) -> None:
    """On stdout unless that holds the result, which leaves stderr to the one line that names a failure."""
    import logging

    holds_result = getattr(arguments, "json", False) or str(getattr(arguments, "out", "")).startswith("/dev/")
    handler = logging.StreamHandler(sys.stderr if holds_result else sys.stdout)
    who = f"cogbot {arguments.node}" if "node" in arguments else "cogbot"
    handler.setFormatter(logging.Formatter(f"{who.replace('%', '%%')}: %(message)s"))
    progress = logging.getLogger("cogbot.progress")
    progress.addHandler(handler)
    progress.setLevel(logging.INFO)


def _refuse(cause: str) -> int:
    print("cogbot:", *cause.splitlines(), file=sys.stderr)
    return 2


def _drop_output() -> None:
    """Or Python would try to flush it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
