"""`evaluate`: how well a method, or a fixed model, does for people whom it has never seen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from movekin.errors import InputError
from movekin.model.model import Model
from movekin.output_types import Output
from movekin.workflows.cache import Cache
from movekin.workflows.evaluating.cross_validation import CrossValidation
from movekin.workflows.evaluating.fixed import validate
from movekin.workflows.evaluating.methods import Builtin, by_name, choose_methods
from movekin.workflows.evaluating.result import Evaluation, write_json
from movekin.workflows.evaluating.scoring import Resuming
from movekin.workflows.evaluating.variants import Variants, alternatives
from movekin.workflows.log import keeping_warnings
from movekin.workflows.outputs import Place, check_outputs, inputs_of
from movekin.workflows.runner import Runner
from movekin.workflows.train import LEARNING, split_options


@keeping_warnings
def evaluate(
    study: Any,
    method: Any = None,
    *,
    model: Model | Place | None = None,
    shots: int = 0,
    folds: int | list[Any] | tuple[Any, ...] | None = None,
    calibration: bool = False,
    any_orientation: bool = False,
    resample: float | list[float] | tuple[float, ...] | None = None,
    drop_each: bool = False,
    raw: str | Sequence[str] | None = None,
    json: Place | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: Place | None = None,
    **options: Any,
) -> Evaluation:
    """Leave out one person at a time, or each of the `folds`, and score each method on them.

    `method` is the name of one of movekin's, a scikit-learn classifier, a list of these, or a dict that
    names each. A classifier gets features or, if `raw` names it, the signal. With `model`, that is scored
    and nothing is trained.

    A list for `window` or `resample`, or a list of lists for `sensors` or `columns`, compares them on the
    same people. `drop_each` compares leaving out each sensor, or each channel of the only one.

    With `shots`, the `taught` setting is scored too. With `calibration`, each fold's model is calibrated as
    `train` does it, so that its confidence and `unknown` can be scored; that takes several times as long.
    A study with continuous recordings always is, and is also scored over time with every default.
    """
    if shots < 0:
        raise InputError(
            f"--shots {shots} is negative. Give the number of windows to teach of each activity."
        )
    learning = {name: value for name, value in options.items() if name in LEARNING and value is not None}
    reading = {name: value for name, value in options.items() if name not in LEARNING}
    work = Resuming(Runner(jobs, scheduler), Cache.at(cache))
    if model is None:
        methods = choose_methods(by_name(method), raw, any_orientation, seed, learning)
        variants = Variants.open(study, reading, resample, drop_each)
        inputs = tuple({path for read in variants.reads for path in inputs_of(read.study)})
        check_outputs({Output.SCORES: json}, inputs)
        with work.runner:
            evaluation = CrossValidation(methods, folds, shots, calibration, seed, work)(variants, inputs)
        builtin = {name: each.method for name, each in methods.items() if isinstance(each, Builtin)}
        evaluation = replace(evaluation, protocol=replace(evaluation.protocol, builtin=builtin))
    else:
        training = {
            "method": by_name(method) or None,
            "folds": folds,
            "resample": resample,
            "raw": raw,
            **learning,
        }
        flags = {"calibration": calibration, "any_orientation": any_orientation, "drop_each": drop_each}
        given = [name for name, value in training.items() if value is not None]
        reading = _beside_a_model([*given, *filter(flags.get, flags)], reading)
        evaluation = validate(study, model, split_options(reading, seed, [])[1], shots, seed, json, work)
    if json:
        write_json(evaluation, json)
    work.cache.release(work.keys)
    return evaluation


def _beside_a_model(training: list[str], reading: dict[str, Any]) -> dict[str, Any]:
    """The reading options, if nothing was asked for that takes `training`."""
    for option in training:
        raise InputError(
            f"--{option.replace('_', '-')} is about training, and --model is scored as it is. Leave one out."
        )
    single = {}
    for option in ("sensors", "columns", "window"):
        single[option], *others = alternatives(option, reading.get(option))
        if others:
            raise InputError(
                f"Comparing several --{option} takes training, which --model rules out. Give one."
            )
    return reading | single
