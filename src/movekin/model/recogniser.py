"""What is learned from a study: the cold scorers, and the personal space in which people are adapted to."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from movekin.learners.embedding import Dense, Embedding
from movekin.learners.numerics import log_softmax, log_sum_exp
from movekin.learners.protocol import Metric
from movekin.model.personal.random_effects import RandomEffects

NO_BACKGROUND = -30.0  # log odds, for a recogniser without a perceptron


class Scores(NamedTuple):
    """Log-probabilities (windows, subclasses) by each scorer, among the classes."""

    points: np.ndarray  # (windows, dimensions), in the personal space
    metric: np.ndarray
    perceptron: np.ndarray
    background: np.ndarray  # (windows,), log odds against all the classes

    def cold(self, share: float) -> np.ndarray:
        """A logarithmic opinion pool, in which the perceptron has this share."""
        return self.metric + np.float32(share) * (self.perceptron - self.metric) if share else self.metric


@dataclass(frozen=True, eq=False)
class LinearSpace:
    """A personal space that is linear in the features, so that one product tries every orientation."""

    projection: Dense
    population: RandomEffects


@dataclass(frozen=True, eq=False)
class Recogniser:
    """It tells subclasses apart. Most classes are one subclass; `other` and merged clusters are several."""

    names: tuple[str, ...]  # the class of each subclass
    metric: Metric
    projection: Dense
    population: RandomEffects
    sharpness: float  # puts the scores of every method on one scale
    perceptron: Embedding | None = None  # features to a logit for each class, and then the background's
    outputs: tuple[int, ...] = ()  # the perceptron's output for each subclass
    share: float = 0.0  # of the perceptron in the cold scores
    discriminant: LinearSpace | None = None  # for the orientation search, where the metric has an embedding

    @cached_property
    def linear_space(self) -> LinearSpace | None:
        return (
            self.discriminant
            if self.metric.embedding.layers
            else LinearSpace(self.projection, self.population)
        )

    def __call__(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points in the personal space (windows, dimensions), and cold log-scores (windows, subclasses)."""
        scores = self.scores(features)
        return scores.points, scores.cold(self.share)

    def scores(self, features: np.ndarray) -> Scores:
        embedded = self._embed(features)
        points, metric = self.projection(embedded), np.float32(self.sharpness) * self.metric.scorer(embedded)
        metric = log_softmax(metric)
        if not self.perceptron:
            return Scores(points, metric, metric, np.full(len(points), NO_BACKGROUND, np.float32))
        logits, outputs = self.perceptron(features), np.array(self.outputs)
        classes = log_sum_exp(logits[:, :-1])
        perceptron = logits[:, outputs] - classes
        for output in np.flatnonzero(
            np.bincount(outputs) > 1
        ):  # the metric shares a class among its subclasses
            perceptron[:, outputs == output] += log_softmax(metric[:, outputs == output])
        return Scores(points, metric, perceptron, logits[:, -1] - classes[:, 0])

    def points(self, features: np.ndarray) -> np.ndarray:
        return self.projection(self._embed(features))

    def _embed(self, features: np.ndarray) -> np.ndarray:
        return self.metric.embedding(features) if self.metric.embedding.layers else features
