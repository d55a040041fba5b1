import numpy as np
import pytest
from made_results import swaying_study
from sklearn.metrics import adjusted_rand_score

import movekin
from movekin.discovery.estimators import SharedClusters
from movekin.discovery.methods import METHODS, find_clusters
from movekin.discovery.protocol import BACKGROUND

COLUMNS = 30


def day(classes=4, people=4, bout=6, between=10, rounds=3):
    """Features, people, follows and labels: bouts of each class, and windows of no class between them."""
    rng = np.random.default_rng(0)
    cycle = np.concatenate([[label] * bout + [BACKGROUND] * between for label in range(classes)]).astype(int)
    labels, person = np.tile(cycle, people * rounds), np.arange(people).repeat(rounds * len(cycle))
    kept_up = 2 * rng.normal(size=(classes, COLUMNS))[labels] + 0.2 * rng.normal(size=(len(labels), COLUMNS))
    features = np.where(labels[:, None] == BACKGROUND, rng.normal(size=kept_up.shape), kept_up)
    return features.astype(np.float32), person, np.diff(person, prepend=-1) == 0, labels


@pytest.mark.parametrize("method", METHODS)
def test_what_lies_between_bouts_is_one_background_and_is_not_among_the_k(method):
    *cases, labels = day()
    found = find_clusters(*cases, None, method)
    assert np.array_equal(found.clusters == BACKGROUND, labels == BACKGROUND)
    assert (found.clusters.max(), adjusted_rand_score(labels, found.clusters)) == (3, 1)
    assert found.assigner is None
    assert np.array_equal(found.clusters, find_clusters(*cases, 4, method).clusters)


def test_a_lone_window_of_a_class_is_given_back_to_it():
    features, people, follows, labels = day()
    features[10], labels[10] = features[0], labels[0]
    assert adjusted_rand_score(labels, find_clusters(features, people, follows, 4).clusters) == 1


def test_a_posture_that_is_kept_up_less_steadily_is_not_background():
    features, people, follows, labels = day()
    restless = labels == 0
    features[restless] += 0.3 * np.random.default_rng(1).normal(size=features[restless].shape)
    assert adjusted_rand_score(labels, find_clusters(features, people, follows, 4).clusters) == 1


def test_overlapping_windows_are_not_taken_for_a_bout():
    features, people, _, labels = (array.repeat(3, axis=0) for array in day())
    found = find_clusters(features, people, np.diff(people, prepend=-1) == 0, 4, lag=3)
    assert adjusted_rand_score(labels, found.clusters) == 1


def test_a_person_who_keeps_nothing_up_is_all_background_and_still_has_coordinates():
    features, people, follows, labels = day()
    idle = (people != 1) | (labels == BACKGROUND)
    found = find_clusters(features[idle], people[idle], follows[idle], 4)
    assert np.mean(found.clusters[people[idle] == 1] == BACKGROUND) > 0.99
    assert len(find_clusters(features[idle], people[idle], follows[idle], 4, "udadil").coordinates) == 4


@pytest.mark.parametrize(
    "study", [day(between=0), day(between=0, bout=1), day(bout=0)], ids=["protocol", "alternating", "noise"]
)
def test_a_study_that_is_all_bouts_or_has_none_is_clustered_whole(study):
    assert np.array_equal(*(find_clusters(*study[:3], 4, background=on).clusters for on in (True, False)))


def test_noisy_bouts_with_nothing_between_them_make_no_background():
    found = movekin.discover(swaying_study(), jobs=1)
    assert [sum(cluster.windows.values()) for cluster in found.clusters] == [32] * 4


def test_a_clock_over_shuffled_rows_makes_no_background():
    features, people, follows, _ = day(between=0)
    rows = np.lexsort((np.random.default_rng(0).random(len(people)), people))
    assert find_clusters(features[rows], people, follows, 4).clusters.min() == 0


def test_the_estimator_labels_the_background_as_noise_unless_told_not_to():
    features, people, follows, _ = day()
    fits = [SharedClusters(4, background=on).fit(features, None, people, follows) for on in (True, False)]
    assert [(fit.labels_.min(), fit.n_clusters_) for fit in fits] == [(-1, 4), (0, 4)]
