"""Continuous recordings: exact edges, nothing invented, brief activities, and a device put on anew."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_study import CLASSES, NEW, RATE, agreement, day, frame, signal, table, truth
from polars.testing import assert_frame_equal

import movekin

MOVES = ("walk", "run", "row")


def workout(person, activities, seconds):
    pieces = [
        day(person, [name], length, take=at)
        for at, (name, length) in enumerate(zip(activities, seconds, strict=True))
    ]
    joined = pl.concat(pieces)
    return joined.with_columns(time=np.arange(len(joined)) / RATE, person=pl.lit(f"p{person}"))


def fidgeting(seconds, seed=0):
    """An arm that wanders and rests, with no rhythm."""
    rng, count = np.random.default_rng(seed), seconds * RATE
    turns = np.column_stack(
        [
            np.interp(np.arange(count), np.arange(0, count, 90), each)
            for each in rng.normal(size=(3, -(-count // 90)))
        ]
    )
    gravity = turns / np.linalg.norm(turns, axis=1, keepdims=True)
    return gravity + rng.normal(0, 0.03, (count, 3))


def turned(recording):
    return recording.with_columns(x=pl.col("y"), y=-pl.col("x"))


def test_bouts_begin_where_the_movement_does_and_windows_stay_on_their_grid(model):
    seconds = [22.4, 31.6, 18.4, 29.2]
    prediction = movekin.predict(model, workout(NEW, ["sit", "run", "lie", "walk"], seconds).drop("activity"))
    assert prediction.bouts["activity"].to_list() == ["sit", "run", "lie", "walk"]
    np.testing.assert_allclose(prediction.bouts["end"], np.cumsum(seconds), atol=0.4)
    assert prediction.windows["start"].to_list() == list(range(0, 100, 5))
    assert prediction.bouts["windows"].sum() == 20
    assert prediction.summary.filter(activity="run")["minutes"].item() == pytest.approx(31.6 / 60, abs=0.02)


def test_a_long_recording_is_decoded_in_pieces_that_do_not_show(model, monkeypatch):
    recording = workout(NEW, CLASSES * 6, [22.4, 31.6, 18.4, 29.2] * 6)
    whole = movekin.predict(model, recording)
    monkeypatch.setattr("movekin.model.decoding.PIECE", 23)
    monkeypatch.setattr("movekin.model.decoding.MARGIN", 10)
    pieced = movekin.predict(model, recording)
    assert_frame_equal(pieced.bouts, whole.bouts, abs_tol=0.01)
    assert_frame_equal(pieced.windows, whole.windows, abs_tol=0.01)


def test_a_model_of_exercises_alone_leaves_the_rest_of_a_day_unknown():
    model = movekin.train(table(range(8), MOVES, 90))
    recording = frame(np.concatenate([fidgeting(600), signal(NEW, "row", 40), fidgeting(600, 1)]))
    named = movekin.predict(model, recording).bouts.filter(pl.col("activity") != "unknown")
    assert named["activity"].to_list() == ["row"]
    np.testing.assert_allclose(named.select("start", "end").row(0), (600, 640), atol=2.5)


def test_brief_activities_get_a_window_that_suits_them_and_are_scored_over_time(caplog, tmp_path):
    rng = np.random.default_rng(0)
    study = pl.concat(workout(p, ["sit", "run", "lie"] * 8, rng.uniform(1.2, 1.9, 24)) for p in range(4))
    evaluation = movekin.evaluate(study, folds=2, json=tmp_path / "scores.json")
    assert evaluation.protocol.window == 1
    assert "too short for windows of 5 s, so they are 1 s" in caplog.text
    scores = json.loads((tmp_path / "scores.json").read_text())["continuous"][-1]
    assert (scores["setting"], scores["bouts"]) == ("all defaults", 96)
    assert min(scores["time_right"], scores["bout_f1"]) > 0.9
    assert scores["edge_error"] < 0.15


def test_scores_over_time_are_those_of_train_and_predict():
    study = pl.concat(workout(p, CLASSES, [21, 33, 17, 26]) for p in range(3))
    evaluation = movekin.evaluate(study)
    found = movekin.predict(movekin.train(study.filter(pl.col("person") != "p2")), study.filter(person="p2"))
    expected = evaluation.windows.filter(person="p2")["default all defaults"]
    assert found.windows["activity"].to_list() == expected.to_list()


def test_a_class_that_is_mostly_too_brief_is_named_as_that(caplog):
    falls = {0: [6, 2, 2, 2], 1: [2, 3, 2, 2], 2: [3, 2, 2, 2]}
    movekin.train(
        pl.concat(
            workout(p, ["sit", "row", "walk", "row"] * 2, np.column_stack([[20] * 4, s]).ravel())
            for p, s in falls.items()
        )
    )
    assert "Most of 'row' (80% of its time) is in stretches shorter than 5 s" in caplog.text
    assert "Only one person" not in caplog.text


def test_each_recording_is_turned_upright_by_itself(model, caplog):
    days = [day(NEW, take=take).drop("activity") for take in (0, 10)]
    prediction = movekin.predict(model, {"ann": {"monday": days[0], "tuesday": turned(days[1])}})
    assert agreement(prediction, truth() * 2) == 1
    assert caplog.text.count("turned 90 degrees about z (axes -y,x,z)") == 1


@pytest.mark.parametrize("method", ["knn", "prototypical"])
def test_other_methods_find_a_turn_too_after_they_are_saved(method, tmp_path, caplog):
    movekin.train(table(range(4)), tmp_path / "model", method=method, features="default")
    prediction = movekin.predict(tmp_path / "model", turned(day().drop("activity")))
    assert prediction.windows["activity"].to_list() == truth()
    assert "turned 90 degrees about z (axes -y,x,z)" in caplog.text


def test_a_turn_is_found_from_a_few_minutes_in_hours_of_other_movement(model, caplog):
    hours, brief = 8 * 3600, day(NEW, seconds=30, start=4 * 3600).drop("activity")
    before, after = frame(fidgeting(hours // 2)), frame(fidgeting(hours // 2, seed=1), hours // 2 + 120)
    recording = turned(pl.concat([before, brief, after]))
    stated = movekin.predict(model, recording, axes="-y,x,z")
    assert set(stated.bouts["activity"]) >= set(CLASSES)
    assert_frame_equal(movekin.predict(model, recording).bouts, stated.bouts)
    again = turned(day(NEW, start=hours + 120, take=9).drop("activity"))
    caplog.clear()
    live = movekin.stream(model)
    live.push(recording)
    assert "turned 90 degrees about z (axes -y,x,z)" in caplog.text
    assert [each["activity"] for each in live.push(again)][1:12] == truth(["lie"])[1:]


def test_other_movement_alone_turns_nothing(model, caplog):
    movekin.predict(model, frame(fidgeting(4 * 3600)))
    assert "turned" not in caplog.text


def test_a_device_is_not_turned_by_windows_that_would_still_be_unknown(model, caplog):
    strict = replace(model, rejection=replace(model.rejection, thresholds=model.rejection.thresholds - 100))
    recording = turned(day(NEW).drop("activity"))
    found, as_worn = (movekin.predict(strict, recording, unknown=False, axes=a) for a in (None, "x,y,z"))
    assert_frame_equal(found.windows, as_worn.windows)
    assert "turned" not in caplog.text


def test_it_may_be_put_on_another_way_after_non_wear(model):
    table_top = frame(np.array([0, 0, 1]) + np.random.default_rng(0).normal(0, 0.003, (600 * RATE, 3)), 240)
    recording = pl.concat([day().drop("activity"), table_top, turned(day(start=840).drop("activity"))])
    expected = [*truth(), *["not worn"] * 120, *truth()]
    assert agreement(movekin.predict(model, recording, non_wear=9), expected) == 1


def test_one_activity_cannot_turn_a_device_but_axes_can(model, caplog):
    recording = day(NEW, ["sit"]).drop("activity").with_columns(x=-pl.col("x"), y=-pl.col("y"))
    doubted = movekin.predict(model, recording, unknown=False).windows
    assert doubted["confidence"].max() < 0.5
    assert "too few activities" in caplog.text
    for stated in (
        movekin.predict(model, recording, axes="-x,-y,z", adapt=False).windows["activity"],
        [each["activity"] for each in movekin.stream(model, axes="-x,-y,z").push(recording)],
    ):
        assert list(stated) == truth(["sit"])


def test_training_rights_someone_who_wore_it_another_way(caplog):
    study = pl.concat([table(range(4)), turned(table([4]))])
    model = movekin.train(study)
    assert "p4: in data, acc seems to be turned 90 degrees about z" in caplog.text
    proper = movekin.train(table(range(5)))
    np.testing.assert_allclose(model.rejection.centres, proper.rejection.centres, atol=1e-3)


def test_training_rights_one_device_of_two_and_names_only_that(caplog):
    study = pl.concat([table(range(3), seconds=20), turned(table([3], seconds=20))])
    cells = np.random.default_rng(0).random((16, len(study))) + 1
    movekin.train(study.with_columns(**{f"mat_{at}": cell for at, cell in enumerate(cells)}), grid="4x4")
    assert caplog.text.count("which was corrected") == 1


def test_a_model_for_any_orientation_needs_no_evidence_of_it():
    model = movekin.train(table(range(6), MOVES), any_orientation=True)
    askew = frame(signal(NEW, "row") @ np.linalg.qr(np.random.default_rng(3).normal(size=(3, 3)))[0])
    assert agreement(movekin.predict(model, askew, adapt=False), truth(["row"])) == 1


def test_the_correction_of_a_short_set_survives_smoothing(model):
    recording = workout(NEW, ["lie", "run", "sit"], [40, 12, 40])
    wrong = recording.filter(activity="run").with_columns(activity=pl.lit("walk"))
    bouts = movekin.predict(movekin.teach(model, wrong), recording).bouts
    assert bouts.filter(activity="walk")["minutes"].item() > 0.7 * 12 / 60


def test_only_the_stated_activities_are_given(model):
    recording, wanted = day().drop("activity"), {"walk", "sit"}
    answers = movekin.predict(model, recording, activities="Walk, sit").windows["activity"]
    live = [each["activity"] for each in movekin.stream(model, activities=["walk", "sit"]).push(recording)]
    for given in (answers.to_list(), live):
        assert set(given) <= wanted | {"unknown"}
        assert given[-22:] == truth()[-22:]
    with pytest.raises(movekin.InputError, match=r"names 'swim'.*knows: lie, run"):
        movekin.predict(model, recording, activities="walk,swim")


def test_frames_with_stamps_coarser_than_they_are_still_follow_their_own_signal():
    def seat(person):
        posture = np.repeat(["left", "right"], 100)
        loads = np.random.default_rng(person).normal(
            np.where(posture[:, None] == "left", [6, 4, 6, 4], [4, 6, 4, 6]), 0.3
        )
        return pl.DataFrame(loads, list("abcd")).with_columns(
            time=np.arange(200) // 10, person=person, activity=posture
        )

    model = movekin.train(pl.concat(map(seat, range(4))), window="frame")
    assert agreement(movekin.predict(model, seat(9).drop("activity")), seat(9)["activity"]) > 0.98


def test_evaluate_also_scores_a_day_of_some_classes_and_a_stream():
    evaluation = movekin.evaluate({f"p{p}": {c: frame(signal(p, c)) for c in CLASSES} for p in range(4)})
    windows = {result.setting: result.windows for result in evaluation.realistic}
    assert windows == {"cold, some classes": 96, "adapted, some classes": 96, "stream": 192}
    assert min(result.accuracy for result in evaluation.realistic) > 0.95
    assert not evaluation.continuous
