"""What a workflow starts from: a model or its path, and a study's cases under their classes' names."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from movekin.atomic import Place
from movekin.errors import InputError
from movekin.features.feature_set import FeatureSet
from movekin.features.orientations import stated
from movekin.model.answers import Switches
from movekin.model.model import Model
from movekin.model.storage.file import load
from movekin.notes import listing
from movekin.outcomes.reserved import class_name, class_names
from movekin.vocabulary.read_options import FRAME, ReadOptions
from movekin.vocabulary.spelling import key_of, tidy
from movekin.windowing.wear import NON_WEAR_MINUTES
from movekin.workflows.loading import Loaded
from movekin.workflows.log import log


def open_model(model: Model | Place, given: ReadOptions | None = None) -> Model:
    """The model, opened if it is a path, if it can honour the options that were `given`."""
    model = model if isinstance(model, Model) else load(model)
    if given:
        check_windowing(model.recipe, given, "The model", "Leave it out, or train a model with it.")
    renamed = _reserved(model.classes)
    return model.renamed(renamed) if renamed else model


def switches_for(
    model: Model,
    adapt: bool,
    smooth: bool,
    unknown: bool,
    activities: str | Sequence[str] | None,
    axes: str | None,
    non_wear: float | None,
) -> Switches:
    """The options that `predict` and `stream` share, if the model can honour them."""
    if non_wear is not None and not 0 <= non_wear < math.inf:
        raise InputError(f"--non-wear {non_wear:g} is out of range. Give the minutes, or 0 for no such test.")
    if non_wear is not None and not any(sensor.unit == "g" for sensor in model.recipe.sensors):
        raise InputError("--non-wear needs an accelerometer, and the model has none. Leave it out.")
    allowed = None if activities is None else _classes_named(model, activities)
    minutes = NON_WEAR_MINUTES if non_wear is None else float(non_wear)
    return Switches(
        adapt, smooth, unknown, allowed, None if axes is None else stated(model.recipe, axes), minutes
    )


def _classes_named(model: Model, activities: str | Sequence[str]) -> tuple[str, ...]:
    known = {key_of(name): name for name in model.classes}
    if isinstance(activities, str):
        activities = [activities] if key_of(activities) in known else activities.split(",")
    names = [name for name in map(tidy, activities) if name]
    strange = [f"'{name}'" for name in names if key_of(name) not in known]
    if strange or not names:
        raise InputError(
            f"--activities names {listing(strange) if strange else 'nothing'}, and the model knows: "
            f"{listing(model.classes, 100)}. Choose among these."
        )
    return tuple(known[key_of(name)] for name in names)


def check_windowing(recipe: FeatureSet, given: ReadOptions, whose: str, remedy: str) -> None:
    """Refuse a --window or --step that is not the one in use."""
    in_use = f"windows of {recipe.window:g} s, every {recipe.step:g} s" if recipe.window else "single frames"
    for option, used in {"window": recipe.window or FRAME, "step": recipe.step}.items():
        if (asked := getattr(given, option)) not in (None, used):
            shown = asked if asked == FRAME else f"{asked:g}"
            raise InputError(f"{whose} takes {in_use}, so --{option} {shown} cannot apply. {remedy}")


def with_class_names(loaded: Loaded, quiet: bool = False) -> Loaded:
    """With the labels that are reserved for movekin's own rows called otherwise."""
    if not _reserved({name for bouts in loaded.labels.values() for name in bouts.activity}, quiet):
        return loaded
    labelled, blind = (
        replace(cases, label=class_names(cases.label)) for cases in (loaded.labelled, loaded.blind)
    )
    labels = {name: replace(b, activity=class_names(b.activity)) for name, b in loaded.labels.items()}
    return replace(loaded, labelled=labelled, blind=blind, labels=labels)


def _reserved(labels: Iterable[str], quiet: bool = False) -> dict[str, str]:
    renamed = {label: class_name(label) for label in sorted(labels) if class_name(label) != label}
    for old, new in () if quiet else renamed.items():
        log.warning("The class '%s' is called '%s', to keep it apart from movekin's own rows.", old, new)
    return renamed
