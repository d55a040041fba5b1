import json
from dataclasses import replace

import polars as pl
import pytest
from made_files import write
from made_study import NEW, day, table

import movekin


@pytest.fixture(scope="module")
def new():
    return pl.concat(table([person], seconds=seconds) for person, seconds in {50: 20, 51: 30, 52: 45}.items())


def test_a_fixed_model_is_scored_on_what_predict_gives(model, new, tmp_path):
    evaluation = movekin.evaluate(new, model=model, json=tmp_path / "scores.json")
    for column, switches in {"all defaults": {}, "adapted": {"smooth": False, "unknown": False}}.items():
        predicted = movekin.predict(model, new, **switches).windows["activity"]
        assert evaluation.windows[f"model {column}"].to_list() == predicted.to_list()
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["protocol"]["people"], scores["protocol"]["folds"], scores["protocol"]["seen"]) == (
        3,
        0,
        [],
    )
    for result in scores["defaults"][0], scores["continuous"][-1]:
        run = result["classes"][1]
        assert run["agreement"]["labelled"] == pytest.approx([20 / 60, 30 / 60, 45 / 60], abs=0.01)
        assert min(run["precision"], run["specificity"], run["agreement"]["icc"]) > 0.9


def test_it_says_who_was_trained_on_or_taught(model, new, caplog):
    pupil = movekin.teach(model, day(51, ["sit"], 10), person="P51")
    pupil = replace(pupil, cases=pupil.cases[pupil.cases.person != "p3"])
    assert movekin.evaluate(pl.concat([table([3], seconds=10), new]), model=pupil).protocol.seen == [
        "p3",
        "p51",
    ]
    assert "trained on or taught p3, p51" in caplog.text


def test_one_recording_will_do_and_the_terminal_and_report_show_agreement(command, model_file, new, tmp_path):
    one = write(tmp_path / "ann.csv", day(NEW, ["lie", "walk", "row"], 20))
    status, output, notes = command("evaluate", one, "--model", model_file, "--report", tmp_path / "one.html")
    assert (status, "1 person" in output, "The model has no class row" in notes) == (0, True, True)
    assert all(word in output for word in ("precision", "specificity", "limits of agreement", "ICC"))
    page = movekin.draw(movekin.evaluate(new, model=model_file))
    sections = {section.title: section for section in page.sections}
    assert "wrist.movekin" in sections["Methods"].quotation
    assert "held out" not in sections["Methods"].quotation + page.summary
    run = sections["Agreement"].charts[0][1].data[1]
    assert run["x"] == pytest.approx([20 / 60, 30 / 60, 45 / 60], abs=0.05)


def test_the_time_between_labels_is_the_models_own_rest(model, new):
    study = new.with_columns(pl.col("activity").replace("sit", None))
    evaluation = movekin.evaluate(study, model=model.renamed({"sit": "rest"}), unlabelled="other")
    assert evaluation.results[0].labels == ["lie", "rest", "run", "walk"]
    assert evaluation.continuous[-1].time_right > 0.9


def test_a_lasting_cache_gives_the_same_scores_counts_too(model, tmp_path, caplog):
    caplog.set_level("INFO", "movekin")
    study, text = labelled([50], ["", "30", "", "20"])
    options = {"model": model, "labels": write(tmp_path / "labels.csv", text), "cache": tmp_path / "cache"}
    first, again = (movekin.evaluate(study, **options) for _ in range(2))
    assert (first.results, first.repetitions) == (again.results, again.repetitions)
    assert "Resumed: 1 of 1" in caplog.text


def test_labels_that_are_all_strange_to_the_model_are_refused(model):
    with pytest.raises(movekin.InputError, match="--label-map"):
        movekin.evaluate(table([50], ["row"], 10), model=model)


@pytest.mark.parametrize(
    "option",
    [
        {"method": "default"},
        {"folds": 2},
        {"features": "dct"},
        {"device": "cpu"},
        {"calibration": True},
        {"any_orientation": True},
        {"resample": 10},
        {"drop_each": True},
        {"window": 2},
        {"window": [5, 2]},
        {"sensors": [["acc"], ["gyro"]]},
    ],
)
def test_options_of_training_are_refused(model, new, option):
    with pytest.raises(movekin.InputError, match=f"--{next(iter(option)).replace('_', '-')}"):
        movekin.evaluate(new, model=model, **option)


