"""What every command shares: a mistake gets one line and status 2."""

import logging
import os
import subprocess
import sys

import pytest

from cogbot.cli import main


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name a command: accept"),
        ("trak", "did you mean 'track'"),
        ("track a.mp4 --outt a.csv", "did you mean '--out'"),
        ("predict a.csv --horizn=1 --out b.csv", "did you mean '--horizon'"),
        ("track", "required: VIDEO, --out"),
        ("bench trackr", "did you mean 'tracker'"),
        ("bench --clips .", "holds no clips"),
        ("reproduce flashlag", "did you mean 'flash-lag'"),
        ("run pursuit --params-file a.yaml", "write params_file:="),
        ("run pursuit scene=eight", "write scene:=eight"),
        ("run pursuit guidance:=pure-pursuit", "argument of intercept"),
        ("run pursuit command_rate:=501", "10 to 500 Hz"),
        ("run intercept forecast_horizon:=11", "0.1 to 10 s"),
        ("run pursuit report:=file/run", "file is a file"),
        ("run pursuit record:=run report:=run/", "its own folder"),
        ("run pursuit params_file:=~nobody-at-all/a.yaml", "cannot read"),
        ("run pursuit camera_info_url:=a.yaml", "needs camera:="),
        ("calibrate robot:=externl", "did you mean 'external'"),
        ("accept target:=auto", "takes no target"),
        ("replay two\nlines", "two lines is not"),
        (f"replay {'a' * 300}", "a" * 300),  # too long a name; pathlib raises that only before Python 3.14
        ("learned file", "not a folder"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named_in_one_line_and_leaves_nothing(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()

    assert main(words.split(" ") if words else []) == 2

    out, err = capsys.readouterr()
    assert (out, err.count("\n"), os.listdir()) == ("", 1, ["file"])
    assert cause in err


def printing_to(stdout):
    command = [sys.executable, "-m", "cogbot", "run", "--list"]
    ended = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    return ended.returncode, ended.stderr


def test_a_reader_that_has_left_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        assert printing_to(pipe) == (141, "")


def test_a_full_disk_is_named():
    with open("/dev/full", "w") as full:
        assert printing_to(full) == (2, "cogbot: cannot write the output: No space left on device\n")


@pytest.mark.parametrize(("out", "stream"), [("table.csv", "out"), ("/dev/stdout", "err")])
def test_word_of_a_first_run_keeps_out_of_the_result(capsys, monkeypatch, out, stream):
    progress = logging.getLogger("cogbot.progress")
    monkeypatch.setattr(progress, "handlers", [])
    monkeypatch.setattr("cogbot.cli.commands.track.run", lambda _: progress.info("compiling") or 0)
    monkeypatch.setattr(sys, "argv", ["cogbot", "track", "walk.mp4", "--out", out])

    main()
    progress.setLevel(logging.NOTSET)

    assert getattr(capsys.readouterr(), stream) == "cogbot: compiling\n"
