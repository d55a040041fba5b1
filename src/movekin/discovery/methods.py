"""The table of methods, and what holds for all of them."""

import logging
from dataclasses import replace
from importlib import import_module

import numpy as np

from movekin.discovery.protocol import BACKGROUND, Clusterer, Clustering
from movekin.errors import InputError
from movekin.learners.sampling import hash_sample

METHODS = {
    "default": "shared.shared:shared_classes",
    "udadil": "udadil.udadil:udadil",
    "kmeans": "kmeans:kmeans",
}
MOST_CLUSTERS = 100

log = logging.getLogger("movekin")


def check_options(method: str, k: int | None) -> None:
    if method not in METHODS:
        raise InputError(f"There is no --method '{method}' for discovery. Choose from: {', '.join(METHODS)}.")
    if k is not None and not (isinstance(k, int | np.integer) and 2 <= k <= MOST_CLUSTERS):
        raise InputError(
            f"-k is {k}, but must be a whole number from 2 to {MOST_CLUSTERS}. Without it, one is chosen."
        )


def find_clusters(
    features: np.ndarray,
    people: np.ndarray,
    follows: np.ndarray,
    k: int | None = None,
    method: str = "default",
    seed: int = 0,
    lag: int = 1,
    background: bool = True,
) -> Clustering:
    """Clusters that people share, numbered from the largest. `Clusterer` describes the first two arrays.

    `follows` marks the rows that come next in time, and windows `lag` rows apart no longer overlap. With
    `background`, what belongs to no bout may be put in one, which is not among the k.
    Without k it is chosen in the same way for every method, and the result is the same as with that k.
    """
    check_options(method, k)
    _check_variety(features, k or 2)
    pairs = _neighbours_in_time(follows, lag)
    found = _beside_background(features, people, pairs, k, method, seed) if background else None
    found = found or _clustered(features, people, pairs, k, method, seed)
    sizes = np.bincount(found.clusters[found.clusters != BACKGROUND])
    if (count := np.count_nonzero(sizes)) < 2:
        raise InputError("Nobody's cases differ enough to make two clusters. Record more of each person.")
    if k and count < k:
        log.warning(f"Only {count} of the {k} clusters were found: the cases differ too little for more.")
    rank = np.argsort(np.argsort(-sizes, kind="stable"))
    clusters = np.where(found.clusters == BACKGROUND, BACKGROUND, rank[found.clusters])
    return replace(found, clusters=clusters, assigner=found.assigner and found.assigner.renamed(rank))


def _neighbours_in_time(follows: np.ndarray, lag: int) -> np.ndarray:
    """(pairs, 2): the rows that are one or two `lag`s apart in an unbroken stretch."""
    stretch = np.cumsum(~follows)
    return np.concatenate(
        [
            np.flatnonzero(stretch[apart:] == stretch[:-apart])[:, None] + [0, apart]
            for apart in (lag, 2 * lag)
        ]
    )


def _clustered(
    features: np.ndarray,
    people: np.ndarray,
    pairs: np.ndarray,
    k: int | None,
    method: str,
    seed: int,
    background: bool = False,
) -> Clustering:
    worth: dict[int, float] = {}
    if k is None:
        from movekin.discovery.shared.choosing_k import choose_k

        k, worth = choose_k(features, people, pairs, np.random.default_rng(seed), background)
    module, name = METHODS[method].split(":")  # on demand, as each brings libraries that are slow to import
    clusterer: Clusterer = getattr(import_module(f"movekin.discovery.{module}"), name)
    return replace(clusterer(features, people, pairs, k, np.random.default_rng(seed)), worth=worth)


def _beside_background(
    features: np.ndarray, people: np.ndarray, pairs: np.ndarray, k: int | None, method: str, seed: int
) -> Clustering | None:
    """None if the study has no background. No assigner is kept, since none knows of a background."""
    from movekin.discovery.background import in_bouts, self_trained
    from movekin.discovery.shared.slow_features import DIMENSIONS, slow_feature_space

    if not len(pairs):
        return None
    rng = np.random.default_rng(seed)
    embedded = slow_feature_space(features, people, pairs, DIMENSIONS, rng)(features)
    chosen = in_bouts(embedded, people, pairs, rng)
    if chosen.all() or len(hash_sample(embedded[chosen])) < (k or 2):
        return None
    among_chosen = (np.cumsum(chosen) - 1)[pairs[chosen[pairs].all(1)]]
    found = _clustered(features[chosen], people[chosen], among_chosen, k, method, seed, background=True)
    clusters = np.full(len(features), BACKGROUND)
    clusters[chosen] = found.clusters
    clusters = self_trained(features, embedded, people, clusters)
    return replace(found, clusters=clusters, embedded=embedded, assigner=None)


def _check_variety(features: np.ndarray, k: int) -> None:
    different = set()
    for row in features:
        different.add(row.tobytes())
        if len(different) >= k:
            return
    if len(features) < k:
        raise InputError(
            f"{k} clusters need at least {k} cases, and there are {len(features)}. "
            "Record more, use a shorter --window (or --window frame), or lower -k."
        )
    if len(different) == 1:
        raise InputError(f"All {len(features)} cases are the same. Check that the sensor was recording.")
    raise InputError(
        f"Only {len(different)} of the {len(features)} cases differ, too few for {k} clusters. Lower -k."
    )
