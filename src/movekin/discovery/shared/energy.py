"""One person's microclusters as a Markov random field, whose labels z are the shared classes.

    E(z) = sum_i w_i log |x_i - s - c(z_i)|²  +  sum_{i<j} w_i w_j J_ij [z_i = z_j]  +  b sum_c m_c r(v_c)

- The unary term is the whitened distance of a microcluster's mean x, less the person's shift s, from its
  class centre c.
- The pairwise term is that of correlation clustering (Bansal, Blum and Chawla, 2004). J is positive where
  Ward's tree joins two microclusters high up, and negative where it joins them low.
- The last is the K-Means objective on the person's own cases, for classes of mass m and variance v, under the
  Geman-McClure loss r(v) = v / (v + a). It keeps strays out of a posture that was held very still.

No term asks that the person use every class. E is lowered by iterated conditional modes (Besag, 1986).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment

from movekin.discovery.shared.microclusters import Microclusters
from movekin.learners.numerics import squared_distances

VARIANCE_WEIGHT = 0.5  # against 1 for the other two terms
MARGIN = 0.15  # see `typical_height`
STILL_VARIANCE = 0.02  # on the unit sphere; a class of movement varies more, and so feels little of that term
SHIFT_PRIOR = 1  # in classes' weight: a person with few classes says little about their shift


@dataclass(frozen=True, eq=False)
class Person:
    """Below, `members` is one-hot (..., microclusters, classes)."""

    means: np.ndarray  # these three as in `Microclusters`
    weights: np.ndarray
    cuts: np.ndarray
    pairwise: np.ndarray  # (microclusters, microclusters): w_i w_j J_ij
    scatter: np.ndarray  # (microclusters, microclusters): summed over a class's pairs, it is m² v

    @classmethod
    def of(cls, microclusters: Microclusters, typical_height: float) -> Self:
        coupling = 1 - 2 / (1 + np.square(microclusters.heights / typical_height))  # tanh of the log
        np.fill_diagonal(coupling, 0)
        both = np.outer(microclusters.weights, microclusters.weights)
        pairwise, scatter = coupling * both, microclusters.distances * both / 2
        return cls(microclusters.means, microclusters.weights, microclusters.cuts, pairwise, scatter)

    def shifted(self, centres: np.ndarray) -> np.ndarray:
        """The means, less how far they lie as a whole from `centres` (one each, or one for all)."""
        return self.means - self.weights @ (self.means - centres) / (self.weights.sum() + SHIFT_PRIOR)

    def within(self, members: np.ndarray) -> np.ndarray:
        """The last two terms of the energy, which rest on this person's cases alone."""
        pairwise = (self.pairwise @ members * members).sum(-2) / 2
        scatter = (self.scatter @ members * members).sum(-2)
        return (pairwise + _variance_cost(self.weights @ members, scatter)).sum(-1)

    def merging(self, members: np.ndarray) -> np.ndarray:
        """(classes, classes): how much `within` rises if two classes are made one."""
        mass, scatter = self.weights @ members, members.T @ self.scatter @ members
        own, apart = scatter.diagonal(), _variance_cost(mass, scatter.diagonal())
        merged = _variance_cost(np.add.outer(mass, mass), np.add.outer(own, own) + 2 * scatter)
        return members.T @ self.pairwise @ members + merged - np.add.outer(apart, apart)

    def classify(self, unary: np.ndarray, *current: np.ndarray) -> tuple[np.ndarray, float]:
        """The class of each microcluster and the energy, given the unary costs (microclusters, classes).

        Each cut of their tree is matched to the classes by linear assignment. The best of these, and any
        `current` answer, are then improved by iterated conditional modes.
        """
        cost, cuts = self.weights[:, None] * unary, self.cuts
        groups = (cuts[:, None] == np.arange(len(cuts))[:, None]).astype(float)  # (cuts, groups, members)
        by_group = groups @ cost
        # A group that the assignment leaves over shares the class that fits it best, at a pairwise cost.
        chosen, sharing = by_group.argmin(2), groups @ self.weights
        regret = by_group - by_group.min(2, keepdims=True) - sharing[..., None]
        for cut in range(len(cuts)):
            matched, matches = linear_sum_assignment(regret[cut, : cut + 1])
            chosen[cut, matched] = matches
        starts = np.take_along_axis(chosen, cuts, 1)
        best = starts[self._energies(cost, starts).argmin()]
        improved = np.stack([self._icm(cost, labels) for labels in [best, *current]])
        energies = self._energies(cost, improved)
        return improved[energies.argmin()], float(energies.min())

    def _energies(self, cost: np.ndarray, labellings: np.ndarray) -> np.ndarray:
        return cost[np.arange(len(cost)), labellings].sum(1) + self.within(np.eye(cost.shape[1])[labellings])

    def _icm(self, cost: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Move the microcluster that gains most to another class, until none gains."""
        one_hot, itself = np.eye(cost.shape[1]), self.scatter.diagonal()[:, None]
        members = one_hot[labels]
        while True:
            mass, to_class = self.weights @ members, self.scatter @ members
            scatter, sign = (to_class * members).sum(0), 1 - 2 * members  # to join, or to leave
            moved = _variance_cost(
                mass + sign * self.weights[:, None], scatter + 2 * sign * to_class + itself
            )
            field = cost + self.pairwise @ members + sign * (moved - _variance_cost(mass, scatter))
            if (gains := np.vecdot(field, members) - field.min(1)).max() < 1e-6:
                return members.argmax(1)
            members[gains.argmax()] = one_hot[field[gains.argmax()].argmin()]


def typical_height(everyone: Sequence[Microclusters]) -> float:
    """The height above which two of a person's microclusters are more likely two classes than one.

    It lies a margin above the lowest joins, which show noise.
    """
    lowest = np.median([np.min(own.heights, where=own.heights > 0, initial=np.inf) for own in everyone])
    return float(lowest) + MARGIN


def unary_cost(points: np.ndarray, centres: np.ndarray, whitening: np.ndarray) -> np.ndarray:
    """(points, centres). The log is the heavy tail of a t distribution: some do a class their own way."""
    return np.log(squared_distances(points @ whitening, centres @ whitening) + 1e-3, dtype=np.float64)


def _variance_cost(mass: np.ndarray, scatter: np.ndarray) -> np.ndarray:
    return VARIANCE_WEIGHT * mass * scatter / (scatter + STILL_VARIANCE * mass**2 + 1e-12)
