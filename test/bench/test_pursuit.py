import math

import numpy as np
import pytest

from cogbot.bench import csrt_follower
from cogbot.bench.figure import Data
from cogbot.bench.suites import heads, pursuit
from cogbot.errors import InputError
from cogbot.files.video import VideoWriter
from cogbot.sim import baselines, lockstep, scenes, score, textures
from cogbot.sim.robot import Robot
from cogbot.sim.spec import REFERENCE

needs_csrt = pytest.mark.skipif(not csrt_follower.available(), reason="OpenCV lacks CSRT")


def write_clip(folder, count):
    """A patch that drifts to the right, over clutter."""
    background, patch = textures.clutter(0, 320, 400)[:240], textures.clutter(1, 24, 12, textures.ORANGE)
    with VideoWriter(folder / "video.mp4", 30) as video:
        for index in range(count):
            image = background.copy()
            image[100:124, 120 + index : 144 + index] = patch
            video.write(image)
    (folder / "groundtruth.txt").write_text("".join(f"{120 + index},100,24,24\n" for index in range(count)))


@needs_csrt
@pytest.mark.parametrize(
    ("law", "gains"), [(baselines.PID, [0, 4, 0.2, 0]), (baselines.KALMAN, [5, 0.1, 0.5])]
)
def test_a_baseline_does_the_same_through_csrt_as_on_true_bearings(law, gains):
    gains = np.array(gains, float)
    follower = csrt_follower.CsrtFollower(law, gains, REFERENCE.camera.lens)

    record = lockstep.run(follower, Robot(scenes.built_in("pendulum", period=4.0)), 2.0)

    on_truth = baselines.Trial(record.target, record.start).error(law, gains, (1, 2))
    assert score.error(record, (1, 2)) == pytest.approx(on_truth, rel=0.1, abs=math.radians(0.15))


@needs_csrt
def test_every_follower_keeps_to_an_easy_clip(tmp_path, monkeypatch):
    write_clip(tmp_path, 45)
    monkeypatch.setattr(pursuit, "SCENES", ())

    figures = [figure for figure in pursuit.run(Data(tmp_path)) if figure.name == "footage: gaze error"]

    errors = {figure.peer_name: figure.peer for figure in figures}
    assert max(figures[0].cogbot, errors["CSRT + PID"], errors["CSRT + Kalman + lead"]) < 1
    assert errors["cogbot, no delay compensation"] > 1


def test_a_clip_too_short_to_score_is_refused_before_any_work(tmp_path):
    write_clip(tmp_path, 20)

    with pytest.raises(InputError, match="too short"):
        next(pursuit.run(Data(tmp_path)))


def test_the_trial_of_a_head_passes_a_sound_one_and_fails_one_that_cannot_follow():
    sound = heads.try_head(REFERENCE, 0)
    blinded = heads.try_head(REFERENCE.but(covered=(0.6, math.inf)), 0)

    assert (sound.unstable, sound.past_limit, blinded.unstable) == (False, False, True)
    assert sound.delay_error < 0.005
