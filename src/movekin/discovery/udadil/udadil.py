"""U-DaDiL (Hattay, Ayat and Ngole Mboula, 2025, arXiv:2506.19410), in the paper's seven steps.

It departs from the paper where the cost would grow faster than the study: there are at most `MOST_ATOMS`
atoms, and every transport problem is on a bounded sample. docs/methods/discovery.md lists the rest.
"""

from collections.abc import Sequence

import numpy as np

from movekin.discovery.alignment import align
from movekin.discovery.groups import in_row_order, rows_by_code
from movekin.discovery.kmeans import pseudo_labels
from movekin.discovery.protocol import Clustering
from movekin.discovery.space import principal_space
from movekin.discovery.udadil.dadil import learn, per_cluster
from movekin.discovery.udadil.dictionary import Dictionary

ROUNDS = 2
VISITS = 80  # batches of each person in a round
MOST_ATOMS = 6
BATCHES_PER_ATOM = 3  # its size, about the authors' 350 points
SHIFT = 0.1  # of the way from an atom's person to the mean of all


def udadil(
    features: np.ndarray,
    people: np.ndarray,
    pairs: np.ndarray,
    k: int,
    rng: np.random.Generator,
) -> Clustering:
    space, rows = principal_space(features, people, rng), rows_by_code(people)
    embedded = space(features)
    cases = [embedded[own] for own in rows]
    clusters = pseudo_labels(cases, k, rng)  # step 1
    for _ in range(ROUNDS):  # step 7
        clusters = align(cases, clusters)  # step 2
        atoms = first_atoms(cases, clusters, rng)  # step 3
        atoms, coordinates = learn(atoms, cases, clusters, VISITS, rng)  # step 4
        dictionary = Dictionary(space, np.arange(atoms.shape[1]), atoms)
        nearest = list(map(dictionary.nearest, coordinates, cases))  # steps 5 and 6
        if all(len(np.unique(own)) < atoms.shape[1] for own in nearest):
            break  # nobody would be left with every cluster, for the others to be aligned with
        clusters = nearest
    return Clustering(in_row_order(clusters, rows), embedded, coordinates=coordinates, assigner=dictionary)


def first_atoms(
    cases: Sequence[np.ndarray], clusters: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    """(atoms, clusters, points, dimensions): a sample of one person each, shifted towards the rest."""
    pooled, pooled_clusters = np.concatenate(cases), np.concatenate(clusters)
    count, means = pooled_clusters.max() + 1, np.stack([points.mean(0) for points in cases])
    atoms = []
    for person in np.sort(rng.permutation(len(cases))[:MOST_ATOMS]):
        parts = []
        for cluster in range(count):
            own = cases[person][clusters[person] == cluster]
            source = own if len(own) else pooled[pooled_clusters == cluster]
            parts.append(
                source[np.resize(rng.permutation(len(source)), BATCHES_PER_ATOM * per_cluster(count))]
            )
        atoms.append(np.stack(parts) + SHIFT * (means.mean(0) - means[person]))
    return np.stack(atoms)
