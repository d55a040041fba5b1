import logging
from functools import partial

import numpy as np
import polars as pl
import pytest
from made_files import dated, write
from made_study import CLASSES, NEW, RATE, agreement, day, frame, signal, table, truth
from polars.testing import assert_frame_equal

import movekin
from movekin.features.reader import CaseReader
from movekin.learners.sampling import SAMPLE
from movekin.workflows import recognising

ALONE = {"smooth": False, "unknown": False}


def activities(model, source, **options):
    return movekin.predict(model, source, **options).windows["activity"].to_list()


def test_a_new_person_is_recognised_in_the_promised_columns(model, tmp_path):
    movekin.predict(model, write(tmp_path / "ann.csv", day()), tmp_path / "out.csv")
    windows = pl.read_csv(tmp_path / "out.csv")
    assert windows.columns == ["person", "recording", "start", "end", "activity", "confidence"]
    assert windows.row(1)[:4] == ("ann", "ann", 5, 10)
    assert windows["activity"].to_list() == truth()
    assert windows["confidence"].is_between(0.5, 1).all()


def test_labels_order_and_files_are_no_evidence(model, tmp_path):
    blurred = day().select("x", "y", "z").to_numpy() + np.random.default_rng(0).normal(0, 0.25, (6000, 3))
    order = np.random.default_rng(1).permutation(48)
    pieces = blurred.reshape(48, -1, 3)[order]
    files = [
        write(tmp_path / f"{n}.csv", frame(np.concatenate(part)))
        for n, part in enumerate(np.split(pieces, 6))
    ]
    plain = movekin.predict(model, frame(blurred), **ALONE).windows
    regrouped = movekin.predict(model, files, person="ann", **ALONE).windows
    mislabelled = movekin.predict(model, frame(blurred).with_columns(activity=pl.lit("run")), **ALONE).windows
    assert_frame_equal(mislabelled, plain)
    assert_frame_equal(
        regrouped["activity", "confidence"], plain["activity", "confidence"][order], abs_tol=1e-3
    )


@pytest.mark.parametrize("slower", [1, 1.013])
def test_results_do_not_depend_on_the_block_size(model, tmp_path, monkeypatch, slower):
    """Not even by rounding, which would change the sample of so many windows that is adapted to."""
    path = write(tmp_path / "ann.csv", day(seconds=1000).with_columns(pl.col("time") * slower))
    whole = movekin.predict(model, path).timelines[0]
    monkeypatch.setattr(recognising, "CaseReader", partial(CaseReader, size=100_000))
    pieces = movekin.predict(model, path).timelines[0]
    assert len(whole.start) > SAMPLE
    assert_frame_equal(pieces.windows(), whole.windows())
    np.testing.assert_array_equal(pieces.confidence, whole.confidence)


@pytest.mark.parametrize("flipped", ["yz", "xz", "xy"])
def test_a_sensor_worn_upside_down_is_corrected_and_said_so(model, flipped, caplog):
    turned = day().with_columns(-pl.col(*flipped))
    assert activities(model, turned) == truth()
    assert f"turned 180 degrees about {min(set('xyz') - set(flipped))}" in caplog.text
    assert activities(model, turned, adapt=False) != truth()


def test_nobody_is_turned_who_wore_it_properly_or_only_lay_down(model, caplog):
    movekin.predict(model, {"proper": day(), "prone": day(NEW, ["lie"], 300).with_columns(-pl.col("y", "z"))})
    assert "turned 180" not in caplog.text


@pytest.mark.parametrize("fault", ["shaken", "dead", "another activity"])
def test_what_is_unlike_every_class_is_unknown_and_does_not_steer(model, fault):
    odd = {
        "shaken": signal(NEW, "walk") + np.random.default_rng(0).normal(0, 1.5, (1500, 3)),
        "dead": signal(NEW, "walk", take=7) * [0, 1, 1],
        "another activity": signal(NEW, "row"),
    }[fault]
    known = day().drop("activity")
    windows = movekin.predict(model, pl.concat([known, frame(odd, start=300)])).windows
    assert windows[48:].select("activity", "confidence").unique().rows() == [("unknown", 0)]
    assert_frame_equal(windows[:48], movekin.predict(model, known).windows, abs_tol=1e-3)


