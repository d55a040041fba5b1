"""The support set's evidence on each window alone, in closed form: a Bayesian nearest-class-mean rule."""

import numpy as np

from movekin.learners.numerics import log_of, one_hot, softmax
from movekin.model.personal.random_effects import RandomEffects, squared_mahalanobis

TAILS = 12  # degrees of freedom: some classes, and some people, scatter far more than others
TAUGHT_SHARPNESS = 0.15  # the weight of what the examples say
TAUGHT_COLD = 0.7  # and of the cold scores beside it
NEW_CLASS = 0.7  # log odds against a class that a few examples describe, beside those that a study does
ANOTHER_WAY = 2.0  # log odds against doing a taught class in a second way, such as on the other side


def few_shot_scores(
    population: RandomEffects,
    examples: np.ndarray,
    subclasses: np.ndarray,
    points: np.ndarray,
    cold: np.ndarray,
) -> np.ndarray:
    """Log-probabilities (windows, subclasses), from the cold scores of the trained ones, which come first.

    The taught subclasses share out their own probability anew, by the posterior predictive density of the
    random-effects model. A new class competes with the trained subclass of the highest density.
    """
    scores = log_of(softmax(cold.astype(np.float64)))
    trained, every = cold.shape[1], len(population.mix)
    if trained == every and not len(subclasses):
        return scores
    density = _density(population, examples, subclasses, points)
    untaught = _density(population, examples[:0], subclasses[:0], points)
    density[:, :trained] = np.logaddexp(density, untaught - ANOTHER_WAY)[:, :trained]
    taught = np.unique(subclasses[subclasses < trained])
    if len(taught):
        total = np.logaddexp.reduce(scores[:, taught], axis=1, keepdims=True)
        scores[:, taught] = total + log_of(softmax(density[:, taught] + TAUGHT_COLD * scores[:, taught]))
    new = density[:, trained:] - density[:, :trained].max(axis=1, keepdims=True)
    return log_of(softmax(np.hstack([scores, new - NEW_CLASS])))


def _density(
    population: RandomEffects, examples: np.ndarray, subclasses: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """Tempered log-densities (windows, subclasses) of Student's t, up to a constant."""
    means, variances = population.posterior(examples, one_hot(subclasses, len(population.mix)))
    variances = variances + 1  # the residual
    distances = squared_mahalanobis(points, means, variances)
    density = -(TAILS + points.shape[1]) / 2 * np.log1p(distances / TAILS)
    # Half the log-determinant: at its full cost, a well-known subclass would claim its neighbours.
    return TAUGHT_SHARPNESS * (density - np.log(variances).sum(axis=1) / 4)
