import json
import math

import numpy as np
import pytest

from cogbot.bench.suites import memory as bench
from cogbot.errors import InputError
from cogbot.files.kept import KeptFile
from cogbot.geometry.box import Box
from cogbot.sim import textures
from cogbot.vision import Sighting
from cogbot.vision.memory import Namer, TargetMemory, wiring
from cogbot.vision.memory.targets import CAPACITY, METHODS

BOX = Box(24, 24, 48, 48)
SIDES = {"top": np.s_[:48], "bottom": np.s_[48:], "left": np.s_[:, :48], "right": np.s_[:, 48:]}
WALL = textures.clutter(77, 96, 60, (60, 150, 190))


@pytest.fixture(scope="module")
def balls():
    """Each of the first five has two look-alikes of its colour among the rest."""
    return bench.balls(np.random.default_rng(1))


def knowing(balls, method="lookup"):
    memory = TargetMemory(method)
    for index, ball in enumerate(balls):
        for view in ball.followed:
            memory.remember(view, BOX, f"ball {index}")
    return memory


def covered(view, side):
    view = view.copy()
    view[SIDES[side]] = WALL[SIDES[side]]
    return view


def follow(namer, views, start, confidence=1.0):
    """At 10 frames a second."""
    sighting = Sighting(BOX, (0.0, 0.0), confidence, np.zeros(2), 0.0, np.zeros((1, 2)))
    return [namer.follow(start + index / 10, view, sighting) for index, view in enumerate(views)]


@pytest.mark.parametrize("method", METHODS)
def test_half_hidden_targets_are_recognised_and_their_look_alikes_are_not(balls, method):
    memory = knowing(balls[:5], method)

    names = [
        [
            memory.recognise(covered(view, side), BOX)
            for view, side in zip(ball.later, 2 * [*SIDES], strict=False)
        ]
        for ball in balls
    ]

    assert np.mean([name == f"ball {index}" for index in range(5) for name in names[index]]) >= 0.9
    assert np.mean([name is None for stranger in names[5:] for name in stranger]) >= 0.95


@pytest.mark.parametrize(
    ("side", "box"),
    [
        ("top", (24, 48, 48, 24)),
        ("bottom", (24, 24, 48, 24)),
        ("left", (48, 24, 24, 48)),
        ("right", (24, 24, 24, 48)),
    ],
)
def test_a_box_round_only_the_half_in_view_is_enough(balls, side, box):
    assert knowing(balls[:5]).recognise(covered(balls[2].later[0], side), box) == "ball 2"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [0, 1, 2, CAPACITY])
def test_any_number_of_targets_can_be_known(balls, method, count):
    memory = knowing(balls[:count], method)

    names = [memory.recognise(ball.later[0], BOX) for ball in balls[: count + 1]]

    assert names == [*(f"ball {index}" for index in range(count)), None]


def test_grey_images_are_told_apart_by_their_patterns(balls):
    grey = [bench.Target(*([view[..., 1] for view in views] for views in ball)) for ball in balls[4::5]]
    memory = knowing(grey[:2])

    assert [memory.recognise(ball.later[0], BOX) for ball in grey] == ["ball 0", "ball 1", None]


def test_an_occluder_is_not_learned_as_part_of_a_target(balls):
    memory = knowing(balls[:1])
    for view in balls[0].later:
        memory.remember(covered(view, "left"), BOX, "ball 0")

    assert memory.recognise(covered(balls[1].later[0], "left"), BOX) is None


def test_a_tracker_that_slips_onto_something_else_does_not_teach_it(balls):
    memory = knowing(balls[:1])
    for view in balls[1].followed:
        memory.remember(view, BOX, "ball 0")

    assert memory.recognise(balls[1].later[0], BOX) is None


def test_one_target_too_many_displaces_the_longest_unseen(balls):
    memory = knowing(balls[:CAPACITY])
    memory.remember(balls[0].later[0], BOX, "ball 0")
    newcomer = memory.remember(balls[CAPACITY].later[0], BOX)

    assert set(memory.names) == {newcomer, *(f"ball {index}" for index in range(CAPACITY) if index != 1)}


def test_a_stranger_is_named_after_a_second_and_known_when_it_comes_back(balls):
    namer = Namer(TargetMemory())

    first = follow(namer, 2 * balls[0].followed, 0.0)
    second = follow(namer, 2 * balls[1].followed, 10.0)
    back = follow(namer, [covered(balls[0].later[0], "top")], 20.0)

    assert (first[5], first[-1]) == (None, "target-1")
    assert (second[0], second[-1]) == (None, "target-2")
    assert back == ["target-1"]


@pytest.mark.parametrize("confidence", [0.2, 0.55])
def test_nothing_is_learned_from_a_doubtful_track(balls, confidence):
    namer = Namer(TargetMemory())

    follow(namer, balls[0].later, 0.0, confidence)

    assert namer.memory.names == []


def test_targets_survive_a_restart_and_no_name_is_given_twice(balls, tmp_path):
    before, after = TargetMemory(), TargetMemory("attractor")
    name = before.remember(balls[0].followed[0], BOX)
    for view in 10 * balls[0].followed:
        before.remember(view, BOX, name)
    before.save(tmp_path / "targets.json")
    after.load(tmp_path / "targets.json")

    assert after.recognise(balls[0].later[0], BOX) == name
    assert after.remember(balls[1].later[0], BOX) != name


@pytest.mark.parametrize(
    "damage",
    [
        lambda fields: fields.pop("met"),
        lambda fields: fields.update(targets=[3]),
        lambda fields: fields.update(targets=2 * fields["targets"]),
        lambda fields: fields["targets"][0].update(name=None),
        lambda fields: fields["targets"][0].update(pictures=[]),
        lambda fields: fields["targets"][0].update(pictures=["AAAA"]),
        lambda fields: fields["targets"][0].update(pictures=["é"]),
        lambda fields: fields["targets"][0].update(offered=math.inf),
    ],
)
def test_a_damaged_file_is_set_aside_whole(balls, tmp_path, damage):
    file, memory = KeptFile(tmp_path / "targets.json"), TargetMemory()
    file.save(knowing(balls[:1]).save)
    fields = json.loads(file.path.read_text())
    damage(fields)
    file.path.write_text(json.dumps(fields))

    file.load(memory.load)

    assert memory.names == []
    assert "damaged" in file.trouble
    assert (tmp_path / "targets.json.aside-1").read_text() == json.dumps(fields)
    assert file.save(memory.save)


def test_a_later_releases_file_is_never_overwritten(tmp_path):
    file, memory = KeptFile(tmp_path / "targets.json"), TargetMemory()
    file.path.write_text('{"format_version": 99}')

    file.load(memory.load)

    assert not file.save(memory.save)
    assert file.path.read_text() == '{"format_version": 99}'


@pytest.mark.parametrize("box", [(10, 10, 0, 5), (500, 10, 5, 5), (1, 2, math.nan, 4), (1, 2, 3)])
def test_a_bad_box_is_refused(box):
    with pytest.raises(InputError, match="box"):
        TargetMemory().recognise(WALL, box)


def test_a_regular_lattice_has_its_textbook_measures():
    offsets = np.abs(np.subtract.outer(np.arange(101), np.arange(101)))
    distances = np.minimum(offsets, 101 - offsets)
    lattice = (distances > 0) & (distances <= 5)

    assert wiring.clustering(lattice) == pytest.approx(3 * (10 - 2) / (4 * (10 - 1)))
    assert wiring.path_length(lattice) == pytest.approx(5.5)
    assert wiring.path_length(np.kron(np.eye(2, dtype=bool), lattice)) == math.inf
