"""Over-clustering: Ward's method cuts one person's cases so finely that each microcluster is of one class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist, squareform

from movekin.discovery.groups import group_means
from movekin.learners.numerics import squared_distances
from movekin.learners.sampling import drawn

TREE_CASES = 1000
CLASS_RADIUS = 0.25  # on the unit sphere
LEAST_SHARE = 0.01  # a few stray cases count for less than a class


@dataclass(frozen=True, eq=False)
class Microclusters:
    labels: np.ndarray  # (cases,) the microcluster of each case
    means: np.ndarray  # (microclusters, dimensions)
    weights: np.ndarray  # (microclusters,) scaled so that a class of the usual size weighs about one
    distances: np.ndarray  # (microclusters, microclusters): the mean squared distance between their cases
    cuts: np.ndarray  # (microclusters, microclusters): row u puts the microclusters into u + 1 groups
    heights: np.ndarray  # (microclusters, microclusters): cophenetic distances in Ward's tree

    @classmethod
    def of(cls, cases: np.ndarray, groups: np.ndarray) -> Self:
        """One microcluster for each of the groups that `cut` gave."""
        _, microcluster, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        means, shares = group_means(cases, microcluster), sizes / len(cases)
        between = squareform(pdist(means, "sqeuclidean"))
        # Someone who did one thing all day has one class's weight to share out, and not a whole study's.
        alike = np.exp(-between / (2 * CLASS_RADIUS**2))
        diversity = np.sum(shares / (alike @ shares + LEAST_SHARE))
        weights = diversity * shares
        variances = np.bincount(microcluster, np.square(cases - means[microcluster]).sum(1)) / sizes
        distances = between + np.add.outer(variances, variances)
        return cls(microcluster, means, weights, distances, *_tree(means, weights))


def cut(cases: np.ndarray, count: int) -> np.ndarray:
    """Each case's group, of at most `count`, from Ward's tree over a bounded sample."""
    sample = drawn(cases, TREE_CASES).astype(np.float64)
    leaves = fcluster(ward(sample), count, "maxclust") if len(sample) > 1 else np.zeros(1, int)
    return squared_distances(cases, group_means(sample, leaves)).argmin(1)


def lloyd(cases: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """One person's clusters after Lloyd's iterations of K-Means, which stop short of emptying any."""
    shown = np.unique(clusters)
    for _ in range(300):  # as scikit-learn; rounding could make a tie swing for ever
        nearest = shown[squared_distances(cases, group_means(cases, clusters)).argmin(1)]
        if np.array_equal(nearest, clusters) or len(np.unique(nearest)) < len(shown):
            break
        clusters = nearest
    return clusters


def _tree(means: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cuts and heights of Ward's tree over weighted points, which SciPy's does not take."""
    count = len(means)
    cuts, heights = np.empty((count, count), np.int64), np.zeros((count, count))
    cuts[-1] = group = np.arange(count)
    for groups in range(count - 1, 0, -1):
        members = np.eye(groups + 1)[group].T * weights
        mass = members.sum(1)
        centres = members @ means / mass[:, None]
        linkage = np.sqrt(2 * squared_distances(centres, centres) / np.add.outer(1 / mass, 1 / mass))
        linkage[np.tril_indices(groups + 1)] = np.inf
        kept, joined = np.unravel_index(linkage.argmin(), linkage.shape)
        heights[np.ix_(group == kept, group == joined)] = linkage[kept, joined]
        cuts[groups - 1] = group = np.where(group == joined, kept, group - (group > joined))
    return cuts, heights + heights.T
