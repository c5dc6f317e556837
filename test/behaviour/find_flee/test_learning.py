"""Through the camera, before a fixed head."""

import copy
import math

import cv2
import numpy as np
import pytest

from cogbot.behaviour.find_flee.behaviour import Behaviour
from cogbot.behaviour.find_flee.choice import Chooser
from cogbot.bench.find_flee import footage
from cogbot.bench.find_flee.lookalikes import twins
from cogbot.bench.find_flee.stage import Prop, Stage, cluttered, hue
from cogbot.errors import InputError
from cogbot.files.clips import find_clips
from cogbot.geometry.box import Box

GREEN, RED, BLUE = hue(120), hue(0), hue(235)
LEFT, RIGHT = Box(40, 80, 60, 60), Box(210, 90, 60, 60)
BLANK = np.full((240, 320, 3), 120, np.uint8)


def disc(picture, box=LEFT):
    return Prop(picture, box, round=True)


def fresh(background=None, kinds=(), lesions=()):
    behaviour = Behaviour(copy.deepcopy(kinds), Chooser(lesions=lesions))
    stage = Stage(behaviour, cluttered(0) if background is None else background)
    stage.show([], 0.3)
    return stage


def teach(stage, good, bad, times):
    for _ in range(times):
        stage.meet(good, [1.0])
        stage.meet(bad, [-1.0])


def responses(stage, *pictures):
    return [stage.response(picture) for picture in pictures]


def reward(stage, value):
    stage.behaviour.reward(stage.now, value)


@pytest.fixture(scope="module")
def known():
    stage = fresh()
    teach(stage, GREEN, RED, 3)
    return stage.behaviour.memory.kinds


def test_it_finds_the_rewarded_thing_flees_the_punished_and_ignores_a_stranger(known):
    assert responses(fresh(), GREEN, RED) == ["explore", "explore"]
    assert responses(fresh(cluttered(1), known), GREEN, RED, BLUE, hue(50)) == [
        "find",
        "flee",
        "explore",
        "explore",
    ]


def test_swapped_rewards_swap_the_responses(known):
    stage = fresh(kinds=known)
    teach(stage, RED, GREEN, 2)

    assert responses(stage, GREEN, RED) == ["flee", "find"]


@pytest.mark.parametrize(
    ("lesions", "expected"),
    [
        (["vta"], ["explore", "flee"]),
        (["raphe"], ["find", "explore"]),
        (["basal_forebrain"], ["find", "flee"]),
    ],
)
def test_a_lesion_takes_away_only_its_own_response(known, lesions, expected):
    assert responses(fresh(kinds=known, lesions=lesions), GREEN, RED) == expected


@pytest.mark.parametrize("background", [BLANK, cluttered(2)], ids=["blank", "cluttered"])
def test_a_threat_that_is_there_from_the_first_frame_is_fled(known, background):
    stage = Stage(Behaviour(copy.deepcopy(known)), background)

    assert stage.show([disc(RED)], 0.3)[-1][1].action == "flee"


def test_a_threat_interrupts_a_find_within_two_frames(known):
    stage = fresh(kinds=known)
    assert stage.show([disc(GREEN)], 0.5)[-1][1].action == "find"

    _, decision = stage.show([disc(GREEN), disc(RED, RIGHT)], 0.2)[-1]

    assert decision.action == "flee"
    assert decision.box.overlap(RIGHT) > 0.7


def test_a_good_thing_beats_a_larger_stranger_that_comes_with_it(known):
    seen = fresh(kinds=known).show([disc(BLUE, Box(190, 60, 100, 100)), disc(GREEN)], 4.0)[2:]

    assert all(decision.action == "find" and decision.box.overlap(LEFT) > 0.7 for _, decision in seen)


def test_a_newcomer_takes_attention_from_louder_clutter_and_keeps_it():
    room = cluttered(3)
    for x in (130, 180, 230):
        cv2.circle(room, (x, 50), 22, (255, 0, 255), -1)
    stage = fresh(room)

    seen = stage.show([disc(np.full((1, 1, 3), 200, np.uint8))], 4.0)[3:]

    assert all(decision.box.overlap(LEFT) > 0.6 for _, decision in seen)


def test_a_thing_in_the_scenery_that_starts_to_move_takes_attention():
    stage, loud = Stage(Behaviour(), cluttered(0)), disc(hue(300), Box(200, 40, 90, 90))
    assert stage.show([loud, disc(BLUE)], 1.0)[-1][1].box.overlap(loud.box) > 0.6

    for step in range(1, 8):
        moved = LEFT._replace(x=LEFT.x + 5 * step)
        ((_, decision),) = stage.show([loud, disc(BLUE, moved)], 0.1)

    assert decision.box.overlap(moved) > 0.5


@pytest.mark.parametrize("meanwhile", ["nothing", "a good thing"])
def test_a_reward_two_seconds_late_goes_to_the_thing_that_came_and_went(known, meanwhile):
    stage, others = fresh(kinds=known), [] if meanwhile == "nothing" else [disc(GREEN, RIGHT)]
    stage.show(others, 4.0)
    stage.show([*others, disc(BLUE)], 1.0)
    stage.show(others, 2.0)
    reward(stage, -1.0)
    stage.show(others, 0.2)

    assert responses(stage, BLUE, GREEN) == ["flee", "find"]


