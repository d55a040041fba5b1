"""`train`: from a labelled study to a model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from movekin import limits
from movekin.errors import InputError
from movekin.features.augmentation import Augmenter, Examples
from movekin.features.cases import Cases
from movekin.features.feature_set import ANY_ORIENTATION
from movekin.features.orientations import turnable
from movekin.learners.methods import METHODS, make_learner
from movekin.learners.protocol import Learner
from movekin.model.model import Model
from movekin.model.storage.file import save
from movekin.model.training import LabelledStudy, Trainer, teachable
from movekin.notes import listing, warning
from movekin.output_types import Output
from movekin.recordings.study.study import Study, open_study
from movekin.vocabulary.read_options import ReadOptions
from movekin.vocabulary.sensor import Kind
from movekin.windowing.fitting import too_short
from movekin.workflows.deriving import at_rate, refuse_unchanged_rate
from movekin.workflows.loading import Loaded, load, plan
from movekin.workflows.log import log, log_notes
from movekin.workflows.opening import check_windowing, with_class_names
from movekin.workflows.outputs import Place, check_outputs, inputs_of
from movekin.workflows.runner import Runner

LEARNING = ("features", "network", "preset", "mining", "support", "device")


def train(
    study: Any,
    output: Place | None = None,
    *,
    method: str = "default",
    any_orientation: bool = False,
    resample: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Model:
    """Learn a recogniser from labelled recordings of several people, and save it if `output` is given.

    `study` is a folder, a table file, a pandas or Polars frame, or `{person: {activity: array}}`. `options`
    are those of the method (`network`, `preset`, ...) and of reading (`layout`, `window`, `rate`, ...).
    With `any_orientation`, the model does not depend on how a device lies, as in a pocket. With `resample`,
    it is for a device that samples at that rate, in Hz.
    """
    learning, reading = split_options(options, seed, [method])
    learner = make_learner(method, **learning)
    opened = open_study(study, reading)
    check_outputs({Output.MODEL: output}, inputs_of(opened))
    with Runner(jobs, scheduler) as runner:
        features = features_for(learner, any_orientation)
        loaded = load_study(opened, reading, features, runner, blind=False, shorten=True)
        refuse_unchanged_rate(loaded.recipe, resample)
        loaded = at_rate(opened, loaded, resample, runner, blind=False)
        labelled = LabelledStudy(
            loaded.recipe, cases_to_learn(loaded, opened), loaded.blind, loaded.signals, loaded.labels
        )
        trainer = Trainer.of(augmented(labelled, seed, runner), learner, seed)
        _log_reoriented(trainer)
        model = complete_model(trainer, method, loaded.times, runner)
    model = replace(model, reading=opened.options.remembered())
    if output:
        save(model, output)
    return model


def load_study(
    study: Study,
    given: ReadOptions,
    features: str,
    runner: Runner,
    *,
    blind: bool = True,
    quiet: bool = False,
    shorten: bool = False,
) -> Loaded:
    """Plan the features of a study, and read it all."""
    recipe = plan(study, features)
    check_windowing(recipe, given, study_name(study), "Leave it out, or give --window in seconds.")
    if features == ANY_ORIENTATION and not any(sensor.kind == Kind.AXES for sensor in recipe.sensors):
        raise InputError(f"--any-orientation needs a three-axis sensor, and {study_name(study)} has none.")
    shorten = shorten and not study.options.window
    return with_class_names(load(study, recipe, runner, blind=blind, quiet=quiet, shorten=shorten), quiet)


def features_for(learner: Learner, any_orientation: bool) -> str:
    if any_orientation and learner.features != "default":
        raise InputError(
            f"--any-orientation does not go with the features '{learner.features}'. Give --features default."
        )
    return ANY_ORIENTATION if any_orientation else learner.features


def augmented(study: LabelledStudy, seed: int, runner: Runner) -> LabelledStudy:
    """With examples for the perceptron."""
    augmenter = Augmenter(study.recipe, study.windows, study.signals, study.labels, seed)
    examples = runner.map(augmenter, sorted(set(study.cases.person)), "Augmenting")
    return replace(study, examples=Examples.join(list(examples)))


def split_options(
    options: dict[str, Any], seed: int, methods: Sequence[str]
) -> tuple[dict[str, Any], ReadOptions]:
    """The options of the method, and those of reading."""
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed {seed} is out of range. Give a whole number from 0 to {2**32 - 1}.")
    learning = {name: value for name, value in options.items() if name in LEARNING and value is not None}
    if not isinstance(learning.get("support", 1), Integral):
        raise InputError(f"support cannot be {learning['support']!r}. Give a whole number.")
    on_cpu = all(method in METHODS and not METHODS[method].needs_torch for method in methods)
    if on_cpu and learning.get("device", "cpu") not in ("auto", "cpu"):
        raise InputError(
            f"--device {learning['device']} does not apply to {' or '.join(methods)}, which trains on the "
            "CPU. Leave it out, or choose a --method that is a network."
        )
    return learning | {"seed": seed}, ReadOptions.of(
        **{n: v for n, v in options.items() if n not in LEARNING}
    )


def complete_model(
    trainer: Trainer, method: str, times: Callable[[Cases], np.ndarray], runner: Runner
) -> Model:
    """Learn from everyone, and calibrate on held-out groups."""
    jobs = [None, *calibrating_groups(trainer, method)]
    recogniser, *groups = runner.map(partial(_learn, trainer), jobs, "Training")
    return replace(trainer.model(recogniser, groups, times), method=method)


def calibrating_groups(trainer: Trainer, method: str) -> list[tuple[str, ...]]:
    slow = method in METHODS and METHODS[method].needs_torch
    return trainer.groups()[: 1 if slow else None]  # each costs a training


def _learn(trainer: Trainer, held_out: tuple[str, ...] | None) -> Any:
    return trainer.recogniser() if held_out is None else trainer.held_out(held_out)


def _log_reoriented(trainer: Trainer) -> None:
    takes = defaultdict[tuple[str, str], list[str]](list)
    for (person, recording), wear in trainer.turned.items():
        for device, way in zip(turnable(trainer.study.recipe), wear, strict=True):
            if way:
                takes[person, device.describe(way)].append(recording)
    log_notes(
        warning(f"{person}: in {listing(own, 3)}, {how}, which was corrected.")
        for (person, how), own in takes.items()
    )


def cases_to_learn(loaded: Loaded, study: Study, quiet: bool = False) -> Cases:
    """The teachable cases, if they are enough to learn what holds from one person to the next."""
    usable = teachable(loaded.labelled)
    cases, name = loaded.labelled if usable.all() else loaded.labelled[usable], study_name(study)
    require_labels(cases, loaded, study)
    people, classes = (
        set(cases.person),
        Counter(label for _, label in set(zip(cases.person, cases.label, strict=True))),
    )
    if len(classes) > limits.MOST_CLASSES:
        raise InputError(
            f"{name} has {len(classes):,} classes ({listing(classes, 3)}), and the limit is "
            f"{limits.MOST_CLASSES}. Check --label-column, or merge classes with --label-map."
        )
    if len(classes) < 2:
        raise InputError(
            f"{name} has only one class, '{min(classes)}', so there is nothing to tell apart. Add recordings "
            "of another, or learn the time between labels with --unlabelled other."
        )
    if len(people) < 2:
        raise InputError(
            f"{name} has labels for only one person, {min(people)}, which cannot show how people differ. Add "
            "more people, or say who is who with --layout or --person-column."
        )
    if not np.ptp(cases.features, axis=0).any():
        raise InputError(
            f"{name} has the same signal throughout. Check --columns, and see `movekin inspect`."
        )
    if quiet:
        return cases
    brief = _log_brief_labels(loaded, set(classes))
    if rare := sorted(label for label, count in classes.items() if count == 1 and label not in brief):
        log.warning(
            "Only one person did %s. If that is a misspelling, merge it with --label-map.", listing(rare)
        )
    return cases


def _log_brief_labels(loaded: Loaded, learned: set[str]) -> set[str]:
    """Say how much labelled time holds no window, and give the classes that lose most of theirs."""
    window = loaded.recipe.window or 0
    lost, labelled = too_short(window, loaded.labels.values())
    if missing := sorted(labelled.keys() - learned):
        text = (
            "Not learned, having no whole and sound window: %s. If they are brief, give a shorter --window."
        )
        log.warning(text, listing(missing))
    brief = {name for name in learned if lost[name] > labelled[name] / 2}
    for name in sorted(brief):
        text = "Most of '%s' (%.0f%% of its time) is in stretches shorter than %g s. Give a shorter --window."
        log.warning(text, name, 100 * lost[name] / labelled[name], window)
    if lost.total():
        text = "%.1f of %.1f labelled minutes are in stretches shorter than %g s, which hold no whole window."
        log.info(text, lost.total() / 60, labelled.total() / 60, window)
    return brief


def require_labels(cases: Cases, loaded: Loaded, study: Study) -> None:
    if len(loaded.labelled) and not len(cases):
        raise InputError(
            f"{study_name(study)} has no labelled window that can be judged: each has missing values or a "
            "dead channel. See `movekin inspect`, and leave out that sensor with --sensors."
        )
    if len(cases):
        return
    longest = max((bouts.seconds.max() for bouts in loaded.labels.values() if len(bouts)), default=0)
    if longest and (window := loaded.recipe.window):
        raise InputError(
            f"{study_name(study)} has no labelled window: its longest label lasts {longest:.3g} s, and a "
            f"window needs {window:g} s with no gap. Label more, or train with a shorter --window."
        )
    raise InputError(
        f"{study_name(study)} has no labelled window. Give labels by an activity column, --labels, or "
        "{activity} in --layout."
    )


def study_name(study: Study) -> str:
    first, others = study.recordings[0], len(study.recordings) - 1
    return f"The study of {first} and {others} more" if others else str(first)
