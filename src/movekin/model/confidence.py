"""From a method's own probability to the chance that its answer is right for a new person."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

BINS, LEAST_IN_BIN = 12, 40


@dataclass(frozen=True, eq=False)
class Curve:
    """A rising, piecewise linear map, fitted by isotonic regression to the answers for held-out people."""

    log_odds: np.ndarray
    chance: np.ndarray

    @classmethod
    def of(cls, probability: np.ndarray, right: np.ndarray) -> Self:
        from scipy.optimize import isotonic_regression  # prediction does without SciPy, to start quickly

        odds = _log_odds(probability)
        edges = np.quantile(odds, np.linspace(0, 1, np.clip(len(odds) // LEAST_IN_BIN, 1, BINS) + 1)[1:-1])
        bins, counts = np.unique(np.searchsorted(edges, odds), return_inverse=True, return_counts=True)[1:]
        chance = isotonic_regression((np.bincount(bins, right) + 0.25) / (counts + 0.5), weights=counts).x
        middles = np.bincount(bins, odds) / counts
        # Below anything that was seen, the chance falls with the method's own probability.
        lowest = min(middles[0], 0) - 3
        return cls(np.append(lowest, middles), np.append(min(chance[0], 1 / (1 + np.exp(-lowest))), chance))

    def __call__(self, probability: np.ndarray) -> np.ndarray:
        return np.interp(_log_odds(probability), self.log_odds, self.chance)


def strangeness_of(odds: np.ndarray) -> np.ndarray:
    """From the log odds of `unknown`, to the surprisal in bits of being a class. It is 1 at even odds."""
    return np.logaddexp(0, odds) / np.log(2)


def confidence_of(
    curves: Mapping[str, Curve], route: str, probability: np.ndarray, strangeness: np.ndarray
) -> np.ndarray:
    """The calibrated probability, which falls by up to half where it may be no class at all."""
    curve = curves.get(route, curves.get("cold"))
    return (curve(probability) if curve else probability) * (1 - np.minimum(strangeness, 1) ** 3 / 2)


def _log_odds(probability: np.ndarray) -> np.ndarray:
    probability = np.clip(probability.astype(np.float64), 1e-6, 1 - 1e-6)
    return np.log(probability / (1 - probability))
