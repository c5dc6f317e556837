import re

import numpy as np
import pytest

from cogbot.errors import InputError
from cogbot.files.tracks import read_tracks, write_forecasts

CLEAN = "t,x,y\n0.0,1.5,-2.0\n0.1,1.75,-2.5\n"
SAVED = {
    "semicolons and decimal commas": "t;x;y\n0,0;1,5;-2,0\n0,1;1,75;-2,5\n",
    "quoted decimal commas": 't,x,y\n"0,0","1,5","-2,0"\n"0,1","1,75","-2,5"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "aligned columns": "#  t     x     y\n  0.0  1.5   -2.0\n  0.1  1.75  -2.5 \n",
    "a title": "Run 3; x and y, in metres\n\n" + CLEAN,
    "upper case and units": CLEAN.replace("t,x,y", "Time (s), X [m], Y [m]"),
    "another order and extra columns": "Y,note,t,x\n-2.0,a,0.0,1.5\n-2.5,,0.1,1.75\n",
    "empty rows": "\nt,x,y\n,,\n0.0,1.5,-2.0\n\n0.1,1.75,-2.5\n \n",
    "no heights": "t,x,y,z\n0.0,1.5,-2.0,\n0.1,1.75,-2.5,\n",
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "epoch stamps": CLEAN.replace("\n0.", "\n1798765432."),
    "nanoseconds": "t [ns],x,y\n1798765432000000001,1.5,-2.0\n1798765432100000001,1.75,-2.5\n",
    "cogbot track": "frame,t,x,y,w,h,vx,vy,confidence\n0,0.0,1.5,-2.0,9,9,0,0,1\n1,0.1,1.75,-2.5,9,9,0,0,1\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "track.csv").write_bytes(text.encode())
        return read_tracks(tmp_path / "track.csv")

    return read


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    tracks = read(SAVED[form])

    assert tracks.times.tolist() == [0.0, 0.1]
    assert tracks.positions.tolist() == [[1.5, -2.0], [1.75, -2.5]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A title\nt,x,z\n0,1,2\n", "line 2: the header has no column y"),
        ("0,1,2\n1,2,3\n", "line 1: no header"),
        ("", "line 1: no header"),
        ("t,x,y\n", "no rows"),
        ("t,x,y\n0,1,\n1,2,\n", "the column y has no values"),
        ("t,x,y\n0,1,2\n\n1,lost,3\n", "line 4: x is 'lost'"),
        ("t,x,y\n0,1,2\n1,2\n", "line 3: there are 2 values"),
        ("t,x,y\n0,5,1,5,2,5\n", "line 2: there are 6 values"),
        ('t,x,y\n0.5,"1,234",2\n', "line 2: x is '1,234'"),
        ("t,time,x,y\n0,0,1,2\n", "more than one column could be t"),
        ("t,x,y\n1798765432000,1,2\n", "too large for seconds"),
        ("t [min],x,y\n0,1,2\n", "t is in 'min'"),
        ("t,x,y\n3,0,0\n2,0,0\n1,0,0\n", "t runs backwards"),
        ("track,t,x,y\na,0,1,2\n,1,1,2\n", "line 3: track is empty"),
    ],
)
def test_a_bad_file_gets_the_cause_and_the_line(read, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        read(text)


def test_an_empty_cell_is_a_missing_value(read):
    assert np.isnan(read("t,x,y\n0,,2\n1,NaN,2\n2,1,2\n").positions[:2, 0]).all()


def test_a_tracks_name_is_never_a_formula(read, tmp_path):
    tracks = read("track,t,x,y\n=1+1,0,1,2\n-1,0,1,2\n")

    write_forecasts(tmp_path / "out.csv", tracks, tracks.positions, np.ones(2))

    assert read_tracks(tmp_path / "out.csv").names == ["'=1+1", "-1"]
