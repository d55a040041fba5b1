"""Whether a seat or bed stands empty, from the load on it."""

import numpy as np

from movekin.features.cases import Cases
from movekin.features.feature_set import FeatureSet
from movekin.windowing.condition import Condition


def empty_loads(recipe: FeatureSet, features: np.ndarray, occupied: bool) -> np.ndarray:
    """For each pressure sensor, the log load under which nobody is there, from a study's features.

    No threshold holds for every sensor, so a model keeps these. `occupied` says that somebody was there in
    all these windows, as in labelled ones. Otherwise as many as nine in ten of them may be empty.
    """
    loads = _loads(recipe, features)
    shares = [features[:, groups["shares"]] for groups in recipe.columns.values() if "shares" in groups]
    if not loads.size or any(np.quantile(share.sum(axis=1), 0.9) < 0.5 for share in shares):
        return np.full(loads.shape[1], -np.inf, np.float32)  # channels that swing about zero bear no load
    light, typical, heavy = np.quantile(loads, [0.005, 0.5, 0.9], axis=0)
    limit = np.minimum(light - np.log(2), typical - np.log(5)) if occupied else heavy - np.log(20)
    return limit.astype(np.float32)


def empty(recipe: FeatureSet, features: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Which windows show only noise on every sensor, given the thresholds from `empty_loads`."""
    under = _loads(recipe, features) < thresholds
    return np.logical_and(under.all(axis=1), under.any(axis=1))


def condition(recipe: FeatureSet, cases: Cases, thresholds: np.ndarray) -> np.ndarray:
    """The windows' conditions, with those found `empty` too."""
    vacant = empty(recipe, cases.features, thresholds) & (cases.condition != Condition.FAULTY)
    return np.where(vacant, np.uint8(Condition.EMPTY), cases.condition)


def _loads(recipe: FeatureSet, features: np.ndarray) -> np.ndarray:
    """(windows, sensors); no columns unless every sensor bears a load."""
    sensors = recipe.columns.values()
    bearing = all("load" in groups for groups in sensors)
    return features[:, [groups["load"][0] for groups in sensors] if bearing else []]
