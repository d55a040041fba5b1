"""Choosing k, by an elbow or else a penalty on the energy of an agglomerative sequence of matchings.

Too many classes are merged, two at a time. The *worth* of the k-th class is the slope of the energy against
log k, (E(k - 1) - E(k)) / log(k / (k - 1)). It is high while classes part what people's own cases keep apart,
and low once they only tell one person's way from another's.
"""

import math
from dataclasses import replace

import numpy as np

from movekin.discovery.shared.matching import Matching
from movekin.discovery.shared.shared import Cohort
from movekin.discovery.shared.spectral import first_centres

CEILING = 31  # with the background, about as many clusters as anyone will name
ELBOW = 1.4  # times the worth that the later classes suggest
PENALTY = 0.4  # for each unit of log k
PENALTY_BESIDE_BACKGROUND = 0.3  # lower, since some clusters go to what is left of the background


def choose_k(
    features: np.ndarray, people: np.ndarray, pairs: np.ndarray, rng: np.random.Generator, background: bool
) -> tuple[int, dict[int, float]]:
    """The number of classes, and the worth of the k-th for each k that was tried."""
    panel = Cohort.of(features, people, pairs, CEILING, rng).panel(rng)
    # The variance term falls with every split, even of noise, so it is no evidence for k.
    panel = [replace(person, scatter=0 * person.scatter) for person in panel]
    matching = Matching(panel, first_centres(panel, CEILING // 2, CEILING))
    matching.sweep()
    worth: dict[int, float] = {}
    while (k := matching.count) > 1:
        before = _energy(matching)
        matching.merge()
        matching.sweep()
        worth = {k: max(0.0, (_energy(matching) - before) / math.log(k / (k - 1)))} | worth
    return chosen_count(worth, PENALTY_BESIDE_BACKGROUND if background else PENALTY), worth


def chosen_count(worth: dict[int, float], penalty: float = PENALTY) -> int:
    """The k that minimises E(k) + penalty log k, or the largest elbow up to it.

    Among classes of equal size the worth falls about as 1 / (k - 1). At an elbow, every later class is
    worth much less than that.

    >>> chosen_count({2: 3.0, 3: 1.4, 4: 1.1, 5: 0.7, 6: 0.5, 7: 0.4})
    5
    >>> chosen_count({2: 6.0, 3: 3.4, 4: 2.5, 5: 0.8, 6: 0.7, 7: 0.4})
    4
    """
    gains = [(value - penalty) * math.log(k / (k - 1)) for k, value in sorted(worth.items())]
    best = 2 + int(np.cumsum(gains or [0]).argmax())
    trend = {k: max((worth[j] for j in worth if j > k), default=0) * k / (k - 1) for k in worth if k <= best}
    falls = {k: worth[k] - trend[k] for k in trend if worth[k] > max(ELBOW * trend[k], trend[k] + PENALTY)}
    return max(falls, key=falls.__getitem__, default=best)


def _energy(matching: Matching) -> float:
    """The unary cost counts by the share of people who are others: of one person alone it says nothing."""
    return float(matching.energy - (matching.energy - matching.within()) / len(matching.people))
