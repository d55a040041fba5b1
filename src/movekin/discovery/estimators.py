"""Every method of discovery as a scikit-learn clusterer, for features of your own."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.validation import validate_data

from movekin.discovery.methods import find_clusters
from movekin.discovery.protocol import Clustering


class SharedClusters(ClusterMixin, BaseEstimator):
    """Finds clusters that mean the same in every group. With `n_clusters=None` it chooses how many.

    After `fit` it has `labels_`, `n_clusters_`, the `worth_` of each further cluster if their number was
    chosen, and for "udadil" each group's barycentric `coordinates_`, in the groups' sorted order.

    >>> X = [[0, 1], [0, 1.1], [0, 0.9], [1, 0], [0.2, 1], [0.2, 1.1], [1.2, 0], [1.3, 0]]
    >>> SharedClusters(2).fit_predict(X, groups=list("aaaabbbb")).tolist()
    [0, 0, 0, 1, 0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = "default",
        background: bool = True,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.background = background
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        groups: ArrayLike | None = None,
        follows: ArrayLike | None = None,
    ) -> Self:
        """Cluster X (cases, features). `groups` names each case's person; without it they are all one.

        `follows` is true where a row comes just after the row before it in time. Without it, order is no
        evidence. With it, and with `background`, rows of a continuous recording that belong to no bout are
        labelled -1. That needs windows that do not overlap.
        """
        features = validate_data(self, X, dtype=np.float32, ensure_min_samples=2)
        check_consistent_length(features, groups, follows)
        nothing = np.zeros(len(features), bool)
        people = np.unique_inverse(column_or_1d(nothing if groups is None else groups))[1]
        next_in_time = column_or_1d(nothing if follows is None else follows, dtype=bool)
        next_in_time = next_in_time & (np.diff(people, prepend=-1) == 0)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        if self.n_clusters == 1:  # no model could be made of one cluster, but scikit-learn expects it to work
            found = Clustering(np.zeros(len(features), np.int64), features)
        else:
            found = find_clusters(
                features,
                people,
                next_in_time,
                self.n_clusters,
                self.method,
                int(seed),
                background=self.background,
            )
        self.labels_, self.n_clusters_ = found.clusters, int(found.clusters.max()) + 1
        self.worth_, self.coordinates_ = found.worth, found.coordinates
        return self
