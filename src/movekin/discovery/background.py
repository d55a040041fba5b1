"""The background of a continuous recording: windows that belong to no bout.

An activity that is kept up, whether a posture or a repeated movement, makes one window much like the next.
Pottering about does not. A window's *persistence* is how like their neighbours in time, in the slow features,
the windows that resemble it are. So a brief bout of a posture counts as the long ones do. Only the persistent
windows are clustered, and one round of self-training (Yarowsky, 1995) then relabels them all.
"""

import math

import numpy as np
from sklearn.neighbors import NearestNeighbors

from movekin.discovery.groups import group_means, rows_by_code
from movekin.discovery.protocol import BACKGROUND
from movekin.discovery.shared.microclusters import cut
from movekin.discovery.space import sample_of
from movekin.learners.discriminant import Discriminant

NEIGHBOURS = 30
GAP = 0.2  # in median persistence; laboratory studies have under 0.1, and a gym workout 0.4
LEAST_BACKGROUND = 0.1  # of the windows; a laboratory protocol has fewer that stray
LEAST_AUTOCORRELATION = 0.05  # below this, the order of the rows says nothing


def in_bouts(
    embedded: np.ndarray, people: np.ndarray, pairs: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Which cases to cluster: all, unless the study has both bouts and much that is none.

    `embedded` is on the unit sphere, and `pairs` are the rows that are neighbours in time.
    """
    everything, cosines = np.ones(len(people), bool), np.vecdot(*embedded[pairs.T])
    by_chance = np.square(group_means(embedded, people)).sum(1)[people[pairs[:, 0]]]
    if np.mean(cosines - by_chance) < LEAST_AUTOCORRELATION:
        return everything
    persistence = _persistence(embedded, people, pairs, cosines, rng)
    chosen = persistence > _otsu_threshold(persistence)
    if not chosen.any() or np.mean(~chosen) < LEAST_BACKGROUND:
        return everything
    if np.median(persistence[chosen]) - np.median(persistence[~chosen]) <= GAP:
        return everything
    for own in rows_by_code(people):  # the methods expect a case of everyone
        chosen[own[persistence[own].argmax()]] = True
    return chosen


def self_trained(
    features: np.ndarray, embedded: np.ndarray, people: np.ndarray, clusters: np.ndarray
) -> np.ndarray:
    """Each case's cluster, or BACKGROUND, by linear discriminant analysis of the clusters as they stand.

    The background is no one Gaussian, so it has as many subclasses as there are clusters (mixture
    discriminant analysis; Hastie and Tibshirani, 1996).
    """
    k, outside, labels = clusters.max() + 1, clusters == BACKGROUND, clusters.copy()
    labels[outside] = k + np.unique_inverse(cut(embedded[outside], k))[1]
    scores = Discriminant().learn(features, labels, people).scores(features)
    labels = (scores + np.log(np.bincount(labels))).argmax(1)
    return np.where(labels < k, labels, BACKGROUND)


def _otsu_threshold(values: np.ndarray) -> float:
    """The split in two with the largest variance between the parts (Otsu, 1979).

    >>> _otsu_threshold(np.array([0.9, 0.3, 0.7, 0.4, 1.0]))
    0.4
    """
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(values) - below))
    return float(ordered[between.argmax()])


def _persistence(
    embedded: np.ndarray, people: np.ndarray, pairs: np.ndarray, cosines: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The median, over the cases most like each, of their best cosine with a neighbour in time."""
    own, paired = np.full(len(embedded), -1.0), np.unique(pairs)
    np.maximum.at(own, pairs, cosines[:, None])
    sample = paired[sample_of(people[paired], rng)]
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, math.isqrt(len(sample)))).fit(embedded[sample])
    return np.median(own[sample][search.kneighbors(embedded, return_distance=False)], axis=1)
