import logging

import pytest
from made_files import write
from made_study import CLASSES, day

import movekin


def test_a_model_is_described_whatever_its_file_is_called(model, model_file, tmp_path, command):
    path = write(tmp_path / "wrist.csv", model_file.read_bytes())
    for found in map(movekin.inspect, (model, path)):
        assert (found.classes, found.method, found.people) == (CLASSES, "default", 10)
        assert (found.window, found.step) == (5, 5)
        assert found.sensors.rows() == [("acc", "axes", "g", True, 25, ["x", "y", "z"])]
    status, output, _ = command("inspect", path)
    assert (status, "lie, run, sit, walk" in output, "25 Hz" in output) == (0, True, True)


def test_what_does_not_apply_to_a_model_is_refused(model_file, tmp_path):
    cut_short = write(tmp_path / "cut.movekin", model_file.read_bytes()[:999])
    for arguments, cause in [
        ([model_file, tmp_path / "out.csv"], "--output applies to a study"),
        ([[model_file, tmp_path]], "inspected alone"),
        ([cut_short], "cut short"),
    ]:
        with pytest.raises(movekin.InputError, match=cause):
            movekin.inspect(*arguments)


def test_a_window_and_step_are_tried_on_a_study(caplog):
    caplog.set_level(logging.INFO, "movekin")
    movekin.inspect({"ann": day(), "bo": day()[:100]}, window=10, step=5)
    assert "about 47 in all" in caplog.text
    assert "1 recording would give no window" in caplog.text
