"""From labelled cases to a model: learn a recogniser, and calibrate it on people who were held out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from movekin.features import occupancy
from movekin.features.augmentation import BACKGROUND, Examples
from movekin.features.cases import Cases, among
from movekin.features.feature_set import FeatureSet
from movekin.features.orientations import turnable
from movekin.learners.discriminant import Discriminant, Variation
from movekin.learners.perceptron import fit_perceptron
from movekin.learners.protocol import Learner, Metric, SmallClassError
from movekin.learners.sampling import stratified_order
from movekin.learners.statistics import Statistics
from movekin.model.calibration import (
    HeldOut,
    adapting_harms,
    answers_of,
    calibrated,
    curves,
    perceptron_share,
)
from movekin.model.casebase import MOST_CASES, CaseBase
from movekin.model.hmm import BoutCounts
from movekin.model.model import Model
from movekin.model.periods import Periods, observed_periods, usual_periods
from movekin.model.personal.adaptation import sharpness_for
from movekin.model.personal.space import fit_space
from movekin.model.recogniser import LinearSpace, Recogniser
from movekin.model.rejection import Rejection
from movekin.model.reorientation import ClassMeans, Turned, reoriented, wear_as_some_did
from movekin.model.subclasses import split_into_subclasses
from movekin.recordings.labels.file import OTHER
from movekin.vocabulary.sensor import Kind
from movekin.windowing.bouts import Bouts
from movekin.windowing.condition import Condition
from movekin.windowing.signals import Signals

GROUPS = 3  # of people, each held out in turn
SAMPLE, PERSON_SAMPLE = 1500, 400  # windows, where a sample will do
SUREST = 0.99
STEPS, MOST_STEPS = 14, 3000  # of the perceptron, for each square root of the number of cases
FEWEST_TO_BLEND = 3000  # cases of one activity a file; on fewer it gains too little to tell from chance
BACKGROUND_WEIGHT = 0.5  # against all the classes together


def teachable(cases: Cases) -> np.ndarray:
    """Which cases to learn from: labelled, not faulty, and not blank unless most of their class is."""
    blank = cases.condition == Condition.EMPTY
    usable = (cases.label != "") & (cases.condition != Condition.FAULTY)
    for label in set(cases.label[blank]):
        if blank[members := cases.label == label].mean() < 0.5:
            usable &= ~(members & blank)
    return usable


def can_do_without(cases: Cases, people: Collection[str]) -> bool:
    """Whether two classes are left to learn from."""
    return len(set(cases.label[~among(cases.person, people)])) > 1


@dataclass(frozen=True, eq=False)
class LabelledStudy:
    """Everyone's data. Nothing in it is fitted to more than one person."""

    recipe: FeatureSet
    cases: Cases  # all teachable, as worn
    windows: Cases  # cut without looking at labels, as `predict` cuts them
    signals: Signals
    labels: Mapping[tuple[str, str], Bouts]  # by person and recording
    examples: Examples | None = None  # for the perceptron

    @cached_property
    def class_means(self) -> ClassMeans:
        return ClassMeans.of(self.cases)

    @cached_property
    def periods(self) -> Periods:
        return observed_periods(self.windows, self.signals, self.labels)

    @cached_property
    def people(self) -> np.ndarray:
        """A code for each case."""
        return np.unique_inverse(self.cases.person.astype(str))[1]


