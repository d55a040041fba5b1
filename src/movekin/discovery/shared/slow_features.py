"""Linear slow feature analysis (Wiskott and Sejnowski, 2002): a metric without labels.

The directions w maximise w'Tw / w'Dw. T is the covariance of the cases about each person's mean, and D that
of the differences between neighbours in time. Neighbours nearly always share a class, so D stands for the
within-class scatter of discriminant analysis.

Departures: D is shrunk; the directions are scaled to unit D rather than unit T, so that slower ones count for
more; and D also takes the differences between nearest neighbours, which are all it has without a clock.
"""

import numpy as np
from scipy import linalg

from movekin.discovery.groups import rows_by_code
from movekin.discovery.space import on_sphere, sample_of, winsorising_bounds
from movekin.learners.embedding import Embedding, Rescale
from movekin.learners.numerics import squared_distances

DIMENSIONS = 40  # at least; as many as a person has microclusters
SHRINKAGE = 0.2  # at least; more where there are few pairs for each feature
SEARCHED_CASES = 1000  # of one person
NEAREST = 5


def slow_feature_space(
    features: np.ndarray,
    people: np.ndarray,
    pairs: np.ndarray,
    dimensions: int,
    rng: np.random.Generator,
) -> Embedding:
    """To the unit sphere in `dimensions` + 1, given the `pairs` of rows that are neighbours in time."""
    rows = sample_of(people, rng)
    bounds = winsorising_bounds(features[rows])
    standardise = Rescale.standardising(np.clip(features[rows], *bounds))

    def standardised(rows: np.ndarray) -> np.ndarray:
        return standardise(np.clip(features[rows], *bounds))

    cases, groups = standardised(rows), rows_by_code(np.unique_inverse(people[rows])[1])
    differences = np.concatenate([_to_near_cases(cases[own], rng) for own in groups])
    if len(pairs):
        earlier, later = pairs[sample_of(people[pairs[:, 0]], rng)].T
        differences = np.concatenate([differences, standardised(later) - standardised(earlier)])
    within = _covariance(differences) / 2
    shrinkage = min(1, SHRINKAGE + features.shape[1] / len(differences))
    within = shrunk(within, shrinkage)

    for own in groups:  # what sets a person apart from the others does not part their classes
        cases[own] -= cases[own].mean(0)
    leading = max(0, len(within) - dimensions), len(within) - 1
    directions = linalg.eigh(_covariance(cases), within, subset_by_index=leading)[1]
    return on_sphere(standardise, directions, cases)


def shrunk(covariance: np.ndarray, shrinkage: float) -> np.ndarray:
    """Moved so far towards a sphere of the same size, and never singular."""
    floor = shrinkage * covariance.diagonal().mean() + 1e-6
    return (1 - shrinkage) * covariance + floor * np.eye(len(covariance))


def _to_near_cases(cases: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each case less one of the person's most similar cases."""
    cases = cases[:SEARCHED_CASES]  # they are in random order
    nearest = squared_distances(cases, cases).argsort(1)[:, min(1, len(cases) - 1) : NEAREST + 1]
    return cases - cases[rng.permuted(nearest, axis=1)[:, 0]]


def _covariance(rows: np.ndarray) -> np.ndarray:
    return (rows.T @ rows).astype(np.float64) / len(rows)
