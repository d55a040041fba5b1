"""Validation of a fixed model: nothing is trained, and every labelled person is scored."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from movekin.atomic import Place
from movekin.errors import InputError
from movekin.evaluation.answering import Answering
from movekin.evaluation.folds import first_windows
from movekin.evaluation.tally import Reference, Tally, in_study_order
from movekin.features.cases import among
from movekin.model.model import Model, is_rest
from movekin.model.personal.support_set import whose
from movekin.model.training import teachable
from movekin.notes import legible, listing
from movekin.output_types import Output
from movekin.recordings.study.study import Study, open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.spelling import id_key
from movekin.workflows.evaluating.groups import held_out_groups
from movekin.workflows.evaluating.result import Evaluation, Protocol
from movekin.workflows.evaluating.scoring import Resuming, reference_of
from movekin.workflows.loading import Loaded, load
from movekin.workflows.log import log
from movekin.workflows.opening import open_model, with_class_names
from movekin.workflows.outputs import check_outputs, inputs_of
from movekin.workflows.train import require_labels, study_name

NAME = "model"  # of its method, in the scores


def validate(
    study: Any,
    source: Model | Place,
    given: ReadOptions,
    shots: int,
    seed: int,
    json: Place | None,
    work: Resuming,
) -> Evaluation:
    model = open_model(source, given)
    opened = open_study(study, given, remembered=model.reading, sensors=model.recipe.sensors)
    inputs = inputs_of(opened, source)
    check_outputs({Output.SCORES: json}, inputs)
    with work.runner:
        tally, seen = _tally(model, opened, shots, seed, work)
    protocol = Protocol.of(
        model.recipe,
        tally.reference,
        folds=0,
        shots=shots,
        seed=seed,
        learners={NAME: repr(model)},
        model="in memory" if isinstance(source, Model) else legible(source),
        seen=seen,
    )
    return Evaluation.of([tally], protocol, model.recipe, model.classes, inputs)


def _tally(model: Model, opened: Study, shots: int, seed: int, work: Resuming) -> tuple[Tally, list[str]]:
    """Also the people who are not new to the model."""
    loaded = with_class_names(load(opened, model.recipe, work.runner, known=model.classes))
    loaded = _with_rest_of(model, loaded)
    cases = loaded.labelled[teachable(loaded.labelled)]
    require_labels(cases, loaded, opened)
    examples = first_windows(cases, shots)
    reference = reference_of(loaded, examples, study_name(opened))
    _check_classes(model, reference, study_name(opened))
    unnamed = sorted({account.person for account in loaded.accounts.values() if not account.named})
    seen = _seen(model, reference.people, unnamed)

    windows, groups = loaded.blind, held_out_groups(reference.people, None, seed)
    settings = bool(reference.continuous.any()), True, seed, reference.counted, unnamed
    job = partial(Answering(windows, loaded.signals, examples, *settings), model)
    parts = work.map(job, groups, "the model", model, windows, examples, *settings)
    answers = {NAME: in_study_order(parts, groups, windows.person)}
    return Tally("", reference, answers, calibrated=True), seen


def _with_rest_of(model: Model, loaded: Loaded) -> Loaded:
    """With any label for rest, such as `other`, renamed to the model's class for rest."""
    own = next(filter(is_rest, model.classes), None)
    labels = {name for bouts in loaded.labels.values() for name in bouts.activity}
    if not own or not (rests := sorted(filter(is_rest, labels - set(model.classes)))):
        return loaded
    log.info("%s is scored as the model's class '%s'.", listing(f"'{name}'" for name in rests), own)

    def renamed(names: np.ndarray) -> np.ndarray:
        return np.where(among(names, rests), own, names)

    labelled, blind = (
        replace(cases, label=renamed(cases.label)) for cases in (loaded.labelled, loaded.blind)
    )
    bouts = {name: replace(each, activity=renamed(each.activity)) for name, each in loaded.labels.items()}
    return replace(loaded, labelled=labelled, blind=blind, labels=bouts)


def _seen(model: Model, people: list[str], unnamed: list[str]) -> list[str]:
    trained = set(map(id_key, model.trained_on))
    seen = [p for p in people if id_key(p) in trained or whose(model, p, p not in unnamed).any()]
    if seen:
        log.warning(
            "The model was trained on or taught %s, so the scores are too high for new people. Leave them "
            "out or, if these are other people with the same ids, rename them.",
            listing(seen, 12),
        )
    if 0 < len(model.trained_on) < model.people:
        text = "The model keeps the ids of only %d of its %d people. Check that none of the others is here."
        log.warning(text, len(model.trained_on), model.people)
    return seen


def _check_classes(model: Model, reference: Reference, study: str) -> None:
    labels = set(reference.windows.label[reference.scored])
    strange, known = sorted(labels - set(model.classes)), listing(model.classes, 20)
    if len(strange) == len(labels):
        raise InputError(
            f"{study} has the labels {listing(strange, 20)}, and the model knows only {known}. Say which is "
            "which with --label-map."
        )
    if strange:
        log.warning(
            "The model has no class %s, so those windows count as wrong%s. It knows %s. Merge or drop "
            "labels with --label-map.",
            listing(strange, 20),
            ", though over time `unknown` counts as rest" * any(map(is_rest, strange)),
            known,
        )
