"""What every method of discovery is: a function from unlabelled cases to clusters that people share."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from movekin.discovery.shared.centroid_assigner import CentroidAssigner
from movekin.discovery.udadil.dictionary import Dictionary

Assigner = CentroidAssigner | Dictionary
BACKGROUND = -1  # the cluster of what belongs to no bout; scikit-learn's label for noise


@dataclass(frozen=True, eq=False)
class Clustering:
    clusters: np.ndarray  # (cases,) ids from 0 that mean the same for everyone, or BACKGROUND
    embedded: np.ndarray  # (cases, dimensions): the space in which they were found
    coordinates: np.ndarray | None = None  # (people, atoms), barycentric
    assigner: Assigner | None = None
    worth: dict[int, float] = field(default_factory=dict)  # of the k-th cluster, where k was not given


class Clusterer(Protocol):
    def __call__(
        self,
        features: np.ndarray,
        people: np.ndarray,
        pairs: np.ndarray,
        k: int,
        rng: np.random.Generator,
    ) -> Clustering:
        """Find k clusters in float32 (cases, features), given person codes 0..P-1, all present.

        `pairs` (pairs, 2) are the rows that a clock makes neighbours. Nothing else about the order of the
        rows is evidence.
        """
