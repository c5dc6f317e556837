import pytest

from cogbot.errors import InputError
from cogbot.files.state import DamagedStateError, load_state, save_state, set_aside


def gain_of(fields):
    return float(fields["gain"])


def test_a_failed_save_leaves_the_earlier_state_and_no_litter(tmp_path):
    path = tmp_path / "state.json"
    save_state(path, 1, {"gain": 2.0})

    with pytest.raises(ValueError, match="JSON"):
        save_state(path, 1, {"gain": float("nan")})

    assert load_state(path, 1, gain_of) == 2.0
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", [b"", b"[1]", b"\xff\x00", b'{"gain": 1}', b'{"format_version": 1}'])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "state.json").write_bytes(content)

    with pytest.raises(DamagedStateError, match=r"state\.json is damaged"):
        load_state(tmp_path / "state.json", 1, gain_of)


def test_a_file_from_a_later_release_is_not_called_damaged(tmp_path):
    save_state(tmp_path / "state.json", 2, {"gain": 2.0})

    with pytest.raises(InputError, match="upgrade cogbot"):
        load_state(tmp_path / "state.json", 1, gain_of)


def test_setting_aside_never_overwrites(tmp_path):
    for content in "ab":
        (tmp_path / "state.json").write_text(content)
        set_aside(tmp_path / "state.json")

    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["a", "b"]