def test_few_windows_of_known_activities_are_unknown(model):
    assert activities(model, table(range(20, 40))).count("unknown") < 0.02 * 20 * 48


def test_a_recording_that_is_mostly_unknown_says_what_to_check(model, caplog):
    movekin.predict(model, day(NEW, ["row"]))
    assert "100% of the windows are unknown" in caplog.text
    assert "placement, orientation and --unit" in caplog.text


def test_without_unknown_a_faulty_window_is_not_guessed_in_silence(model, caplog):
    windows = movekin.predict(model, day(NEW, ["walk"]).with_columns(x=0.0), unknown=False).windows
    assert set(windows["activity"]) <= set(CLASSES)
    assert windows["confidence"].max() == 0
    assert "guessed, with confidence 0, at 12 windows" in caplog.text


def test_two_hours_on_a_table_are_not_worn(model):
    resting = np.random.default_rng(0).normal([0.1, 0.2, 0.97], 0.003, (7200 * RATE, 3))
    found = activities(model, pl.concat([day().drop("activity"), frame(resting, start=240)]))
    assert found[:48] == truth()
    assert set(found[49:]) == {"not worn"}


def test_an_empty_seat_is_empty_even_when_it_is_noisy():
    rng = np.random.default_rng(0)

    def seat(person, posture, load=1.0):
        cells = load * rng.normal({"left": [9, 3, 8, 2], "right": [3, 9, 2, 8]}[posture], 0.7, (40, 4)) * 50
        return pl.DataFrame(cells, list("abcd")).with_columns(person=person, posture=pl.lit(posture))

    model = movekin.train(
        pl.concat(seat(p, side) for p in range(5) for side in ("left", "right")), window="frame"
    )
    sitting = pl.concat([seat(9, "left"), seat(9, "right", 0.004), seat(9, "right", 0)])
    found = activities(model, sitting)
    assert found[:40].count("left") > 36
    assert found[40:] == ["empty"] * 80
    assert "empty" not in activities(model, sitting, unknown=False)


def test_explain_names_the_runner_up_and_the_nearest_training_windows(model):
    windows = movekin.predict(model, day(3, seconds=120), explain=True).windows
    assert (windows["case_1_person"] == "p3").all()
    assert windows["case_1_time"].cast(float).to_list() == windows["start"].to_list()
    assert windows["case_1_similarity"].min() > 0.99
    assert (windows["case_2_similarity"] >= windows["case_3_similarity"]).all()
    assert (windows["runner_up"] != windows["activity"]).all()


def test_summary_and_bouts_are_by_the_day_of_the_time_zone(model, tmp_path):
    late = dated(day(), "%Y-%m-%dT%H:%M:%S%.3fZ", np.datetime64("2024-03-15T14:58:00", "us"))
    outputs = {"summary": tmp_path / "days.csv", "bouts": tmp_path / "bouts.parquet"}
    movekin.predict(model, late, timezone="Asia/Tokyo", smooth=False, **outputs)
    done = pl.read_csv(outputs["summary"]).filter(pl.col("bouts") > 0).select("day", "activity", "minutes")
    assert done.rows() == [(f"2024-03-{15 + n // 2}", name, 1) for n, name in enumerate(CLASSES)]
    assert pl.read_parquet(outputs["bouts"])["start"][2].isoformat() == "2024-03-16T00:00:00+09:00"


def test_files_that_name_nobody_are_never_merged(model, tmp_path):
    paths = [write(tmp_path / site / "export.csv", day(n)) for n, site in enumerate("ab")]
    assert movekin.predict(model, paths).windows["person"].unique().len() == 2


