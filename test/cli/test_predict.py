import cv2
import numpy as np
import pytest

from cogbot.cli import main

TIMES = np.arange(240) / 30
ROWS = [f"{t:.4f},{np.sin(3 * t):.4f},{0.5 * t:.4f}" for t in TIMES]


@pytest.fixture
def predict(tmp_path):
    def predict(lines, *more):
        (tmp_path / "in.csv").write_text("\n".join(lines))
        arguments = [tmp_path / "in.csv", "--horizon", 0.5, "--out", tmp_path / "out.csv", *more]
        assert main(["predict", *map(str, arguments)]) == 0
        return (tmp_path / "out.csv").read_text().splitlines()

    return predict


def test_each_row_holds_the_forecast_for_a_horizon_later(predict, tmp_path):
    header, *lines = predict(["t,x,y", *ROWS], "--plot", tmp_path / "plot.png")

    t, x, y, sigma = np.loadtxt(lines, delimiter=",").T
    assert header == "t,x,y,sigma"
    assert t == pytest.approx(TIMES, abs=1e-4)
    assert x[150:] == pytest.approx(np.sin(3 * (TIMES[150:] + 0.5)), abs=0.01)
    assert y[150:] == pytest.approx(0.5 * (TIMES[150:] + 0.5), abs=0.01)
    assert (sigma > 0).all()
    assert cv2.imread(str(tmp_path / "plot.png")).std() > 10


@pytest.mark.parametrize("kept", [1, 3, 33, 130])
def test_cutting_the_file_short_changes_no_earlier_row(predict, kept):
    assert predict(["t,x,y", *ROWS[:kept]]) == predict(["t,x,y", *ROWS])[: kept + 1]


def test_interleaved_tracks_are_each_forecast_as_if_alone(predict):
    alone = predict(["t,x,y", *ROWS])[1:]

    mixed = predict(
        ["track,t,x,y", *(line for i, row in enumerate(ROWS) for line in (f"a,{row}", f"b,{i},{i},7"))]
    )

    assert mixed[0] == "track,t,x,y,sigma"
    assert mixed[1::2] == [f"a,{line}" for line in alone]


def test_a_row_with_no_position_is_forecast_from_those_before(predict):
    rows = [*ROWS[:200], *(f"{t:.4f},nan," for t in TIMES[200:205]), *ROWS[205:]]

    forecasts = np.loadtxt(predict(["t,x,y", *rows])[1:], delimiter=",")

    assert forecasts[195:, 1] == pytest.approx(np.sin(3 * (TIMES[195:] + 0.5)), abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.csv --horizon 0 --out out.csv", "--horizon is 0"),
        ("in.csv --horizon -1 --out out.csv", "--horizon is -1"),
        ("in.csv --horizon nan --out out.csv", "--horizon is nan"),
        ("in.csv --horizon 1 --out in.csv", "is an input"),
        ("in.csv --horizon 1 --out a.png --plot a.png", "the same file"),
        ("in.csv --horizon 1 --out out.csv --plot in.csv/a.png", "cannot write"),
        ("absent.csv --horizon 1 --out out.csv", "cannot read"),
    ],
)
def test_bad_arguments_get_one_line_and_leave_no_file(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("t,x,y\n0,1,2\n")

    assert main(["predict", *arguments.split()]) == 2

    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"in.csv": "t,x,y\n0,1,2\n"}
