"""Whether a window is none of the classes, as log odds.

A distance from the classes cannot reject rest, which lies among them. So the first test is a classifier that
has seen something else: the perceptron's odds for its background class (outlier exposure). The second is a
diagonal Mahalanobis distance, for what is unlike even the background, and for taught examples, which the
perceptron has not seen.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from movekin.features.feature_set import FeatureSet
from movekin.learners.numerics import squared_distances

# Shares of the held-out people's windows that are declined, before smoothing mends some. A worn sensor spends
# most of a day on none of the classes, so it may decline more than a seat or bed does.
DECLINED_IF_WORN, DECLINED_OTHERWISE, DECLINED_AS_FAR = 0.03, 0.008, 0.002
LEAST_THRESHOLD = -1.0  # log odds; a day holds more that is no class than the perceptron was shown
FEW_PEOPLE = 4.0  # over the number of people, it widens the distance: the next may be odder than them all
# A taught example vouches for windows this much further than is usual for a class. The first covers the
# person's later days. The second, for a new class, covers other people, and stops short of rest.
EXAMPLE_MARGINS = 0.6, 1.3
STEEPNESS = 5.0  # log odds for each unit of log squared distance
MOST_OFF = 10  # standard deviations that one feature can count for
POOLED = 5  # a class's statistics count as if it had this many more windows that are like everyone's
RARELY = 0.004  # of the study's windows have a constant axis, if that is to count as a fault


@dataclass(frozen=True, eq=False)
class Rejection:
    centres: np.ndarray  # (subclasses, features)
    precisions: np.ndarray  # (subclasses, features), one over the standard deviation
    stuck: np.ndarray  # the columns that show a dead axis, for sensors that hardly ever seem to have one
    usual: np.ndarray  # (subclasses,): the median log squared distance of held-out people
    margin: float  # how much further is too far
    thresholds: np.ndarray  # (subclasses,), of the background's log odds

    @classmethod
    def of(cls, recipe: FeatureSet, features: np.ndarray, subclasses: np.ndarray) -> Self:
        """From a sample of the training cases. It is of no use until it is `calibrated`."""
        members = [features[subclasses == subclass] for subclass in range(subclasses.max() + 1)]
        variances = np.stack([rows.var(axis=0) for rows in members])
        spreads = np.sqrt(variances + 0.1 * variances.mean(axis=0))
        stuck = recipe.columns_of("constant axis")
        return cls(
            centres=np.stack([rows.mean(axis=0) for rows in members]),
            precisions=np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-9),
            stuck=stuck[features[:, stuck].mean(axis=0) < RARELY],
            usual=np.zeros(len(members)),
            margin=0.0,
            thresholds=np.zeros(len(members)),
        )

    def calibrated(
        self,
        distances: np.ndarray,
        background: np.ndarray,
        taken_for: np.ndarray,
        names: np.ndarray,
        people: int,
        worn: bool,
    ) -> Self:
        """From the windows of held-out `people`, each `taken_for` one of the subclasses' `names`.

        Each class gets its own threshold, since a still posture is far more like the background than a squat.
        It is the same number of standard deviations above each class's mean, within a bound.
        """
        member = taken_for[:, None] == names
        own, counts = member.argmax(axis=1), member.sum(axis=0) + POOLED
        everyone = [np.median(distances)] * POOLED
        usual = np.array([np.median(np.append(distances[rows], everyone)) for rows in member.T])
        margin = np.quantile(distances - usual[own], 1 - DECLINED_AS_FAR)
        means = (background @ member + POOLED * background.mean()) / counts
        squares = np.square(background - means[own])
        spreads = np.sqrt((squares @ member + POOLED * squares.mean()) / counts) + 1e-6
        reach = np.quantile(
            (background - means[own]) / spreads[own], 1 - (DECLINED_IF_WORN if worn else DECLINED_OTHERWISE)
        )
        thresholds = np.maximum(means + reach * spreads, LEAST_THRESHOLD)
        return replace(self, usual=usual, margin=float(margin + FEW_PEOPLE / people), thresholds=thresholds)

    def distances(self, features: np.ndarray, subclasses: np.ndarray) -> np.ndarray:
        """Log squared distances (windows,), each window taken for the given subclass."""
        off = np.clip(
            (features - self.centres[subclasses]) * self.precisions[subclasses], -MOST_OFF, MOST_OFF
        )
        return np.log(np.vecdot(off, off) + 0.1)

    def distances_in(self, features: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Squared distances (windows, subclasses) in these columns alone."""
        middle, weights = self.centres[:, columns].mean(axis=0), np.square(self.precisions[:, columns])
        rows, centres = features[:, columns] - middle, self.centres[:, columns] - middle
        return np.square(rows) @ weights.T - rows @ (2 * centres * weights).T + np.vecdot(centres**2, weights)

    def reach(self, examples: np.ndarray, activities: np.ndarray, new: np.ndarray) -> np.ndarray:
        """The squared distance within which each example vouches. A `new` class may scatter widely."""
        usual = np.full(len(examples), np.exp(self.usual.mean()))
        for activity in set(activities[new]):
            if len(own := examples[activities == activity] * self.precisions.mean(axis=0)) > 1:
                apart = np.median(np.sort(squared_distances(own, own), axis=1)[:, 1])
                usual[activities == activity] = max(apart, usual.min())
        return usual * np.exp(np.array(EXAMPLE_MARGINS)[new.astype(int)])

    def log_odds(
        self,
        features: np.ndarray,
        subclasses: np.ndarray,
        background: np.ndarray,
        examples: np.ndarray,
        reach: np.ndarray,
    ) -> np.ndarray:
        """Above 0 is unknown. `background` is the perceptron's, and `examples` are taught features."""
        far = STEEPNESS * (self.distances(features, subclasses) - self.usual[subclasses] - self.margin)
        odds = np.maximum(background - self.thresholds[subclasses], far)
        if len(examples):
            scale = self.precisions.mean(axis=0)
            nearest = (squared_distances(features * scale, examples * scale) / reach).min(axis=1)
            odds = np.minimum(odds, STEEPNESS * np.log(nearest + 1e-3))
        return np.where(features[:, self.stuck].any(axis=1), 2 * STEEPNESS, odds).astype(np.float32)
