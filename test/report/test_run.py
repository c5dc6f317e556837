import json
import math

import cv2
import numpy as np
import pytest
from browser import chromium
from scripted import Oracle

from cogbot.errors import InputError
from cogbot.files.video import read_frames
from cogbot.geometry.box import Box
from cogbot.report.overlay import annotated
from cogbot.report.run import Report
from cogbot.report.style import MOST_POINTS, outline
from cogbot.sim import baselines, lockstep, scenes
from cogbot.sim.record import Record, Shot, Trace
from cogbot.sim.robot import Robot

GREY = np.full((120, 160), 90, np.uint8)
NO_PARTICLES = np.zeros((0, 2))
TIMES = np.arange(0, 4, 0.02)


def figures_in(folder):
    return json.loads((folder / "figures.json").read_text())


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_simulated_run_is_reported_beside_its_baselines(tmp_path):
    robot, report = Robot(scenes.built_in("pendulum")), Report(tmp_path, "pendulum")
    record = lockstep.run(Oracle(robot), robot, 2.5, film=report.add)

    text = report.finish(record, baselines=baselines.follow_truth(record))

    errors = {name: scores["error_deg"] for name, scores in figures_in(tmp_path)["followers"].items()}
    assert errors["cogbot"] < 0.2 < errors["Kalman + lead"] < errors["PID"]
    page = (tmp_path / "index.html").read_text("utf-8")
    assert all(f"{error:.3f}" in text and f"{error:.3f}" in page for error in errors.values())
    assert names_in(tmp_path) == ["figures.json", "index.html", "pursuit.png", "run.mp4"]
    assert len(list(read_frames(tmp_path / "run.mp4"))) == pytest.approx(75, abs=2)


def test_in_a_browser_the_plot_loads_and_the_video_plays(tmp_path):
    robot, report = Robot(scenes.built_in("pendulum")), Report(tmp_path, "pendulum")
    report.finish(lockstep.run(Oracle(robot), robot, 1.5, film=report.add))

    with chromium((tmp_path / "index.html").as_uri()) as page:
        page.eval_on_selector("video", "video => video.play()")
        page.wait_for_function("document.querySelector('video').currentTime > 0")

        assert page.eval_on_selector("video", "video => video.videoWidth") == 640
        assert page.eval_on_selector("img", "plot => plot.naturalWidth") > 0
        assert page.faults == []


def test_a_real_robot_is_scored_on_what_it_saw_and_the_page_says_so(tmp_path):
    seen = np.column_stack([np.sin(TIMES), 0 * TIMES])
    record = Record(0.0, estimates=Trace(TIMES, seen), headings=Trace(TIMES, seen + np.radians([2, 0])))

    Report(tmp_path, "robot").finish(record)

    figures = figures_in(tmp_path)
    assert (figures["against"], figures["followers"]["cogbot"]["error_deg"]) == ("estimate", pytest.approx(2))
    assert "as the camera saw it" in (tmp_path / "index.html").read_text("utf-8")
    assert cv2.imread(str(tmp_path / "pursuit.png")).std() > 10


@pytest.mark.parametrize(
    "record",
    [
        Record(),
        Record(modes=[(0.0, "calibrating"), (1.0, "halted")]),
        Record(None, Trace([0], [0, 0]), Trace([0], [0, 0])),
        Record(0.0, Trace([0, 0.5], [0] * 4), Trace([0, 0.5], [0] * 4)),
        Record(0.0, base=Trace([0], [0, 0])),
    ],
)
def test_a_run_that_ends_too_soon_claims_no_error(tmp_path, record):
    text = Report(tmp_path, "short").finish(record, baselines=baselines.follow_truth(record))

    assert "No gaze error" in text
    assert figures_in(tmp_path)["followers"]["cogbot"]["error_deg"] is None


def test_a_chase_reports_its_closest_approach(tmp_path):
    base, quarry = np.column_stack([TIMES, 0 * TIMES]), np.column_stack([2 + 0 * TIMES, 0.3 + 0 * TIMES])
    record = Record(0.5, base=Trace(TIMES, base), quarry=Trace(TIMES, quarry), meetings=Trace([1], [2, 0.3]))

    Report(tmp_path, "chase").finish(record)

    assert figures_in(tmp_path)["closest_approach"] == pytest.approx({"distance_m": 0.3, "time_s": 1.5})
    assert "chase.png" in names_in(tmp_path)


@pytest.mark.parametrize(
    ("times", "seconds"), [(np.arange(11) / 10, 1.0), (np.arange(61) / 60, 1.0), ([5, 5.5, 0, 0.5, 1e9], 2.0)]
)
def test_the_video_plays_in_real_time_and_skips_over_a_clock_that_leaps(tmp_path, times, seconds):
    report = Report(tmp_path, "video")
    for time in times:
        report.add(Shot(time, GREY, "idle", None, NO_PARTICLES, None))
    report.finish(Record())

    assert len(list(read_frames(tmp_path / "run.mp4"))) == 30 * seconds + 1


def test_marks_are_drawn_in_their_places_and_wild_ones_do_no_harm():
    particles = np.array([(30.0, 30.0), (math.nan, 1e30)])

    image = annotated(Shot(0, GREY, "tracking", Box(100, 20, 20, 20), particles, np.array([40, 90.0])), 0)

    assert image[120, 120, 1] > 200 > image[120, 120, 0]
    assert image[80, 440].min() > 200
    assert image[360, 160 + 13, 0] > 200 > image[360, 160 + 13, 2]


def test_a_title_stays_text(tmp_path):
    Report(tmp_path, "<script>alert(1)</script> $x_^$").finish(Record())

    assert "<script>" not in (tmp_path / "index.html").read_text("utf-8")


def test_a_folder_that_holds_the_input_under_a_reports_name_is_refused(tmp_path):
    with pytest.raises(InputError, match="would overwrite"):
        Report(tmp_path, "again", [tmp_path / "." / "run.mp4"])


def test_a_folder_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(InputError, match="cannot write"):
        Report(tmp_path / "file" / "report", "nowhere")


@pytest.mark.parametrize("count", [MOST_POINTS, MOST_POINTS + 1, 1_000_003])
def test_a_long_line_is_thinned_without_losing_a_spike(count):
    values, spikes = np.zeros(count), [0, 1234, count // 2 + 1, count - 1]
    values[spikes] = 5.0, -3.0, 2.0, 1.0

    shown = outline(values)

    assert len(shown) <= MOST_POINTS
    assert shown[values[shown] != 0].tolist() == spikes
