"""Show what the behave graph has learned, or make it forget. A running robot follows at once."""

import argparse
from pathlib import Path

from cogbot.errors import InputError
from cogbot.files.atomic import atomic_path
from cogbot.files.state import set_aside
from cogbot.settings.arguments import state_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        default="",
        metavar="STATE_DIR",
        help="or one robot's folder in it; yours by default",
    )
    parser.add_argument("--pictures", type=Path, metavar="DIR", help="write a picture of each kind there")
    parser.add_argument(
        "--forget", nargs="*", type=int, metavar="KIND", help="these kinds, or all; the old file is set aside"
    )


def run(arguments: argparse.Namespace) -> int:
    from cogbot.behaviour.find_flee import store
    from cogbot.behaviour.find_flee.choice import Chooser

    folder = state_folder(arguments.folder, "", "")
    if arguments.folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    own = folder / store.FILE_NAME
    paths = [own] if own.exists() else sorted(folder.rglob(store.FILE_NAME))
    if not paths:
        print(f"Nothing has been learned in {folder}")
    if len(paths) > 1 and (arguments.forget is not None or arguments.pictures):
        raise InputError(f"name one robot's folder: {', '.join(str(path.parent) for path in paths)}")
    chooser = Chooser()
    for path in paths:
        if arguments.forget is not None:
            _forget(path, set(arguments.forget))
            continue
        kinds = store.load(path)
        print(f"{path}\n  kind  action   rewards  punishments  colour")
        for kind in kinds:
            counts = f"{kind.rewards:>7}  {kind.punishments:>11}"
            print(f"  {kind.number:>4}  {chooser.verdict(kind):<7}  {counts}  {kind.colour}")
            if arguments.pictures:
                with atomic_path(arguments.pictures / f"kind-{kind.number}.png") as scratch:
                    scratch.write_bytes(kind.portrait)
    return 0


def _forget(path: Path, numbers: set[int]) -> None:
    from cogbot.behaviour.find_flee import store

    kinds = store.load(path) if numbers else []
    if unknown := numbers - {kind.number for kind in kinds}:
        raise InputError(f"{path} has no kind {min(unknown)}; `cogbot learned` lists them")
    try:
        old = set_aside(path)
    except OSError as error:
        raise InputError(f"cannot rename {path}: {error.strerror}") from error
    if kept := [kind for kind in kinds if kind.number not in numbers]:
        store.save(path, kept)
    print(f"Forgotten. To undo it, rename {old} to {path.name}")