def test_files_whose_columns_name_one_person_are_adapted_to_together(model, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.25, (4, 1500, 3))
    parts = [frame(signal(NEW, name) + noise[n]) for n, name in enumerate(CLASSES)]
    named = [
        write(tmp_path / f"{n}.csv", part.with_columns(person=pl.lit("ann"))) for n, part in enumerate(parts)
    ]
    by_column = movekin.predict(model, named, **ALONE).windows
    assert_frame_equal(by_column, movekin.predict(model, named, person="ann", **ALONE).windows)


def test_one_bad_file_does_not_stop_a_cohort_and_the_rerun_resumes(model, tmp_path, private_cache, caplog):
    caplog.set_level(logging.INFO, "movekin")
    paths = [write(tmp_path / f"p{n}.csv", day(n) if n != 1 else "time,x,y,z\n") for n in range(3)]
    prediction = movekin.predict(model, paths)
    assert set(prediction.windows["person"]) == {"p0", "p2"}
    assert ["p1.csv" in failure for failure in prediction.failures] == [True]
    write(paths[1], day(1))
    write(paths[2], day(2, ["run"]))
    assert agreement(movekin.predict(model, paths), truth() * 2 + truth(["run"])) == 1
    assert "Resumed: 1 of 3" in caplog.text
    assert private_cache.stat().st_mode & 0o077 == 0


def test_a_finished_cohort_leaves_nothing_in_the_cache(model, tmp_path, private_cache):
    movekin.predict(model, [write(tmp_path / f"{n}.csv", day(n)) for n in range(2)])
    assert list(private_cache.iterdir()) == []


@pytest.mark.parametrize("option", ["output", "summary", "bouts"])
@pytest.mark.parametrize("target", ["recording", "model"])
def test_no_output_replaces_an_input(model_file, tmp_path, option, target):
    paths = {"recording": write(tmp_path / "ann.csv", day()), "model": model_file}
    before = paths[target].read_bytes()
    with pytest.raises(movekin.InputError, match="one of the inputs"):
        movekin.predict(model_file, tmp_path, **{option: paths[target]})
    assert paths[target].read_bytes() == before


def test_text_that_a_spreadsheet_would_run_stays_text(model, tmp_path):
    renamed = model.renamed({"sit": "=1+1", "lie": "-1"})
    for name in ("out.csv", "out.parquet"):
        movekin.predict(renamed, day(), tmp_path / name, person="@SUM(A1)")
    written = pl.read_csv(tmp_path / "out.csv")
    assert set(written["activity"]) == {"'=1+1", "-1", "run", "walk"}
    assert written["person"][0] == "'@SUM(A1)"
    assert pl.read_parquet(tmp_path / "out.parquet")["person"][0] == "@SUM(A1)"


def test_processes_give_the_results_of_threads(model, tmp_path, monkeypatch):
    paths = [write(tmp_path / f"p{n}.csv", day(n) if n else "") for n in range(4)]
    on_threads = movekin.predict(model, paths, jobs=2, cache=tmp_path / "one")
    monkeypatch.setattr("movekin.workflows.runner.BYTES_FOR_A_PROCESS", 1)
    on_processes = movekin.predict(model, paths, jobs=2, cache=tmp_path / "other")
    assert_frame_equal(on_processes.windows, on_threads.windows)
    assert on_processes.failures == on_threads.failures


def test_a_window_that_straddles_a_change_is_not_unknown_but_a_brief_oddity_is(model):
    offset = day()[60:]
    assert "unknown" not in activities(model, offset)
    odd = pl.concat([day(NEW, ["sit"]), day(NEW, ["row"], 5, start=60), day(NEW, ["sit"], start=65, take=3)])
    assert activities(model, odd) == ["sit"] * 12 + ["unknown"] + ["sit"] * 12


def test_a_bug_is_not_blamed_on_the_data(model, tmp_path, monkeypatch):
    monkeypatch.setattr(recognising.Recognise, "__call__", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError, match=r"p0\.csv"):
        movekin.predict(model, [write(tmp_path / f"p{n}.csv", day(n)) for n in range(2)])
