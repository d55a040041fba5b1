import numpy as np
import pytest

from movekin.evaluation.repetitions import CountScores, Sets
from movekin.windowing.bouts import Bouts


def sets(*rows):
    start, end, activity, counts = map(np.array, zip(*rows, strict=True))
    return Sets(Bouts(start, end, activity.astype(object), np.ones(len(end))), counts)


def test_a_worked_example():
    true = sets((0, 20, "squat", 10), (30, 50, "squat", 8), (60, 80, "row", 12), (90, 99, "row", 5))
    given = sets((1, 21, "squat", 11), (28, 50, "squat", 0), (60, 80, "squat", 12), (96, 99, "row", 5))
    scores = CountScores.of("m", "s", {("p", "r"): (true, given)})
    # The third has the wrong class, and the last overlaps by too little.
    assert (scores.sets, scores.found, scores.within_one, scores.mean_error) == (4, 0.5, 0.25, 4.5)
    assert scores.agreement.bias == pytest.approx(-3.5)


def test_with_no_set_found_there_is_no_error_to_give():
    scores = CountScores.of("m", "s", {("p", "r"): (sets((0, 9, "row", 5)), sets((0, 9, "unknown", 0)))})
    assert (scores.found, scores.mean_error, scores.agreement) == (0, None, None)