@dataclass(frozen=True, eq=False)
class Trainer:
    """Learns from a study, or from all but some of its people."""

    study: LabelledStudy
    learner: Learner
    seed: int
    rows: np.ndarray  # the study's cases that it may see
    turned: Turned
    cases: Cases  # those, upright
    names: np.ndarray  # of each subclass
    subclasses: np.ndarray  # (cases,)
    statistics: Statistics | None  # for the closed form, whose folds only subtract from them

    @classmethod
    def of(cls, study: LabelledStudy, learner: Learner, seed: int) -> Self:
        turned = study.class_means.turned(study.recipe, np.ones(len(study.class_means.person), bool))
        return cls._afresh(study, learner, seed, np.arange(len(study.cases)), turned)

    def without(self, people: Collection[str]) -> Self:
        """A trainer that has never seen these people."""
        study, kept = self.study, ~among(self.cases.person, people)
        others = set(self.cases.person[kept])
        turned = study.class_means.turned(study.recipe, among(study.class_means.person, others))
        same = turned == {
            recording: wear for recording, wear in self.turned.items() if recording[0] in others
        }
        if not same or OTHER in self.names or not self.statistics or self.statistics.scatter is None:
            return self._afresh(study, self.learner, self.seed, self.rows[kept], turned)
        statistics, gone = self.statistics, ~kept
        if gone.any():
            share = self.cases.features[gone], self.subclasses[gone], self.people[gone]
            statistics = statistics.without(Statistics.of(*share, square=True))
        present, subclasses = np.unique_inverse(self.subclasses[kept])
        left = self.rows[kept], turned, self.cases[kept], self.names[present], subclasses, statistics
        return type(self)(study, self.learner, self.seed, *left)

    @classmethod
    def _afresh(
        cls, study: LabelledStudy, learner: Learner, seed: int, rows: np.ndarray, turned: Turned
    ) -> Self:
        cases = study.cases if len(rows) == len(study.cases) else study.cases[rows]
        cases = reoriented(study.recipe, cases, study.signals, turned)
        names, subclasses = split_into_subclasses(cases.features, cases.label, seed)
        closed = isinstance(learner, Discriminant)
        statistics = Statistics.of(cases.features, subclasses, study.people[rows]) if closed else None
        return cls(study, learner, seed, rows, turned, cases, names, subclasses, statistics)

    @property
    def people(self) -> np.ndarray:
        return self.study.people[self.rows]

    @cached_property
    def queue(self) -> np.ndarray:
        return stratified_order(self.subclasses, self.people, self.seed)

    def groups(self) -> list[tuple[str, ...]]:
        """The people in groups, less those without which two classes would not be left."""
        people = np.random.default_rng(self.seed).permutation(sorted(set(self.cases.person))).tolist()
        groups = [tuple(people[first::GROUPS]) for first in range(min(GROUPS, len(people)))]
        return [group for group in groups if can_do_without(self.cases, group)]

    def recogniser(self, effort: float = 1.0) -> Recogniser:
        """With an `effort` of 0, it has no perceptron."""
        features, subclasses = self.cases.features, self.subclasses
        if statistics := self.statistics:
            variation = Variation.of(statistics)
            metric = self._metric() if self.turned else variation.metric()
        else:
            metric = self._metric()
            statistics = Statistics.of(metric.embedding(features), subclasses, self.people)
            variation = Variation.of(statistics)
        rows = self.queue[:SAMPLE]
        scores = metric.scores(features[rows])
        sharpness = sharpness_for(scores, SUREST * np.mean(scores.argmax(axis=1) == subclasses[rows]))
        recogniser = Recogniser(tuple(self.names), metric, *fit_space(statistics, variation), sharpness)
        if metric.embedding.layers and turnable(self.study.recipe):
            plain = Statistics.of(features, subclasses, self.people)
            recogniser = replace(recogniser, discriminant=LinearSpace(*fit_space(plain, Variation.of(plain))))
        return self._with_perceptron(recogniser, effort) if effort else recogniser

    def held_out(self, people: Collection[str]) -> list[HeldOut]:
        """How a recogniser learned without these people, and with less effort, fares on them."""
        trainer = self.without(people)
        return self._scored(trainer, trainer.recogniser(effort=0.5), people)

    def bare_model(self, recogniser: Recogniser) -> Model:
        """With no case base, `unknown` or calibration."""
        recipe, people = self.study.recipe, tuple(sorted(set(self.cases.person)))
        loads = occupancy.empty_loads(recipe, self.cases.features[self.queue[:SAMPLE]], occupied=True)
        counts = BoutCounts.of(bouts for (person, _), bouts in self.study.labels.items() if person in people)
        nothing = CaseBase.none(recogniser.population.means.shape[1]), CaseBase.none(recipe.width)
        bare = Model(recipe, recogniser, loads, counts, *nothing, people=len(people), trained_on=people)
        return replace(bare, periods=usual_periods(self.study.periods, people))

    def model(
        self, recogniser: Recogniser, groups: Sequence[list[HeldOut]], times: Callable[[Cases], np.ndarray]
    ) -> Model:
        """Complete the recogniser of everyone. `times` writes out when cases began."""
        people = [person for group in groups for person in group]
        share = perceptron_share(people) if self.blends else 0.0
        people = people or self._scored(self, recogniser, set(self.cases.person))  # no two share a class
        stored = self.cases[np.sort(self.queue[:MOST_CASES])]
        points = recogniser.points(stored.features)
        worn = bool(self.study.recipe.window) and any(s.kind == Kind.AXES for s in self.study.recipe.sensors)
        bare, answers = self.bare_model(replace(recogniser, share=share)), answers_of(people, share)
        return replace(
            bare,
            adapts=not (bare.recipe.window and bare.bout_counts.classes and adapting_harms(answers)),
            cases=CaseBase(points, stored.label, stored.person, stored.recording, times(stored)),
            rejection=calibrated(self._rejection(), self.names, people, share, worn),
            confidence=curves(answers),
        )

    @property
    def blends(self) -> bool:
        """Whether the perceptron may help to choose a class. The other methods stay as published."""
        continuous = any(len(bouts) > 1 for bouts in self.study.labels.values())
        default = isinstance(self.learner, Discriminant) and self.learner.features != "dct"
        return default and (continuous or len(self.cases) >= FEWEST_TO_BLEND)

    def _metric(self) -> Metric:
        """Who was reoriented also counts as they wore it, since the next person may wear it so too."""
        features, subclasses, people = self.cases.features, self.subclasses, self.people
        if turned := [rows for recording, rows in self.cases.by_recording() if recording in self.turned]:
            rows = np.concatenate(turned)
            features = np.concatenate([features, self.study.cases.features[self.rows[rows]]])
            subclasses, people = np.append(subclasses, subclasses[rows]), np.append(people, -1 - people[rows])
        try:
            return self.learner.learn(features, subclasses, np.unique_inverse(people)[1])
        except SmallClassError as error:
            raise error.named(self.names) from None

    def _with_perceptron(self, recogniser: Recogniser, effort: float) -> Recogniser:
        examples, cases = self.study.examples, self.cases
        assert examples
        classes, outputs = np.unique_inverse(self.names.astype(str))
        code = {name: at for at, name in enumerate([*classes.tolist(), BACKGROUND])}
        more = np.flatnonzero(among(examples.person, set(cases.person)) & among(examples.label, code))
        labels = np.array([code[label] for label in (*cases.label, *examples.label[more])])
        people = np.unique_inverse(np.append(cases.person, examples.person[more]).astype(str))[1]
        # Each person has an equal say, and each of their classes the root of its share of their time.
        cells, shape = people * len(code) + labels, (people.max() + 1, len(code))
        mass = np.sqrt(np.bincount(cells[: len(cases)], minlength=np.prod(shape))).reshape(shape)
        mass /= mass.sum(axis=1, keepdims=True)
        mass[:, -1] = BACKGROUND_WEIGHT
        weights = mass.ravel()[cells] / np.bincount(cells)[cells]
        steps = round(effort * min(STEPS * np.sqrt(len(cases)), MOST_STEPS))
        features = np.concatenate([cases.features, examples.features[more]])
        rng = np.random.default_rng(self.seed)
        if self.turned:
            share = len(self.turned) / len(list(cases.by_recording()))
            wear_as_some_did(self.study.recipe, features, self.turned, share, rng)
        perceptron = fit_perceptron(features, labels, len(code), weights, steps, rng)
        return replace(recogniser, perceptron=perceptron, outputs=tuple(outputs.tolist()))

    def _rejection(self) -> Rejection:
        rows = self.queue[: max(MOST_CASES, len(self.names))]
        return Rejection.of(self.study.recipe, self.cases.features[rows], self.subclasses[rows])

    def _scored(self, trainer: Self, recogniser: Recogniser, people: Collection[str]) -> list[HeldOut]:
        study, rejection, found = self.study, trainer._rejection(), []
        usable = teachable(study.windows) & among(study.windows.label, trainer.names)
        for person in sorted(people):
            rows = np.random.default_rng(self.seed).permutation(
                np.flatnonzero(usable & (study.windows.person == person))
            )
            if len(as_worn := study.windows[np.sort(rows[:PERSON_SAMPLE])]):
                upright = reoriented(study.recipe, as_worn, study.signals, self.turned)
                found.append(HeldOut.of(person, recogniser, rejection, upright, as_worn))
        return found
