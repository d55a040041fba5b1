import numpy as np
import pytest

from movekin.evaluation.over_time import TimeScores
from movekin.windowing.bouts import Bouts


def bouts(*spans):
    start, end, activity = zip(*spans, strict=True)
    return Bouts(np.array(start, float), np.array(end, float), np.array(activity, object), np.ones(len(end)))


def test_a_worked_example():
    true = bouts((0, 10, "rest"), (10, 30, "squat"), (30, 40, "rest"), (40, 60, "row"))
    given = bouts((0, 11, "unknown"), (11, 33, "squat"), (33, 52, "rest"), (52, 60, "row"), (60, 90, "squat"))
    scores = TimeScores.of("m", "s", {("p", "r"): (true, given)})
    assert scores.time_right == pytest.approx((10 + 19 + 7 + 8) / 60)
    assert scores.macro_f1 == pytest.approx(
        np.mean([2 * 17 / (20 + 30), 2 * 19 / (20 + 22), 2 * 8 / (20 + 8)])
    )
    # The row overlaps by too little, and the last squat lies where nothing was labelled.
    assert (scores.bout_f1, scores.edge_error, scores.bouts, scores.minutes) == (0.5, 2, 2, 1)
    squat = scores.classes[2]
    assert (squat.recall, squat.precision, squat.specificity) == pytest.approx((19 / 20, 19 / 22, 37 / 40))
    assert squat.agreement.bias == pytest.approx(2 / 60, abs=1e-5)


def test_without_a_class_for_rest_unknown_is_wrong():
    scores = TimeScores.of(
        "m", "s", {("p", "r"): (bouts((0, 10, "sit"), (10, 20, "walk")), bouts((0, 20, "unknown")))}
    )
    assert (scores.time_right, scores.bout_f1, scores.edge_error) == (0, 0, None)
