"""Where the matching starts: a spectral clustering of the mutual nearest neighbours between people's groups.

It follows Ng, Jordan and Weiss (2002), with Ward's method in place of K-Means on the eigenvectors.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.cluster.hierarchy import fcluster, ward

from movekin.discovery.shared.energy import Person
from movekin.discovery.shared.matching import grand_mean_of
from movekin.learners.embedding import unit_length
from movekin.learners.numerics import squared_distances

LINKED_GROUPS = 1200  # the graph's cost is cubic in them


def first_centres(people: Sequence[Person], k: int, count: int) -> np.ndarray:
    """Cut each person into k groups, link the mutually nearest, and cut that graph in `count`."""
    people = people[: max(1, LINKED_GROUPS // k)]
    grand_mean, cuts = grand_mean_of(people), [person.cuts[:k][-1] for person in people]
    members = [np.eye(cut.max() + 1)[cut].T * p.weights for cut, p in zip(cuts, people, strict=True)]
    mass = np.concatenate([own.sum(1) for own in members])
    groups = np.concatenate([own @ p.shifted(grand_mean) for own, p in zip(members, people, strict=True)])
    groups /= mass[:, None]
    if len(groups) <= count:
        return np.resize(groups, (count, groups.shape[1]))

    ends = np.cumsum([len(own) for own in members])
    to_people = np.split(squared_distances(groups, groups), ends[:-1], axis=1)
    nearest = np.hstack([np.eye(distances.shape[1])[distances.argmin(1)] for distances in to_people])
    np.fill_diagonal(nearest, 1)  # even where groups are equal, so that none is without a link
    links = nearest * nearest.T * np.sqrt(np.outer(mass, mass))
    links /= np.sqrt(np.outer(links.sum(1), links.sum(1)))
    spectrum = unit_length(linalg.eigh(links, subset_by_index=(len(links) - count, len(links) - 1))[1])
    found = fcluster(ward(spectrum), count, "maxclust")
    shares = (np.unique(found)[:, None] == found) * mass
    return np.resize(shares @ groups / shares.sum(1, keepdims=True), (count, groups.shape[1]))
