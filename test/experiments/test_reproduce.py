import json
import math

import pytest

from cogbot.cli import main
from cogbot.experiments.experiment import Check, catalogue
from cogbot.neurons import hodgkin_huxley


@pytest.mark.parametrize("name", catalogue())
def test_the_published_result_holds_beside_its_control(name):
    checks, figure = catalogue()[name].run(quick=True)

    assert [check for check in checks if not check.holds] == []
    assert any(check.label.startswith("control") for check in checks)
    assert all(axes.has_data() for axes in figure.axes)


@pytest.mark.parametrize("value", [math.nan, 0.0, 1.0, math.inf])
def test_a_value_that_is_not_between_its_bounds_fails(value):
    assert not Check("share", value, above=0, below=1).holds


def test_reproduce_prints_json_and_draws_a_figure(tmp_path, capsys):
    assert main(["reproduce", "izhikevich", "--json", "--out", str(tmp_path)]) == 0

    (result,) = json.loads(capsys.readouterr().out)
    assert set(result) == {"name", "model", "expected", "measured", "holds"}
    assert result["holds"] is True
    assert (tmp_path / "izhikevich.png").read_bytes().startswith(b"\x89PNG")


def test_a_broken_model_is_reported_as_not_holding(tmp_path, capsys, monkeypatch):
    inject = hodgkin_huxley.inject
    monkeypatch.setattr(hodgkin_huxley, "inject", lambda current, duration: inject(current / 2, duration))

    assert main(["reproduce", "hodgkin-huxley", "--out", str(tmp_path)]) == 1
    assert "DOES NOT HOLD" in capsys.readouterr().out


def test_an_unknown_experiment_points_to_the_known_ones(capsys):
    assert main(["reproduce", "pavlov"]) == 2
    assert "cogbot reproduce --list" in capsys.readouterr().err
    assert main(["reproduce", "--list"]) == 0
    assert "find-flee" in capsys.readouterr().out
