"""Variants of a study, the user's own estimators, and listed folds."""

import pkgutil

import numpy as np
import polars as pl
import pytest
from made_files import write
from made_study import frame, signal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import movekin
from movekin.features.reader import CaseReader

FOLDS = [["p0", "p1"], ["p2"]]


def rows(person, activity, take=0):
    """20 s at 50 Hz. The wrist tells the classes apart, and the thigh shows only noise."""
    wrist = frame(signal(person, activity, 40)).with_columns(pl.col("time") / 2)
    thigh = frame(signal(person, "sit", 40, take)).drop("time")
    return wrist.rename({a: f"wrist_{a}" for a in "xyz"}).hstack(thigh.rename(lambda a: f"thigh_{a}"))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
    for person in range(4):
        for take, activity in enumerate(("lie", "run", "walk")):
            write(home / f"p{person}" / f"{activity}.csv", rows(person, activity, take))
    return home


def cold(evaluation):
    return {
        result.variant or result.method: result for result in evaluation.results if result.setting == "cold"
    }


def test_sets_of_sensors_cost_one_read_and_score_as_they_do_alone(study, monkeypatch):
    alone, read, reads = movekin.evaluate(study, sensors="thigh", folds=2), CaseReader.windows, []
    monkeypatch.setattr(CaseReader, "windows", lambda self: reads.append(self) or read(self))
    evaluation = movekin.evaluate(study, sensors=[["wrist"], ["thigh"], ["wrist", "thigh"]], folds=2)
    results = cold(evaluation)
    assert len(reads) == 12
    assert list(results) == ["sensors wrist", "sensors thigh", "sensors wrist+thigh"]
    assert results["sensors thigh"].comparison.against == "default, sensors wrist"
    assert results["sensors thigh"].comparison.interval[1] < -0.2
    assert evaluation.windows.filter(variant="sensors thigh").drop("variant").equals(alone.windows)


def test_a_list_of_names_is_still_one_set_of_sensors(study):
    protocol = movekin.evaluate(study, "knn", sensors=["wrist", "thigh"], folds=2).protocol
    assert (protocol.sensors, protocol.variants) == (["wrist", "thigh"], [])


def test_drop_each_leaves_out_sensors_or_else_channels(study):
    results = cold(movekin.evaluate(study, "knn", drop_each=True, folds=2))
    assert list(results) == ["all", "without wrist", "without thigh"]
    assert results["without wrist"].accuracy < 0.6 < 0.9 < results["without thigh"].accuracy
    channels = movekin.evaluate(study, "knn", sensors="wrist", drop_each=True, folds=2).protocol.variants
    assert channels == ["all", "without x", "without y", "without z"]


