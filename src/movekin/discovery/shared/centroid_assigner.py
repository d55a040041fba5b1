"""The default method's classes, as a model stores them, and how they cluster one new person."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from movekin.discovery.assigner import BaseAssigner
from movekin.discovery.groups import group_means
from movekin.discovery.space import principal_space
from movekin.learners.embedding import Embedding
from movekin.learners.numerics import squared_distances
from movekin.learners.sampling import hash_sample

if TYPE_CHECKING:
    from movekin.discovery.shared.microclusters import Microclusters

LEAST_SHOWN = 0.5  # of the classes; someone with fewer is better judged a case at a time


class CentroidAssigner(BaseAssigner, frozen=True):
    """For postures in which people differ more than the postures do, so that no case can be judged alone.

    The person is cut into microclusters in their own principal space, and these are matched to the
    classes. That needs their features whole, so `space` is the identity.
    """

    slow_features: Embedding
    centres: np.ndarray  # (clusters, dimensions); these three as in `Matching`
    grand_mean: np.ndarray
    whitening: np.ndarray
    height: float

    def _clusters(self, cases: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
        # These bring SciPy, which loading a model must not wait for.
        from movekin.discovery.shared.energy import typical_height
        from movekin.discovery.shared.microclusters import TREE_CASES, Microclusters, cut, lloyd

        slow = self.slow_features(cases)
        rows = hash_sample(slow, TREE_CASES)
        own = principal_space(cases[rows], np.zeros_like(rows), rng)(cases)
        sample = own[rows]
        groups = cut(sample, 2 * len(self.centres))
        in_study = Microclusters.of(slow[rows], groups)
        # Their own space shows their classes best, but would make classes of the noise in a lone posture.
        if len(np.unique(self._match(in_study, self.height))) <= LEAST_SHOWN * len(self.centres):
            return None
        in_own = Microclusters.of(sample, groups)
        labels = self._match(replace(in_own, means=in_study.means), typical_height([in_own]))
        clusters = lloyd(sample, labels[in_study.labels])
        every = np.unique(clusters)[squared_distances(own, group_means(sample, clusters)).argmin(1)]
        every[rows] = clusters
        return every

    def _match(self, microclusters: "Microclusters", height: float) -> np.ndarray:
        from movekin.discovery.shared.energy import Person, unary_cost

        person = Person.of(microclusters, height)
        return person.classify(unary_cost(person.shifted(self.grand_mean), self.centres, self.whitening))[0]
