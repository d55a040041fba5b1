"""Classifying windows as they come, from the past only, in bounded memory."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from movekin.features.cases import Cases
from movekin.features.orientations import Wear, turnable, turned_features
from movekin.learners.sampling import SAMPLE, hash_sample
from movekin.model.answers import Answers, Classifier, Switches
from movekin.model.personal.orientation import sampled
from movekin.model.personal.person import Personal
from movekin.model.screening import NAMED, screen
from movekin.model.spells import choices_for
from movekin.threads import one_blas_thread
from movekin.windowing.condition import Condition
from movekin.windowing.signals import Signal
from movekin.windowing.wear import WearWatch

VACATED = 5.0  # seconds, or rows where there is no clock: whoever comes next may be someone else
GROWTH, WAITS = 1 / 3, (8, 180)  # it adapts anew when the windows have grown by this, but within these counts
LAG = 2  # windows that are answered while it does


class Learned(NamedTuple):
    """What the windows so far have shown of the person."""

    classifier: Classifier
    wear: Wear
    voters: list[Cases]  # those that tell most of the orientation


class OnlineInference:
    """Answers for one person, window by window.

    Adapting takes longer than an answer may, so it is done aside. When it starts and when it is taken up are
    counted in windows, so that the answers do not depend on the pace or the pieces in which samples come.
    """

    learned: Learned
    sample: list[Cases]  # of all the windows so far, and then those that have come since it was drawn
    keys: np.ndarray  # a random number for each window of the first
    coming: Future[Learned] | None
    seen: int
    due: int  # when adapting next starts or, if it is `coming`, is taken up

    def __init__(self, personal: Personal, switches: Switches) -> None:
        self.personal, self.switches = personal, switches
        self.stated = switches.stated(len(turnable(personal.model.recipe)))
        self.watch, self.aside = WearWatch(switches.non_wear), ThreadPoolExecutor(1)
        self.belief, self.centre = personal.hmm.prior, np.nan  # of the latest window
        self.empty_since = np.nan
        self._start_afresh()

    def push(self, cases: Cases, signal: Signal) -> Answers:
        """For the next windows, whose `signal` is looked at only if a device is turned."""
        condition = self.personal.condition(cases)
        off = self.watch.push(cases.start, cases.end, cases.follows, cases.condition)
        declined, first, answers = screen(condition, off), 0, []
        for row in range(len(cases)):
            self.seen += bool(self.switches.adapt and declined[row] == NAMED)
            empty = condition[row] == Condition.EMPTY
            self.empty_since = np.fmin(self.empty_since, cases.start[row]) if empty else np.nan
            left = self.seen and (off[row] or cases.end[row] - self.empty_since >= VACATED)
            if left or self.seen == self.due or row == len(cases) - 1:
                rows = slice(first, first := row + 1)
                some = cases.part(rows)
                answers.append(
                    self._answer(some, {name: each[rows] for name, each in signal.items()}, declined[rows])
                )
                self.sample += [some[declined[rows] == NAMED]] * self.switches.adapt
                self._start_afresh() if left else self._keep_learning()
        return Answers.join(answers)

    def _answer(self, cases: Cases, signal: Signal, declined: np.ndarray) -> Answers:
        classifier, wear, _ = self.learned
        personal = classifier.personal
        windows = personal.embed_signal(cases.columns(), signal, wear) if any(wear) else personal.embed(cases)
        together = alone = classifier.probabilities(windows, declined, later=True)
        if self.switches.smooth:
            waits = np.where(cases.follows, np.diff(cases.centre, prepend=self.centre), np.nan)
            seconds = np.fmax(waits, personal.model.recipe.step or cases.end - cases.start)
            emissions = classifier.emissions(alone, declined, seconds)
            together = emissions * personal.hmm.from_the_past(emissions, waits, self.belief)
            together /= together.sum(axis=1, keepdims=True)
            self.belief, self.centre = together[-1], cases.centre[-1]
        return classifier.answers(windows.unknown, declined, alone, together)

    def _start_afresh(self) -> None:
        """The seat was left or the device taken off, and may come back on another person or another way."""
        self.learned = Learned(
            Classifier.cold(self.personal, self.switches), tuple(way or 0 for way in self.stated), []
        )
        self.sample, self.keys, self.random, self.coming = [], np.zeros(0), np.random.default_rng(0), None
        self.seen, self.due = 0, WAITS[0]

    def _keep_learning(self) -> None:
        if self.seen < self.due:
            self.sample = [some for some in self.sample if len(some)]
        elif self.coming:
            self.learned, self.coming = self.coming.result(), None
            self.due += int(np.clip(GROWTH * self.seen, *WAITS)) - LAG
        else:
            every = Cases.join(self.sample)
            candidates = Cases.join([*self.learned.voters, every[len(self.keys) :]])
            self.due, self.coming = (
                self.seen + LAG,
                self.aside.submit(self._adapt, self._drawn(every), candidates),
            )

    def _drawn(self, every: Cases) -> Cases:
        """Reservoir sampling. A hash would follow the features' rounding, and so the pieces that came."""
        keys = np.append(self.keys, self.random.random(len(every) - len(self.keys)))
        kept = np.argsort(keys)[:SAMPLE]
        self.sample, self.keys = [every[kept]], keys[kept]
        return every[kept[hash_sample(every.features[kept])]]  # without repeats

    @one_blas_thread()
    def _adapt(self, sample: Cases, candidates: Cases) -> Learned:
        personal, spell = self.personal, np.zeros(len(candidates), int)
        windows = personal.embed(candidates)
        voters = candidates[sampled(windows.resembles, windows.unlikeness, spell)]
        choices = choices_for(personal, voters.features, spell[: len(voters)], 1, self.stated)
        if any(wear := tuple(int(choice.orientations[0]) for choice in choices)):
            sample = replace(sample, features=turned_features(personal.model.recipe, sample.features, wear))
            personal = personal.with_support_turned([wear], personal.model.recogniser.points(sample.features))
        windows = personal.embed(sample)
        known = windows[(windows.unknown <= 0) | (not self.switches.unknown)]
        return Learned(Classifier.cold(personal, self.switches).adapted(known), wear, [voters])
