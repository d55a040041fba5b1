"""The default method: cut each person into microclusters, and match the microclusters between people."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from movekin.discovery.groups import in_row_order, rows_by_code
from movekin.discovery.protocol import Clustering
from movekin.discovery.shared.centroid_assigner import CentroidAssigner
from movekin.discovery.shared.energy import Person, typical_height
from movekin.discovery.shared.matching import Matching
from movekin.discovery.shared.microclusters import Microclusters, cut, lloyd
from movekin.discovery.shared.slow_features import DIMENSIONS, slow_feature_space
from movekin.discovery.shared.spectral import first_centres
from movekin.learners.embedding import Embedding

MICROCLUSTERS_PER_CLASS = 2
SPARE_CLASSES = 4  # at the start, since a merge is easier to find than a split
PANEL = 100  # people among whom the classes are sought; everyone else joins those


@dataclass(frozen=True, eq=False)
class Cohort:
    """Everyone's cases in the slow features, and their microclusters."""

    space: Embedding
    embedded: np.ndarray
    microclusters: list[Microclusters]
    height: float

    @classmethod
    def of(
        cls,
        features: np.ndarray,
        people: np.ndarray,
        pairs: np.ndarray,
        count: int,
        rng: np.random.Generator,
    ) -> Self:
        """With `count` microclusters for each person."""
        space = slow_feature_space(features, people, pairs, max(DIMENSIONS, count), rng)
        embedded = space(features)
        microclusters = [
            Microclusters.of(embedded[own], cut(embedded[own], count)) for own in rows_by_code(people)
        ]
        return cls(space, embedded, microclusters, typical_height(microclusters))

    def everyone(self) -> list[Person]:
        return [Person.of(own, self.height) for own in self.microclusters]

    def panel(self, rng: np.random.Generator) -> list[Person]:
        return [
            Person.of(self.microclusters[index], self.height)
            for index in rng.permutation(len(self.microclusters))[:PANEL]
        ]


def shared_classes(
    features: np.ndarray,
    people: np.ndarray,
    pairs: np.ndarray,
    k: int,
    rng: np.random.Generator,
) -> Clustering:
    cohort = Cohort.of(features, people, pairs, MICROCLUSTERS_PER_CLASS * k, rng)
    panel = cohort.panel(rng)
    centres = Matching(panel, first_centres(panel, k, k + SPARE_CLASSES)).settle(k).centres
    matching = Matching(cohort.everyone(), centres).settle(k)
    rows = rows_by_code(people)
    clusters = [
        lloyd(cohort.embedded[own], labels[microclusters.labels])
        for own, labels, microclusters in zip(rows, matching.labels, cohort.microclusters, strict=True)
    ]
    assigner = CentroidAssigner(
        Embedding(),
        np.arange(matching.count),
        cohort.space,
        matching.centres,
        matching.grand_mean,
        matching.whitening,
        cohort.height,
    )
    return Clustering(in_row_order(clusters, rows), cohort.embedded, assigner=assigner)
