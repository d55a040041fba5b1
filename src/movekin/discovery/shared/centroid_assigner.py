"""The default method's classes, as a model stores them, and how they cluster one new person."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from movekin.discovery.assigner import BaseAssigner
from movekin.discovery.groups import group_means
from movekin.discovery.space import principal_space
from movekin.learners.embedding import Embedding, unit_length
from movekin.learners.numerics import squared_distances
from movekin.learners.sampling import hash_sample

if TYPE_CHECKING:
    from movekin.discovery.shared.microclusters import Microclusters

NEIGHBOURS, CASES_PER_NEIGHBOUR = 7, 50  # in denoising; the second keeps them within a class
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
        from movekin.discovery.shared.microclusters import TREE_CASES, Microclusters, cut, lloyd

        slow = self.slow_features(cases)
        rows = hash_sample(slow, TREE_CASES)
        own = principal_space(cases[rows], np.zeros_like(rows), rng)(cases)
        sample = _denoised(own[rows])
        groups = cut(sample, 2 * len(self.centres))
        in_study = Microclusters.of(slow[rows], groups)
        # Their own space shows their classes best, but would make classes of the noise in a lone posture.
        if len(np.unique(self._match(in_study))) <= LEAST_SHOWN * len(self.centres):
            return None
        labels = self._match(replace(Microclusters.of(sample, groups), means=in_study.means))
        clusters = lloyd(sample, labels[in_study.labels])
        every = np.unique(clusters)[squared_distances(own, group_means(sample, clusters)).argmin(1)]
        every[rows] = clusters
        return every

    def _match(self, microclusters: "Microclusters") -> np.ndarray:
        from movekin.discovery.shared.energy import Person, unary_cost

        person = Person.of(microclusters, self.height)
        return person.classify(unary_cost(person.shifted(self.grand_mean), self.centres, self.whitening))[0]


def _denoised(cases: np.ndarray) -> np.ndarray:
    """Each case moved two thirds of the way to the mean of those most like it, unless they are few."""
    count = min(NEIGHBOURS, len(cases) // CASES_PER_NEIGHBOUR + 1)
    nearest = np.argpartition(squared_distances(cases, cases), count - 1, axis=1)[:, :count]
    return unit_length(cases + 2 * cases[nearest].mean(1))