def labelled(people, counts, header="person,start,end,activity,repetitions", separator=","):
    """A day of lie, run, sit and walk, 20 s each, and the text of its labels file."""
    rows = [
        f"p{person},{20 * at},{20 * at + 20},{activity},{count}"
        for person in people
        for at, (activity, count) in enumerate(zip(("lie", "Run", "sit", "walk"), counts, strict=True))
    ]
    return table(people, seconds=20).drop("activity"), "\n".join([header, *rows]).replace(",", separator)


def test_labelled_repetitions_are_scored_against_the_count_of_each_bout(command, model_file, tmp_path):
    study, text = labelled([50, 51], ["0", "30.0", "NA", "5"], "Person,Start,End,Activity,No. of reps", ";")
    labels = write(tmp_path / "labels.csv", text)
    evaluation = movekin.evaluate(study, model=model_file, labels=labels)
    (scores,) = evaluation.repetitions
    assert (scores.sets, scores.found, scores.agreement.labelled) == (4, 1, [30, 5, 30, 5])
    assert scores.agreement.recognised == pytest.approx([30, 20, 30, 20], rel=0.15)
    assert "Repetitions" in [section.title for section in movekin.draw(evaluation).sections]
    arguments = write(tmp_path / "study.csv", study), "--labels", labels, "--json", tmp_path / "scores.json"
    assert "mean error" in command("evaluate", *arguments, "--model", model_file)[1]
    assert json.loads((tmp_path / "scores.json").read_text())["repetitions"][0]["sets"] == 4


def test_counts_are_those_of_predict_up_to_a_recordings_last_seconds(model, tmp_path):
    study = {f"p{person}": day(person, ["sit", "run"], 19.5).drop("activity") for person in (50, 51)}
    text = "person,start,end,activity,reps\np50,19.5,39,run,29\np51,19.5,39,run,29\n"
    (scores,) = movekin.evaluate(study, model=model, labels=write(tmp_path / "labels.csv", text)).repetitions
    bouts = movekin.predict(model, study, count=True).bouts.filter(activity="run")
    assert scores.agreement.recognised == bouts["repetitions"].to_list()


def test_folds_count_too_and_only_evaluate_minds_a_count_that_is_no_number(tmp_path):
    study, text = labelled(range(3), ["", "30", "", "20"])
    (scores,) = movekin.evaluate(study, labels=write(tmp_path / "a.csv", text), folds=[["p1"]]).repetitions
    assert (scores.sets, scores.found) == (2, 1)
    vague = write(tmp_path / "b.csv", text.replace(",30", ",28-30"))
    assert len(movekin.windows(study, labels=vague)) == 48
    with pytest.raises(movekin.InputError, match="'28-30' repetitions in line 3"):
        movekin.evaluate(study, labels=vague)


def test_copied_signal_is_not_scored_over_time_and_the_report_says_so(model):
    own = day(51, seconds=30).with_columns(person=pl.lit("bo"))
    copier = day(52, seconds=30).with_columns(person=pl.lit("cy"))
    study = pl.concat([own, own.head(750).with_columns(person=pl.lit("cy")), copier[750:]])
    evaluation = movekin.evaluate(study, model=model)
    scores = evaluation.continuous[-1]
    assert "lie" not in [each.name for each in scores.classes]
    assert 2 <= scores.minutes <= 3
    assert ["duplicated" in warning for warning in movekin.draw(evaluation).warnings] == [True]


def test_the_terminal_and_the_methods_paragraph_give_what_predict_would(command, model_file, new, tmp_path):
    output = command("evaluate", write(tmp_path / "new.csv", new), "--model", model_file)[1]
    assert output.index("time right") < output.index("worst person")
    assert "Not scored" not in output
    evaluation = movekin.evaluate(new, model=model_file)
    scores, paragraph = evaluation.continuous[-1], movekin.draw(evaluation).sections[-1].quotation
    assert f"right for {scores.time_right:.1%} of the time" in paragraph
    assert f"a bout F1 of {scores.bout_f1:.1%}" in paragraph


def test_a_long_recording_with_seconds_of_labels_gets_its_report(model):
    labelled = pl.col("time").is_between(5, 14.99)
    study = day(seconds=300).with_columns(activity=pl.when(labelled).then("activity"))
    page = movekin.draw(movekin.evaluate(study, model=model))
    assert "2 windows scored" in page.summary
    assert "<h2>Agreement</h2>" in page.html()
