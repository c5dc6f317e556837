"""Follow one target through a video, a folder of images or a bag."""

import argparse
import re
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from cogbot.errors import InputError

_OUTPUTS = (".csv", ".mp4")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video, a folder of images or a rosbag2")
    parser.add_argument("--topic", help="the camera's, in a bag that has several")
    parser.add_argument(
        "--box",
        metavar="x,y,w,h",
        help="the target in the first frame [px]; x,y,0,0 is the thing at that point. "
        "By default it is the most coherent moving thing",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="F.csv", help="one row a frame")
    parser.add_argument("--render", type=Path, metavar="F.mp4", help="the video, with the track drawn in")
    # Lets a box start left of the image: argparse would take -5,10,40,40 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from cogbot.files.atomic import atomic_path, check_outputs
    from cogbot.files.video import VideoWriter, frame_count, frame_rate, read_ahead, read_frames
    from cogbot.report.sighting import draw_sighting
    from cogbot.vision.follow import first_mover, follow

    video, topic = arguments.video, arguments.topic
    frames = read_frames(video, topic)
    check_outputs(_files_of(video), {"--out": arguments.out, "--render": arguments.render})
    with ExitStack() as stack:
        table = stack.enter_context(stack.enter_context(atomic_path(arguments.out)).open("w"))
        film = arguments.render and stack.enter_context(
            VideoWriter(arguments.render, frame_rate(video, topic), every_core=True)
        )
        progress = partial(tqdm, total=frame_count(video, topic), unit="frame", leave=False, disable=None)
        box: tuple[float, ...]
        if arguments.box is None:
            start, box = first_mover(stack.enter_context(progress(read_frames(video, topic), "looking")))
        else:
            start, box = 0, _numbers(arguments.box)
        table.write("frame,t,x,y,w,h,vx,vy,confidence\n")
        shown = stack.enter_context(progress(read_ahead(frames), "tracking"))
        for index, (time, image, sighting) in enumerate(follow(shown, box, start)):
            numbers = ",".join(f"{value:.3f}" for value in (*sighting.box, *sighting.velocity))
            table.write(f"{index},{time:.6f},{numbers},{sighting.confidence:.3f}\n")
            if film:
                film.write(draw_sighting(image, sighting))
    return 0


def _numbers(text: str) -> tuple[float, ...]:
    try:
        x, y, w, h = map(float, re.findall(r"[^\s,;()\[\]]+", text))
    except ValueError:
        raise InputError(f"--box takes four numbers, x,y,w,h; got {text!r}") from None
    return x, y, w, h


def _files_of(video: Path) -> list[Path]:
    from cogbot.files.video import image_files, visible_files

    if not video.is_dir():
        return [video]
    return image_files(video) or [
        path for path in visible_files(video) if path.suffix not in _OUTPUTS
    ]  # a bag's
