import pytest

from mocap_core.user_folders import cache_folder, state_folder


@pytest.mark.parametrize(
    ("folder", "variable", "usual"),
    [(state_folder, "XDG_STATE_HOME", ".local/state"), (cache_folder, "XDG_CACHE_HOME", ".cache")],
)
def test_only_an_absolute_path_moves_a_folder(folder, variable, usual, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for ignored in ("", "relative", "./here", "~/unexpanded"):
        monkeypatch.setenv(variable, ignored)
        assert folder() == tmp_path / usual / "mocap"
    monkeypatch.setenv(variable, str(tmp_path / "chosen"))
    assert folder() == tmp_path / "chosen" / "mocap"
