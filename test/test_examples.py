import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
EXAMPLES = re.findall(r"^## (\w+)\n.*?```python\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", ["Tracker", "Forecaster", "Gaze"])
def test_the_manuals_example_runs_and_its_assertions_hold(name):
    exec(dict(EXAMPLES)[name], {})