def test_the_table_and_report_name_what_differs(command, study, tmp_path):
    options = [
        "--method",
        "knn",
        "--folds",
        "2",
        "--window",
        "5",
        "--window",
        "2",
        "--resample",
        "25",
        "--resample",
        "5",
    ]
    status, output, _ = command("evaluate", study, *options, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert status == 0
    assert all(name in output and name in page for name in ("window 5 s, 25 Hz", "window 2 s, 5 Hz"))
    options = ["--method", "knn", "--folds", "2", "--columns", "wrist_*", "--columns", "thigh_x,wrist_x"]
    assert "columns thigh_x+wrist_x" in command("evaluate", study, *options)[1]


def test_columns_with_no_names_are_compared_by_number():
    study = {
        f"p{person}": {
            name: rows(person, name, take).drop("time").to_numpy() for take, name in enumerate(("lie", "run"))
        }
        for person in range(3)
    }
    results = cold(movekin.evaluate(study, "knn", rate=50, columns=[[1, 2, 3], [4, 5, 6]]))
    assert results["columns 1+2+3"].accuracy > 0.9 > results["columns 4+5+6"].accuracy


def test_only_people_whom_every_variant_has_are_scored(study, caplog):
    brief = {"p9": {name: rows(9, name)[:150] for name in ("lie", "run")}}
    evaluation = movekin.evaluate([study, brief], "knn", window=[2, 5], folds=2)
    assert {tuple(result.people) for result in evaluation.results} == {("p0", "p1", "p2", "p3")}
    assert "some of the variants: p9" in caplog.text


def test_an_estimator_scores_as_it_does_by_hand_on_the_arrays(study):
    spread = make_pipeline(FunctionTransformer(lambda x: x.std(axis=2)), KNeighborsClassifier(1))
    methods = {"ours": "knn", "forest": RandomForestClassifier(5), "spread": spread}
    evaluation = movekin.evaluate(study, methods, raw="spread", folds=FOLDS)
    arrays = movekin.windows(study)
    held_out = np.isin(arrays.people, FOLDS[0])
    for name, estimator, values in [
        ("forest", RandomForestClassifier(5, random_state=0), arrays.features),
        ("spread", spread, arrays.signals),
    ]:
        expected = estimator.fit(values[~held_out], arrays.labels[~held_out]).predict(values[held_out])
        assert evaluation.windows.filter(held_out)[f"{name} cold"].to_list() == expected.tolist()
        assert cold(evaluation)[name].comparison.against == "ours"
    assert (evaluation.protocol.held_out, evaluation.protocol.training_only) == ([("p0", "p1"), ("p2",)], 12)
    assert "“forest”, RandomForestClassifier(" in movekin.draw(evaluation).sections[-1].quotation


def test_an_estimator_of_aeon_gets_raw_windows_and_one_that_takes_groups_gets_people(study):
    fitted = []

    class Series(ClassifierMixin, BaseEstimator):
        __module__ = "aeon.classification"

        def fit(self, X, y, groups):
            fitted.append((X.shape, sorted(set(groups))))

        def predict(self, X):
            return np.zeros(len(X), int)

    evaluation = movekin.evaluate(study, {"series": Series()}, folds=FOLDS, resample=40)
    assert fitted == [((24, 6, 200), ["p2", "p3"]), ((36, 6, 200), ["p0", "p1", "p3"])]
    assert evaluation.results[0].accuracy == pytest.approx(1 / 3)
    assert movekin.draw(evaluation).html()


def test_windows_are_the_recorded_signal_with_all_that_is_known_of_them(study):
    arrays, recorded = movekin.windows(study), pl.read_csv(study / "p1" / "run.csv").drop("time")
    row = np.flatnonzero((arrays.people == "p1") & (arrays.labels == "run") & (arrays.start == 5))[0]
    assert (arrays.signals.shape, arrays.rate, arrays.channels) == ((48, 6, 250), 50, recorded.columns)
    np.testing.assert_allclose(arrays.signals[row], recorded[250:500].to_numpy().T, atol=1e-5)
    assert len(set(arrays.feature_names)) == arrays.features.shape[1]
    assert movekin.windows(study, resample=10, sensors="wrist").signals.shape == (48, 3, 50)


def test_no_public_name_is_hidden_by_a_module():
    assert not {module.name for module in pkgutil.iter_modules(movekin.__path__)} & set(movekin.__all__)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"resample": 50}, "would do nothing"),
        ({"resample": 100}, "out of range"),
        ({"resample": 1}, "out of range"),
        ({"resample": [25, 50]}, "are the same"),
        ({"sensors": [["wrist"], ["WRIST"]]}, "are the same"),
        ({"sensors": [["wrist"], ["ankle"]]}, "no sensor 'ankle'"),
        ({"sensors": [["wrist"], ["thigh"]], "drop_each": True}, "its own sets"),
        ({"window": []}, "empty value"),
        ({"folds": ["p0", "p1"]}, "a list of people for each"),
        ({"folds": [["p0"], ["p7"]]}, "names p7"),
        ({"folds": [["p0"], ["P0"]]}, "more than once"),
        ({"folds": [["p0", "p1", "p2", "p3"]], "method": "knn"}, "fewer than two classes"),
        ({"method": {"a": RandomForestClassifier}}, "Give an instance"),
        ({"method": {"a": LinearRegression()}}, "Give a classifier"),
        ({"method": {"a": KNeighborsClassifier()}, "raw": "b"}, "no estimator"),
        ({"method": {"a": KNeighborsClassifier()}, "shots": 1}, "own methods"),
        ({"method": {"a": KNeighborsClassifier()}, "network": "cnn"}, "own methods"),
    ],
)
def test_what_cannot_be_compared_is_refused(study, options, cause):
    with pytest.raises(movekin.InputError, match=cause):
        movekin.evaluate(study, **options)


def test_an_estimator_that_no_dict_names_goes_by_its_class(study):
    alone = movekin.evaluate(study, KNeighborsClassifier(1), folds=2)
    listed = movekin.evaluate(study, ["knn", KNeighborsClassifier(1)], folds=2)
    assert list(cold(listed)) == ["knn", "KNeighborsClassifier"]
    assert cold(alone)["KNeighborsClassifier"].people == cold(listed)["KNeighborsClassifier"].people
    with pytest.raises(movekin.InputError, match="Two methods would be called KNeighborsClassifier"):
        movekin.evaluate(study, [KNeighborsClassifier(1), KNeighborsClassifier(3)])


def test_the_methods_paragraph_describes_a_method_whatever_it_is_called(study):
    paragraph = movekin.draw(movekin.evaluate(study, {"default": "knn"}, folds=2)).sections[-1].quotation
    assert "“default”, k-nearest neighbours" in paragraph
