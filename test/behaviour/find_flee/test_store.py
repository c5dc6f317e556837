import cv2
import numpy as np
import pytest

from cogbot.behaviour.find_flee import store
from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.bench.find_flee.stage import Stage, cluttered, hue
from cogbot.cli import main


@pytest.fixture(scope="module")
def kinds():
    stage = Stage(Behaviour(), cluttered(0))
    stage.meet(hue(120), [1.0, 1.0])
    stage.meet(hue(0), [-1.0])
    return stage.behaviour.memory.kinds


@pytest.fixture
def path(tmp_path, kinds):
    path = tmp_path / "external" / store.FILE_NAME
    store.save(path, kinds)
    return path


def test_what_was_learned_comes_back_from_disk(path, kinds):
    loaded = store.load(path)
    stage = Stage(Behaviour(loaded), cluttered(1))

    assert [stage.response(hue(degrees)) for degrees in (120, 0, 240)] == ["find", "flee", "explore"]
    assert np.array_equal(loaded[0].backdrops, kinds[0].backdrops)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: b"",
        lambda text: text[: len(text) // 2],
        lambda text: b"\xff\xfe\x00" + text,
        lambda text: b"[1, 2]",
        lambda text: text.replace(b'"sign": 1', b'"sign": 7'),
    ],
    ids=["empty", "cut short", "binary", "another shape", "one digit"],
)
def test_a_damaged_file_is_set_aside_and_reported(path, kinds, spoil):
    damaged = spoil(path.read_bytes())
    path.write_bytes(damaged)
    file = store.LearningFile(path.parent)

    assert file.load() == []
    file.save(kinds)

    (aside,) = path.parent.glob("*.aside-*")
    assert aside.read_bytes() == damaged
    assert aside.name in file.trouble
    assert len(store.load(path)) == 2


def test_a_later_releases_file_is_left_as_it_is(path, kinds):
    path.write_text('{"format_version": 99}')
    file = store.LearningFile(path.parent)

    assert file.load() == []
    file.save(kinds)

    assert path.read_text() == '{"format_version": 99}'
    assert "99" in file.trouble


def test_learned_lists_each_kind_and_draws_it(path, tmp_path, capsys):
    assert main(["learned", str(tmp_path), "--pictures", str(tmp_path / "out")]) == 0

    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert rows == [["1", "find", "2", "0", "green"], ["2", "flee", "0", "1", "red"]]
    assert cv2.imread(str(tmp_path / "out" / "kind-2.png")).mean(axis=(0, 1)).argmax() == 2


@pytest.mark.parametrize(("words", "left"), [([], []), (["1"], [2])])
def test_a_running_robot_does_not_write_back_what_was_forgotten(path, tmp_path, words, left):
    file, before = store.LearningFile(path.parent), path.read_bytes()
    held = file.load()

    assert main(["learned", str(tmp_path), "--forget", *words]) == 0
    file.save(held)

    assert file.changed_elsewhere
    assert [kind.number for kind in file.load()] == left
    assert [aside.read_bytes() for aside in path.parent.glob("*.aside-*")] == [before]


def test_forgetting_refuses_an_unknown_kind_or_a_choice_of_robots(path, tmp_path, kinds):
    assert main(["learned", str(tmp_path), "--forget", "9"]) == 2
    store.save(tmp_path / "sim" / store.FILE_NAME, kinds)
    assert main(["learned", str(tmp_path), "--forget"]) == 2
    assert len(store.load(path)) == 2
