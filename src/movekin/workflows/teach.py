"""`teach`: a few labelled windows of a person, without retraining."""

from collections import Counter
from typing import Any

import numpy as np

from movekin import limits
from movekin.errors import InputError
from movekin.features.cases import Cases
from movekin.features.orientations import stated
from movekin.model.answers import Switches
from movekin.model.casebase import CaseBase
from movekin.model.inference import infer
from movekin.model.model import Model
from movekin.model.personal import support_set
from movekin.model.personal.person import Personal
from movekin.model.reorientation import reoriented
from movekin.model.storage.file import save
from movekin.model.training import teachable
from movekin.notes import counted, listing
from movekin.output_types import Output
from movekin.recordings.study.study import open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.windowing.signals import Signals
from movekin.workflows.loading import load
from movekin.workflows.log import log
from movekin.workflows.opening import open_model, with_class_names
from movekin.workflows.outputs import Place, check_outputs, inputs_of
from movekin.workflows.runner import Runner
from movekin.workflows.train import require_labels


def teach(
    model: Model | Place, study: Any, output: Place | None = None, *, axes: str | None = None, **reading: Any
) -> Model:
    """The model with a person's labelled examples added, of classes that it knows or new ones."""
    given = ReadOptions.of(**reading)
    model = open_model(model, given)
    wear = tuple(way or 0 for way in stated(model.recipe, axes))
    opened = open_study(study, given, remembered=model.reading, sensors=model.recipe.sensors)
    check_outputs({Output.MODEL: output}, inputs_of(opened))
    with Runner() as runner:
        loaded = with_class_names(load(opened, model.recipe, runner, blind=False, known=model.classes))
    cases = loaded.labelled[teachable(loaded.labelled)]
    require_labels(cases, loaded, opened)
    if len({*model.classes, *cases.label}) > limits.MOST_CLASSES:
        raise InputError(
            f"{opened.recordings[0]} would take the model past its limit of {limits.MOST_CLASSES} classes. "
            "Check --label-column, or merge classes with --label-map."
        )
    cases = reoriented(
        model.recipe, cases, loaded.signals, dict.fromkeys(loaded.accounts, wear) if axes else {}
    )
    examples = CaseBase(cases.features, cases.label, cases.person, cases.recording, loaded.times(cases))
    _log_examples(model, examples)
    taught = support_set.taught(model, examples)
    _log_changes(model, taught, cases, loaded.signals)
    if output:
        save(taught, output)
    return taught


def _log_changes(before: Model, after: Model, cases: Cases, signals: Signals) -> None:
    """What each model makes of the taught windows, each judged alone."""
    for person, own in cases.by_person():
        views = [Personal.of(model, person) for model in (before, after)]
        old, new = (
            infer(view, view.embed(own), signals, Switches(False, False)).answers.activity for view in views
        )
        corrected = Counter(
            zip(
                old[(old != own.label) & (new == own.label)],
                own.label[(old != own.label) & (new == own.label)],
                strict=True,
            )
        )
        changes = [f"{count} from '{was}' to '{now}'" for (was, now), count in corrected.most_common()]
        log.info(
            "Of %s of %s, %d were recognised rightly before, and %d are now%s.",
            counted(len(own), "window"),
            person,
            np.sum(old == own.label),
            np.sum(new == own.label),
            f": {listing(changes, 10)}" if changes else "",
        )


def _log_examples(model: Model, examples: CaseBase) -> None:
    counts = Counter(zip(examples.person, examples.activity, strict=True))
    for person in dict.fromkeys(examples.person):
        shown = [
            f"{label} ({counted(count, 'window')}{'' if label in model.classes else ', a new class'})"
            for (whose, label), count in counts.items()
            if whose == person
        ]
        log.info("Examples of %s: %s.", person, listing(shown, 20))
    rivals = support_set.contradicted(model, examples)
    for person, label in dict.fromkeys(
        zip(examples.person[rivals != ""], examples.activity[rivals != ""], strict=True)
    ):
        doubtful = (examples.person == person) & (examples.activity == label) & (rivals != "")
        log.warning(
            "%d of %s of '%s' may be mislabelled: to the model, %s at %s of %s is plainly '%s'.",
            doubtful.sum(),
            counted(counts[person, label], "example"),
            label,
            examples.recording[doubtful][0],
            examples.time[doubtful][0],
            person,
            rivals[doubtful][0],
        )
