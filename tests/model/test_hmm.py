import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from movekin.model.hmm import USUAL_BOUT, BoutCounts, Hmm
from movekin.model.segmentation import Grid, decode
from movekin.windowing.bouts import Bouts

PLAIN = Hmm.of(BoutCounts.of([]), ["a", "b"], 5.0)


def bouts(activities, seconds):
    edges = np.cumsum([0, *seconds], dtype=float)
    return Bouts(edges[:-1], edges[1:], np.array(list(activities), object), np.ones(len(seconds)))


def posterior(emissions, waits, hmm=PLAIN):
    return hmm.posterior(emissions.astype(np.float32), np.array(waits, float))


def moves(hmm, wait):
    stay = 1 / (1 + wait / hmm.durations)
    return np.diag(stay) + (1 - stay)[:, None] * hmm.jumps


def decoded(first_class, step=5.0):
    start = step * np.arange(len(first_class))
    grid = Grid.of(start + 2.5, start > 0, start, start + 5)
    alone = np.column_stack([first_class, 1 - np.array(first_class), 0 * start])
    together = decode(PLAIN, grid, PLAIN.emissions(alone, grid.spacing(0)))
    return together.argmax(axis=1).tolist(), grid.edges(grid.firsts(together.argmax(axis=1)), together)


@given(st.integers(0, 99), st.integers(1, 6))
def test_it_is_the_posterior_over_all_paths(seed, count):
    rng, hmm = np.random.default_rng(seed), Hmm.of(BoutCounts.of([bouts("abab", [3, 40, 5, 20])]), "ab", 5.0)
    emissions, waits = rng.random((count, 3)) + 0.01, np.append(np.nan, rng.uniform(0.5, 5, count - 1))
    paths = np.array(list(itertools.product(range(3), repeat=count)))
    weights = hmm.prior[paths[:, 0]] * emissions[np.arange(count), paths].prod(axis=1)
    for at in range(1, count):
        weights *= moves(hmm, waits[at])[paths[:, at - 1], paths[:, at]]
    expected = np.stack([weights @ (paths == state) for state in range(3)], axis=1) / weights.sum()
    np.testing.assert_allclose(posterior(emissions, waits, hmm), expected, atol=1e-4)


@given(st.integers(0, 99), st.sampled_from([0.02, 5.0]))
def test_chunks_give_what_one_pass_would_however_weak_the_evidence(seed, wait):
    emissions = np.random.default_rng(seed).random((300, 3), np.float32) ** np.float32(wait / 5) + 0.01
    message, expected = PLAIN.prior, []
    for emission in emissions:
        expected.append(message)
        message = (message * emission / (message @ emission)) @ moves(PLAIN, wait)
    found = PLAIN.from_the_past(emissions, np.append(np.nan, np.full(299, wait)), PLAIN.prior)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_nothing_crosses_a_gap():
    emissions = np.random.default_rng(0).random((4, 3))
    joined = posterior(emissions, [np.nan, 5, np.nan, 5])
    np.testing.assert_allclose(joined[2:], posterior(emissions[2:], [np.nan, 5]), atol=1e-6)


def test_durations_and_changes_are_counted_from_continuous_labels_alone():
    counts = BoutCounts.of([bouts("abc" * 50, [2, 30, 8] * 50), bouts("a", [1000])])
    hmm = Hmm.of(counts, ["a", "b", "c", "taught"], 5.0)
    np.testing.assert_allclose(hmm.durations[:4], [2, 30, 8, USUAL_BOUT], atol=0.3)
    assert hmm.jumps[:3].argmax(axis=1).tolist() == [1, 2, 0]
    assert hmm.jumps[~np.eye(5, dtype=bool)].min() > 0.01
    assert hmm.shortest[:2] == pytest.approx([1, 2.5], abs=0.1)


def test_changes_are_counted_across_unlabelled_time():
    touching = bouts("abc" * 5, [10] * 15)
    apart = replace(touching, end=touching.end - 3)
    assert BoutCounts.of([apart]).changes.tolist() == [[0, 5, 0], [0, 0, 5], [4, 0, 0]]


def test_a_doubtful_window_goes_with_its_neighbours_and_two_sure_ones_do_not():
    assert decoded([0.9, 0.9, 0.3, 0.9, 0.9])[0] == [0] * 5
    assert decoded([0.9, 0.9, 0.001, 0.001, 0.9, 0.9])[0] == [0, 0, 1, 1, 0, 0]


def test_no_bout_is_shorter_than_anything_that_the_model_could_learn():
    assert decoded([1] * 10 + [0] * 2 + [1] * 10, step=1.0)[0] == [0] * 22


def test_an_edge_lies_nearer_the_less_certain_window():
    start, _ = decoded([0.99, 0.99, 0.99, 0.4, 0.01, 0.01])[1]
    assert 16 < start[1] < 17.5
