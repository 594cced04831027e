"""`mocap gesture`, and `mocap convert` on a Kinect recording."""

import json

from mocap_bringup.cli import main
from mocap_core.motion_files import read_motions


def test_a_gesture_is_added_listed_found_and_removed(data, tmp_path, capsys):
    file, take = tmp_path / "gestures.json", tmp_path / "take.npz"

    def mocap(*words, status=0):
        assert main(list(map(str, words))) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    assert "Kinect CSV, 154 frames" in mocap("convert", data / "kinect/Ges01_wavehand.csv", take)
    assert read_motions(take)[0].performer == "Ges01_wavehand"
    assert "nothing moved" in mocap("gesture", "add", file, "wave", take, "--to", 0.7, status=2)
    assert not file.exists()
    assert "example 2 of 'wave'" in mocap("gesture", "add", file, "wave", take, take)
    assert mocap("gesture", "list", file) == "wave: 3.6, 3.6 s of right arm; limit 0.70\n"
    event = json.loads(mocap("gesture", "find", file, take, "--json"))
    assert (event["event"], event["gesture"]) == ("gesture", "wave")
    assert 4.2 < event["time"] < 4.7
    assert "did you mean 'wave'" in mocap("gesture", "remove", file, "wav", status=2)
    mocap("gesture", "remove", file, "wave")
    assert mocap("gesture", "find", file, take) == ""