@pytest.mark.parametrize(("wait", "expected"), [(0.4, ["find", "explore"]), (1.2, ["explore", "find"])])
def test_a_reward_sooner_than_a_person_can_react_is_for_the_thing_before(wait, expected):
    stage = fresh()
    stage.show([disc(GREEN)], 1.5)
    stage.show([disc(BLUE, RIGHT)], wait)
    reward(stage, 1.0)

    assert responses(stage, GREEN, BLUE) == expected


def test_a_reward_with_nothing_attended_teaches_nothing():
    stage = fresh(BLANK)
    stage.show([disc(GREEN)], 0.5)
    stage.show([], 3.0)
    reward(stage, 1.0)

    assert responses(stage, GREEN) == ["explore"]
    assert (stage.behaviour.memory.kinds, stage.behaviour.uncredited) == ([], 1)


@pytest.mark.parametrize(
    "values",
    [[math.nan], [-math.inf], [-3e38], [-1.0] * 2000, [1.0, -1.0] * 1000, [0.0] * 50],
    ids=["nan", "infinite", "huge", "flood", "mixed flood", "zeros"],
)
def test_hostile_rewards_leave_the_earlier_learning_usable(known, values):
    stage = fresh(kinds=known)
    stage.show([disc(GREEN)], 0.5)
    for index, value in enumerate(values):
        stage.behaviour.reward(stage.now + index % 100 / 1000, value)
        if index % 100 == 99:
            stage.show([disc(GREEN)], 0.1)

    assert responses(stage, GREEN, RED) == ["find", "flee"]
    assert all(np.isfinite(kind.weights).all() for kind in stage.behaviour.memory.kinds)


def test_scenery_of_the_threats_own_colour_is_not_fled():
    room = cluttered(0)
    cv2.circle(room, (280, 40), 25, RED[0, 0].tolist(), -1)
    stage = fresh(room)
    stage.show([disc(RED)], 1.0)
    reward(stage, -1.0)
    assert stage.show([disc(RED)], 0.3)[-1][1].action == "flee"

    restarted = fresh(room, stage.behaviour.memory.kinds)

    assert [each.show([], 0.8)[-1][1].action for each in (stage, restarted)] == ["explore", "explore"]
    assert restarted.show([disc(RED)], 0.3)[-1][1].action == "flee"


def test_look_alikes_share_a_channel_until_their_rewards_tell_them_apart():
    stage, (good, bad) = fresh(), twins(200)
    stage.meet(good, [1.0])
    assert responses(stage, bad) == ["find"]

    teach(stage, good, bad, 3)

    assert responses(stage, good, bad, good, bad) == ["find", "flee", "find", "flee"]


def test_real_things_are_known_in_frames_that_they_were_not_taught_on(real_data):
    ball, deer = (footage.cuttings(*find_clips(real_data / "footage" / name)) for name in ("Ball", "Deer"))
    stage = fresh()
    for index in (0, 8, 16):
        teach(stage, ball[index], deer[index], 1)

    assert responses(stage, *ball[22::6], *deer[22::6]) == ["find"] * 3 + ["flee"] * 3


def test_when_frames_stop_it_stops_fleeing(known):
    stage = fresh(kinds=known)
    assert stage.show([disc(RED)], 0.4)[-1][1].action == "flee"

    stage.behaviour.wait(stage.now + 1.5)

    assert stage.behaviour.decision.action == "explore"


@pytest.mark.parametrize("shape", [(1, 1), (3, 500, 3), (480, 640), (720, 1280, 3)])
def test_frames_may_change_size_and_the_clock_may_rewind(known, shape):
    stage = fresh(kinds=known)
    for step in range(3):
        stage.behaviour.frame(50 + step / 10, np.random.default_rng(step).integers(0, 256, shape, np.uint8))

    assert responses(stage, RED) == ["flee"]


def test_boxes_are_in_the_cameras_own_pixels():
    behaviour, image = Behaviour(), np.full((720, 1280, 3), 120, np.uint8)
    image[300:500, 900:1100] = RED

    decisions = [behaviour.frame(step / 10, image) for step in range(3)]

    assert decisions[-1].box.overlap(Box(900, 300, 200, 200)) > 0.8


@pytest.mark.parametrize("stamp", [math.nan, math.inf, -math.inf])
def test_a_stamp_that_is_not_finite_is_refused_and_does_no_harm(stamp):
    stage = fresh()
    behaviour = stage.behaviour
    for call in (
        behaviour.wait,
        lambda now: behaviour.frame(now, BLANK),
        lambda now: behaviour.reward(now, 1),
    ):
        with pytest.raises(InputError, match="finite"):
            call(stamp)

    stage.meet(GREEN, [1.0])
    assert stage.response(GREEN) == "find"


@pytest.mark.parametrize("silence", [0.0, 1.5])
def test_a_lessons_burst_ends_though_no_frame_follows(silence):
    stage = fresh()
    stage.meet(GREEN)
    behaviour, rewarded = stage.behaviour, stage.now + silence
    behaviour.wait(rewarded)
    behaviour.reward(rewarded, 1.0)

    behaviour.wait(rewarded + 0.1)
    assert behaviour.chooser.levels["dopamine"] > 0.9
    behaviour.wait(rewarded + 2.0)
    assert behaviour.chooser.levels["dopamine"] < 0.2
