"""Transductive adaptation to one person, from their unlabelled windows and their support set, in no order."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from movekin.learners.numerics import log_of, one_hot, softmax, squared_distances
from movekin.model.personal.few_shot import few_shot_scores
from movekin.model.personal.random_effects import RandomEffects
from movekin.model.personal.update_rule.e_step import Estimate, score_windows
from movekin.model.personal.update_rule.inputs import Problem, Windows, describe_windows
from movekin.model.personal.update_rule.network import load_network
from movekin.model.personal.update_rule.rounds import rounds

WEIGHTS = Path(__file__).with_name("update_rule") / "weights.safetensors"
ANCHORS = 400  # windows that stand for a person, however long they were recorded
BLOCK = 256  # windows whose distances to the anchors stay in the processor's cache
RULED_OUT = -1e6  # a cold score this far below the window's best is no evidence, but a ban


class Fitted(NamedTuple):
    problem: Problem
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Adaptation:
    """Classifies any window of the person. With no examples and no anchors, that is the cold answer."""

    population: RandomEffects  # with the subclasses that were only taught, which come last
    examples: np.ndarray  # (examples, dimensions), the person's support set
    subclasses: np.ndarray  # (examples,), the subclass of each
    allowed: np.ndarray | None = None  # bool (subclasses,); all of them by default
    fitted: Fitted | None = None

    @property
    def route(self) -> str:
        """Which evidence the answers rest on. Confidence is calibrated for each."""
        route = "adapted" if self.fitted else "cold"
        return f"{route}, taught" if len(self.subclasses) else route

    @property
    def means(self) -> np.ndarray | None:
        """The person's class means (subclasses, dimensions), once adapted."""
        if not self.fitted:
            return None
        means = self.population.means.copy()
        means[self._allowed] = self.fitted.estimate.means[0, :, 0]
        return means

    def among(self, allowed: np.ndarray) -> Self:
        """Unadapted, with only the subclasses in this mask possible. The others get probability 0."""
        return replace(self, allowed=self._allowed & allowed, fitted=None)

    def to(self, points: np.ndarray, cold: np.ndarray, evidence: np.ndarray | None = None) -> Self:
        """Adapt to these unlabelled windows.

        `evidence` (windows, subclasses) holds log odds from each window's neighbours in time. It shapes
        what is learned of the person, and is not added to the answers.
        """
        if not len(points):
            return self
        rows = _systematic_sample(points)
        possible = self.among(np.any(~self._banned(cold[rows]), axis=0))
        fitted = possible._fit(points[rows], cold[rows], None if evidence is None else evidence[rows])
        return replace(possible, fitted=fitted)

    def __call__(self, points: np.ndarray, cold: np.ndarray) -> np.ndarray:
        """Probabilities (windows, subclasses), before calibration."""
        if self.fitted:
            return self._probabilities(points, cold, self.fitted)
        closed_form, trained = self._probabilities(points, cold, None), cold.shape[1]
        taught = np.unique(self.subclasses[self.subclasses < trained])
        if len(taught) in (0, trained):
            return closed_form
        # The closed form lets no class take probability from an untaught one, as a correction must.
        learned = self._probabilities(points, cold, self._fit(points[:0], cold[:0], None))
        best = learned.argmax(axis=1)
        corrected = np.isin(best, taught) & (best != closed_form.argmax(axis=1))
        return np.where(corrected[:, None], learned, closed_form)

    def of_later(self, points: np.ndarray, cold: np.ndarray) -> np.ndarray:
        """The same for windows that came after the anchors, and may be of a class not done until now.

        The rule takes the anchors' mix for the person's. So a window unlike every anchor is not moved to a
        class that they have done more of, unless that class was taught.
        """
        adapted = self(points, cold)
        if not self.fitted:
            return adapted
        alone, done = self._probabilities(points, cold, None), np.zeros(len(self._allowed))
        done[self._allowed] = self.fitted.estimate.beliefs[0].sum(axis=1)
        before, after = alone.argmax(axis=1), adapted.argmax(axis=1)
        moved = np.flatnonzero((done[after] > done[before]) & ~np.isin(after, self.subclasses))
        if len(moved):
            nearest = squared_distances(points[moved], self.fitted.problem.anchors[0]).min(axis=1)
            unlike = moved[nearest > points.shape[1]]  # the variance within a person and class
            adapted[unlike] = alone[unlike]
        return adapted

    def problem(self, anchors: np.ndarray) -> Problem:
        """The update rule's view of the person, with the allowed subclasses alone."""
        population, allowed, dimensions = self.population, self._allowed, anchors.shape[1]
        problem = Problem(
            means=population.means[allowed],
            variances=[population.shift, population.ways],
            mix=population.mix[allowed, None] / population.mix[allowed].sum(),
            unit=np.full((1, dimensions), 1 / dimensions),
            examples=population.winsorised(self.examples),
            known=one_hot(self.subclasses, len(allowed)).T[allowed],
            anchors=population.winsorised(anchors),
            steering=np.ones((1, len(anchors))),
        )
        return Problem(*(np.asarray(part, np.float32)[None] for part in problem))

    def scores(self, points: np.ndarray, cold: np.ndarray) -> np.ndarray:
        """Log-probabilities (allowed subclasses, 2, windows) of each window alone: taught, and untaught."""
        allowed, trained = self._allowed, cold.shape[1]
        cold = np.maximum(cold - cold.max(axis=1, keepdims=True), RULED_OUT) + RULED_OUT * ~allowed[:trained]
        scores = few_shot_scores(self.population, self.examples, self.subclasses, points, cold)
        untaught = np.hstack([log_of(softmax(cold)), scores[:, trained:]])
        if not allowed.all():
            scores = log_of(softmax(np.where(allowed, scores, -np.inf)))
        return np.stack([scores.T, untaught.T], axis=1, dtype=np.float32)[allowed]

    @property
    def _allowed(self) -> np.ndarray:
        return np.ones(len(self.population.mix), bool) if self.allowed is None else self.allowed

    def _banned(self, cold: np.ndarray) -> np.ndarray:
        banned = np.zeros((len(cold), len(self.population.mix)), bool, like=cold)
        banned[:, : cold.shape[1]] = cold < cold.max(axis=1, keepdims=True) + RULED_OUT
        return banned

    def _probabilities(self, points: np.ndarray, cold: np.ndarray, fitted: Fitted | None) -> np.ndarray:
        allowed = self._allowed
        probabilities = np.zeros((len(points), len(allowed)), np.float32, like=points)
        for first in range(0, len(points), BLOCK):
            rows = slice(first, first + BLOCK)
            if fitted:
                windows = self._windows(fitted.problem, points[rows], cold[rows])
                scores = score_windows(load_network(WEIGHTS), fitted.estimate, windows)[0].T
            else:
                scores = self.scores(points[rows], cold[rows])[:, 0].T
            probabilities[rows, allowed] = softmax(scores + RULED_OUT * self._banned(cold[rows])[:, allowed])
        return probabilities

    def _fit(self, points: np.ndarray, cold: np.ndarray, evidence: np.ndarray | None) -> Fitted:
        steering = len(points) > 0
        if not steering:  # one anchor with no say keeps the arrays from being empty
            points, cold = np.zeros((1, points.shape[1])), np.zeros((1, cold.shape[1]))
        problem = self.problem(points)
        problem = problem._replace(steering=problem.steering * steering)
        odds = np.zeros((len(points), len(self._allowed))) if evidence is None else evidence
        odds = bounded(np.maximum(odds[:, self._allowed], RULED_OUT, dtype=np.float32)).T[None, :, None]
        *_, (estimate, _) = rounds(load_network(WEIGHTS), problem, self._windows(problem, points, cold), odds)
        return Fitted(problem, estimate)

    def _windows(self, problem: Problem, points: np.ndarray, cold: np.ndarray) -> Windows:
        scores, points = self.scores(points, cold), self.population.winsorised(points)
        return describe_windows(load_network(WEIGHTS), problem, points[None], scores[None])


def bounded(evidence: np.ndarray) -> np.ndarray:
    """Log odds (windows, subclasses) with a floor, since neighbours in time may be of another bout."""
    return np.log(np.exp(evidence - evidence.max(axis=1, keepdims=True)) + np.float32(0.02))


def _systematic_sample(points: np.ndarray) -> np.ndarray:
    """The anchors' rows, evenly spaced along a fixed direction, which keeps the mix better than chance."""
    order = np.argsort(points @ np.sin(np.arange(1.0, points.shape[1] + 1)), kind="stable")
    count = min(len(order), ANCHORS)
    return order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]


def sharpness_for(scores: np.ndarray, sureness: float) -> float:
    """The factor at which the softmax of these scores is on average so sure, by bisection."""
    low, high = -14.0, 14.0
    for _ in range(12):
        middle = (low + high) / 2
        sure = softmax(np.exp(middle) * scores).max(axis=1).mean() > sureness
        low, high = (low, middle) if sure else (middle, high)
    return float(np.exp(low))
