import numpy as np
import pandas as pd
import polars as pl
import pytest
from made_files import write
from made_study import CLASSES, NEW, RATE, agreement, day, folder, frame, signal, table, truth
from polars.testing import assert_frame_equal

import movekin
from movekin.learners.methods import METHODS
from movekin.model.casebase import MOST_CASES


@pytest.mark.parametrize("method", METHODS)
def test_every_method_ends_in_a_file_that_predicts_adapts_and_is_taught(method, tmp_path):
    movekin.train(table(range(5)), tmp_path / "m", method=method)
    assert agreement(movekin.predict(tmp_path / "m", day(), unknown=False), truth()) > 0.9
    taught = movekin.teach(tmp_path / "m", day(NEW, ["row"], 15, take=9))
    assert agreement(movekin.predict(taught, day(NEW, ["row", "sit"])), truth(["row", "sit"])) > 0.85


def test_folders_frames_and_arrays_give_the_same_model(tmp_path):
    arrays = {f"p{p}": {name: signal(p, name) for name in CLASSES} for p in range(4)}
    rows = [
        frame(values).with_columns(person=pl.lit(person), activity=pl.lit(name), take=pl.lit(name))
        for person, own in arrays.items()
        for name, values in own.items()
    ]
    models = [
        movekin.train(folder(tmp_path, range(4))),
        movekin.train(pd.DataFrame(pl.concat(rows).to_dict(as_series=False))),
        movekin.train(arrays, rate=RATE, header="x,y,z"),
    ]
    first, *others = (movekin.predict(model, day()).windows for model in models)
    for windows in others:
        assert_frame_equal(first, windows, abs_tol=0.01)


def test_the_seed_fixes_the_file_whatever_the_cores(tmp_path):
    for jobs in (1, 3):
        movekin.train(table(range(5)), tmp_path / str(jobs), jobs=jobs)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_two_people_are_enough():
    assert agreement(movekin.predict(movekin.train(table(range(2))), day(), unknown=False), truth()) > 0.9


def test_the_case_base_is_bounded_and_balanced():
    rng = np.random.default_rng(0)
    label = rng.choice(["common", "rare"], 20_000, p=[0.97, 0.03])
    columns = {f"f{n}": rng.normal(size=20_000) + (label == "rare") * n for n in range(4)}
    study = pl.DataFrame(columns | {"label": label, "person": rng.integers(5, size=20_000)})
    cases = movekin.train(study, kind="features").cases
    assert len(cases) == MOST_CASES
    assert np.sum(cases.activity == "rare") == np.sum(label == "rare")


def test_unlabelled_time_is_left_out_or_learned_as_one_class_of_many_kinds():
    study = table(range(6), (*CLASSES, "row")).with_columns(
        pl.col("activity").replace(dict.fromkeys(["lie", "sit", "run"], ""))
    )
    assert movekin.train(study).classes == ("row", "walk")
    model = movekin.train(study, unlabelled="other")
    assert model.classes == ("other", "row", "walk")
    assert model.recogniser.names.count("other") > 2
    assert agreement(movekin.predict(model, day()), truth(["other"] * 3 + ["walk"])) > 0.9


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        (lambda: table([0]), "only one person, p0"),
        (lambda: table(range(3), ["sit"]), "only one class, 'sit'"),
        (lambda: table(range(3)).drop("activity"), "no labelled window.*--labels"),
        (lambda: table(range(3), seconds=0.2), "less than a window"),
        (lambda: table(range(3), ["walk", "run"]).with_columns(x=0.0), "dead channel"),
        (lambda: table(range(4)).with_columns(activity=pl.int_range(pl.len()) // 10), "no labelled window"),
    ],
)
def test_a_study_that_cannot_teach_names_the_file_and_the_cause(tmp_path, study, cause):
    with pytest.raises(movekin.InputError, match=rf"study\.csv.*{cause}"):
        movekin.train(write(tmp_path / "study.csv", study()), tmp_path / "m")
    assert not (tmp_path / "m").exists()


def test_too_many_classes_are_refused():
    study = pl.DataFrame({"person": [1, 2] * 600, "label": range(1200), "a": np.sin(range(1200)), "b": 1.5})
    with pytest.raises(movekin.InputError, match=r"1,200 classes.*limit is 500"):
        movekin.train(study, window="frame")


def test_a_recording_too_short_for_a_window_is_named_and_passed_over(tmp_path, caplog):
    write(folder(tmp_path, range(3)) / "p0" / "sit.csv", frame(signal(0, "sit", 2)))
    assert movekin.train(tmp_path).classes == CLASSES
    assert "sit.csv lasts 2 s" in caplog.text


def test_a_model_never_replaces_a_recording(tmp_path):
    recording = folder(tmp_path / "study", range(2)) / "p1" / "sit.csv"
    (tmp_path / "link").symlink_to(recording)
    before = recording.read_bytes()
    with pytest.raises(movekin.InputError, match="one of the inputs"):
        movekin.train(tmp_path / "study", tmp_path / "link")
    assert recording.read_bytes() == before


def test_a_class_that_never_fills_a_window_is_not_lost_in_silence(caplog):
    brief = pl.when(pl.col("time").is_between(50.5, 54.5)).then(pl.lit("jump")).otherwise("activity")
    assert movekin.train(table(range(3)).with_columns(activity=brief)).classes == CLASSES
    assert "no whole and sound window: jump" in caplog.text


def test_a_model_for_a_slow_device_reads_it_and_exports_at_its_rate(model, tmp_path):
    slow, recording = movekin.train(table(range(4)), resample=12.5), day().gather_every(2)
    assert movekin.predict(slow, recording).windows["activity"].to_list() == truth()
    assert movekin.export(slow, tmp_path, to="c").description["rate"] == 12.5
    with pytest.raises(movekin.InputError, match="at least 18 Hz"):
        movekin.predict(model, recording)
    with pytest.raises(movekin.InputError, match="would do nothing"):
        movekin.train(table(range(4)), resample=25)
