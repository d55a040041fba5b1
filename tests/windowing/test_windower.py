import tracemalloc

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_files import assert_same_signal, read, sway, walk, write

from movekin.features.reader import CaseReader, NoWindowsError
from movekin.recordings.quality import calibration, duplicates
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.windowing.condition import Condition

CLEAN = read(walk())
TIME = pl.col("time")


def without(frame, start, end):
    return frame.filter(~TIME.is_between(start, end, "left"))


def test_n_samples_last_n_periods_and_a_remainder_is_left_out():
    assert read(walk(10)).starts == [0, 5]
    assert read(walk(9.98)).starts == [0]
    assert read(walk(10), step=2).starts == [0, 2, 4]
    assert read(walk(20), window=2, step=8).starts == [0, 8, 16]
    with pytest.raises(NoWindowsError, match=r"lasts 4\.98 s, less than a window of 5 s"):
        read(walk(4.98))


@pytest.mark.parametrize("gap", [2, 3 * 86_400])
def test_windows_restart_after_a_gap(gap):
    found = read(pl.concat([walk(12), walk(11, start=12 + gap)]), size=999)
    assert found.starts == [0, 5, 12 + gap, 17 + gap]
    assert found.blind.follows.tolist() == [False, True, False, True]
    assert "1 gap" in found.notes


def test_missing_values_and_missing_rows_are_the_same_thing():
    for start, end in (7, 7.1), (7, 9):
        blanked = walk().with_columns(y=pl.when(~TIME.is_between(start, end, "left")).then("y"))
        assert_same_signal(read(blanked), read(without(walk(), start, end)), 0)


def test_a_short_dropout_is_bridged_but_many_make_a_window_faulty():
    bridged = read(without(walk(), 7, 7.06))
    assert_same_signal(bridged, CLEAN, 0.08)
    assert (bridged.blind.condition == Condition.SOUND).all()
    riddled = read(walk().filter(~(TIME.is_between(5, 10) & (TIME % 1).is_between(0.3, 0.7))))
    assert (riddled.blind.condition == Condition.FAULTY).tolist() == [False, True, False, False]


def test_a_column_of_nothing_gives_no_windows():
    with pytest.raises(NoWindowsError, match="empty columns"):
        read(walk().with_columns(y=float("nan")), CLEAN.recipe)


@pytest.mark.parametrize("rate", [20, 25, 30, 50, 96.6, 100, 400])
def test_any_rate_gives_the_same_signal(rate):
    found = read(walk(20.1, rate), CLEAN.recipe).signal
    true = sway(np.arange(500) / 25).reshape(4, 125, 3)
    np.testing.assert_allclose(found[:, 4:-4], true[:, 4:-4], atol=0.004)
    np.testing.assert_allclose(found, true, atol=0.08)


@pytest.mark.parametrize("rate", [50, 97, 100, 200])
@pytest.mark.parametrize(("hertz", "low", "high"), [(8, 0.97, 1.02), (17, 0, 0.02), (24, 0, 0.02)])
def test_what_the_models_rate_can_hold_passes_and_the_rest_does_not_alias(rate, hertz, low, high):
    tone = walk(10, rate).with_columns(x=0.2 * (2 * np.pi * hertz * TIME).sin())
    assert low <= read(tone).signal[:, 10:-15, 0].std() * np.sqrt(2) / 0.2 <= high


def test_resampling_keeps_a_constant_exact_and_pressure_above_zero():
    assert (read(walk(10, 97).with_columns(x=0.123)).signal[..., 0] == np.float32(0.123)).all()
    pressure = np.zeros((150, 4, 4))
    pressure[40:43] = 500
    signal = read(pressure, rate=15).signal
    assert signal.min() >= 0
    assert signal[0, :, 0].sum() == pytest.approx(500, rel=0.05)


