"""A model for one person: with their taught examples and the classes that they may have done."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from movekin.features import occupancy
from movekin.features.cases import Cases, WindowTable, among
from movekin.features.orientations import Wear, invariant_columns, turnable, turned_features, turned_signal
from movekin.learners.numerics import log_sum_exp, one_hot, softmax, squared_distances
from movekin.model.casebase import CaseBase
from movekin.model.hmm import Hmm
from movekin.model.model import Model, is_rest
from movekin.model.personal.adaptation import Adaptation
from movekin.model.personal.support_set import whose
from movekin.model.recogniser import Scores
from movekin.windowing.signals import Signal


@dataclass(frozen=True)
class Embedded(WindowTable):
    """All that is kept of each window's features."""

    points: np.ndarray  # (windows, dimensions), in the personal space
    cold: np.ndarray  # (windows, trained subclasses), log-scores
    centred: np.ndarray  # float16, likewise: the perceptron's chances for the class at the window's centre
    unknown: np.ndarray  # (windows,), log odds of being none of the classes
    resembles: np.ndarray  # (windows,): the nearest subclass, in the features that no orientation changes
    unlikeness: np.ndarray  # (windows,): how far that is
    mapped: np.ndarray  # (windows, any), in the space of the model's assigner


@dataclass(frozen=True, eq=False)
class Personal:
    model: Model
    own: np.ndarray  # which of the model's support set is this person's
    activities: Collection[str] | None = None  # all, by default

    @classmethod
    def of(
        cls, model: Model, person: str, named: bool = True, activities: Collection[str] | None = None
    ) -> Self:
        return cls(model, whose(model, person, named), activities)

    @cached_property
    def examples(self) -> CaseBase:
        """The taught examples that apply, as points: the person's own, and everyone's of new classes."""
        return replace(self._support, rows=self.model.recogniser.points(self._support.rows))

    @cached_property
    def membership(self) -> np.ndarray:
        """(subclasses, classes): 1 where the subclass is of the class."""
        classes = self.model.classes
        return one_hot(np.array([classes.index(name) for name in self._names]), len(classes))

    @cached_property
    def hmm(self) -> Hmm:
        return Hmm.of(self.model.bout_counts, self.model.classes, self.model.recipe.window)

    @cached_property
    def allowed(self) -> np.ndarray:
        """Which subclasses the person may have done."""
        return np.array([self.activities is None or n in self.activities or is_rest(n) for n in self._names])

    @cached_property
    def unadapted(self) -> Adaptation:
        """What is known of the person before any of their unlabelled windows."""
        support, recogniser = self.model.support, self.model.recogniser
        points, cold = recogniser(support.rows)
        means = []
        for name in self.model.new_classes:
            shown = support.activity == name
            means.append(points[shown & self.own if (shown & self.own).any() else shown].mean(axis=0))
        population = recogniser.population.with_subclasses(np.reshape(means, (len(means), points.shape[1])))
        scores = np.pad(cold, ((0, 0), (0, len(means))))
        subclasses = np.where(support.activity[:, None] == self._names, scores, -np.inf).argmax(axis=1)
        adaptation = Adaptation(population, points[self.own], subclasses[self.own])
        return adaptation if self.allowed.all() else adaptation.among(self.allowed)

    def condition(self, cases: Cases) -> np.ndarray:
        return occupancy.condition(self.model.recipe, cases, self.model.empty_loads)

    def embed(self, cases: Cases) -> Embedded:
        model, features = self.model, cases.features
        scores = model.recogniser.scores(features)
        cold = scores.cold(model.recogniser.share)
        if model.rejection and turnable(model.recipe):
            distances = model.rejection.distances_in(features, invariant_columns(model.recipe))
        else:
            distances = -cold
        return Embedded(
            **cases.columns() | {"condition": self.condition(cases)},
            points=scores.points,
            cold=cold,
            centred=softmax(scores.perceptron).astype(np.float16),
            unknown=self.unknown(features, scores),
            resembles=distances.argmin(axis=1),
            unlikeness=distances.min(axis=1),
            mapped=np.array(model.assigner.space(features) if model.assigner else features[:, :0]),
        )

    def unknown(self, features: np.ndarray, scores: Scores) -> np.ndarray:
        """Each window's log odds of being none of the classes that the person may have done."""
        model, background = self.model, scores.background
        if not model.rejection:
            return background
        allowed = self.allowed[: len(model.recogniser.names)]
        if not allowed.all():  # what was ruled out is no longer a rival to the background
            background = background - log_sum_exp(np.where(allowed, scores.perceptron, np.float32(-50)))[:, 0]
        best = np.where(allowed, scores.cold(model.recogniser.share), -np.inf).argmax(axis=1)
        return model.rejection.log_odds(features, best, background, self._support.rows, self._reach)

    def embed_signal(self, columns: dict[str, np.ndarray], signal: Signal, wear: Wear) -> Embedded:
        """Windows with these `WindowTable.columns`, from a signal that was worn so."""
        recipe = self.model.recipe
        described = recipe.describe(turned_signal(recipe, signal, wear))
        return self.embed(Cases.of(WindowTable(**columns), *described))

    def with_support_turned(self, wears: Sequence[Wear], points: np.ndarray) -> Self:
        """With each taught recording turned in whichever of these ways brings it nearest to `points`."""
        support, recipe, project = self.model.support, self.model.recipe, self.model.recogniser.points
        rows = support.rows.copy()
        for recording in set(support.recording[self.own]):
            own = self.own & (support.recording == recording)
            ways = [rows[own], *(turned_features(recipe, rows[own], wear) for wear in wears)]
            gaps = [np.log1p(squared_distances(project(way), points).min(axis=1)).mean() for way in ways]
            rows[own] = ways[np.argmin(gaps)]
        if np.array_equal(rows, support.rows):
            return self
        return replace(self, model=replace(self.model, support=replace(support, rows=rows)))

    @cached_property
    def _reach(self) -> np.ndarray:
        assert self.model.rejection
        support = self._support
        return self.model.rejection.reach(
            support.rows, support.activity, among(support.activity, self.model.new_classes)
        )

    @cached_property
    def _names(self) -> np.ndarray:
        return np.array([*self.model.recogniser.names, *self.model.new_classes], object)

    @cached_property
    def _support(self) -> CaseBase:
        support = self.model.support
        applying = self.own | among(support.activity, self.model.new_classes)
        return support[applying & among(support.activity, self._names[self.allowed])]
