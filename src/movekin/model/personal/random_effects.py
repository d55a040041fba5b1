"""How people differ: a Gaussian random-effects model of one person's class means, and its posterior.

In the personal space, a window of person p and subclass k is `means[k] + a[p] + b[p, k] + e`. The person's
effect a has the diagonal variance `shift`, the interaction b has `ways`, and the residual e has variance 1.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from movekin.learners.numerics import squared_distances

MOST_WINDOWS = 3.0  # windows of one class are not independent: all of them weigh as this many
FURTHEST = 3.0  # times a new person's usual Mahalanobis distance from their class


@dataclass(frozen=True, eq=False)
class RandomEffects:
    means: np.ndarray  # (subclasses, dimensions)
    shift: np.ndarray  # (dimensions,), variance
    ways: np.ndarray  # (dimensions,), variance
    mix: np.ndarray  # (subclasses,), the share of the study's windows

    @property
    def spread(self) -> np.ndarray:
        """The standard deviation of a new person's windows about the population's mean for their class."""
        return np.sqrt(1 + self.shift + self.ways)

    def posterior(self, points: np.ndarray, beliefs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of a person's class means, given beliefs (windows, subclasses)."""
        counts = beliefs.sum(axis=0)[:, None] + 1e-9
        weight = counts * MOST_WINDOWS / (counts + MOST_WINDOWS)
        pull = weight * (beliefs.T @ points / counts - self.means)
        prior_share = 1 / (1 + weight * self.ways)
        shift_variance = 1 / (1 / self.shift + (prior_share * weight).sum(axis=0))
        shift = shift_variance * (prior_share * pull).sum(axis=0)
        means = self.means + prior_share * (shift + self.ways * pull)
        return means, prior_share**2 * shift_variance + prior_share * self.ways

    def fit(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log squared Mahalanobis distance to the nearest subclass (0 is usual), and that subclass."""
        distances = squared_distances(points / self.spread, self.means / self.spread)
        return np.log(distances.min(axis=1) / points.shape[1] + 0.1), distances.argmin(axis=1)

    def winsorised(self, points: np.ndarray) -> np.ndarray:
        """Gross outliers are drawn in towards their nearest subclass, lest they drag a mean away."""
        offsets = points - self.means[self.fit(points)[1]]
        distances = np.sqrt(np.square(offsets / self.spread).mean(axis=1, keepdims=True))
        return (points - offsets * (1 - FURTHEST / np.maximum(distances, FURTHEST))).astype(np.float32)

    def with_subclasses(self, means: np.ndarray) -> Self:
        """With further subclasses, each as frequent as the average one."""
        mix = np.append(self.mix, np.full(len(means), self.mix.mean()))
        return replace(self, means=np.concatenate([self.means, means]), mix=mix / mix.sum())


def squared_mahalanobis(points: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """(windows, subclasses), with a variance for each subclass and dimension."""
    precision = 1 / variances
    squares = np.square(points, dtype=np.float64) @ precision.T + np.sum(means**2 * precision, axis=1)
    return np.maximum(squares - 2 * points @ (means * precision).T, 0)
