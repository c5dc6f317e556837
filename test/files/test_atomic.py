import errno
import os

import pytest

from cogbot.errors import InputError
from cogbot.files.atomic import atomic_path, check_outputs


def write(path, text):
    with atomic_path(path) as scratch:
        scratch.write_text(text)


def test_a_link_is_written_through_and_a_private_file_stays_private(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)

    write(link, "new")

    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(tmp_path / "pipe", "rows")

        assert (reader.read(), (tmp_path / "pipe").is_fifo()) == ("rows", True)


def test_a_file_that_the_shell_opened_keeps_what_it_had(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("earlier", file=log, flush=True)
        write(tmp_path / f"/dev/fd/{log.fileno()}", "rows")

    assert (tmp_path / "log").read_text() == "earlier\nrows"


def test_a_full_disk_is_named_and_the_old_file_is_kept(tmp_path):
    write(tmp_path / "out.csv", "old")

    with pytest.raises(InputError, match=r"out\.csv: No space"), atomic_path(tmp_path / "out.csv"):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_no_output_under_any_name(tmp_path, link):
    (tmp_path / "in.csv").touch()
    link(tmp_path / "in.csv", tmp_path / "out.csv")

    with pytest.raises(InputError, match="is an input"):
        check_outputs([tmp_path / "in.csv"], {"--out": tmp_path / "out.csv", "--plot": None})
    with pytest.raises(InputError, match="--out and --plot name the same file"):
        check_outputs([], {"--out": tmp_path / "new", "--plot": tmp_path / "." / "new"})
