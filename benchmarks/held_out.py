"""What the benchmarks share: a study's cases, and models that have not seen some of its people."""

import argparse
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from benchmarks.studies import study
from benchmarks.unseen import use_weights_without
from movekin.evaluation.folds import Folds
from movekin.features.cases import Cases, among
from movekin.learners.methods import make_learner
from movekin.model.answers import Switches
from movekin.model.casebase import CaseBase
from movekin.model.inference import infer
from movekin.model.personal.person import Personal
from movekin.model.personal.support_set import taught
from movekin.model.training import LabelledStudy, Trainer, teachable
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.windowing.signals import Signals
from movekin.workflows.cache import Cache
from movekin.workflows.evaluating.cross_validation import scored_halves
from movekin.workflows.runner import Runner
from movekin.workflows.train import augmented, calibrating_groups, load_study

LABELLED = (
    "SelfBACK",
    "MEx accelerometers",
    "MEx mat",
    "MEx, all four sensors",
    "HAPT",
    "PmatData",
    "SmartSeat",
)
CACHE = Cache.at(Path(tempfile.gettempdir()) / "movekin-benchmarks")
COLD = Switches(adapt=False, smooth=False, unknown=False)
ADAPTED = Switches(smooth=False, unknown=False)
DEFAULTS = Switches()


@dataclass(frozen=True, eq=False)
class Study:
    data: LabelledStudy

    @property
    def windows(self):
        return self.data.windows

    @property
    def recipe(self):
        return self.data.recipe

    @property
    def labelled(self):
        return self.data.cases

    @cached_property
    def trainer(self):
        with Runner() as runner:
            data = augmented(self.data, 0, runner)
        return Trainer.of(data, make_learner("knn" if self.recipe.features == "dct" else "default"), 0)

    def only(self, classes):
        """With the other classes unlabelled."""
        labels = {name: bouts[among(bouts.activity, classes)] for name, bouts in self.data.labels.items()}
        data = replace(self.data, cases=self.labelled[among(self.labelled.label, classes)], labels=labels)
        label = np.where(among(self.windows.label, classes), self.windows.label, "")
        return Study(replace(data, windows=replace(self.windows, label=label)))

    def model_without(self, people):
        """As `train` would make it."""
        groups = partial(calibrating_groups, method="default") if self.recipe.features != "dct" else None
        return Folds(self.trainer, self.windows[:0], False, groups).model_without(tuple(people))

    def groups(self, folds=None):
        people = sorted(set(self.windows.person))
        return [people[first :: folds or len(people)] for first in range(folds or len(people))]

    def held_out(self, folds=None, calibrated=True):
        """Each person's windows, with a model of the others: of all of them, or of the other `folds`.

        Unless `calibrated`, the models are the quicker ones of `evaluate`, with no `unknown` or confidence.
        """
        people, groups = dict(self.windows.by_person()), self.groups(folds)
        groups, trainer, learn = list(map(tuple, groups)), self.trainer, self.model_without
        with Runner() as runner:
            if not calibrated and trainer.blends:
                learn = Folds(
                    trainer, self.windows[:0], False, None, scored_halves(trainer, groups, runner)
                ).model_without
            models = list(runner.map(learn, groups, "Training"))
        return [
            (model, people[person]) for model, group in zip(models, groups, strict=True) for person in group
        ]

    def infer(self, model, cases, switches=ADAPTED, shots=None):
        """What `predict` finds in one person's cases, after `teach` if there are `shots`."""
        if shots is not None:
            person = np.full(len(shots), cases.person[0], object)
            model = taught(
                model, CaseBase(shots.features, shots.label, person, shots.recording, shots.recording)
            )
        personal = Personal.of(model, cases.person[0])
        return infer(personal, personal.embed(cases), self.data.signals, switches)

    def answer(self, *arguments, **options):
        return self.infer(*arguments, **options).answers

    def altered(self, alter):
        """With `alter(signal, cases)` in place of each recording's signal. It is not for training."""
        signals, parts = Signals(self.recipe), []
        for _, rows in self.windows.by_recording():
            cases = self.windows[rows]
            signal = alter(self.data.signals[cases.number], cases)
            features, condition = self.recipe.describe(signal)
            number = signals.add(signal) + np.arange(len(rows))
            parts.append(replace(cases, features=features, condition=condition, number=number))
        return Study(replace(self.data, signals=signals, windows=Cases.join(parts)))


def opened(data, name, whole_only=True, features="default", **options):
    """HAPT's transitions count as unlabelled, and so by default do windows not wholly inside an activity."""
    use_weights_without(name)
    path, own = study(data, name)
    given = ReadOptions.of(**own | options)
    with Runner() as runner:
        loaded = load_study(open_study(path, given), given, features, runner, quiet=True, shorten=True)
    cases = loaded.labelled[teachable(loaded.labelled)]
    whole = Study(LabelledStudy(loaded.recipe, cases, loaded.blind, loaded.signals, loaded.labels))
    basic = whole.only({label for label in cases.label if "_to_" not in label})
    label = np.where(basic.windows.whole | (not whole_only), basic.windows.label, "")
    return Study(replace(basic.data, windows=replace(basic.windows, label=label)))


def accuracy(answers, cases, scored=True):
    return 100 * np.mean(answers.activity == cases.label, where=(cases.label != "") & scored)


def parser(description, studies=LABELLED):
    options = argparse.ArgumentParser(description=description)
    options.add_argument("data", type=Path)
    options.add_argument("studies", nargs="*", default=studies)
    options.add_argument("--folds", type=int, help="hold out this many groups of people, which is quicker")
    return options


def table(*header):
    row(*header)
    print("|---" * len(header) + "|")


def row(*cells):
    print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in cells), "|", flush=True)