def test_nothing_reaches_a_training_window_from_the_next_label():
    def first(level):
        frame = walk(12, 97).with_columns(
            activity=TIME > 4.995, x=pl.when(TIME > 4.995).then(level).otherwise("x")
        )
        return read(frame).aligned.features[0]

    np.testing.assert_array_equal(first(0.0), first(0.5))


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 999), st.integers(3000, 40_000), st.sampled_from([2, 5]))
def test_results_do_not_depend_on_the_size_of_a_block(seed, size, step):
    random = np.random.default_rng(seed)
    frame = walk(240, 30).with_columns(activity=(TIME // random.uniform(4, 19)) % 3)
    for start in random.uniform(0, 240, 6):
        frame = without(frame, start, start + random.choice([0.1, 0.4, 3, 40]))
    rows = np.arange(len(frame))
    frame = frame[np.argsort(rows + 40 * (random.random(len(rows)) < 0.01) * (rows > 50))]
    whole, pieces = read(frame, step=step), read(frame, step=step, size=size)
    for one, other in (whole.blind, pieces.blind), (whole.aligned, pieces.aligned):
        for column in "start", "follows", "label", "whole", "condition":
            assert getattr(one, column).tolist() == getattr(other, column).tolist()
    np.testing.assert_allclose(whole.signal, pieces.signal, atol=1e-6)


def test_one_label_for_a_whole_recording_is_cut_once(tmp_path):
    write(tmp_path / "p1/walk.csv", walk())
    (cuts,) = CaseReader(open_study(tmp_path).recordings[0], CLEAN.recipe, aligned=True)
    assert cuts.aligned is cuts.blind
    assert cuts.blind.whole.all()
    np.testing.assert_array_equal(cuts.blind.features, CLEAN.blind.features)


@pytest.mark.parametrize("thigh_lasts", [1, 0.05])
def test_memory_does_not_grow_with_the_recording(tmp_path, thigh_lasts, monkeypatch):
    monkeypatch.setattr(calibration, "HELD_VALUES", 1)
    monkeypatch.setattr(duplicates, "MOST_HASHES", 100)

    def peak(seconds):
        write(tmp_path / "p1/wrist.csv", walk(seconds, 25).with_columns(activity=TIME // 60))
        write(tmp_path / "p1/thigh.csv", walk(seconds * thigh_lasts, 25))
        reading = ReadOptions(layout="{person}/{sensor}.csv")
        reader = CaseReader(open_study(tmp_path, reading).recordings[0], recipe, aligned=True, size=2**16)
        tracemalloc.start()
        assert sum(len(windows.start) for _, windows in reader.windows()) == seconds * thigh_lasts / 5
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    recipe = read(
        walk()
        .rename(lambda c: f"wrist_{c}" if c in "xyz" else c)
        .hstack(walk().select(pl.col(*"xyz").name.prefix("thigh_")))
    ).recipe
    assert peak(8000) < 1.5 * peak(1000)


def test_frames_are_neighbours_only_on_a_clock():
    loads = pl.DataFrame({"left": [1.0, 2, None, 4], "right": [5.0, 3, 8, 1]})
    bare = read(loads, window="frame")
    assert (bare.starts, bare.blind.end.tolist()) == ([0, 1, 2, 3], [1, 2, 3, 4])
    assert not bare.blind.follows.any()
    assert (bare.blind.condition == Condition.FAULTY).tolist() == [False, False, True, False]
    timed = read(loads.with_columns(time=pl.Series([0.0, 0.5, 1, 60])), window="frame", size=24)
    assert timed.blind.follows.tolist() == [False, True, True, False]


def test_frames_of_sensors_in_two_files_are_joined_by_time(tmp_path):
    for name, time in ("back", np.arange(40) / 2), ("seat", np.arange(100) / 10):
        write(tmp_path / f"p1/{name}.csv", pl.DataFrame({"time": time, "a": time + 1, "b": 1.0}))
    found = read(tmp_path, layout="{person}/{sensor}.csv", window="frame", size=100)
    sound = found.blind.condition != Condition.FAULTY
    assert found.blind.start[sound].max() == 10
    np.testing.assert_allclose(found.signals["back"][sound], found.signals["seat"][sound], atol=0.11)
