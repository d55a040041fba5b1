"""The baseline, and U-DaDiL's first two steps: K-Means on each person alone, then cluster alignment.

K-Means is the best of ten k-means++ starts, in the principal components of `space`.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans

from movekin.discovery.alignment import align
from movekin.discovery.groups import in_row_order, rows_by_code
from movekin.discovery.protocol import Clustering
from movekin.discovery.space import principal_space
from movekin.learners.sampling import drawn

STARTS = 10
FITTED_CASES = 5000  # of one person


def kmeans(
    features: np.ndarray,
    people: np.ndarray,
    pairs: np.ndarray,
    k: int,
    rng: np.random.Generator,
) -> Clustering:
    embedded, rows = principal_space(features, people, rng)(features), rows_by_code(people)
    cases = [embedded[own] for own in rows]
    return Clustering(in_row_order(align(cases, pseudo_labels(cases, k, rng)), rows), embedded)


def pseudo_labels(cases: Sequence[np.ndarray], k: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Each person's own k clusters, or fewer for a person with fewer different cases."""
    found = []
    for points in cases:
        sample = (points if len(points) <= FITTED_CASES else drawn(points, FITTED_CASES)).astype(np.float64)
        different = len(np.unique(sample.round(5), axis=0))
        means = KMeans(min(k, different), n_init=STARTS, random_state=rng.integers(2**31)).fit(sample)
        found.append(means.predict(points.astype(np.float64)))
    return found
