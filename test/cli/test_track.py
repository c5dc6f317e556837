import numpy as np
import pytest
from staged import backdrop, card, paste, swinging, times

from cogbot.cli import main
from cogbot.files.video import VideoWriter, read_frames
from cogbot.geometry.box import Box


@pytest.fixture
def folder(tmp_path, monkeypatch):
    wall, picture = backdrop(), card()
    with VideoWriter(tmp_path / "film.mp4", 30) as film, VideoWriter(tmp_path / "still.mp4", 30) as still:
        for time in times(0, 0.8):
            film.write(paste(wall, picture, swinging(time)))
            still.write(wall)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("choice", [["--box", "140,100,40,40"], ["--box", "160,120,0,0"], []])
def test_each_frame_gets_a_row_on_the_target(folder, choice):
    assert main(["track", "film.mp4", *choice, "--out", "out.csv", "--render", "out.mp4"]) == 0

    rows = np.genfromtxt("out.csv", delimiter=",", names=True)
    assert rows.dtype.names == ("frame", "t", "x", "y", "w", "h", "vx", "vy", "confidence")
    assert rows["t"] == pytest.approx(times(0, 0.8), abs=1e-5)
    assert all(Box(*row.tolist()[2:6]).overlap(swinging(row["t"])) > 0.55 for row in rows)
    assert (rows["confidence"] > 0.5).all()
    assert len(list(read_frames("out.mp4"))) == len(rows)


def test_a_box_may_start_left_of_the_image(folder):
    assert main(["track", "film.mp4", "--box", "-10,20,40,40", "--out", "out.csv"]) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.mp4 --out out.csv", "no such file"),
        (". --out out.csv", "no images"),
        ("still.mp4 --out out.csv --render out.mp4", "nothing moves"),
        ("film.mp4 --box 1,2,3 --out out.csv", "four numbers"),
        ("film.mp4 --box 900,2,30,30 --out out.csv --render out.mp4", "outside"),
        ("film.mp4 --out ./film.mp4", "is an input"),
        ("film.mp4 --out out.csv --render film.mp4", "is an input"),
        ("film.mp4 --out out.mp4 --render out.mp4", "same file"),
        ("film.mp4 --out out.csv --render out.gif", "ends in"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(folder, capfd, arguments, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}

    assert main(["track", *arguments.split()]) == 2

    (line,) = capfd.readouterr().err.splitlines()
    assert cause in line
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
