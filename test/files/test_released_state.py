"""`version_1` holds files as cogbot 0.1.0 stored them. Never write them again; a new format gets a folder."""

import base64
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from cogbot.behaviour.find_flee import store
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.files.kept import KeptFile
from cogbot.files.video import read_frames
from cogbot.gaze import Calibration
from cogbot.gaze.replay import replay
from cogbot.vision.memory import TargetMemory

RELEASED = Path(__file__).with_name("version_1")


def memory_in(path):
    memory = TargetMemory()
    memory.load(path)
    return memory


FILES = {
    "calibration.json": (Calibration.load, lambda path, calibration: calibration.save(path)),
    "learning.json": (store.load, store.save),
    "targets.json": (memory_in, lambda path, memory: memory.save(path)),
}


def holds_all_of(new, old):
    if isinstance(old, dict):
        kept = old.keys() - {"format_version", "checksum"}
        return all(key in new and holds_all_of(new[key], old[key]) for key in kept)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False).encode(),
    ],
    ids=["as released", "by Notepad", "by a formatter"],
)
@pytest.mark.parametrize("name", FILES)
def test_a_released_file_loses_nothing_when_it_is_opened_and_saved(tmp_path, name, resave):
    (load, save), text = FILES[name], (RELEASED / name).read_text()
    (tmp_path / name).write_bytes(resave(text))

    save(tmp_path / "again.json", load(tmp_path / name))

    assert holds_all_of(json.loads((tmp_path / "again.json").read_text()), json.loads(text))


def test_released_files_still_mean_what_they_meant():
    calibration, kinds, memory = (load(RELEASED / name) for name, (load, _) in FILES.items())
    stored = json.loads((RELEASED / "targets.json").read_text())["targets"]
    pictures = [np.frombuffer(base64.b64decode(one["pictures"][0]), np.uint8) for one in stored]

    assert (calibration.total_delay, calibration.focal_length) == pytest.approx((0.15, 343.2), rel=1e-3)
    assert [(kind.colour, Chooser().verdict(kind)) for kind in kinds] == [("green", "find"), ("red", "flee")]
    names = [memory.recognise(picture.reshape(32, 32, 3), (0, 0, 32, 32)) for picture in pictures]
    assert names == ["bälle", "target-1"]


def test_a_released_recording_gives_every_frame_and_command():
    """It holds each kind of call. A later controller may answer them otherwise."""
    commands, frames = list(replay(RELEASED / "run")), list(read_frames(RELEASED / "run"))

    assert (len(commands), sum(command.recorded is not None for command in commands)) == (103, 31)
    assert commands[-1].recorded == (0.006108652381980153, -0.006108652381980153)
    assert any(command.replayed for command in commands)
    assert (len(frames), sum(int(image.sum()) for _, image in frames)) == (10, 11812986)


def with_every_field(value):
    return lambda text: json.dumps({**dict.fromkeys(json.loads(text), value), "format_version": 1})


SPOILERS = {
    "empty": lambda text: "",
    "cut short": lambda text: text[: len(text) // 2],
    "zeros after a power cut": lambda text: "\0" * len(text),
    "NaN": lambda text: text.replace("{", '{"note": NaN,', 1),
    "text for each field": with_every_field("ab"),
    "lists for each field": with_every_field([1, 2]),
    "another kind of file": lambda text: (RELEASED / "run" / "gaze.json").read_text(),
    "a later release": lambda text: text.replace('"format_version": 1', '"format_version": 99'),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize("name", FILES)
def test_a_file_that_cannot_be_read_is_reported_and_survives_the_next_save(tmp_path, name, spoiler):
    (load, save), content = FILES[name], SPOILERS[spoiler]((RELEASED / name).read_text())
    (tmp_path / name).write_text(content)
    file = KeptFile(tmp_path / name)

    assert file.load(load) is None
    file.save(lambda path: save(path, load(RELEASED / name)))

    assert name in file.trouble
    assert content in [path.read_text() for path in tmp_path.iterdir()]


@pytest.mark.parametrize("name", FILES)
def test_a_read_only_file_is_used_and_left_as_it_is(tmp_path, monkeypatch, name):
    load, save = FILES[name]
    file = KeptFile(Path(shutil.copy(RELEASED / name, tmp_path)))
    before = file.path.stat().st_ino
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind root
    state = file.load(load)

    assert state is not None
    assert not file.save(lambda path: save(path, state))
    assert "read-only" in file.trouble
    assert file.path.stat().st_ino == before
