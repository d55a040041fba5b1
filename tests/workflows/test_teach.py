import numpy as np
import polars as pl
import pytest
from made_study import NEW, agreement, day, truth
from polars.testing import assert_frame_equal

import movekin
from movekin.model.personal.support_set import MOST_EXAMPLES

EVERYTHING = ["lie", "run", "row", "sit", "walk"]


def shown(*activities, person=NEW, seconds=15, take=50):
    return day(person, activities, seconds, take=take)


def test_a_new_activity_is_learned_from_three_windows_and_harms_no_other(model):
    assert "unknown" in movekin.predict(model, day(NEW, EVERYTHING)).windows["activity"]
    taught = movekin.teach(model, shown("row"), person="ann")
    assert agreement(movekin.predict(taught, day(NEW, EVERYTHING), person="ann"), truth(EVERYTHING)) == 1


def test_a_new_class_is_known_for_everyone(model):
    taught = movekin.teach(model, shown("row"), person="ann")
    assert agreement(movekin.predict(taught, day(7, EVERYTHING), person="bo"), truth(EVERYTHING)) > 0.9


def test_teaching_twice_is_teaching_once_with_both(model, tmp_path):
    first, second = shown("row", "sit", seconds=400), shown("walk", "row", seconds=100, take=70)
    for name, (one, other) in {"a": (first, second), "b": (second, first)}.items():
        movekin.teach(movekin.teach(model, one, person="ann"), other, tmp_path / name, person="ann")
    once = movekin.teach(model, [first, second], person="ann")
    assert np.sum(once.support.activity == "row") == MOST_EXAMPLES
    for name in "ab":
        np.testing.assert_array_equal(movekin.load(tmp_path / name).support.rows, once.support.rows)
        assert_frame_equal(
            *(movekin.predict(m, day(NEW, EVERYTHING)).windows for m in (once, tmp_path / name))
        )


def test_examples_apply_to_their_person_and_to_nobody_in_particular(model):
    taught = movekin.teach(model, shown("row").with_columns(activity=pl.lit(" WALK")), person="Ann")
    assert taught.classes == model.classes

    def rowing(taught, **who):
        return set(movekin.predict(taught, day(NEW, ["row"]), **who).windows["activity"])

    assert rowing(taught, person="ann") == rowing(taught) == {"walk"}
    assert rowing(taught, person="bo") == {"unknown"}
    assert rowing(movekin.teach(taught, shown("sit", person=5), person="cy")) == {"unknown"}
    assert_frame_equal(*(movekin.predict(each, day(7), person="bo").windows for each in (taught, model)))


def test_a_plain_contradiction_is_said_and_an_honest_example_is_not(model, caplog):
    movekin.teach(model, shown("sit", "walk", "row"))
    assert "mislabelled" not in caplog.text
    movekin.teach(model, shown("run").with_columns(activity=pl.lit("lie")))
    assert "3 of 3 examples of 'lie' may be mislabelled" in caplog.text
    assert "plainly 'run'" in caplog.text


@pytest.mark.parametrize("when_taught", [1, -1])
def test_examples_hold_whichever_way_round_the_sensor_was(model, when_taught):
    taught = movekin.teach(model, shown("row", "walk").with_columns(pl.col("x", "y") * when_taught))
    turned = day(NEW, EVERYTHING).with_columns(-pl.col("x", "y"))
    assert agreement(movekin.predict(taught, turned), truth(EVERYTHING)) > 0.95


def test_examples_without_labels_are_refused(model):
    with pytest.raises(movekin.InputError, match="no labelled window"):
        movekin.teach(model, shown("row").drop("activity"))


def test_a_space_typed_for_an_underscore_makes_no_new_class(model):
    named = movekin.name(model, {"walk": "slow_walk", "lie": "not_worn"})
    shown = day(NEW, ["walk"], 15).with_columns(activity=pl.lit("Slow walk"))
    assert movekin.teach(named, shown).classes == named.classes
    assert {"slow_walk", "not_worn"} < set(named.classes)


def test_an_example_shorter_than_the_window_is_refused_with_both_lengths(model):
    shown = day(NEW, ["walk"], 15).with_columns(activity=pl.when(pl.col("time") < 3).then("activity"))
    with pytest.raises(movekin.InputError, match="lasts 3 s, and a window needs 5 s"):
        movekin.teach(model, shown)
